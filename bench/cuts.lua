-- Normalized cuts: one cut of a small component by each solver, and how whole runs grow with a graph.
local pc = require "planecut"
local random = require "planecut.sim.random"
local tools = require "bench.tools"

-- A lattice with diagonals, whose nodes have as many neighbours as superpixels do.
local function mesh(count)
  local uniform, side, edges = random(count), math.ceil(math.sqrt(count)), {}
  for node = 1, count do
    local has_right = node % side ~= 0
    for step, exists in pairs { [1] = has_right, [side] = true, [side + 1] = has_right } do
      edges[#edges + 1] = exists and node + step <= count and { node, node + step, uniform() ^ 2 } or nil
    end
  end
  return pc.graph.new(count, edges)
end

local SOLVERS, CALLS = { "auto", "dense", "arpack", "banded" }, 20

-- A threshold below every cut's value leaves exactly one solve.
local function microseconds(graph, solver)
  local one_solve = { segments = 2, threshold = 1e-300, solver = solver }
  return 1000 / CALLS * tools.median(function()
    for _ = 1, CALLS do
      graph:ncut(one_solve)
    end
  end)
end

local row = tools.table("Nodes", "auto, µs", "dense, µs", "arpack, µs", "banded, µs")
for _, count in ipairs { 2, 4, 8, 16, 32, 64, 128, 256 } do
  local graph, times = mesh(count), {}
  for k, solver in ipairs(SOLVERS) do
    times[k] = microseconds(graph, solver)
  end
  row(count, table.unpack(times))
end

local function nearest_neighbours(count)
  return pc.simulate.cloud(pc.scenes.desk(), { count = count }):vote():affinity()
end

local function milliseconds(graph, method, options)
  return tools.median(function()
    graph[method](graph, options)
  end)
end

row = tools.table("Graph", "Call", "10,000 nodes, ms", "100,000 nodes, ms", "Ratio")
for _, kind in ipairs { { "A mesh", mesh }, { "A cloud's neighbours", nearest_neighbours } } do
  local small, large = kind[2](10000), kind[2](100000)
  for _, call in ipairs {
    { "ncut()", "ncut" },
    { "ncut { segments = 16 }", "ncut", { segments = 16 } },
    { "spectral { k = 8 }", "spectral", { k = 8 } },
  } do
    local short, long = milliseconds(small, call[2], call[3]), milliseconds(large, call[2], call[3])
    row(kind[1], call[1], short, long, long / short)
  end
end
