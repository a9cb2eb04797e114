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
  local uniform, edges = require "planecut.random"(width), {}
  for i = 1, width * height do
    local column = (i - 1) % width + 1
    edges[#edges + 1] = column < width and { i, i + 1, uniform(0.5, 1) * (seams[column] or 1) } or nil
    edges[#edges + 1] = i + width <= width * height and { i, i + width, uniform(0.5, 1) } or nil
  end
  return pc.graph.new(width * height, edges)
end

describe("graphs", function()
  it("are built from tables and packed strings, and read back", function()
    local graph = pc.graph.new(4, { { 1, 2, 0.5 }, { 4, 3, 0 } })
    assert.are.same({ { 1, 2, 0.5 }, { 4, 3, 0 } }, pc.graph.new(4, graph:pack()):edges())
    assert.are.same({ 1, 1, 2, 3 }, graph:components():values())
    assert.are.equal("Graph of 4 nodes and 2 edges", tostring(graph))
    h.raises("edge 1 must join two different nodes", pc.graph.new, 2, { { 1, 3, 1 } })
    h.raises("finite weight", pc.graph.new, 2, { { 1, 2, -1 } })
    h.raises("only a graph of regions", graph.merge, graph)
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
    local uniform, half = require "planecut.random"(1), 1500
    local edges = h.fill(16 * half, function(i)
      local node = (i - 1) % (2 * half)
      return { node + 1, node // half * half + (node + math.floor(uniform(1, half))) % half + 1, 1 }
    end)
    edges[#edges + 1] = { 1, 2 * half, 1 }
    assert.are.same({ half, half }, pc.graph.new(2 * half, edges):ncut({ segments = 2 }):counts())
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
    for _, solver in ipairs { "dense", "arpack" } do
      assert.are.same({ 220, 220, 160 }, graph:spectral({ k = 3, solver = solver }):counts())
    end
    assert.are.same({ 1, 1, 0 }, pc.graph.new(3, path(2, 1)):spectral({ k = 1 }):values())
  end)
end)
