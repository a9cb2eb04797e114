local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

local HALL = { box = { 0, 2, 1.5 }, size = { 6, 8, 3 } }

local function box(x, y, size, turn)
  return { box = { x, y, size[3] / 2 }, size = size, turn = turn }
end

local function segment(scene, sensor)
  return pc.planes((pc.simulate.image(scene, { sensor = sensor })))
end

local function sizes_of(kind, objects)
  local sizes = {}
  for _, object in ipairs(objects) do
    sizes[#sizes + 1] = object.kind == kind and object.size or nil
  end
  return sizes
end

local function boxes_in(result)
  return sizes_of("box", (result:objects(result:floor())))
end

describe("the floor", function()
  it("is a bin's bottom for a camera that looks down, and not its wall", function()
    local bin = { { box = { 0, 0, 1 }, size = { 0.8, 0.6, 2 } }, eye = { 0, -0.05, 0.9 }, target = { 0, 0, 0 } }
    bin[2], bin[3] = box(0.1, 0, { 0.2, 0.15, 0.1 }, 20), box(-0.15, 0.1, { 0.15, 0.1, 0.15 }, 50)
    h.near(0.9, segment(bin):floor().d, 0.01)
  end)

  it("is a road, and not the ditch beside it", function()
    local road = { box(0, 0, { 8, 30, 2 }), box(4.4, 0, { 0.8, 30, 1.6 }), eye = { 3.5, 0, 4 }, target = { 3.5, 5, 2 } }
    h.near(2, pc.planes((pc.simulate.cloud(road))):floor():distance { 3.5, 0, 4 }, 0.02)
  end)

  it("is whole, on both sides of a bench", function()
    local result = segment { h.FLOOR, box(0, 2, { 0.5, 30, 0.4 }), eye = { 0, 0, 1.5 }, target = { 0, 1.5, 0 } }
    local floor = pc.result(result.source, result.labels:split():rank { min_size = 1000 }):floor()
    assert.are.equal(2, #floor.pieces)
    assert.are.equal(floor.pieces[1].count + floor.pieces[2].count, #floor:points())
    assert.are.equal(1, #floor:outline().islands)
    h.near(1.5, floor.d, 0.005)
  end)

  it("spans a camera's slight bend, but not a low step", function()
    for step, count in pairs { [0] = 2, [0.08] = 1 } do
      local function across(i)
        return (i - 1) % 80 - 39.5
      end
      local uniform = require "planecut.sim.random"(1)
      local points = h.fill(4800, function(i)
        local x = across(i) / 40
        local bend = step == 0 and 0.035 * math.abs(x) or x > 0 and step or 0
        return { x, 1 + bend + uniform(-0.004, 0.004), 4 - (i - 1) // 80 / 30 }
      end)
      local halves = h.fill(4800, function(i)
        return across(i) > 0 and 1 or 2
      end)
      local floor = pc.result(pc.image.from_points(points, { width = 80 }), pc.labels.new(halves, { width = 80 }))
        :floor()
      assert.are.equal(count * 2400, floor.count)
    end
  end)

  it("does not jump to a table that hides it from a tracker", function()
    local track, scene = pc.tracker(), { h.FLOOR, { box = { 0, 1.5, 0.7 }, size = { 3, 2, 0.02 } } }
    local first, result
    for step = 0, 5 do
      scene.eye, scene.target = { 0, 0.25 * step, 1.5 }, { 0, 0.25 * step + 0.3, 0.7 }
      result = track(segment(scene, "tof"))
      first = first or result:floor().id
    end
    assert.are.same({ 1, first, 0 }, { #result.planes, result:floor().id, result:floor().count })
    h.near(1.5, result:floor().d, 0.02)
  end)
end)

describe("objects", function()
  it("include a pallet load straight ahead, and the wall behind it", function()
    local result = segment { HALL, box(0, 1.8, { 1.2, 0.8, 1.2 }), eye = { 0, 0, 0.6 }, target = { 0, 2, 0.3 } }
    local objects = result:objects(result:floor())
    h.near(1.2, objects[1].size[1], 0.02)
    assert.are_not.equal("wall", objects[1].kind)
    assert.are.equal("wall", objects[2].kind)
  end)

  it("measure a parcel to 5 mm, however it is turned", function()
    for turn = 0, 90, 15 do
      local scene = { HALL, box(0, 1.2, { 0.3, 0.2, 0.2 }, turn), eye = { 0, 0, 1 }, target = { 0, 1.2, 0.1 } }
      h.near({ { 0.3, 0.2, 0.2 } }, boxes_in(segment(scene)), 0.005)
    end
  end)

  it("measure a long box to 5 mm where the view grazes its side", function()
    for turn = 70, 82, 4 do
      local scene = { HALL, box(0, 2, { 0.45, 0.2, 0.3 }, turn), eye = { 0, 0, 1.2 }, target = { 0, 2, 0.1 } }
      h.near({ { 0.45, 0.2, 0.3 } }, boxes_in(segment(scene)), 0.005)
    end
  end)

  it("tell apart boxes that touch at a step, at a concave edge, or in a stack", function()
    local scene = { HALL, box(0, 1.3, { 0.4, 0.3, 0.2 }), eye = { -0.2, 0, 1 }, target = { 0, 1.3, 0.1 } }
    scene[3] = box(0.3, 1.3, { 0.2, 0.3, 0.3 })
    h.near({ { 0.4, 0.3, 0.2 }, { 0.3, 0.2, 0.3 } }, boxes_in(segment(scene)), 0.005)
    scene[3] = box(0.3, 1.15, { 0.2, 0.3, 0.2 })
    h.near({ { 0.4, 0.3, 0.2 }, { 0.3, 0.2, 0.2 } }, boxes_in(segment(scene)), 0.01)
    scene[3] = { box = { 0, 1.33, 0.26 }, size = { 0.15, 0.1, 0.12 }, turn = 30 }
    h.near({ { 0.4, 0.3, 0.2 }, { 0.15, 0.1, 0.12 } }, boxes_in(segment(scene)), 0.01)
  end)

  it("include a low thing on a wide floor", function()
    local scene = {
      { box = { 0, 0, 2 }, size = { 20, 20, 4 } },
      box(0, 1.5, { 0.6, 0.4, 0.05 }),
      eye = { 0, 0, 1.5 },
      target = { 0, 1, 0 },
    }
    h.near({ { 0.6, 0.4, 0.05 } }, boxes_in(pc.planes((pc.simulate.cloud(scene, { count = 400000 })))), 0.04)
  end)

  it("on a desk have labels, and end at its edges", function()
    local scene = pc.scenes.desk()
    local result = segment(scene)
    local desk = result:find({ normal = result:floor().normal, min_height = 0.5, min_area = 0.5 })[1]
    local objects, labels = result:objects(desk)
    local heights = h.fill(#objects, function(k)
      assert.are.equal(labels:counts()[k], objects[k].count)
      h.near(objects[k].size[3] / 2, desk:distance(objects[k].centre), 1e-6)
      h.at_least(objects[k].size[2], objects[k].size[1])
      return objects[k].size[3]
    end)
    local expected = { scene[3].size[3], scene[4].size[3], 0.16, 0.2 }
    table.sort(heights)
    table.sort(expected)
    h.near(expected, heights, 0.015)
  end)

  it("stand on a calibrated floor too, in planes or in surfaces", function()
    local depth =
      pc.simulate.image { HALL, box(0, 1.2, { 0.3, 0.2, 0.2 }, 30), eye = { 0, 0, 1 }, target = { 0, 1, 0 } }
    local floor = pc.plane.new { 0, -1, -1, math.sqrt(2) }
    for _, find in ipairs { pc.planes, pc.surfaces } do
      h.near({ { 0.3, 0.2, 0.2 } }, sizes_of("box", (find(depth):objects(floor))), 0.005)
    end
    assert.are.same({}, (pc.planes(pc.cloud.new {}):objects(floor)))
    assert.are.same({}, (pc.planes(h.depth(1, 1, math.max)):objects(floor)))
  end)
end)

describe("a grid over a plane", function()
  local result = segment { h.FLOOR, box(0, 1.2, { 0.4, 0.4, 0.3 }), eye = { 0, 0, 1 }, target = { 0, 1.2, 0 } }
  local floor = result:floor()

  -- The area of the cells above a value, and where the last of them lies.
  local function above(least, grid, placing)
    local width, count, place = grid:size(), 0, nil
    for i, value in ipairs(grid:values()) do
      count = count + (value > least and 1 or 0)
      place = value > least and { (i - 1) % width + 1, (i - 1) // width + 1, 0.3 } or place
    end
    return count * 0.02 ^ 2, vector.move(placing, place)
  end

  it("holds heights, or says what is occupied", function()
    local area, place = above(0.28, floor:grid { spacing = 0.02 })
    h.near(0.17, area, 0.02)
    h.near(0.3, floor:distance(place), 1e-9)
    h.at_most(0.33, vector.length(vector.add(place, -1, result:find({ min_height = 0.25 })[1].centroid)))
    h.near(0.17, (above(0.5, floor:grid { spacing = 0.02, min_height = 0.05 })), 0.03)
  end)

  it("keeps to a window, and needs data for a plane of no result", function()
    local loose = pc.plane.new(floor:table())
    assert.are.same(
      { 20, 10, 1 },
      { loose:grid({ of = result.source, spacing = 0.25, window = { -2, 0, 3, 2.5 } }):size() }
    )
    h.raises("needs the options 'of' and 'spacing'", loose.grid, loose)
  end)
end)

describe("cloud:components", function()
  it("groups the points within a gap of each other, largest first", function()
    local cloud = pc.cloud.new { { 5, 0, 0 }, { 0, 0, 0 }, { 0 / 0, 0, 0 }, { 0, 1, 0 }, { 0, 2, 0 } }
    assert.are.same({ 2, 1, 0, 1, 1 }, cloud:components({ gap = 1 }):values())
    assert.are.same({ 0, 1, 0, 1, 1 }, cloud:components({ gap = 1, min_size = 2 }):values())
    assert.are.equal(4, #cloud:components({ gap = 0.9 }):counts())
    h.raises("'gap' is needed", cloud.components, cloud)
  end)

  it("agrees with comparing every pair", function()
    local cloud = h.cube(6, 600, 1, 0.01)
    local points, edges = cloud:points(), {}
    for i = 1, #points do
      for j = 1, i - 1 do
        edges[#edges + 1] = vector.length(vector.add(points[i], -1, points[j])) <= 0.1 and { i, j, 1 } or nil
      end
    end
    h.near(1, pc.metrics.ari(pc.graph.new(#points, edges):components(), cloud:components { gap = 0.1 }), 1e-12)
  end)
end)
