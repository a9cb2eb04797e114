local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

local function distance(a, b)
  return vector.length(vector.add(a, -1, b))
end

local function scatter(count, seed)
  local uniform = require "planecut.sim.random"(seed)
  return h.fill(count, function(i)
    local spread = i % 50 == 0 and 100 or 1
    return { spread * uniform(), uniform(), 0.1 * uniform() }
  end)
end

describe("neighbours", function()
  local points, queries = scatter(700, 1), scatter(90, 2)
  local cloud = pc.cloud.new(points)

  local function sorted_distances(query)
    local all = h.fill(#points, function(i)
      return distance(points[i], query)
    end)
    table.sort(all)
    return all
  end

  it("are the k nearest, nearest first", function()
    for _, count in ipairs { 1, 7, 100 } do
      for of, asked in pairs { [cloud] = points, [pc.cloud.new(queries)] = queries } do
        local indices, distances = cloud:neighbours { count = count, of = of }
        for q = 1, #asked, 9 do
          h.near({ table.unpack(sorted_distances(asked[q]), 1, count) }, distances[q], 1e-4)
          h.near(distances[q][count], distance(points[indices[q][count]], asked[q]), 1e-4)
        end
      end
    end
  end)

  it("are all those within a radius", function()
    for q, found in ipairs(cloud:neighbours { radius = 0.7, of = pc.cloud.new(queries) }) do
      local all = sorted_distances(queries[q])
      h.at_most(0.7, all[#found] or 0)
      h.at_least(0.7, all[#found + 1])
    end
  end)

  it("hold on a lattice full of ties and copies", function()
    local lattice = pc.cloud.new(h.fill(4000, function(i)
      return { i % 10, i // 10 % 10, 0 }
    end))
    local _, distances = lattice:neighbours { count = 50 }
    h.near({ 0, 1 }, { distances[55][40], distances[55][50] }, 1e-6)
  end)

  it("hold where the spacing shrinks without end", function()
    local indices = pc.cloud
      .new(h.fill(2000, function(i)
        return { (-0.9) ^ (i // 2), 0, 0 }
      end))
      :neighbours { count = 3 }
    assert.are.same(
      { 2, 3, 6 },
      { math.min(indices[2][1], indices[2][2]), math.max(indices[2][1], indices[2][2]), indices[2][3] // 2 * 2 }
    )
  end)
end)

describe("sampling", function()
  local uniform = require "planecut.sim.random"(1)
  -- Two unit squares: the left with nine times the points of the right.
  local uneven = pc.cloud
    .new(h.fill(20000, function(i)
      return { uniform() + (i % 10 == 0 and 1 or 0), uniform(), 0 }
    end))
    :with("index", h.fill(20000, math.abs))

  local function right_share(sample)
    return #sample:crop { min = { 1, -1, -1 } } / #sample
  end

  it("gives the count asked for, in order: evenly by density or voxel, and unevenly at random", function()
    for method, share in pairs { density = 0.5, voxel = 0.5, random = 0.1 } do
      local sample = uneven:sample { count = 1000, method = method }
      assert.are.equal(1000, #sample)
      h.near(share, right_share(sample), 0.06)
      local indices = sample:field("index")
      for k = 2, #indices do
        h.at_least(indices[k - 1] + 1, indices[k])
      end
    end
  end)

  it("gives the spacing asked for", function()
    for _, method in ipairs { "density", "voxel", "random" } do
      h.near(800, #uneven:sample { spacing = 0.05, method = method }, 90)
    end
  end)

  it("follows its seed, and returns a small cloud whole", function()
    assert.are.equal(uneven:sample({ count = 9, seed = 2 }):pack(), uneven:sample({ count = 9, seed = 2 }):pack())
    assert.are_not.equal(uneven:sample({ count = 9, seed = 2 }):pack(), uneven:sample({ count = 9 }):pack())
    assert.are.equal(#uneven, #uneven:sample { count = 1000000 })
  end)

  it("drops strays and keeps the sparse part", function()
    local kept = pc.cloud.concatenate({ uneven, pc.cloud.new { { 0.5, 0.5, 0.2 }, { 1.5, 0.5, -0.4 } } }):drop_strays()
    assert.are.same({ 0, 0 }, { kept:bounds()[3], select(2, kept:bounds())[3] })
    h.at_least(0.99 * #uneven, #kept)
  end)

  it("carries labels back to every point", function()
    local two = pc.cloud.new { { 0.5, 0.5, 0 }, { 1.5, 0.5, 0 } }
    assert.are.same({ 2000, 18000 }, uneven:carry(pc.labels.new { 2, 1 }, two):counts())
    h.near(18000 * math.pi * 0.04, uneven:carry(pc.labels.new { 2, 1 }, two, { distance = 0.2 }):counts()[2], 150)
  end)

  it("makes each cell the mean of the points that it owns, and carries planes by them", function()
    local cube = h.cube(3, 6000, 1, 0.002)
    local cells, owners = cube:reduce()
    h.near(cells:field "weight", owners:counts(), 0)
    for _, cell in ipairs { 1, #cells // 2, #cells } do
      h.near({ cells:point(cell) }, cube:fit(owners)[cell].centroid, 1e-9)
    end
    local labels = cells:normals():patches()
    local nobody = { method = "plane", owners = pc.labels.new(h.fill(#cube, 0)) }
    assert.are.same({}, cube:carry(labels, cells, nobody):counts())
    h.raises("one of " .. #cells .. " cells", cube.carry, cube, labels, cells, { method = "plane", owners = labels })
    h.raises("is for the method 'plane'", cube.carry, cube, labels, cells, { owners = owners })
  end)

  it("carries labels as far as the distance, and no farther", function()
    local grid = pc.cloud.new(h.fill(1600, function(i)
      return { i % 40 * 10, i // 40 * 10, 0 }
    end))
    local moved = grid:transform { { 1, 0, 0, 3 }, { 0, 1, 0, 0 }, { 0, 0, 1, 4 } }
    assert.are.same({ 1600 }, moved:carry(grid:inside(), grid, { distance = 5 }):counts())
    assert.are.same({}, moved:carry(grid:inside(), grid, { distance = 5 - 1e-9 }):counts())
  end)

  it("carries labels back from a selection, and from an empty sample", function()
    local line, selection = pc.cloud.new(h.fill(12, math.abs)), pc.labels.new { 0, 5, 0, 1 }
    assert.are.same({ 0, 7, 0, 3 }, line:carry(pc.labels.new { 7, 3 }, selection):values())
    assert.error_matches(function()
      line:carry(pc.labels.new { 7 }, selection)
    end, "1 labels for 2 selected points")
    assert.are.same({ 0, 0, 0, 0 }, line:carry(pc.labels.new {}, pc.cloud.new {}):values())
  end)
end)

describe("voting", function()
  local box = h.cube(3, 3000, 1, 0.004)

  local function mean_error(voted)
    local sum = 0
    for i, normal in ipairs(voted:field("normal")) do
      sum = sum + math.deg(math.acos(math.min(math.abs(normal[i % 3 + 1]), 1)))
    end
    return sum / #voted
  end

  it("is far better than a plain fit at creases, and every pass works", function()
    h.at_most(2, mean_error(box:vote()))
    h.at_most(mean_error(box:vote { method = "fit" }) / 2, mean_error(box:vote()))
    h.at_most(9, mean_error(box:vote { method = "ball" }))
    h.at_most(9, mean_error(box:vote { method = "stick" }))
  end)

  it("spans the floor between a lidar's rings, and a plane whose noise is wider than its spacing", function()
    local uniform, normal = require "planecut.sim.random"(1)
    local rings = h.fill(16 * 1800, function(i)
      local around, down = i // 16 * 2 * math.pi / 1800, math.rad(5 + 2 * (i % 16))
      local range = 1 / math.sin(down) + 0.005 * normal()
      return vector.scale(
        range,
        { math.cos(down) * math.cos(around), math.cos(down) * math.sin(around), -math.sin(down) }
      )
    end)
    local thick = h.fill(40000, function()
      return { uniform(), uniform(), 0.01 * normal() }
    end)
    for _, points in ipairs { rings, thick } do
      local cloud = pc.cloud.new(points)
      local function level(voted)
        return (voted:channels("normal"):pick(3):abs():above(math.cos(math.rad(5))):counts()[1] or 0) / #cloud
      end
      h.at_least(0.99, level(cloud:vote()))
      h.at_most(0.5, level(cloud:vote { neighbours = 32 }))
    end
  end)

  it("refuses what a method would ignore", function()
    h.raises("'max_scatter' is for the method 'plane'", box.vote, box, { method = "fit", max_scatter = 0.5 })
    h.raises("'seed'", box.sample, box, { method = "voxel", spacing = 0.1, seed = 2 })
  end)

  it("has the ball pass's saliencies", function()
    -- Two voters along x and one along y give a diagonal tensor.
    local voted = pc.cloud
      .new({ { 0, 0, 0 }, { 1, 0, 0 }, { -1, 0, 0 }, { 0, 2, 0 }, { 0, 0, 6.1 } })
      :vote { method = "ball", sigma = 2 }
    local along_x, along_y = 2 * math.exp(-0.25), math.exp(-1)
    h.near(
      { along_y, along_x - along_y, 1 + along_y },
      { voted:field("stick")[1], voted:field("plate")[1], voted:field("ball")[1] },
      1e-5
    )
    h.near({ 0, 0, 1 }, { voted:normal(1) }, 1e-6)
  end)

  it("fits planes as LAPACK's solver would, also where eigenvalues are close", function()
    local axes = vector.basis { 0.3, -0.5, 0.8 }
    for _, spreads in ipairs { { 3, 2, 1 }, { 1, 1, 0.999 }, { 300, 1, 1e-3 }, { 1, 1, 0 } } do
      local star = pc.cloud.new(h.fill(6, function(i)
        return vector.scale(spreads[i % 3 + 1] * (i > 3 and 1 or -1), axes[i % 3 + 1])
      end))
      local plane = star:fit(pc.labels.new(h.fill(6, 1)))[1]
      h.near({ 1, spreads[3] / math.sqrt(3) }, { math.abs(vector.dot(plane.normal, axes[3])), plane.rms }, 1e-6)
    end
  end)

  it("turns normals to a viewpoint", function()
    for _, side in ipairs { 5, -5 } do
      h.near(side / 5, select(2, box:with_viewpoint({ side, side, side }):vote():normal(1)), 0.01)
    end
  end)

  it("is not changed by NaN rows", function()
    local voted = pc.cloud.concatenate({ pc.cloud.new { 0 / 0, 0, 0 }, box }):vote()
    assert.are.equal(box:vote():pack("normal"), voted:pack("normal"):sub(13))
    assert.are_not.equal(voted:normal(1), (voted:normal(1)))
  end)

  it("marks undefined normals", function()
    for _, method in ipairs { "plane", "ball", "stick", "fit" } do
      for _, points in ipairs { {}, { 1, 2, 3 }, { 1, 2, 3, 4, 5, 7 }, h.fill(3000, 7), h.fill(300, math.abs) } do
        local normals = pc.cloud.new(points):vote({ method = method }):field("normal")
        assert.are.equal(#points // 3, #normals)
        for _, normal in ipairs(normals) do
          assert.are_not.equal(normal[1], normal[1], method)
        end
      end
    end
  end)
end)
