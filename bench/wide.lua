-- Every kind of call on a small and a large input, to show what grows faster than its job.
local pc = require "planecut"
local tools = require "bench.tools"

local SHARED = {
  "pc.planes(data)",
  "data:reduce()",
  "data:fit(labels)",
  "data:graph(labels)",
  "data:refine(labels)",
  "data:drop_curved(labels)",
  "data:pack()",
  "pc.picture(result)",
  "pc.result(data, labels):write_outlines(out .. '.ply')",
  "result:objects(result.planes[1])",
  "result.planes[1]:points()",
  "pc.result(data, labels).planes[1]:covariance()",
  "pc.metrics.hoover(truth, result)",
  "pc.metrics.ari(truth, result)",
  "labels:rank()",
  "os.execute('lua5.4 bin/planecut planes --json ' .. saved .. ' >/dev/null')",
}
local IMAGES = {
  "data:noise()",
  "data:median()",
  "data:normals()",
  "data:eri { method = 'paper' }:luv()",
  "data:cloud()",
  "data:write(out .. '.png', { depth_scale = 1000 })",
  "labels:split()",
  "labels:write(out .. '.png')",
  "pc.baselines.enc(data)",
  "pc.baselines.usf(data)",
}
local CLOUDS = {
  "pc.clusters(data)",
  "data:vote()",
  "data:vote { method = 'stick' }",
  "data:sample { count = 5000 }",
  "data:sample { count = 5000, method = 'voxel' }",
  "data:drop_strays()",
  "data:neighbours { count = 8 }",
  "data:kmeans { k = 8, lambda = 0, restarts = 1 }",
  "data:nic(labels, { pairs = 1e7, lambda = 0 })",
  "data:select(labels, 1)",
}
local GRAPHS = { "data:ncut()", "data:spectral { k = 8 }", "data:components()", "data:pack()" }

local MILLIMETRES, CAMERA = { depth_scale = 1000 }, tools.scratch "camera.json"
assert(assert(io.open(CAMERA, "w")):write('{ "fov": 62.7, "depth_scale": 1000 }')):close()

local function segmented(extension, data, truth)
  local result, saved = pc.planes(data), tools.scratch(#data .. extension)
  assert(data:write(saved, extension == ".png" and MILLIMETRES or nil))
  saved = saved .. (extension == ".png" and " --camera " .. CAMERA or "")
  return { data = data, truth = truth, result = result, labels = result.labels, saved = saved }
end

local function image(width, height)
  return segmented(".png", pc.simulate.image(pc.scenes.desk(), { width = width, height = height }))
end

local function cloud(count)
  return segmented(".ply", pc.simulate.cloud(pc.scenes.desk(), { count = count }))
end

-- A square lattice whose weak edges fence off sixteen blocks.
local function graph(side)
  local edges = {}
  for node = 1, side * side do
    local column, line = (node - 1) % side + 1, (node - 1) // side + 1
    edges[#edges + 1] = column < side and { node, node + 1, column % (side // 4) == 0 and 1e-3 or 1 } or nil
    edges[#edges + 1] = line < side and { node, node + side, line % (side // 4) == 0 and 1e-3 or 1 } or nil
  end
  return { data = pc.graph.new(side * side, edges) }
end

local function time(call, scope)
  setmetatable(scope, { __index = _G }).pc, scope.out = pc, tools.scratch "out"
  local work = assert(load("return " .. call, call, "t", scope))
  collectgarbage()
  local ran, times = pcall(tools.times, work, 1)
  return ran and times[#times // 2 + 1] or "refused: " .. times
end

local function compare(small_name, small, large_name, large, ...)
  local row = tools.table("Call", small_name .. ", ms", large_name .. ", ms")
  for _, calls in ipairs { ... } do
    for _, call in ipairs(calls) do
      row(call, time(call, small), time(call, large))
    end
  end
end

compare("1280 x 720", image(1280, 720), "4096 x 3072", image(4096, 3072), SHARED, IMAGES)
compare("100,000 points", cloud(100000), "1,000,000 points", cloud(1000000), SHARED, CLOUDS)
compare("10,000 nodes", graph(100), "99,856 nodes", graph(316), GRAPHS)
