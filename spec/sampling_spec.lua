-- The ways in which real sensors sample a surface, and the rule that copes with each.
local h = require "spec.support.helpers"
local pc = require "planecut"
local random = require "planecut.sim.random"
local vector = require "planecut.base.vector"

local function share_of_largest(data, count)
  local plane = pc.planes(data).planes[1]
  return plane and plane.count / (count or #data) or 0
end

-- A spinning lidar's points, row by row. `range_of` takes a unit ray.
local function spin(beams, columns, elevation_of, range_of, noise)
  local _, normal = random(beams)
  return h.fill(beams * columns, function(i)
    local around, up = (i - 0.5) % columns * 2 * math.pi / columns, math.rad(elevation_of((i - 1) // columns))
    local ray = { math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up) }
    return vector.scale(range_of(ray) + noise * normal(), ray)
  end)
end

local function to_floor(ray)
  return -1 / ray[3]
end

local function to_room(ray)
  return math.min(3 / math.abs(ray[1]), 2 / math.abs(ray[2]), 1 / math.abs(ray[3]))
end

describe("frames", function()
  it("with only every tenth row keep their large planes", function()
    local full = pc.simulate.image(pc.scenes.hallway(), { sensor = "laser", strays = 0 })
    local values, width = full:values(), full:size()
    local sparse = full:with(h.fill(#full, function(i)
      return (i - 1) // width % 10 == 0 and values[i] or 0
    end))
    local expected, found = pc.planes(full).planes, pc.planes(sparse).labels
    assert.are.equal(10, sparse:reduce():step())
    local large = pc.planes(full).labels:rank({ min_size = expected[4].count }):mask(sparse:above(0))
    assert.are.equal(1, pc.metrics.hoover(large, found).recall)
  end)

  it("of a full turn have no seam, and those of less do", function()
    local function elevation(beam)
      return 31 - 2 * beam
    end
    local turn = pc.cloud.new(spin(32, 720, elevation, to_room, 0.003), { width = 720 })
    local labels = pc.planes(turn).labels
    assert.are.equal(6, #labels:counts())
    assert.are.equal(labels:get(1, 16), labels:get(720, 16))
    local ends = pc.labels.new(h.fill(#turn, function(i)
      return (i - 1) % 720 < 20 and 1 or (i - 1) % 720 >= 700 and 2 or 0
    end))
    local all = { max_sigmas = math.huge }
    assert.are.equal(1, #turn:image():graph(ends, all):edges())
    assert.are.equal(0, #h.depth(720, 32, math.max):graph(ends, all):edges())
  end)

  it("keep a steep face whose rays are off by a part of a pixel", function()
    local uniform = random(1)
    local depth = h.depth(160, 120, function(_, row)
      return 20 / (row + 8 + uniform(-0.3, 0.3))
    end):with_noise { sigma = 1e-4 }
    local inner = pc.labels.new(h.fill(#depth, function(i)
      return i > 160 and i <= #depth - 160 and 1 or 0
    end))
    assert.is_true(depth:graph(inner):node(1).planar)
    h.at_least(0.95, share_of_largest(depth))
  end)
end)

describe("clouds", function()
  local function rings(highest, step, noise)
    local function elevation(beam)
      return highest - step * beam
    end
    return pc.cloud.new(spin(16, 3600, elevation, to_floor, noise), { viewpoint = { 0, 0, 0 } })
  end

  it("of a sparse lidar have one floor, not a plane for each ring", function()
    local cloud = rings(-5, 4, 0.003)
    h.at_most(#cloud / 4, #cloud:reduce())
    h.at_least(0.95, share_of_largest(cloud))
    h.near({ 0, 0, 1 }, pc.planes(cloud).planes[1].normal, 0.01)
  end)

  it("of four scan lines have cells whose neighbours span the walls", function()
    local function elevation(beam)
      return 15 - 8 * beam
    end
    local function to_wall(ray)
      return math.min(3 / math.abs(ray[1]), 2 / math.abs(ray[2]))
    end
    local cloud = pc.cloud.new(spin(4, 1800, elevation, to_wall, 0.001))
    local counts = pc.planes(cloud).labels:counts()
    h.at_least(0.9 * #cloud, counts[1] + counts[2] + counts[3] + counts[4])
  end)

  it("do not take the ribbons that range noise makes of steep rings for exact surfaces", function()
    local cloud = rings(-15, 2, 0.005)
    h.near(0.0035, cloud:noise().sigma, 0.0015)
    h.at_least(0.95, share_of_largest(cloud))
  end)

  it("of repeated sweeps have one or two cells for each place, also where they are not flat", function()
    local function swept(height_at)
      local uniform, normal = random(1)
      local places = h.fill(900, function(i)
        local x, y = (i % 30 + uniform() / 2) / 30, (i // 30 + uniform() / 2) / 30
        return { x, y, height_at(x, y) }
      end)
      return pc.cloud.new(h.fill(900 * 6, function(i)
        return vector.add(places[i % 900 + 1], 0.001, { normal(), normal(), normal() })
      end))
    end
    h.at_most(2 * 900, #swept(function(x, y)
      return 0.1 * math.sin(9 * x) * math.sin(9 * y)
    end):reduce())
    local fold = swept(function(x)
      return math.max(x - 0.5, 0)
    end)
    h.near({ #fold / 2, #fold / 2 }, pc.planes(fold).labels:counts(), 0.05 * #fold)
  end)

  it("whose noise is wider than their spacing have cells about as wide as the noise", function()
    local uniform, normal = random(1)
    local cloud = pc.cloud.new(h.fill(100000, function()
      return { uniform(), uniform(), 0.02 * normal() }
    end))
    h.at_most(1 / 0.02 ^ 2, #cloud:reduce())
    h.at_least(0.95, share_of_largest(cloud))
  end)

  it("whose depth is rounded have a wall, not terraces; a few exact steps stay", function()
    local function stepped(levels)
      local uniform = random(levels)
      return pc.cloud.new(h.fill(40000, function()
        local x = uniform()
        return { x, uniform(), math.floor(levels * x) * 0.2 / levels }
      end))
    end
    h.near(0.2 / 24 / 2, stepped(24):noise().sigma, 0.001)
    h.at_least(0.95, share_of_largest(stepped(24)))
    assert.are.equal(5, #pc.planes(stepped(5)).planes)
  end)

  it("are thinned only where they are flat, so a small face is found beside a large one", function()
    local uniform, normal = random(1)
    local cloud = pc.cloud.new(h.fill(100060, function(i)
      local x, y = uniform(), uniform()
      return i > 60 and { 40 * x, 40 * y, 0.005 * normal() } or { 20 + x, 20 + y, 3 + x / 2 + 0.005 * normal() }
    end))
    local cells = cloud:reduce()
    h.at_most(#cloud / 8, #cells)
    h.at_least(50, #cells:crop { min = { 0, 0, 1 } })
    h.near({ 100000, 60 }, pc.planes(cloud).labels:counts(), 5)
  end)

  it("have their noise measured place by place", function()
    local uniform, normal = random(1)
    local cells = pc.cloud
      .new(h.fill(60000, function(i)
        return { uniform() + i % 2 * 2, uniform(), (i % 2 == 0 and 0.002 or 0.006) * normal() }
      end))
      :reduce()
    h.near(0.002, cells:crop({ max = { 1.5, 9, 9 } }):noise().sigma, 0.0008)
    h.near(0.006, cells:crop({ min = { 1.5, -9, -9 } }):noise().sigma, 0.0012)
  end)

  it("have the same cells when they are turned and shuffled", function()
    local cloud = pc.simulate.cloud(pc.scenes.obstacles(), { count = 20000 })
    local turn = vector.into_frame(vector.basis { 1, 2, 3 }, { 7, 8, 9 })
    local cells, moved = cloud:reduce(), pc.cloud.new(h.shuffled(cloud:transform(turn):points())):reduce()
    local matched = moved:carry(cells:inside(), cells:transform(turn), { distance = 1e-5 })
    h.at_most(0.8 * #cloud, #cells)
    h.at_least(0.99 * #cells, matched:counts()[1])
  end)

  it("of a depth camera get their image back, and others do not", function()
    local depth, truth = pc.simulate.image(pc.scenes.obstacles(), { width = 320, height = 240, holes = 0 })
    local loose = pc.cloud.new(h.shuffled(depth:cloud():points()))
    local image, pixels = assert(loose:project())
    h.near({ loose:point(777) }, { image:point(pixels:get(777)) }, 1e-5)
    local result = pc.planes(loose)
    assert.is_table(result.noise.curve)
    h.at_least(0.95, pc.metrics.hoover(pc.labels.new(h.shuffled(truth.labels:values())), result).coverage)
    h.fails("not one view", loose:sample({ count = 20000, method = "random" }):project())
    h.fails("not one view", h.cube(3, 20000, 1, 0.001):project())
  end)
end)

describe("planes of a cloud without a viewpoint face", function()
  -- The z of the normal of each level square { height, side }, in a cloud of those alone.
  local function facing(squares)
    local uniform, count = random(1), 4000 * #squares
    local labels = h.fill(count, function(i)
      return i % #squares + 1
    end)
    local cloud = pc.cloud.new(h.fill(count, function(i)
      local height, side = table.unpack(squares[labels[i]])
      return { side * uniform(), side * uniform(), height }
    end))
    local planes = cloud:fit(pc.labels.new(labels))
    return h.fill(#planes, function(label)
      return planes[label].normal[3]
    end)
  end

  it("up, if they are the ground or a roof", function()
    h.near({ 1, 1 }, facing { { 0, 30 }, { 5, 8 } }, 1e-6)
  end)

  it("into the room, if they are its floor, a table and its ceiling", function()
    h.near({ 1, -1 }, facing { { 0, 5 }, { 2.5, 5 } }, 1e-6)
    h.near({ 1, 1, -1 }, facing { { 0, 5 }, { 0.7, 2 }, { 2.5, 5 } }, 1e-6)
  end)

  it("into their own storey", function()
    h.near({ 1, -1, 1, -1 }, facing { { 0, 5 }, { 2.5, 5 }, { 2.8, 5 }, { 5.3, 5 } }, 1e-6)
  end)
end)
