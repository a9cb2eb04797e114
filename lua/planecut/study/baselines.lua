-- The papers' own pipelines and those they compare with. Each returns a result, as pc.planes does.
local core = require "planecut.core"
local options = require "planecut.base.options"
local result_of = require "planecut.result"
local stopwatch = require "planecut.base.stopwatch"

local baselines = {}

local count, length = options.integer(1), options.positive

---@param source planecut.Image|planecut.Cloud
---@param labels planecut.Labels
---@param lap function
---@param times planecut.Times
---@return planecut.Result
local function finish(source, labels, lap, times)
  local result = lap("fit", result_of(source, labels))
  result.times = times
  return result
end

local MSD_RULES = {
  median = options.boolean,
  bandwidth = length,
  min_superpixel = count,
  max_rms = length,
  angle = length,
  distance = length,
  min_size = count,
}
local ENC_RULES = { segments = count }
for name, rule in pairs(MSD_RULES) do
  ENC_RULES[name] = rule
end

-- The paper states only that it cuts about 250 superpixels to 75 segments. These settings give as many
-- superpixels at its sensor's size and noise, and the lengths suit that noise, in metres.
local PAPER = {
  median = true, -- not in the paper; without it, mean shift leaves 40% of such a frame out
  bandwidth = 11,
  min_superpixel = 5,
  max_rms = 0.025,
  segments = 75,
  angle = 15,
  distance = 0.05,
  min_size = 40,
}

---Steps a to f of Hegde, Ye and Anderson. MSD leaves out the graph and the cuts, steps c and d.
---@param name "enc"|"msd"
---@param rules table<string, planecut.Rule>
---@return fun(depth: planecut.Image, given?: table): planecut.Result
local function as_in_the_paper(name, rules)
  return function(depth, given)
    options.expect(options.kind(depth) == "Image", name, 1, "range image", depth)
    local chosen = setmetatable(options.check(name, given, rules), { __index = PAPER })
    local lap, times = stopwatch()
    local smooth = chosen.median and depth:median() or depth
    local colours = lap("eri", smooth:eri { method = "paper" }:luv())
    local superpixels = colours:meanshift { bandwidth = chosen.bandwidth, min_size = chosen.min_superpixel }
    local segments = lap("meanshift", superpixels)
    if name == "enc" then
      local eq6 = { weight = "paper", features = colours, max_rms = chosen.max_rms, angle = chosen.angle }
      local graph = lap("graph", smooth:graph(superpixels, eq6))
      segments = lap("ncut", superpixels:relabel(graph:ncut { segments = chosen.segments }))
    end
    local eq7 = { method = "transitive", angle = chosen.angle, distance = chosen.distance }
    local merged = segments:relabel(smooth:graph(segments, { max_rms = chosen.max_rms }):merge(eq7))
    local result = finish(depth, lap("merge", merged:rank { min_size = chosen.min_size }), lap, times)
    result.superpixels = superpixels
    return result
  end
end

baselines.enc = as_in_the_paper("enc", ENC_RULES)
baselines.msd = as_in_the_paper("msd", MSD_RULES)

local USF_RULES = { radius = count, angle = length, distance = length, gap = length, min_size = count }

---USF region growing. Its limits are in the data's unit, and need tuning for each sensor.
---@param depth planecut.Image
---@param given? table
---@return planecut.Result
function baselines.usf(depth, given)
  options.expect(options.kind(depth) == "Image", "usf", 1, "range image", depth)
  local chosen = options.check("usf", given, USF_RULES)
  local lap, times = stopwatch()
  return finish(depth, lap("grow", depth:grow(chosen)), lap, times)
end

local NCUT_RULES = { step = count, segments = count, radius = length, sigma_f = length, sigma_x = length }
local NCUT_PIXELS = 3000 -- that the frame is reduced to by default
local MIN_WEIGHT = 1e-9 -- weaker edges leave single pixels as segments

---Normalized cuts straight on the pixels of an ERI (eq. 3), after the usual down-sampling.
---@param depth planecut.Image
---@param given? table
---@return planecut.Result
function baselines.ncut(depth, given)
  options.expect(options.kind(depth) == "Image", "ncut", 1, "range image", depth)
  local chosen = options.check("ncut", given, NCUT_RULES)
  local lap, times = stopwatch()
  local cells = depth:reduce { step = chosen.step or math.min(math.ceil(math.sqrt(#depth / NCUT_PIXELS)), 64) }
  local colours = lap("eri", cells:eri { method = "paper" }:luv())
  local kernel = { radius = chosen.radius, sigma_f = chosen.sigma_f, sigma_x = chosen.sigma_x }
  local graph = lap("graph", colours:affinity(kernel))
  local pieces = graph:components { min_weight = MIN_WEIGHT }
  local segments = lap("ncut", graph:ncut { segments = #pieces:counts() - 1 + (chosen.segments or 20) })
  local on_cells = core.labels.new(segments:pack(), { width = (cells:size()) })
  return finish(depth, lap("carry", depth:refine(on_cells)), lap, times)
end

local CLUSTER_RULES = { k = count, count = count, seed = options.integer(0) }
local SAMPLE = 4000 -- points
local RESTARTS = 20 -- the paper's tests for each K

-- The paper's graph joins all pairs, and names no kernel. With a tenth of the sample's radius as its
-- width, pairs past this many neighbours weigh nothing.
local KERNEL, NEIGHBOURS = 0.1, 128

---The order of Liu and Siegwart: a sample by density, then its clusters, which are carried back.
---@param name string
---@param cluster fun(sample: planecut.Cloud, chosen: table, lap: function): planecut.Labels
---@return fun(cloud: planecut.Cloud, given: table): planecut.Result
local function on_a_sample(name, cluster)
  return function(cloud, given)
    options.expect(options.kind(cloud) == "Cloud", name, 1, "cloud", cloud)
    local chosen = options.check(name, given, CLUSTER_RULES)
    local lap, times = stopwatch()
    options.expect(chosen.k, name, 2, "the option 'k'", given)
    local sampling = { method = "density", count = chosen.count or SAMPLE, seed = chosen.seed }
    local sample = lap("sample", cloud:sample(sampling))
    local labels = lap(name, cluster(sample, chosen, lap))
    return finish(cloud, lap("carry", cloud:carry(labels, sample):rank()), lap, times)
  end
end

---The rms distance of valid points from their centroid.
---@param sample planecut.Cloud
---@return number
local function radius_of(sample)
  local points, variance = sample:points(), 0
  for axis = 1, 3 do
    local mean, squares = 0, 0
    for _, point in ipairs(points) do
      local offset = point[axis] - points[1][axis]
      mean = mean + offset / #points
      squares = squares + offset ^ 2 / #points
    end
    variance = variance + squares - mean ^ 2
  end
  return math.sqrt(variance)
end

baselines.kmeans = on_a_sample("kmeans", function(sample, chosen)
  return (sample:kmeans { k = chosen.k, seed = chosen.seed, start = "random", restarts = RESTARTS, lambda = 0 })
end)

baselines.adapted_kmeans = on_a_sample("adapted_kmeans", function(sample, chosen, lap)
  local voted = lap("vote", sample:vote { method = "ball" })
  local eq12 = { k = chosen.k, seed = chosen.seed, start = "random", restarts = RESTARTS, signed = true, offset = 0 }
  return (voted:kmeans(eq12))
end)

baselines.spectral = on_a_sample("spectral", function(sample, chosen, lap)
  local voted = lap("vote", sample:vote { method = "ball" })
  local radius = radius_of(sample)
  local eq6 = { signed = true, neighbours = NEIGHBOURS, sigma = radius > 0 and KERNEL * radius or nil }
  return voted:affinity(eq6):spectral { k = chosen.k, solver = "arpack" }
end)

return baselines
