-- Chooses the number of clusters from the runs of a cardinality sweep.
local core = require "planecut.core"

local sweep = {}

-- Cutting one flat patch into K pieces lowers NIC by 1.5 ln K, so a K must earn more than that.
local PRICE, LOW_PRICE = 2.1, 1.75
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
---@field k integer 0 if no point is valid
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

---@param runs planecut.Run[]
---@param price number on ln K
---@param least integer the lowest K that may come first
---@return integer[]
local function rank_at(runs, price, least)
  local candidates, scores = {}, {}
  for k, run in ipairs(runs) do
    candidates[k], scores[k] = k, k < least and math.huge or run.median.nic + price * math.log(k)
  end
  table.sort(candidates, function(a, b)
    return scores[a] < scores[b] or scores[a] == scores[b] and a < b
  end)
  return candidates
end

---Distinct patches make NIC fall steeply up to their number. A real scan of walls and foliage may
---show no such fall and still be no plane: then the K that is best for its size comes first.
---@param runs planecut.Run[]
---@return integer[]
local function rank(runs)
  local candidates = rank_at(runs, PRICE, 1)
  return candidates[1] == 1 and runs[1].cost[1] > ONE_PLANE and rank_at(runs, LOW_PRICE, 2) or candidates
end

---@param cloud planecut.Cloud
---@param given? planecut.SweepOptions
---@return planecut.Sweep
function sweep.run(cloud, given)
  local runs, cancelled = core.sweep(cloud, given)
  summarize(runs)
  local candidates = rank(runs)
  local k = candidates[1] or 0
  return {
    k = k,
    labels = k > 0 and runs[k].labels or core.labels.new(("\0"):rep(#cloud), { type = "u8" }),
    runs = runs,
    candidates = candidates,
    at_bound = k > 0 and k == #runs,
    cancelled = cancelled,
  }
end

return sweep
