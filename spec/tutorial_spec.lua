local h = require "spec.support.helpers"
local pc = require "planecut"
local variants = require "spec.support.tutorial"

local function run(number, input)
  input = input or variants[number].input
  return variants[number].run(input.data, {}, input), variants[number].default(input.data), input
end

local function load(name)
  return require("planecut.study.dataset").load(h.DATA .. "/" .. name)
end

describe("the tutorial's variants", function()
  it("are five, of at most 15 lines and with no loop", function()
    assert.are.equal(5, #variants)
    for _, variant in ipairs(variants) do
      h.at_most(15, select(2, variant.code:match("^(.-\n)\n"):gsub("\n", "")))
      assert.is_nil(variant.code:gsub("%-%-[^\n]*", ""):find("%f[%w]do%f[%W]"))
    end
  end)

  it("part a sheet from the floor by its colour", function()
    local coloured, default, input = run(1)
    local function missed(result)
      local scores = pc.metrics.hoover(input.truth, result)
      return scores.regions - scores.found
    end
    assert.are.same({ 0, 1 }, { missed(coloured), missed(default) })
  end)

  it("find the planes from voted normals, of a frame and of a cloud", function()
    for number = 2, 3 do
      local result, _, input = run(number)
      h.at_least(0.95, pc.metrics.hoover(input.truth, result).f1)
    end
  end)

  it("make one region of each object, and keep the floor and the walls apart", function()
    local objects = run(4)
    assert.are.equal(7, #objects.planes)
    local function exact(scene)
      return (pc.simulate.image(scene, { noise = 0, holes = 0 }))
    end
    for shape = 2, 4 do
      local without = pc.scenes.obstacles()
      table.remove(without, shape)
      local pixels = (exact(without) - exact(pc.scenes.obstacles())):above(0)
      h.at_least(0.85 * pixels:counts()[1], objects.labels:mask(pixels):rank():counts()[1])
    end
  end)

  it("count a room's three directions", function()
    local directions = run(5)
    assert.are.equal(3, directions.k)
    local truth = select(2, pc.simulate.cloud(pc.scenes.hallway()))
    local axes = h.fill(#truth.planes, function(label)
      local normal = truth.planes[label].normal
      return math.floor(math.abs(normal[1] + 2 * normal[2] + 3 * normal[3]) + 0.5)
    end)
    local true_directions = truth.labels:relabel(pc.labels.new(axes))
    h.at_least(0.9, pc.metrics.ari(true_directions, directions.labels:mask(true_directions)))
  end)
end)

if not h.DATA then return end

describe("the tutorial's variants, on real data #unsanitized", function()
  it("part the sheet of paper from its box", function()
    local coloured, default = run(1, load "real/sensors/d435-box.depth.png")
    local sheet, box = coloured.labels:get(290, 170), coloured.labels:get(290, 70)
    assert.is_true(sheet > 0 and box > 0 and sheet ~= box)
    h.near(300 * 225, coloured.planes[sheet].count, 6000)
    assert.are.equal(default.labels:get(290, 170), default.labels:get(290, 70))
  end)

  it("come closer to the labelled objects than planes do", function()
    local function agreement(result, input)
      return { ari = pc.metrics.ari(input.objects, result.labels) }
    end
    local pipelines = { objects = variants[4].run, planes = pc.planes }
    local report = pc.experiment { inputs = h.DATA .. "/real/mosd", pipelines = pipelines, measure = agreement }
    h.at_least(math.max(0.98, report.summary[2].scores.ari + 0.02), report.summary[1].scores.ari)
  end)

  it("count three directions in a scanned room", function()
    assert.are.equal(3, run(5, load "real/clouds/room_scan1.pcd").k)
  end)
end)
