-- Every kind of call on a small and a large input, to show what grows faster than its job.
local pc = require "planecut"
local tools = require "bench.tools"

local FRESH = "pc.result(data, labels)" -- a result that has remembered nothing

local SHARED = {
  "pc.planes(data)",
  "data:reduce()",
  "data:noise()",
  "data:fit(labels)",
  "data:graph(labels)",
  "data:refine(labels)",
  "data:drop_curved(labels)",
  "data:pack()",
  "pc.picture(result)",
  "pc.picture(data)",
  "pc.sheet { data, { result, borders = true } }",
  "pc.draw(out .. '.png', result)",
  "pc.match(result, result)",
  "result:coplanar()",
  "result:coloured()",
  "result:objects(result.planes[1])",
  "result.planes[1]:points()",
  "result.planes[1]:rest()",
  "result.planes[1]:distances()",
  FRESH .. ":floor()",
  FRESH .. ":write_outlines(out .. '.ply')",
  FRESH .. ".planes[1]:rectangle()",
  FRESH .. ".planes[1]:neighbours()",
  FRESH .. ".planes[1]:covariance()",
  "pc.metrics.hoover(truth, result)",
  "pc.metrics.plane_errors(truth, result)",
  "pc.metrics.sqi(truth, result)",
  "pc.metrics.ari(truth, result)",
  "pc.metrics.vi(truth, result)",
  "labels:rank()",
  "labels:counts()",
  "labels:mask(labels)",
  "labels:values()",
  "labels:write(out .. '.txt')",
  "pc.labels.read(out .. '.txt')",
  "planecut 'planes --json'",
  "planecut 'info'",
}
local IMAGES = {
  "pc.simulate.image(pc.scenes.desk(), { width = data:size(), height = select(2, data:size()) })",
  "data:with(data:pack())",
  "data:median()",
  "data:normals()",
  "data:eri():meanshift()",
  "data:eri():stack(data):meanshift()",
  "data:eri():kmeans { k = 60 }",
  "data:vote()",
  "(data * data - 1):above(2)",
  "data:eri { method = 'paper' }:luv()",
  "data:reduce { step = 4 }:affinity()",
  "data:cloud()",
  "data:write(out .. '.png', { depth_scale = 1000 })",
  "pc.image.read(out .. '.png', { camera = camera })",
  "labels:split()",
  "labels:write(out .. '.png')",
  "pc.labels.read(out .. '.png')",
  "pc.metrics.table_iou(labels, result)",
  "pc.baselines.enc(data)",
  "pc.baselines.usf(data)",
  "pc.baselines.ncut(data)",
}
local CLOUDS = {
  "pc.simulate.cloud(pc.scenes.desk(), { count = #data })",
  "pc.clusters(data)",
  "data:vote()",
  "data:vote { method = 'stick' }",
  "data:vote():patches()",
  "data:meanshift { fields = { 'x', 'y', 'z' } }",
  "data:channels { 'x', 'y', 'z' }",
  "data:sample { count = 5000 }",
  "data:sample { count = 5000, method = 'voxel' }",
  "data:drop_strays()",
  "data:neighbours { count = 8 }",
  "data:carry(labels, data)",
  "data:affinity { lambda = 0 }",
  "data:kmeans { k = 8, lambda = 0, restarts = 1 }",
  "data:nic(labels, { pairs = 1e7, lambda = 0 })",
  "data:cef(labels, { pairs = 1e7 })",
  "data:select(labels, 1)",
  "data:crop()",
  "data:transform(result.planes[1]:level())",
  "pc.cloud.concatenate { data, data }",
  "pc.baselines.adapted_kmeans(data, { k = 8 })",
  "pc.baselines.spectral(data, { k = 8 })",
  "planecut 'clusters --json'",
}
for _, format in ipairs { "ply binary", "ply ascii", "pcd binary_compressed", "vtk binary", "npy", "csv" } do
  local extension, encoding = format:match "(%S+) ?(%S*)"
  local how = encoding == "" and "" or (", { encoding = '%s' }"):format(encoding)
  CLOUDS[#CLOUDS + 1] = ("data:write(out .. '.%s'%s)"):format(extension, how)
  CLOUDS[#CLOUDS + 1] = ("pc.cloud.read(out .. '.%s')"):format(extension)
end
local GRAPHS = {
  "data:ncut()",
  "data:ncut { segments = 16 }",
  "data:spectral { k = 8 }",
  "data:components()",
  "data:edges()",
  "pc.graph.new(#data, data:pack())",
}

local MILLIMETRES, CAMERA = { depth_scale = 1000 }, tools.scratch "camera.json"
assert(assert(io.open(CAMERA, "w")):write('{ "fov": 62.7, "depth_scale": 1000 }')):close()

local function segmented(extension, data, truth)
  local result, saved = pc.planes(data), tools.scratch(#data .. extension)
  assert(data:write(saved, extension == ".png" and MILLIMETRES or nil))
  saved = saved .. (extension == ".png" and " --camera " .. CAMERA or "")
  local function planecut(words)
    return assert(os.execute(("lua5.4 bin/planecut %s %s >/dev/null"):format(words, saved)))
  end
  return { data = data, truth = truth, result = result, labels = result.labels, camera = CAMERA, planecut = planecut }
end

local function image(width, height)
  return segmented(".png", pc.simulate.image(pc.scenes.desk(), { width = width, height = height }))
end

local function cloud(count)
  return segmented(".ply", pc.simulate.cloud(pc.scenes.desk(), { count = count }))
end

-- A square lattice whose weak edges fence off sixteen blocks.
local function lattice(side)
  local edges = {}
  for node = 1, side * side do
    local column, line = (node - 1) % side + 1, (node - 1) // side + 1
    edges[#edges + 1] = column < side and { node, node + 1, column % (side // 4) == 0 and 1e-3 or 1 } or nil
    edges[#edges + 1] = line < side and { node, node + side, line % (side // 4) == 0 and 1e-3 or 1 } or nil
  end
  return { data = pc.graph.new(side * side, edges) }
end

local function nearest_neighbours(count)
  return { data = pc.simulate.cloud(pc.scenes.desk(), { count = count }):vote():affinity() }
end

local function time(call, scope)
  setmetatable(scope, { __index = _G }).pc, scope.out = pc, tools.scratch("out" .. #scope.data)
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
compare("A lattice of 10,000 nodes", lattice(100), "99,856 nodes", lattice(316), GRAPHS)
compare("Neighbours of 10,000 points", nearest_neighbours(10000), "100,000 points", nearest_neighbours(100000), GRAPHS)
