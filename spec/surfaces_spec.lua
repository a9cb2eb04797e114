local h = require "spec.support.helpers"
local pc = require "planecut"
local random = require "planecut.sim.random"
local vector = require "planecut.base.vector"

local PIPES = {
  { box = { 0, 1, 1.3 }, size = { 4, 4, 2.6 } },
  { cylinder = { -0.6, 1.8, 1.3 }, size = { 0.3, 0.3, 2.6 } },
  { cylinder = { 0, 1.5, 1.3 }, size = { 0.11, 0.11, 2.6 } },
  { cylinder = { 0.7, 1.9, 0.6 }, size = { 0.2, 0.2, 1 }, tilt = 90, turn = 70 },
  { sphere = { 0.5, 1.5, 1.2 }, size = { 0.3, 0.3, 0.3 } },
  eye = { 0, 0, 1.2 },
  target = { 0, 2, 1 },
}

-- By rising radius.
local function of_kind(result, kind)
  local found = {}
  for _, surface in ipairs(result.surfaces) do
    found[#found + 1] = surface.kind == kind and surface or nil
  end
  table.sort(found, function(a, b)
    return (a.radius or a.label) < (b.radius or b.label)
  end)
  return found
end

local function radii(result, kind)
  local found = of_kind(result, kind)
  return h.fill(#found, function(k)
    return found[k].radius
  end)
end

-- Points on a surface of revolution around z, from 0 to 1, without noise.
local function turned(radius_at, offset)
  local uniform = random(7)
  return pc.cloud.new(h.fill(6000, function()
    local z, angle = uniform(0, 1), uniform(0, 2 * math.pi)
    return vector.add(offset or { 0, 0, 0 }, 1, { radius_at(z) * math.cos(angle), radius_at(z) * math.sin(angle), z })
  end))
end

describe("pc.surfaces", function()
  local frame = pc.simulate.image(PIPES)

  for name, data in pairs {
    ["a Kinect frame"] = frame,
    ["a frame without noise"] = pc.simulate.image(PIPES, { sensor = "ideal" }),
    ["an organized cloud"] = frame:cloud(),
    ["a scan from two places"] = pc.simulate.cloud(PIPES, { count = 100000, eyes = { PIPES.eye, { 0.4, 2.7, 1.6 } } }),
  } do
    it("measures three pipes and a ball in " .. name, function()
      local result = pc.surfaces(data)
      h.near({ 0.055, 0.1, 0.15 }, radii(result, "cylinder"), 0.003)
      h.near({ 0.15 }, radii(result, "sphere"), 0.003)
      local pipes = of_kind(result, "cylinder")
      h.near({ 0, 90 }, {
        math.deg(math.asin(vector.length(vector.cross(pipes[1].axis, pipes[3].axis)))),
        vector.angle(pipes[1].axis, pipes[2].axis),
      }, 1)
      assert.are.equal(#data, #result.labels)
    end)
  end

  it("lists the planes first, and has a surface for each label", function()
    local result = pc.surfaces(frame)
    local counts = result.labels:counts()
    assert.are.equal(#counts, #result.surfaces)
    for label, surface in ipairs(result.surfaces) do
      assert.are.same({ label, counts[label] }, { surface.label, surface.count })
      assert.are.equal(result.planes[label], surface.kind == "plane" and surface or nil)
    end
    assert.are.same({ #result.planes, 4 }, { #result:table().planes, #result:table().surfaces })
    h.at_least(0.5, result.planes[1].confidence)
    h.at_least(1, result.planes[1]:area())
  end)

  it("gives a whole tube its ends, far from the origin", function()
    local result = pc.surfaces(turned(function()
      return 0.25
    end, { 500000, 5500000, 300 }))
    local tube = result.surfaces[1]
    assert.are.same({ 1, "cylinder", 6000, 360 }, { #result.surfaces, tube.kind, tube.count, tube.arc })
    h.near({ 0.25, 0 }, { tube.radius, tube.rms }, 1e-3)
    h.near({ 500000, 5500000, 300.5 }, tube.centre, 0.005)
    h.near({ 1, 1 }, { tube.length, math.abs(tube.ends[1][3] - tube.ends[2][3]) }, 0.005)
  end)

  it("calls a cone and a vase curved", function()
    for _, shape in ipairs { "return 0.2 + 0.2 * ...", "return 0.3 + 0.08 * math.sin(7 * ...)" } do
      local result = pc.surfaces(turned(load(shape)))
      assert.are.same({ {}, {} }, { radii(result, "cylinder"), radii(result, "sphere") })
      h.at_least(3000, of_kind(result, "curved")[1].count)
    end
  end)

  it("finds nothing round on stairs, whatever the sensor", function()
    for _, sensor in ipairs { "ideal", "laser", "tof", "kinect", "stereo" } do
      local result = pc.surfaces((pc.simulate.image(pc.scenes.stairway(), { sensor = sensor })))
      assert.are.same({ {}, {} }, { radii(result, "cylinder"), radii(result, "sphere") })
    end
  end)

  it("is not fooled by a scanner's rings, nor by a map on a lattice", function()
    local rings = pc.cloud.new(h.fill(36000, function(i) -- on a ceiling, with ranges rounded to a centimetre
      local tilt, turn = math.rad(2 + (i - 1) // 720), math.rad(i / 2)
      local range = math.floor(170 / math.cos(tilt) + 0.5) / 100
      return vector.scale(range, { math.sin(tilt) * math.cos(turn), math.sin(tilt) * math.sin(turn), math.cos(tilt) })
    end))
    local map = pc.cloud.new(h.fill(22500, function(i)
      local x, y = i % 150, i // 150
      return { x, y, math.floor(1.5 * math.sin(x / 9 + math.sin(y / 13)) + 1.2 * math.cos(y / 7)) }
    end))
    for _, data in ipairs { rings, map } do
      local result = pc.surfaces(data)
      assert.are.same({ {}, {} }, { radii(result, "cylinder"), radii(result, "sphere") })
    end
  end)

  it("keeps its round surfaces when planes must be flat, and drops small ones", function()
    h.near({ 0.055, 0.1, 0.15 }, radii(pc.surfaces(frame, { flatness = 0.02 }), "cylinder"), 0.003)
    h.near({ 0.15 }, radii(pc.surfaces(frame, { min_size = 30000 }), "cylinder"), 0.003)
  end)

  it("gives the same labels on any number of threads", function()
    local before, several = pc.threads(), pc.surfaces(frame).labels:pack()
    pc.threads(1)
    local one = pc.surfaces(frame).labels:pack()
    pc.threads(before)
    assert.is_true(one == several)
  end)

  it("takes data with nothing in it, and refuses other things", function()
    for _, data in ipairs {
      pc.cloud.new {},
      h.cube(1, 2, 1, 0),
      h.depth(1, 1, math.max),
      h.depth(9, 7, math.fmod),
      h.depth(640, 1, math.min),
    } do
      assert.are.same({}, radii(pc.surfaces(data), "cylinder"))
    end
    h.raises("bad argument #1 to 'surfaces'", pc.surfaces, {})
  end)
end)

if h.DATA then
  describe("pc.surfaces on real frames", function()
    it("makes one cylinder of a tunnel", function()
      local result = pc.surfaces(h.frame "real/frames/tunnel")
      assert.are.same({ 1, 1 }, { #result.planes, #of_kind(result, "cylinder") })
    end)

    it("measures a can", function()
      local result, column, row = pc.surfaces(h.frame "real/sensors/kinect-tum-desk"), 50, 290
      h.near(0.033, result.surfaces[result.labels:get(column, row)].radius, 0.003)
    end)
  end)
end
