local h = require "spec.support.helpers"
local pc = require "planecut"

local SOLVERS = { "dense", "banded", "arpack", "auto" }

local function path(count, weight)
  return h.fill(count - 1, function(i)
    return { i, i + 1, weight }
  end)
end

-- A grid of random weights, with weak seams after some columns.
local function seamed_grid(width, height, seams)
  local uniform, edges = require "planecut.sim.random"(width), {}
  for i = 1, width * height do
    local column = (i - 1) % width + 1
    edges[#edges + 1] = column < width and { i, i + 1, uniform(0.5, 1) * (seams[column] or 1) } or nil
    edges[#edges + 1] = i + width <= width * height and { i, i + width, uniform(0.5, 1) } or nil
  end
  return pc.graph.new(width * height, edges)
end

-- Cliques of eight in a random tree, with links that weigh from 1e-3 down to 1e-12.
local function nearly_apart(cliques)
  local uniform, edges = require "planecut.sim.random"(cliques), {}
  for node = 1, 8 * cliques do
    for other = node + 1, (node + 7) // 8 * 8 do
      edges[#edges + 1] = { node, other, uniform(0.5, 1) }
    end
    if node % 8 == 1 and node > 1 then
      edges[#edges + 1] = { node, 1 + math.floor(uniform() * (node - 1)), 10 ^ uniform(-12, -3) }
    end
  end
  return pc.graph.new(8 * cliques, edges)
end

describe("graphs", function()
  it("are built from tables and packed strings, and read back", function()
    local graph = pc.graph.new(4, { { 1, 2, 0.5 }, { 4, 3, 0 } })
    assert.are.same({ { 1, 2, 0.5 }, { 4, 3, 0 } }, pc.graph.new(4, graph:pack()):edges())
    assert.are.same({ 1, 1, 2, 3 }, graph:components():values())
    assert.are.equal("Graph of 4 nodes and 2 edges", tostring(graph))
    h.raises("edge 1 must join two different nodes", pc.graph.new, 2, { { 1, 3, 1 } })
    h.raises("finite weight", pc.graph.new, 2, { { 1, 2, -1 } })
    h.raises("only a graph of regions", graph.classify, graph)
    h.raises("needs a graph of regions", graph.merge, graph, { method = "warp" })
  end)

  it("contract, and take other weights", function()
    local graph = pc.graph.new(5, { { 1, 2, 1 }, { 1, 3, 2 }, { 2, 3, 4 }, { 3, 4, 8 }, { 4, 5, 16 } })
    assert.are.same({ { 1, 2, 6 }, { 2, 3, 8 } }, graph:contract(pc.labels.new { 1, 1, 2, 3, 0 }):edges())
    assert.are.same({ 1, 1, 1, 2, 2 }, graph:with("weight", { 1, 1, 1, 0, 1 }):components():values())
    assert.are.same({ 1, 2, 4, 8, 16 }, graph:field "weight")
    h.raises("2 labels for 5 nodes", graph.contract, graph, pc.labels.new { 1, 1 })
  end)

  it("merge while the mean weight between two sets is above the tolerance's inverse", function()
    local graph = pc.graph.new(3, { { 1, 2, 9 }, { 1, 3, 1.5 }, { 2, 3, 0.1 } })
    assert.are.same({ 1, 1, 2 }, graph:merge():values())
    assert.are.same({ 1, 1, 1 }, graph:merge({ tolerance = 1.3 }):values())
  end)
end)

describe("normalized cuts", function()
  it("find the same seams with every solver, cheapest first", function()
    for _, height in ipairs { 5, 20 } do
      local graph = seamed_grid(30, height, { [8] = 1e-6, [19] = 1e-2 })
      for _, solver in ipairs(SOLVERS) do
        assert.are.same({ 8 * height, 22 * height }, graph:ncut({ segments = 2, solver = solver }):counts())
        assert.are.same(
          { 8 * height, 11 * height, 11 * height },
          graph:ncut({ threshold = 0.01, solver = solver }):counts()
        )
      end
    end
  end)

  it("agree between LAPACK and ARPACK where no cut stands out", function()
    local graph = seamed_grid(27, 13, {})
    assert.are.same(
      graph:ncut({ segments = 6, solver = "dense" }):values(),
      graph:ncut({ segments = 6, solver = "arpack" }):values()
    )
  end)

  it("part two well-knit halves that have no narrow band", function()
    local uniform, half = require "planecut.sim.random"(1), 1500
    local edges = h.fill(16 * half, function(i)
      local node = (i - 1) % (2 * half)
      return { node + 1, node // half * half + (node + math.floor(uniform(1, half))) % half + 1, 1 }
    end)
    edges[#edges + 1] = { 1, 2 * half, 1 }
    assert.are.same({ half, half }, pc.graph.new(2 * half, edges):ncut({ segments = 2 }):counts())
  end)

  it("find the seams of a large grid", function()
    local graph = seamed_grid(200, 120, { [50] = 1e-14, [130] = 1e-2 })
    assert.are.same({ 6000, 9600, 8400 }, graph:ncut({ segments = 3 }):counts())
  end)

  it("free every clique of a graph that is nearly apart, also where its band is too wide", function()
    local cliques = h.fill(600, function()
      return 8
    end)
    for _, solver in ipairs { "auto", "banded", "arpack" } do
      assert.are.same(cliques, nearly_apart(600):ncut({ solver = solver }):counts())
      assert.are.same(cliques, nearly_apart(600):ncut({ segments = 600, solver = solver }):counts())
    end
  end)

  it("keep a light node with its neighbour, and a cut over the threshold unmade", function()
    local edges = { { 1, 2, 1 }, { 2, 3, 1e-9 }, { 3, 4, 1e-12 }, { 4, 5, 1 }, { 5, 6, 1e-4 }, { 6, 7, 1 } }
    assert.are.same({ 1, 1, 1, 2, 2, 3, 3 }, pc.graph.new(7, edges):ncut():values())
    assert.are.same({ 1, 1, 1, 2, 2, 2, 2 }, pc.graph.new(7, edges):ncut({ threshold = 1e-5 }):values())
  end)

  it("add up edges that are given twice", function()
    local edges = { { 1, 2, 3 }, { 2, 3, 2 }, { 3, 2, 2 }, { 3, 4, 1 }, { 4, 5, 9 }, { 5, 4, 9 } }
    for _, solver in ipairs(SOLVERS) do
      assert.are.same({ 1, 1, 1, 2, 2 }, pc.graph.new(5, edges):ncut({ segments = 2, solver = solver }):values())
    end
  end)

  it("cut graphs of 0 to 3 nodes, and leave an isolated node alone", function()
    for _, solver in ipairs(SOLVERS) do
      local two = { segments = 2, solver = solver }
      assert.are.same({}, pc.graph.new(0, {}):ncut(two):values())
      assert.are.same({ 1 }, pc.graph.new(1, {}):ncut(two):values())
      assert.are.same({ 1, 2 }, pc.graph.new(2, path(2, 1)):ncut(two):values())
      assert.are.same({ 1, 1, 2 }, pc.graph.new(3, { { 1, 2, 5 }, { 2, 3, 1 } }):ncut(two):values())
      assert.are.same({ 1, 1, 1, 2 }, pc.graph.new(4, path(3, 1)):ncut(two):values())
    end
  end)

  it("cut a graph whose lowest eigenvalues crowd together", function()
    local uniform = require "planecut.sim.random"(3)
    for _ = 1, 40 do
      local edges = h.fill(399, function(i)
        return { i, i + 1, 10 ^ uniform(-20, 0) }
      end)
      assert.are.equal(3, #pc.graph.new(400, edges):ncut({ segments = 3 }):counts())
    end
  end)

  it("keep nodes that are too light for a solver to resolve with their neighbours", function()
    for _, count in ipairs { 12, 200 } do
      local edges = path(count, 1)
      for node = 1, count do
        edges[#edges + 1] = { node, count + node, 1e-60 }
      end
      local labels = pc.graph.new(2 * count, edges):ncut { segments = 2 }
      assert.are.same({ count, count }, labels:counts())
    end
  end)

  it("cut a large graph about as cheaply from its coarse form as exactly", function()
    local graph = seamed_grid(90, 50, {})
    local function weight_cut(solver)
      local labels, sum = graph:ncut({ segments = 2, solver = solver }):values(), 0
      for _, edge in ipairs(graph:edges()) do
        sum = sum + (labels[edge[1]] ~= labels[edge[2]] and edge[3] or 0)
      end
      return sum
    end
    h.at_most(1.25 * weight_cut "arpack", weight_cut "auto")
  end)

  it("find one small loose cluster in a large graph that has no other cut", function()
    local uniform, count = require "planecut.sim.random"(1), 3000
    local edges = h.fill(6 * count, function(i)
      return { i % count + 1, (i + math.floor(uniform(1, count))) % count + 1, 1 }
    end)
    table.move({ { count + 1, count + 2, 1 }, { count + 2, 7, 0.05 } }, 1, 2, #edges + 1, edges)
    local graph = pc.graph.new(count + 2, edges)
    assert.are.same({ count, 2 }, graph:ncut():counts())
    assert.are.same({ count, 2 }, graph:ncut({ segments = 2 }):counts())
  end)

  it("halve a long path, whatever its weights' size", function()
    for _, weight in ipairs { 1, 1e-300, 1e300 } do
      assert.are.same({ 1000, 1000 }, pc.graph.new(2000, path(2000, weight)):ncut({ segments = 2 }):counts())
    end
  end)

  it("give exactly the segments asked for", function()
    assert.are.equal(75, #seamed_grid(20, 20, {}):ncut({ segments = 75 }):counts())
  end)

  it("cut a ring the same before and after another graph", function()
    local edges = path(600, 1)
    edges[600] = { 600, 1, 1 }
    local ring = pc.graph.new(600, edges)
    local first = ring:ncut { segments = 2 }
    seamed_grid(30, 20, {}):ncut { segments = 3 }
    assert.are.same({ 300, 300 }, first:counts())
    assert.are.equal(first:pack(), ring:ncut({ segments = 2 }):pack())
  end)
end)

describe("spectral clustering", function()
  it("finds weakly joined and separate parts", function()
    local graph = seamed_grid(30, 20, { [8] = 0, [19] = 1e-2 })
    for _, solver in ipairs { "dense", "arpack", "auto" } do
      assert.are.same({ 220, 220, 160 }, graph:spectral({ k = 3, solver = solver }):counts())
    end
    assert.are.same({ 1, 1, 0 }, pc.graph.new(3, path(2, 1)):spectral({ k = 1 }):values())
  end)

  it("finds many parts", function()
    local counts = nearly_apart(60):spectral({ k = 60 }):counts()
    assert.are.same({ 60, 8, 8 }, { #counts, counts[1], counts[60] })
    local graph = seamed_grid(80, 10, { [20] = 1e-3, [35] = 1e-3, [45] = 0, [50] = 1e-9 })
    assert.are.same({ 300, 200, 150, 100, 50 }, graph:spectral({ k = 5 }):counts())
  end)

  it("clusters a star, whose eigenvalues are nearly all equal", function()
    for count = 10, 50 do
      local star = pc.graph.new(
        count,
        h.fill(count - 1, function(i)
          return { 1, i + 1, 1 }
        end)
      )
      assert.are.equal(3, #star:spectral({ k = 3 }):counts())
      assert.are.equal(2, #star:ncut({ segments = 2, solver = "dense" }):counts())
    end
  end)

  it("gives the same labels twice where equal eigenvalues make ARPACK start again", function()
    local uniform = require "planecut.sim.random"(734)
    local edges = h.fill(149, function(i)
      return { i + 1, math.floor(uniform(1, i + 1)), 10 ^ uniform(-300, 0) }
    end)
    local tree = pc.graph.new(150, edges)
    assert.are.equal(tree:spectral({ k = 14 }):pack(), tree:spectral({ k = 14 }):pack())
  end)

  it("clusters a graph whose weight is all in one edge", function()
    local edges = path(900, 1e-200)
    edges[1][3] = 1
    assert.are.equal(6, #pc.graph.new(900, edges):spectral({ k = 6 }):counts())
  end)
end)
