-- The table of overlaps between a truth and found labels, from which every score follows.
local options = require "planecut.base.options"

local overlaps = {}

overlaps.CURVED = 65535 -- in a truth, the label of "no plane"

---The smallest true region that is scored by default.
---@param labels planecut.Labels
---@return number
function overlaps.default_min_size(labels)
  return (labels:size() and 0.003 or 0.002) * #labels
end

---@class planecut.Overlap
---@field truth integer a true label
---@field found integer a found label
---@field count integer

---@class planecut.Overlaps
---@field [integer] planecut.Overlap
---@field sizes { truth: table<integer, integer>, found: table<integer, integer> } by side, then label
---@field total integer
---@field planes table<integer, table> by true label
---@field min_size number

---@param value any labels, or a table that has them
---@return planecut.Labels
local function labels_of(value)
  return type(value) == "table" and value.labels or value
end

---Raises at the caller's caller.
---@param caller string
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@param everywhere? boolean counts 0 in the truth as a label like any other; otherwise it is not scored
---@return planecut.Overlaps
function overlaps.between(caller, truth, found, everywhere)
  local expected, labels = labels_of(truth), labels_of(found)
  options.expect(options.kind(expected) == "Labels", caller, 1, "labels", truth, 1)
  local fitting = options.kind(labels) == "Labels" and #labels == #expected
  options.expect(fitting, caller, 2, "as many labels as the first", found, 1)
  local all = {
    sizes = { truth = {}, found = {} },
    total = 0,
    planes = type(truth) == "table" and truth.planes or {},
    min_size = overlaps.default_min_size(expected),
  }
  for _, triple in ipairs(expected:overlaps(labels)) do
    local overlap = { truth = triple[1], found = triple[2], count = triple[3] }
    if everywhere or overlap.truth > 0 then
      all[#all + 1] = overlap
      all.total = all.total + overlap.count
      for side, sizes in pairs(all.sizes) do
        sizes[overlap[side]] = (sizes[overlap[side]] or 0) + overlap.count
      end
    end
  end
  return all
end

return overlaps
