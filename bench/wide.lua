-- Every kind of call on a small and a large input, to show what grows faster than its job.
local pc = require "planecut"
local tools = require "bench.tools"

local FRESH = "pc.result(data, labels)" -- a result that has remembered nothing

local SHARED = {
  "pc.planes(data)",
  "pc.planes(data, { flatness = 0.02 })",
  "pc.pipeline('planes'):without('ncut')(data)",
  "pc.surfaces(data)",
  "pc.clusters(data)",
  "data:reduce()",
  "data:noise()",
  "data:fit(labels)",
  "data:graph(labels)",
  "data:refine(labels)",
  "data:drop_curved(labels)",
  "data:carry(graph, cells, { method = 'plane' })",
  "graph:contract(graph:merge { method = 'warp' })",
  "graph:classify()",
  "data:pack()",
  "pc.picture(result)",
  "pc.picture(data)",
  "pc.sheet { data, { result, borders = true } }",
  "pc.draw(out .. '.png', result)",
  "pc.picture(result:cloud():with('gap', result.planes[1]:distances()), { field = 'gap' })",
  "pc.picture(model)",
  "model:write(out .. '.obj')",
  "result:coloured()",
  "result.planes[1]:grid()",
  "result.planes[1]:points()",
  "result.planes[1]:rest()",
  "result.planes[1]:distances()",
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
  "planecut 'surfaces --json'",
  "planecut 'info'",
  "stream '--obstacles --labels'",
}
-- These also grow with the number of planes.
local RESULTS = {
  "pc.match(result, result)",
  "pc.motion(result, result)",
  "track(result)",
  "result:coplanar()",
  "result:table()",
  "result:find { on = result.planes[1] }",
  "result:objects(floor)",
  "pc.plane.join(result.planes)",
  FRESH .. ":floor()",
  FRESH .. ":write_outlines(out .. '.ply')",
  FRESH .. ":model()",
  FRESH .. ":model { fill = true }",
}
for _, method in ipairs { "points", "covariance", "outline", "rectangle", "neighbours" } do
  RESULTS[#RESULTS + 1] = ("each(%s, '%s')"):format(FRESH, method)
end
local IMAGES = {
  "pc.simulate.image(pc.scenes.desk(), { width = data:size(), height = select(2, data:size()) })",
  "data:with(data:pack())",
  "pc.image.new(bytes, { type = 'f32', width = data:size(), big_endian = false, camera = { fov = 60 } })",
  "data:median()",
  "data:bridge(labels)",
  "data:mask(labels)",
  "data:eri():pick(1, 2):abs():sum()",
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
  "data:write(out .. '.npy')",
  "pc.image.read(out .. '.npy', { camera = { fov = 60 } })",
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
  "data:vote()",
  "pc.cloud.new(bytes, { type = 'f32', stride = 12, big_endian = false })",
  "data:normals()",
  "data:components { gap = 0.05 }",
  "data:project()",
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
local FORMATS = { "ply binary", "ply ascii", "pcd binary_compressed", "vtk binary", "las", "laz", "npy", "csv" }
for _, format in ipairs(FORMATS) do
  local extension, encoding = format:match "(%S+) ?(%S*)"
  local how = encoding == "" and "" or (", { encoding = '%s' }"):format(encoding)
  CLOUDS[#CLOUDS + 1] = ("assert(data:write(out .. '.%s'%s))"):format(extension, how)
  CLOUDS[#CLOUDS + 1] = ("assert(pc.cloud.read(out .. '.%s'))"):format(extension)
end
local GRAPHS = {
  "data:ncut()",
  "data:ncut { segments = 16 }",
  "data:spectral { k = 8 }",
  "data:components()",
  "data:contract(data:components { min_weight = 0.5 })",
  "data:edges()",
  "pc.graph.new(#data, data:pack())",
}

local MILLIMETRES, CAMERA = { depth_scale = 1000 }, tools.scratch "camera.json"
assert(assert(io.open(CAMERA, "w")):write('{ "fov": 62.7, "depth_scale": 1000 }')):close()

local function each(result, method)
  for _, plane in ipairs(result.planes) do
    plane[method](plane)
  end
end

local function segmented(data)
  local result = pc.planes(data)
  local floor = result:floor() or result.planes[1]
  return { data = data, result = result, labels = result.labels, floor = floor, track = pc.tracker(), each = each }
end

-- Adds what the stages, the command and the stream start from.
local function equipped(extension, shape, data, truth)
  local scope, saved, raw = segmented(data), tools.scratch(#data .. extension), tools.scratch(#data .. ".raw")
  local camera = extension == ".png" and " --camera " .. CAMERA or ""
  local before_carry = pc.pipeline("planes"):without("carry"):without("fit")(data)
  scope.truth, scope.camera, scope.model = truth, CAMERA, scope.result:model()
  scope.cells, scope.graph = before_carry.cells, before_carry.graph
  scope.bytes = extension == ".png" and data:pack "f32" or data:pack(nil, "f32")
  assert(data:write(saved, extension == ".png" and MILLIMETRES or nil))
  assert(assert(io.open(raw, "wb")):write(scope.bytes)):close()
  function scope.planecut(words)
    return assert(os.execute(("lua5.4 bin/planecut %s %s%s >/dev/null"):format(words, saved, camera)))
  end
  function scope.stream(words)
    return assert(os.execute(("lua5.4 bin/planecut stream %s --type f32 %s <%s >/dev/null"):format(words, shape, raw)))
  end
  return scope
end

local function image(width, height)
  local shape = ("--size %dx%d --camera %s --depth-scale 1"):format(width, height, CAMERA)
  return equipped(".png", shape, pc.simulate.image(pc.scenes.desk(), { width = width, height = height }))
end

local function cloud(count)
  local data, truth = pc.simulate.cloud(pc.scenes.desk(), { count = count })
  return equipped(".ply", "--size " .. #data, data, truth)
end

-- Rows of gabled roofs, each of 500 points and turned at random.
local function town(side)
  local uniform, normal = require "planecut.sim.random"(1)
  local points = {}
  for house = 0, side * side - 1 do
    local height, angle = uniform(3, 9), uniform(0, math.pi)
    for _ = 1, 500 do
      local u, v = uniform(-4, 4), uniform(-4, 4)
      local x, y = u * math.cos(angle) - v * math.sin(angle), u * math.sin(angle) + v * math.cos(angle)
      points[#points + 1] =
        { house % side * 15 + x, house // side * 15 + y, height - 0.6 * math.abs(u) + 0.01 * normal() }
    end
  end
  return segmented(pc.cloud.new(points))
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
  return ran and times[#times // 2 + 1] or "refused: " .. tostring(times):match "[^\n]*"
end

local function compare(small_name, small, large_name, large, ...)
  local row = tools.table("Call", small_name .. ", ms", large_name .. ", ms")
  for _, calls in ipairs { ... } do
    for _, call in ipairs(calls) do
      row(call, time(call, small), time(call, large))
    end
  end
end

compare("1280 x 720", image(1280, 720), "4096 x 3072", image(4096, 3072), SHARED, RESULTS, IMAGES)
compare("100,000 points", cloud(100000), "1,000,000 points", cloud(1000000), SHARED, RESULTS, CLOUDS)
compare("A town of 392 planes", town(14), "4,050 planes", town(45), { "pc.planes(data)", "pc.surfaces(data)" }, RESULTS)
compare("A lattice of 10,000 nodes", lattice(100), "99,856 nodes", lattice(316), GRAPHS)
compare("Neighbours of 10,000 points", nearest_neighbours(10000), "100,000 points", nearest_neighbours(100000), GRAPHS)
