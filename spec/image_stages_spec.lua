local h = require "spec.support.helpers"
local pc = require "planecut"

local function slope(sigma, size)
  local scene = { h.FLOOR, eye = { 0, 0, 1 }, target = { 0, 0.5, 0 } }
  return pc.simulate.image(scene, { sensor = "ideal", sigma = sigma, width = size, height = size })
end

describe("image stages", function()
  it("reduce leaves cells on the plane, whatever pixels are missing", function()
    local depth, truth = pc.simulate.image(
      { h.FLOOR, eye = { 0, 0, 1 }, target = { 1, 1, 0 } },
      { sensor = "ideal", holes = 0.4 }
    )
    local cells, plane = depth:reduce { step = 7 }, truth.planes[1]
    assert.are.same({ 46, 35, 1 }, { cells:size() })
    for i = 1, #cells do
      local x, y, z = cells:point(i)
      h.near(0, plane.normal[1] * x + plane.normal[2] * y + plane.normal[3] * z + plane.d, 1e-5)
    end
  end)

  it("reduce keeps one side of a depth edge, and all of a steep face", function()
    local edge = h.depth(72, 36, function(column)
      return column <= 22 and 1 or 2
    end)
    h.near({ 1, 2 }, { edge:reduce({ step = 8 }):get(3, 2), (edge:reduce({ step = 18 }):get(2, 1)) }, 1e-6)
    local steep = h.depth(640, 8, function(column)
      return 1 / column
    end)
    h.near(1 / 4.5, steep:reduce({ step = 8 }):get(1, 1), 1e-6)
  end)

  it("labels give the same regions whether they were merged or built in Lua", function()
    local cells = pc.simulate.image(pc.scenes.desk(), { sensor = "tof" }):reduce()
    local superpixels = cells:eri():meanshift()
    local merged = superpixels:relabel(pc.labels.new(h.fill(#superpixels:counts(), function(label)
      return label % 7 + 1
    end)))
    collectgarbage()
    local function described(labels)
      local graph, borders = cells:graph(labels), {}
      for _, edge in ipairs(graph:edges()) do
        borders[edge[1] .. "-" .. edge[2]] = edge.border
      end
      return borders, h.fill(#graph, function(n)
        return { graph:node(n).count, graph:node(n).d }
      end)
    end
    local borders, nodes = described(merged)
    local rebuilt_borders, rebuilt_nodes = described(pc.labels.new(merged:pack()))
    assert.are.same(rebuilt_borders, borders)
    h.near(rebuilt_nodes, nodes, 1e-6)
  end)

  it("bridge joins pieces across what stands in front of them, and across nothing else", function()
    for between, expected in pairs { [1.8] = 1, [1] = 1, [3] = 2, [0] = 2 } do
      local depth = h.depth(60, 40, function(column)
        return (column <= 25 or column > 35) and 2 or between
      end)
      local pieces = pc.labels.new(h.fill(#depth, function(i)
        return (i - 1) % 60 < 25 and 1 or (i - 1) % 60 >= 35 and 2 or 0
      end))
      assert.are.equal(expected, #depth:bridge(pieces):counts())
    end
  end)

  it("noise is measured, as a curve over depth", function()
    local noise = slope({ 0.002, 0, 0.004 }, 200):noise()
    h.near(0.002 + 0.004 * noise.depth ^ 2, noise.sigma, 0.0007)
    h.near(noise.sigma, noise.curve[1] + noise.depth * (noise.curve[2] + noise.depth * noise.curve[3]), 1e-9)
  end)

  it("normals are exact on a plane, up to the frame's edge", function()
    local depth, truth = slope(nil, 33)
    for _, radius in ipairs { 1, 3 } do
      h.near(h.fill(#depth, truth.planes[1].normal), depth:normals({ radius = radius }):values(), 1e-3)
    end
  end)

  it("the default ERI is normal over distance, and the paper's is eq. 4", function()
    local depth, truth = slope(nil, 33)
    local n, d = truth.planes[1].normal, truth.planes[1].d
    h.near({ n[1] / d, n[2] / d, n[3] / d }, { depth:eri():get(5, 20) }, 1e-3)
    local blue = 255 * depth:get(5, 20) / math.max(table.unpack(depth:values()))
    local expected = { 255 * math.acos(n[1]) / math.pi, 255 * math.acos(n[2]) / math.pi, blue }
    h.near(expected, { depth:eri({ method = "paper" }):get(5, 20) }, 0.1)
  end)

  it("L*u*v* has the published values of white, red and black", function()
    local luv = pc.image.new({ 255, 255, 255, 255, 0, 0, 0, 0, 0 }, { width = 3, channels = 3 }):luv()
    h.near({ { 100, 0, 0 }, { 53.24, 175.01, 37.76 }, { 0, 0, 0 } }, luv:values(), 0.02)
    local obstacles = pc.simulate.image(pc.scenes.obstacles(), { sensor = "tof" })
    h.near(60, #obstacles:eri():luv():meanshift():counts(), 40)
  end)

  it("the median removes a stray and keeps a hole", function()
    local depth = h.depth(5, 5, function(column, row)
      return row == 3 and ({ 2, 9, 2, 0, 2 })[column] or 2
    end):median()
    assert.are.same({ 2, 0 }, { depth:get(2, 3), (depth:get(4, 3)) })
  end)

  it("mean shift finds noisy areas, also wide ones, and passes over no data", function()
    local _, normal = require "planecut.sim.random"(1)
    local expected = h.fill(100 * 20, function(i)
      return i == 150 and 0 or (i - 1) % 100 < 70 and 1 or 2
    end)
    local image = pc.image.new(
      h.fill(#expected, function(i)
        return expected[i] == 0 and 0 / 0 or 40 * expected[i] + 2 * normal()
      end),
      { width = 100 }
    )
    assert.are.same(expected, image:meanshift():rank():values())
    assert.are.equal(5, #image:meanshift({ tile = 25 }):counts())
  end)

  it("mean shift keeps superpixels inside their tiles, whatever the frame's size", function()
    for _, size in ipairs { { 63, 47 }, { 47, 63 }, { 5, 5 }, { 1, 5 } } do
      local image = pc.image.new(h.fill(size[1] * size[2], 1), { width = size[1] })
      for _, tile in ipairs { 2, 16 } do
        local sizes = image:meanshift({ tile = tile, min_size = 1 }):counts()
        h.at_least(math.max(table.unpack(sizes)), tile * math.min(tile, size[1]))
      end
    end
  end)

  it("refine keeps planes off a curved region, however often that was dropped", function()
    local depth = pc.simulate.image(pc.scenes.desk(), { sensor = "kinect" })
    local cells = depth:reduce()
    local segments = cells:refine(cells:eri():meanshift())
    local once = cells:drop_curved(segments:relabel(cells:graph(segments):merge()))
    local twice = cells:drop_curved(once, { max_turn = 360 })
    assert.is_true(once:pack() == twice:pack())
    assert.is_true(depth:refine(once):pack() == depth:refine(twice):pack())
  end)

  it("fit gives each label's plane, and only a count where there is none", function()
    local depth, truth = slope({ 0.002, 0, 0 }, 64)
    local planes = depth:fit(pc.labels.new(h.fill(#depth, function(i)
      return i <= 2 and 3 or 1
    end)))
    h.near(truth.planes[1].normal, planes[1].normal, 1e-3)
    h.near({ truth.planes[1].d, 0.0018 }, { planes[1].d, planes[1].rms }, 2e-4)
    assert.are.same({ #depth - 2, 0, 2 }, { planes[1].count, planes[2].count, planes[3].count })
    assert.is_nil(planes[3].normal)
    h.raises("the labels are 1x1, but the image is 64x64", depth.fit, depth, pc.labels.new { { 1 } })
  end)

  it("refine moves a border to the crease", function()
    local depth = h.depth(80, 40, function(column)
      return 1 / (0.5 + math.abs(column - 30.5) / 200)
    end):with_noise { sigma = 0.003 }
    local off = pc.labels.new(h.fill(#depth, function(i)
      return (i - 1) % 80 < 31 and 1 or 2
    end))
    local graph = depth:graph(off, { max_sigmas = math.huge })
    assert.are.same({ 50 * 40, 30 * 40 }, depth:refine(graph):counts())
  end)

  it("refine takes coarse labels that were built in Lua", function()
    local depth = slope({ 0.002, 0, 0 }, 64)
    assert.are.same({ #depth }, depth:refine(pc.labels.new(h.fill(256, 5), { width = 16 })):counts())
  end)
end)

describe("the region graph", function()
  -- Four stripes: two on one wall, one 10 cm behind it, and one that is rough.
  local depth = h.depth(40, 10, function(column, row)
    return column <= 20 and 2 or column <= 30 and 2.1 or 2 + (column + row) % 2 * row / 10
  end)
  local stripes = pc.labels.new(h.fill(400, function(i)
    return (i - 1) % 40 // 10 + 1
  end))

  local NINE_TO_ONE = { join = { bias = math.log(9) }, plane = {} }

  it("joins planar neighbours, by their border times the chance that they are one surface", function()
    local graph = depth:graph(stripes, { model = NINE_TO_ONE })
    h.near({ { 1, 2, 10 }, { 2, 3, 0 } }, graph:edges(), 1e-3)
    local uneven = h.depth(40, 10, function(column)
      return column <= 10 and 2 or 2.005
    end)
    h.near(9, uneven:with_noise({ sigma = 0.001 }):graph(stripes, { model = NINE_TO_ONE }):edges()[1][3], 1e-3)
    assert.are.same({ true, false, 100 }, { graph:node(3).planar, graph:node(4).planar, graph:node(3).count })
    h.near(2.1, graph:node(3).d, 1e-5)
    assert.is_true(depth:graph(stripes, { max_rms = 5 }):node(4).planar)
  end)

  it("has the weight of eq. 6", function()
    local features = pc.image.new(stripes:values(), { width = 40 })
    local edges = depth:graph(stripes, { weight = "paper", features = features, sigma_f = 2, sigma_d = 0.1 }):edges()
    h.near({ math.exp(-0.5), math.exp(-1.5) }, { edges[1][3], edges[2][3] }, 1e-4)
  end)

  it("takes its weight from Lua", function()
    local function weight(a, b, border)
      return a.label * b.label + border
    end
    h.near({ { 1, 2, 12 }, { 2, 3, 16 } }, depth:graph(stripes, { weight = weight }):edges(), 0)
    h.raises("nodes 1 and 2", depth.graph, depth, stripes, { weight = type })
  end)

  it("is cut and merged into its planes", function()
    local graph = depth:graph(stripes, { model = NINE_TO_ONE })
    assert.are.same({ 1, 1, 2, 0 }, graph:ncut():values())
    for _, method in ipairs { "best", "transitive", "warp" } do
      assert.are.same({ 1, 1, 2, 0 }, graph:merge({ method = method }):values())
    end
    assert.are.same({ 1, 1, 1, 0 }, graph:merge({ method = "transitive", distance = 0.11 }):values())
  end)
end)
