-- Segmentation by tensor voting, adapted k-means and the cardinality sweep (Liu and Siegwart).
local options = require "planecut.base.options"
local stopwatch = require "planecut.base.stopwatch"

local RULES = {
  k_max = options.integer(1, 4096),
  restarts = options.integer(1, 10000),
  count = options.integer(1),
  seed = options.integer(0),
  progress = options.callback,
}
local SURFACES = { max_scatter = 0.15 } -- foliage gets no normal, and so clusters apart
local SAMPLE = 4000 -- points that the sweep clusters

---@class planecut.Clusters
---@field k integer
---@field labels planecut.Labels for each point, from 1 to k; 0 for an invalid one
---@field sweep planecut.Sweep
---@field sample planecut.Cloud the points that the sweep's labels belong to
---@field times planecut.Times

---@param data planecut.Cloud|planecut.Image
---@param given? { k_max?: integer, restarts?: integer, count?: integer, seed?: integer, progress?: function }
---@return planecut.Clusters
return function(data, given)
  local kind = options.kind(data)
  options.expect(kind == "Image" or kind == "Cloud", "clusters", 1, "cloud or range image", data)
  ---@type any
  local cloud = kind == "Image" and data:cloud() or data:usable()
  local chosen = options.check("clusters", given, RULES)
  local count = chosen.count or SAMPLE
  chosen.count = nil
  local lap, times = stopwatch()

  -- Normals come before the sample, while the points are dense. Strays go before it too, since
  -- sampling by density favours them.
  local voted = lap("vote", cloud:reduce():vote(SURFACES))
  local sample = lap("sample", voted:drop_strays():sample { count = count, seed = chosen.seed })
  local sweep = lap("sweep", sample:sweep(chosen))
  local labels = lap("carry", cloud:carry(sweep.labels, sample))

  return { k = sweep.k, labels = labels, sweep = sweep, sample = sample, times = times }
end
