local h = require "spec.support.helpers"
local pc = require "planecut"

local FINE = { sensor = "laser", sigma = { 0.002, 0, 0 }, strays = 0 }

local function scored(scene, sensor)
  local depth, truth = pc.simulate.image(scene, sensor or FINE)
  local result = pc.planes(depth)
  return pc.metrics.hoover(truth, result), result, truth
end

describe("pc.planes on images", function()
  for _, sensor in ipairs { "ideal", "laser", "tof", "kinect", "stereo" } do
    it("needs no tuning for the " .. sensor .. " sensor", function()
      local inputs = {}
      for _, kind in ipairs { "hallway", "stairway", "obstacles", "desk" } do
        local depth, truth = pc.simulate.image(pc.scenes[kind](), { sensor = sensor })
        inputs[#inputs + 1] = { data = depth, truth = truth }
      end
      local report =
        pc.experiment { inputs = inputs, pipelines = { pc = pc.planes }, grid = { method = { "enc", "msd" } } }
      for _, row in ipairs(report.summary) do
        h.at_least(0.95, row.scores.f1)
        h.at_least(0.95, row.scores.coverage)
        h.at_most(1, row.scores.angle)
      end
      assert.are.same({}, report.failures)
    end)
  end

  it("returns planes by size, their labels, the noise and each stage's time", function()
    local _, result = scored(pc.scenes.obstacles())
    for label, count in ipairs(result.labels:counts()) do
      assert.are.same({ label, count }, { result.planes[label].label, result.planes[label].count })
      h.at_most(result.planes[math.max(label - 1, 1)].count, count)
    end
    h.at_least(0, result.noise.sigma)
    assert.is_number(result.times.ncut)
    assert.are.equal(1, #pc.planes(result.source, { min_size = result.planes[1].count }).planes)
  end)

  it("labels the last row and column of any frame, and finds nothing in a tiny one", function()
    for _, size in ipairs {
      { 641, 479, 1 },
      { 848, 480, 1 },
      { 1280, 720, 1 },
      { 7, 5, 0 },
      { 640, 1, 0 },
      { 1, 640, 0 },
      { 1, 1, 0 },
    } do
      local frame = { type = "u8", width = size[1], camera = { fov = 60, depth_scale = 1 } }
      local result = pc.planes(pc.image.new(("\2"):rep(size[1] * size[2]), frame))
      assert.are.same(size[3] == 1 and { size[1] * size[2] } or {}, result.labels:counts())
    end
  end)

  it("gives the same labels in metres and in millimetres", function()
    local depth = pc.simulate.image(pc.scenes.desk(), { sensor = "tof" })
    local function labels(scale)
      return pc.planes(
        pc.image.new(depth:pack(), { type = "f32", width = 176, camera = { fov = 47.5 }, depth_scale = scale })
      ).labels
    end
    assert.are.equal(labels(1):pack(), labels(0.001):pack())
  end)

  it("keeps each face of a stairway apart", function()
    local _, result, truth = scored(pc.scenes.stairway())
    local sizes, faces = truth.labels:counts(), 0
    for label, face in ipairs(truth.planes) do
      for _, plane in ipairs(result.planes) do
        local same = math.abs(plane.d - face.d) < 0.002 and math.abs(plane.count / sizes[label] - 1) < 0.025
        faces = faces + (same and 1 or 0)
      end
    end
    assert.are.equal(13, faces) -- six treads with the floor, five risers and two walls
  end)

  it("sees a 15 mm book at 2 mm of noise", function()
    local book = { box = { 0, 0, 0.0075 }, size = { 0.22, 0.16, 0.015 }, turn = 20 }
    local scores, result = scored { h.FLOOR, book, eye = { 0, -0.6, 0.8 }, target = { 0, 0, 0 } }
    assert.are.equal(1, scores.f1)
    h.near(0.015, result.planes[1]:gap(result.planes[2]), 0.001)
  end)

  it("keeps a ramp of 15 degrees apart from its floor", function()
    local ramp = { box = { 0, 1, -0.25 }, size = { 20, 3, 1 }, tilt = 15 }
    local _, result = scored { h.FLOOR, ramp, eye = { 0, -1.5, 1.2 }, target = { 0, 0, 0 } }
    h.near(15, result.planes[1]:angle(result.planes[2]), 0.1)
  end)

  it("finds a floor and a wall in rows and columns at any spacing", function()
    for _, spacing in ipairs { 1.05, 1.2, 1.35, 1.54, 1.9, 2.3, 3.4 } do
      local function is_seen(line)
        return line // spacing > (line - 1) // spacing
      end
      local depth = h.depth(160, 120, function(column, row)
        return is_seen(column) and is_seen(row) and 0.8 / math.max((row - 60) / 140, 0.2) or 0
      end)
      assert.are.equal(2, #pc.planes(depth).planes, spacing)
    end
  end)

  it("gives two planes for two coplanar tables", function()
    local size = { 0.6, 0.6, 0.001 }
    local scene = {
      { box = { -0.8, 0, 0 }, size = size },
      { box = { 0.8, 0, 0 }, size = size },
      eye = { 0, -1, 2.5 },
      target = { 0, 0, 0 },
    }
    assert.are.equal(2, #select(2, scored(scene)).planes)
  end)

  it("finds only the floor and the lid among a cylinder and a ball", function()
    local cylinder, ball =
      { cylinder = { -0.3, 0, 0.2 }, size = { 0.3, 0.3, 0.4 } }, { sphere = { 0.3, 0, 0.2 }, size = { 0.4, 0.4, 0.4 } }
    local scores, result = scored { h.FLOOR, cylinder, ball, eye = { 0, -1.2, 1.2 }, target = { 0, 0, 0.1 } }
    assert.are.same({ 2, 1 }, { #result.planes, scores.recall })
  end)

  it("lets no lid creep down its cylinder", function()
    local cylinder = { cylinder = { 0, 0, 0.2 }, size = { 0.3, 0.3, 0.4 } }
    local scores = scored({ h.FLOOR, cylinder, eye = { 0, -1.8, 1.1 }, target = { 0, 0, 0.2 } }, { sensor = "kinect" })
    assert.are.equal(1, scores.f1)
    h.at_most(0.02, scores.curved)
  end)

  it("labels every pixel around holes, also where each pixel has a ray of its own", function()
    local depth = pc.simulate.image(pc.scenes.hallway(), { sensor = "laser", holes = 0.2, strays = 0 })
    local cloud, labelled = depth:cloud(), 0
    for _, plane in ipairs(pc.planes(cloud).planes) do
      labelled = labelled + plane.count
    end
    assert.are.equal(#cloud:crop(), labelled)
  end)

  it("finds the same planes in a mirror", function()
    local noisy = { sensor = "tof", noise = 2, warp = 0.01 }
    assert.are.equal(1, h.mirror_f1(pc.simulate.image(pc.scenes.desk(), noisy)))
  end)

  it("turns every normal to the sensor, after every stage", function()
    for turn = -60, 60, 30 do
      local wall = { box = { 0, 2, 0 }, size = { 3, 0.001, 3 }, turn = turn }
      local _, result, truth = scored({ wall, eye = { 0, 0, 0 }, target = { 0, 1, 0 } }, { sensor = "tof", strays = 0 })
      local depth, normal = result.source, truth.planes[1].normal
      h.near(normal, result.planes[1].normal, 0.01)
      h.near(normal, depth:graph(result.labels):node(1).normal, 0.01)
      h.near(normal, { depth:normals({ radius = 8 }):get(88, 72) }, 0.1)
    end
  end)

  it("gives invalid depth label 0, and the same fit", function()
    local BAD = { 0, 0 / 0, math.huge, -math.huge, -1 }
    local result = pc.planes(h.depth(64, 48, function(column, row)
      return column == row and BAD[row % 5 + 1] or 2
    end))
    assert.are.same({ 64 * 48 - 48 }, result.labels:counts())
    assert.are.equal(0, result.labels:get(9, 9))
    h.near(
      { 0, 0, -1, 2 },
      { result.planes[1].normal[1], result.planes[1].normal[2], result.planes[1].normal[3], result.planes[1].d },
      1e-6
    )
    assert.are.same(
      {},
      pc.planes(h.depth(64, 48, function(_, row)
        return BAD[row % 5 + 1]
      end)).planes
    )
  end)

  it("works on spherical rays that look along x", function()
    local points = h.fill(120 * 90, function(i)
      local around, up = math.rad((i - 1) % 120 - 60), math.rad((i - 1) // 120 - 45)
      local ray = { math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up) }
      local range = math.min(3 / ray[1], ray[3] < 0 and -1 / ray[3] or math.huge)
      return { range * ray[1], range * ray[2], range * ray[3] }
    end)
    for _, data in ipairs { pc.image.from_points(points, { width = 120 }), pc.cloud.new(points, { width = 120 }) } do
      local planes = pc.planes(data).planes
      h.near({ { -1, 0, 0 }, { 0, 0, 1 } }, { planes[1].normal, planes[2].normal, planes[3] }, 1e-3)
    end
  end)
end)

describe("pc.planes on clouds", function()
  it("finds the six faces of a cube without noise", function()
    local planes = pc.planes(h.cube(6, 6000, 1, 0)).planes
    assert.are.equal(6, #planes)
    for _, plane in ipairs(planes) do
      h.near(0.5, plane:distance { 0.5, 0.5, 0.5 }, 1e-3) -- normals face in
    end
  end)

  it("finds three faces of a box at any noise and density", function()
    for _, noise in ipairs { 0.001, 0.003, 0.01 } do
      for _, count in ipairs { 2000, 50000 } do
        local result = pc.planes(h.cube(3, count, 0.3, noise))
        assert.are.equal(3, #result.planes, ("%s %s"):format(noise, count))
        h.at_least(0.28 * count, result.planes[3].count)
      end
    end
  end)

  it("finds them in every draw of a sparse and noisy box", function()
    for count = 2001, 2050 do -- the count is also the seed
      assert.are.equal(3, #pc.planes(h.cube(3, count, 0.3, 0.01)).planes, count)
    end
  end)

  it("counts the copies of a point once, as a mesh's triangles give them", function()
    local cube = h.cube(3, 3000, 1, 0.003)
    local sixfold = pc.cloud.concatenate(h.fill(6, function()
      return cube
    end))
    h.near(cube:noise().sigma, sixfold:noise().sigma, 0.0003)
    local result = pc.planes(sixfold)
    assert.are.equal(3, #result.planes)
    h.at_least(0.32 * #sixfold, result.planes[3].count)
    assert.is_true(result.labels:pack() == result.labels:pack():sub(1, 4 * #cube):rep(6))
  end)

  it("finds the faces of a scanned room, among strays", function()
    local cloud, truth =
      pc.simulate.cloud(pc.scenes.obstacles(), { eyes = { { 0, 0, 1.2 }, { 1, 3, 1.5 }, { -1, 1, 1 } } })
    h.at_least(0.93, pc.metrics.hoover(truth, pc.planes(cloud)).f1)
  end)

  it("does not spread a plane through strays", function()
    local uniform, normal = require "planecut.sim.random"(1)
    local points = h.fill(22000, function(i)
      return i <= 20000 and { uniform(), uniform(), 0.003 * normal() }
        or { uniform(-2, 3), uniform(-2, 3), uniform(-1, 1) }
    end)
    local plane = pc.planes(pc.cloud.new(points)).planes[1]
    local found = plane:points()
    h.at_most(10, #found - #found:crop { min = { -0.1, -0.1, -0.02 }, max = { 1.1, 1.1, 0.02 } })
    h.near(1, plane:area(), 0.02)
  end)

  it("keeps the sparse edge of a dense table whole", function()
    local eyes = { { 0, 0.1, 1.4 }, { 0.4, 0.7, 1.7 }, { -0.4, 0.4, 1.3 } }
    local found = 0
    for seed = 1, 6 do
      local cloud, truth =
        pc.simulate.cloud(pc.scenes.desk { seed = seed }, { eyes = eyes, count = 40000, seed = seed, min_size = 90 })
      found = found + pc.metrics.hoover(truth, pc.planes(cloud)).recall / 6
    end
    h.at_least(0.97, found)
  end)

  it("leaves invalid points in place with label 0", function()
    local cloud = h.cube(3, 2000, 1, 0.002)
    local labels =
      pc.planes(pc.cloud.concatenate { pc.cloud.new { { 0 / 0, 0, 0 }, { 0, math.huge, 0 } }, cloud }).labels
    assert.are.equal(("\0"):rep(8) .. pc.planes(cloud).labels:pack(), labels:pack())
  end)

  it("finds nothing in copies of a point, on a line, or in a few points", function()
    for _, points in ipairs { {}, { 1, 2, 3 }, { 1, 2, 3, 4, 5, 6 }, h.fill(3000, 7), h.fill(3000, math.abs) } do
      assert.are.same({}, pc.planes(pc.cloud.new(points)).planes)
    end
  end)

  it("takes an organized cloud as a cloud when its grid is not a sensor's", function()
    local map = pc.cloud.new(
      h.fill(3600, function(i)
        local x, y = (i - 1) % 60, (i - 1) // 60
        return { x, y, math.max(x - 30, 0) }
      end),
      { width = 60 }
    )
    assert.are.equal(2, #pc.planes(map).planes)
  end)
end)
