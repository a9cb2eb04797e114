-- Segmentation by tensor voting, adapted k-means and the cardinality sweep (Liu and Siegwart).
local options = require "planecut.base.options"
local pipeline = require "planecut.pipeline"

local SURFACES = { max_scatter = 0.15 } -- foliage gets no normal, and so clusters apart
local SAMPLE = 4000 -- points that the sweep clusters
local VOTED = 32 -- points for each of those, so that a face with one in the sample has enough for a normal

---@class planecut.Clusters
---@field k integer
---@field labels planecut.Labels for each point, from 1 to k; 0 for an invalid one
---@field sweep planecut.Sweep
---@field sample planecut.Cloud the points that the sweep's labels belong to
---@field times planecut.Times

---@type table<string, planecut.Stage>
local stage = {}

function stage.thin(state)
  local count = VOTED * (state.options.count or SAMPLE)
  state.cells = state.source:sample { method = "random", count = math.min(count, math.max(#state.source, 1)) }
end
function stage.vote(state) -- before the sample, while the points are dense
  state.cells = state.cells:vote(SURFACES)
end
function stage.sample(state) -- by density, which would favour strays
  state.cells = state.cells:drop_strays():sample { count = state.options.count or SAMPLE, seed = state.options.seed }
end
function stage.sweep(state)
  local o = state.options
  state.sweep = state.cells:sweep { k_max = o.k_max, restarts = o.restarts, seed = o.seed, progress = o.progress }
  state.labels = state.sweep.labels
end
function stage.carry(state)
  local k = #state.labels:counts()
  state.labels = state.source:carry(state.labels, state.cells)
  state.result = { k = k, labels = state.labels, sweep = state.sweep, sample = state.cells }
end

return pipeline {
  name = "clusters",
  names = { "thin", "vote", "sample", "sweep", "carry" },
  stages = stage,
  start = function(data)
    return { source = options.kind(data) == "Image" and data:cloud() or data:usable() }
  end,
  rules = {
    k_max = options.integer(1, 4096),
    restarts = options.integer(1, 10000),
    count = options.integer(1),
    seed = options.integer(0),
    progress = options.callback,
  },
}
