local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

local COS, SIN = math.cos(math.rad(4)), math.sin(math.rad(4))
local MOVE = { { COS, -SIN, 0, 0.03 }, { SIN, COS, 0, -0.02 }, { 0, 0, 1, 0.01 }, { 0, 0, 0, 1 } }

describe("planes as values", function()
  local x, y, z =
    pc.plane.new { 2, 0, 0, -2 },
    pc.plane.new { 0, 1, 0, -2 },
    pc.plane.new { normal = { 0, 0, 1 }, centroid = { 9, 9, 3 } }

  it("come from equations, and meet in lines and corners", function()
    assert.are.same({ normal = { 1, 0, 0 }, d = -1 }, x:table())
    h.near({ 1, 2, 3 }, x:intersect(y, z), 1e-12)
    h.near({ { 1, 2, 0 }, { 0, 0, 1 } }, { x:intersect(y) }, 1e-12)
    assert.is_nil(x:intersect(x))
    assert.is_nil(x:intersect(y, pc.plane.new { 1, 1, 0, 0 }))
    h.raises("a plane's fields", pc.plane.new, { 0, 0, 0, 1 })
    h.raises("plane of a result", x.area, x)
  end)

  it("move with their points, also under a stretch", function()
    local matrix, tilted = { { 2, 1, 0, 5 }, { 0, 1, 0, 6 }, { 0, 0, 3, 7 } }, pc.plane.new { 1, 1, 1, -3 }
    for _, point in ipairs { { 3, 0, 0 }, { 0, 3, 0 }, { 0, 0, 3 } } do
      h.near(0, tilted:transform(matrix):distance(vector.move(matrix, point)), 1e-12)
    end
  end)

  it("are stored as JSON, and found again in a scan", function()
    local result = pc.planes(h.cube(3, 3000, 1, 0.001))
    local map = assert(pc.plane.read(h.save("map.json", require("dkjson").encode(result:table()))))
    assert.are.same({ 1, 2, 3 }, pc.match(map, result))
    assert.are.same({ result.planes[2] }, result:find { on = map[2] })
    h.fails("plane 2 needs", pc.plane.read(h.save("map.json", '[[0, 0, 1, 2], {"d": 1}]')))
  end)

  it("are joined as if their points were fitted together", function()
    local cloud = h.cube(1, 2000, 1, 0.002)
    local halves = pc.result(
      cloud,
      pc.labels.new(h.fill(#cloud, function(i)
        return select(2, cloud:point(i)) > 0.4 and 1 or 2
      end))
    )
    local joined, whole = pc.plane.join(halves.planes), pc.result(cloud, cloud:inside()).planes[1]
    h.near({ 0, 0, 2000 }, { joined:angle(whole) / 100, joined:gap(whole), joined.count }, 2e-4)
    h.near({ whole.rms, 1e-3 }, { joined.rms, 1e-3 * joined:area() }, 1e-4)
  end)
end)

describe("motion", function()
  it("is found from three faces", function()
    local cloud = h.cube(3, 6000, 1, 0.001)
    local motion = pc.motion(pc.planes(cloud), pc.planes(cloud:transform(MOVE)))
    h.near(MOVE, motion.transform, 1e-3)
    assert.are.same({ 3, { translations = {}, rotations = {} } }, { motion.count, motion.free })
  end)

  it("names the directions that its planes leave free", function()
    local floor, wall = pc.plane.new { 0, 0, 1, 1 }, pc.plane.new { 1, 0, 0, 1 }
    local free = pc.motion({ floor, wall }, { floor:transform(MOVE), wall:transform(MOVE) }).free
    assert.are.same({ 1, 0 }, { #free.translations, #free.rotations })
    h.near(1, math.abs(vector.dot(free.translations[1], { -SIN, COS, 0 })), 1e-9)
    local motion = pc.motion({ floor }, { floor:transform(MOVE) })
    assert.are.same({ 2, 1 }, { #motion.free.translations, #motion.free.rotations })
    h.near({ 1, 0.01 }, { math.abs(motion.free.rotations[1][3]), motion.transform[3][4] }, 1e-9)
    assert.are.equal(3, #pc.motion({}, {}).free.rotations)
  end)
end)

describe("tracking", function()
  local function frame(step, hidden)
    local scene = pc.scenes.stairway()
    scene.eye[2] = 0.03 * step
    return pc.planes(
      (
        pc.simulate.image(
          hidden and { eye = scene.eye, target = scene.target } or scene,
          { sensor = "tof", seed = step }
        )
      )
    )
  end

  it("matches each stair face with itself", function()
    local before, after = frame(1), frame(2)
    local matches = pc.match(before, after)
    for _, plane in ipairs(after:find { min_area = 0.2 }) do
      h.near(plane.d, before.planes[matches[plane.label]].d, 0.05)
    end
    assert.are.same({}, pc.match(before, after, { transform = { { 1, 0, 0, 9 }, { 0, 1, 0, 9 }, { 0, 0, 1, 29 } } }))
  end)

  it("keeps ids over a lost frame, and forgets them later", function()
    for memory, same in pairs { [1] = true, [0] = false } do
      local track = pc.tracker { memory = memory }
      local first = track(frame(1)):floor().id
      track(frame(2, true))
      assert.are.equal(same, first == track(frame(3)):floor().id)
    end
  end)

  it("matches and groups thousands of planes", function()
    local uniform = require "planecut.sim.random"(1)
    local town = h.fill(3000, function(k)
      local normal, height =
        k % 2 == 0 and { 0, 0, 1 } or { uniform(-1, 1), uniform(-1, 1), 1 }, k % 2 == 0 and k % 10 or uniform(20, 900)
      return pc.plane.new { normal = normal, centroid = { k % 60 * 10, k // 60 * 10, height }, count = 100, rms = 0.01 }
    end)
    local moved = h.fill(#town, function(k)
      return town[#town + 1 - k]:transform { { 1, 0, 0, 0.1 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
    end)
    for label, before in ipairs(pc.match(town, moved)) do
      assert.are.equal(#town + 1, label + before)
    end
    assert.are.equal(#town, #pc.match(town, moved))
    assert.are.equal(300, #require("planecut.result.values").coplanar(town, 1, 0.01)[2])
  end)
end)

if h.DATA then
  describe("a real sequence", function()
    local function pose(name)
      return require("dkjson").decode(h.load(("%s/%s.json"):format(h.DATA, name))).pose
    end

    -- How far two ways of taking the earlier frame into the world differ, in degrees and in metres.
    local function errors(transform, before, after)
      local function apart(point)
        return vector.add(vector.move(after, vector.move(transform, point)), -1, vector.move(before, point))
      end
      local squares, shift = 0, apart { 0, 0, 0 }
      for _, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } do
        squares = squares + vector.length(vector.add(apart(axis), -1, shift)) ^ 2
      end
      return math.deg(math.sqrt(squares / 2)), vector.length(shift)
    end

    it("gives the camera's motion, and steady ids", function()
      local track, turns, shifts, kept, large, last, last_name = pc.tracker(), {}, {}, 0, 0, nil, nil
      for frame = 400, 423 do
        local name, ids = ("real/sequences/kitchen-%04d"):format(frame), {}
        local result = track(pc.planes(h.frame(name)))
        if last then
          turns[#turns + 1], shifts[#shifts + 1] =
            errors(pc.motion(last, result).transform, pose(last_name), pose(name))
          for _, plane in ipairs(last.planes) do
            ids[plane.id] = 1
          end
          for _, plane in ipairs(result.planes) do
            if plane.count < 0.01 * #result.labels then break end
            large, kept = large + 1, kept + (ids[plane.id] or 0)
          end
        end
        last, last_name = result, name
      end
      table.sort(turns)
      table.sort(shifts)
      h.at_most(0.3, turns[12])
      h.at_most(0.005, shifts[12])
      h.at_least(0.95, kept / large)
    end)
  end)
end
