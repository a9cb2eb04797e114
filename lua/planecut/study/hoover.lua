-- The comparison of regions of Hoover et al. (1996), with precision, recall and F1.
local options = require "planecut.base.options"
local CURVED = require("planecut.study.overlaps").CURVED

local hoover = {}

local TOLERANCE = 0.8 -- of each of two regions, that must overlap

hoover.RULES = {
  tolerance = options.rule("a share above 0.5 and up to 1", function(value)
    return options.positive.test(value) and value > 0.5 and value <= 1
  end),
  min_size = options.not_negative,
}

---@param count number
---@param whole number
---@return number
local function share(count, whole)
  return whole > 0 and count / whole or 0
end

---Adds recall, precision, F1, `coverage` and `curved` to the counts of one input, or of many pooled.
---@param counts table<string, number>
---@return table<string, number>
function hoover.add_rates(counts)
  counts.recall = share(counts.found, counts.regions)
  counts.precision = share(counts.right, counts.reported)
  counts.f1 = share(2 * counts.recall * counts.precision, counts.recall + counts.precision)
  counts.coverage = share(counts.covered, counts.planar)
  counts.curved = share(counts.curved_labelled, counts.curved_points)
  return counts
end

---@param overlap planecut.Overlap
---@return boolean
local function joins_planes(overlap)
  return overlap.truth ~= CURVED and overlap.found > 0
end

---The overlaps that are correct detections. Pieces of one true plane may share a found label.
---@param all planecut.Overlaps
---@param tolerance? number
---@return planecut.Overlap[]
function hoover.detections(all, tolerance)
  tolerance = tolerance or TOLERANCE
  local keys, on_surface = {}, {}
  for k, overlap in ipairs(all) do
    local plane = all.planes[overlap.truth]
    keys[k] = (plane and plane.surface or -overlap.truth) << 32 | overlap.found
    on_surface[keys[k]] = (on_surface[keys[k]] or 0) + overlap.count
  end
  local detections = {}
  for k, overlap in ipairs(all) do
    local covers_truth = overlap.count >= tolerance * all.sizes.truth[overlap.truth]
    local covers_found = on_surface[keys[k]] >= tolerance * all.sizes.found[overlap.found]
    if joins_planes(overlap) and covers_truth and covers_found then detections[#detections + 1] = overlap end
  end
  return detections
end

---Counts the regions on one side that several of the other's make up, and marks all of those as explained.
---@param all planecut.Overlaps
---@param whole "truth"|"found"
---@param tolerance number
---@param explained table<string, table<integer, boolean>> by side, then label
---@return integer
local function count_splits(all, whole, tolerance, explained)
  local part = whole == "truth" and "found" or "truth"
  local groups = {}
  for _, overlap in ipairs(all) do
    local is_open = not explained.truth[overlap.truth] and not explained.found[overlap.found]
    if joins_planes(overlap) and is_open and overlap.count >= tolerance * all.sizes[part][overlap[part]] then
      local group = groups[overlap[whole]] or { count = 0 }
      groups[overlap[whole]] = group
      group[#group + 1] = overlap[part]
      group.count = group.count + overlap.count
    end
  end
  local splits = 0
  for label, group in pairs(groups) do
    if #group > 1 and group.count >= tolerance * all.sizes[whole][label] then
      splits = splits + 1
      explained[whole][label] = true
      for _, piece in ipairs(group) do
        explained[part][piece] = true
      end
    end
  end
  return splits
end

---Counts the planes on one side that are not in a set.
---@param sizes table<integer, integer> by label
---@param no_plane integer that side's label for it
---@param min_size number
---@param set table<integer, boolean>
---@return integer
local function count_others(sizes, no_plane, min_size, set)
  local count = 0
  for label, size in pairs(sizes) do
    if label ~= no_plane and size >= min_size and not set[label] then count = count + 1 end
  end
  return count
end

---@param all planecut.Overlaps
---@param tolerance? number
---@param min_size? number below which a found region that matches nothing is ignored
---@return table<string, number>
function hoover.scores(all, tolerance, min_size)
  tolerance = tolerance or TOLERANCE
  min_size = min_size or all.min_size
  local counts = { found = 0, right = 0, covered = 0, curved_labelled = 0 }
  local explained = { truth = {}, found = {} }
  for _, overlap in ipairs(hoover.detections(all, tolerance)) do
    counts.found = counts.found + 1
    counts.covered = counts.covered + overlap.count
    counts.right = counts.right + (explained.found[overlap.found] and 0 or 1)
    explained.truth[overlap.truth] = true
    explained.found[overlap.found] = true
  end
  counts.correct = counts.found
  counts.regions = counts.found + count_others(all.sizes.truth, CURVED, 0, explained.truth)
  counts.reported = counts.right + count_others(all.sizes.found, 0, min_size, explained.found)
  counts.over = count_splits(all, "truth", tolerance, explained)
  counts.under = count_splits(all, "found", tolerance, explained)
  counts.missed = count_others(all.sizes.truth, CURVED, 0, explained.truth)
  counts.noise = count_others(all.sizes.found, 0, min_size, explained.found)
  for _, overlap in ipairs(all) do
    local is_curved_plane = overlap.truth == CURVED and overlap.found > 0
    counts.curved_labelled = counts.curved_labelled + (is_curved_plane and overlap.count or 0)
  end
  counts.curved_points = all.sizes.truth[CURVED] or 0
  counts.planar = all.total - counts.curved_points
  return hoover.add_rates(counts)
end

return hoover
