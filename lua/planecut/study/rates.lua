-- Rates from counts, for the scores of one input and for those pooled over many.
local options = require "planecut.base.options"

local rates = {}

-- The options of `metrics.hoover`.
rates.RULES = {
  tolerance = options.rule("a share above 0.5 and up to 1", function(value)
    return options.positive.test(value) and value > 0.5 and value <= 1
  end),
  min_size = options.not_negative,
}

---@param count number
---@param whole number
---@return number
function rates.share(count, whole)
  return whole > 0 and count / whole or 0
end

---Adds recall, precision, F1, `coverage` and `curved` to the counts of `metrics.hoover`.
---@param counts table<string, number>
---@return table<string, number>
function rates.add_to(counts)
  counts.recall = rates.share(counts.found, counts.regions)
  counts.precision = rates.share(counts.right, counts.reported)
  counts.f1 = rates.share(2 * counts.recall * counts.precision, counts.recall + counts.precision)
  counts.coverage = rates.share(counts.covered, counts.planar)
  counts.curved = rates.share(counts.curved_labelled, counts.curved_points)
  return counts
end

return rates
