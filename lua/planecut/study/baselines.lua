-- The papers' own pipelines and those they compare with. Each returns a result, as pc.planes does.
local core = require "planecut.core"
local options = require "planecut.base.options"
local pipeline = require "planecut.pipeline"
local result_of = require "planecut.result"

local baselines = {}

local count, length = options.integer(1), options.positive

---@param state planecut.State
local function fit(state)
  state.result = result_of(state.source, state.labels)
  state.result.superpixels = state.superpixels
end

---@param name string
---@param kind "Image"|"Cloud"
---@param rules table<string, planecut.Rule>
---@param names string[] of the stages before the fit, in order
---@param stages table<string, planecut.Stage>
local function define(name, kind, rules, names, stages)
  ---@param data planecut.Image|planecut.Cloud
  ---@return table
  local function start(data)
    options.expect(options.kind(data) == kind, name, 1, kind == "Image" and "range image" or "cloud", data, 1)
    return { source = kind == "Cloud" and data:usable() or data }
  end
  names[#names + 1] = "fit"
  stages.fit = fit
  baselines[name] = pipeline { name = name, names = names, stages = stages, rules = rules, start = start }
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

---@param state planecut.State
---@return table
local function settings(state)
  return setmetatable(state.options, { __index = PAPER })
end

-- Steps a to f of Hegde, Ye and Anderson. MSD leaves out the graph and the cuts, steps c and d.
---@type table<string, planecut.Stage>
local enc = {}

function enc.eri(state)
  state.cells = settings(state).median and state.source:median() or state.source
  state.features = state.cells:eri({ method = "paper" }):luv()
end
function enc.meanshift(state)
  local o = settings(state)
  state.labels = state.features:meanshift { bandwidth = o.bandwidth, min_size = o.min_superpixel }
  state.superpixels = state.labels
end
function enc.graph(state) -- eq. 6
  local o = settings(state)
  local how = { weight = "paper", features = state.features, max_rms = o.max_rms, angle = o.angle }
  state.graph = state.cells:graph(state.labels, how)
end
function enc.ncut(state)
  state.labels = state.labels:relabel(state.graph:ncut { segments = settings(state).segments })
end
function enc.merge(state) -- eq. 7
  local o = settings(state)
  local graph = state.cells:graph(state.labels, { max_rms = o.max_rms })
  local merged = graph:merge { method = "transitive", angle = o.angle, distance = o.distance }
  state.labels = state.labels:relabel(merged):rank { min_size = o.min_size }
end

define("enc", "Image", ENC_RULES, { "eri", "meanshift", "graph", "ncut", "merge" }, enc)
define("msd", "Image", MSD_RULES, { "eri", "meanshift", "merge" }, enc)

-- USF region growing. Its limits are in the data's unit, and need tuning for each sensor.
local USF_RULES = { radius = count, angle = length, distance = length, gap = length, min_size = count }

define("usf", "Image", USF_RULES, { "grow" }, {
  grow = function(state)
    state.labels = state.source:grow(state.options)
  end,
})

local NCUT_RULES = { step = count, segments = count, radius = length, sigma_f = length, sigma_x = length }
local NCUT_PIXELS = 3000 -- that the frame is reduced to by default
local MIN_WEIGHT = 1e-9 -- weaker edges leave single pixels as segments

-- Normalized cuts straight on the pixels of an ERI (eq. 3), after the usual down-sampling.
---@type table<string, planecut.Stage>
local on_pixels = {}

function on_pixels.eri(state)
  local step = state.options.step or math.min(math.ceil(math.sqrt(#state.source / NCUT_PIXELS)), 64)
  state.cells = state.source:reduce { step = step }
  state.features = state.cells:eri({ method = "paper" }):luv()
end
function on_pixels.graph(state)
  local o = state.options
  state.affinity = state.features:affinity { radius = o.radius, sigma_f = o.sigma_f, sigma_x = o.sigma_x }
end
function on_pixels.ncut(state)
  local pieces = #state.affinity:components({ min_weight = MIN_WEIGHT }):counts()
  local segments = state.affinity:ncut { segments = pieces - 1 + (state.options.segments or 20) }
  state.labels = core.labels.new(segments:pack(), { width = (state.cells:size()) })
end
function on_pixels.carry(state)
  state.labels = state.source:refine(state.labels)
end

define("ncut", "Image", NCUT_RULES, { "eri", "graph", "ncut", "carry" }, on_pixels)

local CLUSTER_RULES = { k = count, count = count, seed = options.integer(0) }
local SAMPLE = 4000 -- points
local RESTARTS = 20 -- the paper's tests for each K

-- The paper's graph joins all pairs, and names no kernel. With a tenth of the sample's radius as its
-- width, pairs past this many neighbours weigh nothing.
local KERNEL, NEIGHBOURS = 0.1, 128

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

-- The order of Liu and Siegwart: a sample by density, then its clusters, which are carried back.
---@type table<string, planecut.Stage>
local on_sample = {}

function on_sample.sample(state)
  local o = state.options
  if not o.k then error("the clustering baselines need the option 'k'", 4) end
  state.cells = state.source:sample { method = "density", count = o.count or SAMPLE, seed = o.seed }
end
function on_sample.vote(state)
  state.cells = state.cells:vote { method = "ball" }
end
function on_sample.kmeans(state)
  local o = state.options
  state.labels = state.cells:kmeans { k = o.k, seed = o.seed, start = "random", restarts = RESTARTS, lambda = 0 }
end
function on_sample.adapted_kmeans(state)
  local o = state.options
  local eq12 = { k = o.k, seed = o.seed, start = "random", restarts = RESTARTS, signed = true, offset = 0 }
  state.labels = state.cells:kmeans(eq12)
end
function on_sample.spectral(state)
  local radius = radius_of(state.cells)
  local eq6 = { signed = true, neighbours = NEIGHBOURS, sigma = radius > 0 and KERNEL * radius or nil }
  state.labels = state.cells:affinity(eq6):spectral { k = state.options.k, solver = "arpack" }
end
function on_sample.carry(state)
  state.labels = state.source:carry(state.labels, state.cells):rank()
end

define("kmeans", "Cloud", CLUSTER_RULES, { "sample", "kmeans", "carry" }, on_sample)
define("adapted_kmeans", "Cloud", CLUSTER_RULES, { "sample", "vote", "adapted_kmeans", "carry" }, on_sample)
define("spectral", "Cloud", CLUSTER_RULES, { "sample", "vote", "spectral", "carry" }, on_sample)

return baselines
