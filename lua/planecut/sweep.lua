-- Chooses the number of clusters from the runs of a cardinality sweep.
local core = require "planecut.core"

local sweep = {}

-- Cutting a cluster of D dimensions into K pieces lowers NIC by (3 / D) ln K. A K must earn a margin
-- more than that. Points lie on surfaces, with two dimensions.
local MARGIN, LOW_MARGIN = 1.4, 7 / 6
local LINE, SURFACE = 3, 1.5
local ONE_PLANE = 1.5 -- the cost at K = 1 below which a cloud is flat; exactly flat gives 1

---The restarts of one K.
---@class planecut.Run
---@field k integer
---@field labels planecut.Labels of the restart with the lowest cost
---@field cost number[] the mean of eq. 12's terms, for each restart
---@field nic number[]
---@field cef number[]
---@field median { nic: number, cef: number }
---@field difference? { nic: number, cef: number } the median less that of K - 1

---@class planecut.Sweep
---@field k integer 0 if nothing has data
---@field labels planecut.Labels
---@field runs planecut.Run[] by K
---@field candidates integer[] every K that was run, best first
---@field at_bound boolean the chosen K is the highest that was run, so a higher one may be better
---@field cancelled boolean

---@param values number[]
---@return number
local function median(values)
  local sorted = table.move(values, 1, #values, 1, {})
  table.sort(sorted)
  return (sorted[(#sorted + 1) // 2] + sorted[#sorted // 2 + 1]) / 2
end

---@param runs planecut.Run[]
local function summarize(runs)
  for k, run in ipairs(runs) do
    run.median = { nic = median(run.nic), cef = median(run.cef) }
    local before = k > 1 and runs[k - 1].median
    run.difference = before and { nic = run.median.nic - before.nic, cef = run.median.cef - before.cef } or nil
  end
end

---@param scores number[] by K
---@return integer[] candidates the lowest score first
local function by_score(scores)
  local candidates = {}
  for k = 1, #scores do
    candidates[k] = k
  end
  table.sort(candidates, function(a, b)
    return scores[a] < scores[b] or scores[a] == scores[b] and a < b
  end)
  return candidates
end

---@param runs planecut.Run[]
---@param price number on ln K
---@param least integer the lowest K that may come first
---@return integer[]
local function rank_at(runs, price, least)
  local scores = {}
  for k, run in ipairs(runs) do
    scores[k] = k < least and math.huge or run.median.nic + price * math.log(k)
  end
  return by_score(scores)
end

---Distinct patches make NIC fall steeply up to their number. A real scan of walls and foliage may
---show no such fall and still be no plane: then the K that is best for its size comes first.
---@param runs planecut.Run[]
---@return integer[]
local function rank_points(runs)
  local candidates = rank_at(runs, MARGIN * SURFACE, 1)
  if candidates[1] ~= 1 or runs[1].cost[1] <= ONE_PLANE then return candidates end
  return rank_at(runs, LOW_MARGIN * SURFACE, 2)
end

---Clusters of other features have anything from one dimension to one for each channel. The highest
---K only cut them up, so the fall of NIC there shows how many. Normals alone cover two dimensions,
---but their distance goes as the square of the angle, so they count as one.
---@param runs planecut.Run[]
---@param channels integer
---@return integer[]
local function rank_features(runs, channels)
  local last, first = #runs, #runs * 3 // 4
  local slope = first > 0 and (runs[first].median.nic - runs[last].median.nic) / math.log(last / first) or LINE
  return rank_at(runs, MARGIN * math.max(math.min(slope, LINE), LINE / math.max(channels, 1)), 1)
end

---The paper's rule: K lies in a valley of the differences of NIC, where their slope turns. A valley
---is as deep as the differences rise after it, and the deepest comes first.
---@param runs planecut.Run[]
---@return integer[]
local function rank_valleys(runs)
  local scores = {}
  for k, run in ipairs(runs) do
    local after = (runs[k + 1] or run).difference
    scores[k] = run.difference and after and run.difference.nic - after.nic or 0
  end
  return by_score(scores)
end

---@param data planecut.Cloud|planecut.Image
---@return planecut.Labels
local function no_labels(data)
  return core.labels.new(("\0"):rep(#data), { type = "u8", width = (data:size()) })
end

---@param data planecut.Cloud|planecut.Image
---@param given? planecut.SweepOptions
---@return planecut.Sweep
function sweep.run(data, given)
  local runs, about = core.sweep(data, given)
  summarize(runs)
  local rank = about.rule == "valley" and rank_valleys or about.of_points and rank_points or rank_features
  local candidates = rank(runs, about.channels)
  local k = candidates[1] or 0
  return {
    k = k,
    labels = k > 0 and runs[k].labels or no_labels(data),
    runs = runs,
    candidates = candidates,
    at_bound = k > 0 and k == #runs,
    cancelled = about.cancelled,
  }
end

return sweep
