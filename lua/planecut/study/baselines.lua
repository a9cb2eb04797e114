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

local PAPER_RULES = {
  median = options.boolean,
  bandwidth = length,
  max_rms = length,
  segments = count,
  angle = length,
  distance = length,
  min_size = count,
}

---Steps a to f of Hegde, Ye and Anderson. They give only N = 75; the other defaults suit their
---sensor, in metres.
---@param name "enc"|"msd"
---@return fun(depth: planecut.Image, given?: table): planecut.Result
local function as_in_the_paper(name)
  return function(depth, given)
    options.expect(options.kind(depth) == "Image", name, 1, "range image", depth)
    local chosen, lap, times = options.check(name, given, PAPER_RULES), stopwatch()
    local planar = { max_rms = chosen.max_rms or 0.025 }
    local smooth = chosen.median == false and depth or depth:median()
    local colours = lap("eri", smooth:eri { method = "paper" }:luv())
    local superpixels = lap("meanshift", colours:meanshift { bandwidth = chosen.bandwidth })
    local segments = superpixels
    if name == "enc" then
      local weighing = { weight = "paper", features = colours, max_rms = planar.max_rms }
      local graph = lap("graph", smooth:graph(superpixels, weighing))
      segments = lap("ncut", superpixels:relabel(graph:ncut { segments = chosen.segments or 75 }))
    end
    local limits = { method = "transitive", angle = chosen.angle or 15, distance = chosen.distance or 0.05 }
    local merged = segments:relabel(smooth:graph(segments, planar):merge(limits))
    local result = finish(depth, lap("merge", merged:rank { min_size = chosen.min_size or 40 }), lap, times)
    result.superpixels = superpixels
    return result
  end
end

baselines.enc, baselines.msd = as_in_the_paper("enc"), as_in_the_paper("msd")

local USF_RULES = { radius = count, angle = length, distance = length, gap = length, min_size = count }

---USF region growing. Its limits are in the data's unit, and need tuning for each sensor.
---@param depth planecut.Image
---@param given? table
---@return planecut.Result
function baselines.usf(depth, given)
  options.expect(options.kind(depth) == "Image", "usf", 1, "range image", depth)
  local chosen, lap, times = options.check("usf", given, USF_RULES), stopwatch()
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
  local chosen, lap, times = options.check("ncut", given, NCUT_RULES), stopwatch()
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

---Votes, clusters a sample, and carries the labels back.
---@param name string
---@param cluster fun(sample: planecut.Cloud, k: integer, seed: integer): planecut.Labels
---@return fun(cloud: planecut.Cloud, given: table): planecut.Result
local function on_a_sample(name, cluster)
  return function(cloud, given)
    options.expect(options.kind(cloud) == "Cloud", name, 1, "cloud", cloud)
    local chosen, lap, times = options.check(name, given, CLUSTER_RULES), stopwatch()
    options.expect(chosen.k, name, 2, "the option 'k'", given)
    local voted = lap("vote", cloud:reduce():vote())
    local sample = lap("sample", voted:drop_strays():sample { count = chosen.count or 4000, seed = chosen.seed })
    local labels = lap(name, cluster(sample, chosen.k, chosen.seed))
    return finish(cloud, lap("carry", cloud:carry(labels, sample):rank()), lap, times)
  end
end

baselines.kmeans = on_a_sample("kmeans", function(sample, k, seed)
  return (sample:kmeans { k = k, lambda = 0, seed = seed })
end)

baselines.adapted_kmeans = on_a_sample("adapted_kmeans", function(sample, k, seed)
  return (sample:kmeans { k = k, seed = seed })
end)

baselines.spectral = on_a_sample("spectral", function(sample, k)
  return sample:affinity():spectral { k = k }
end)

return baselines
