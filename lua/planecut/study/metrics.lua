-- Scores between two labellings. In a truth, 0 is not scored and 65535 is "no plane".
local hoover = require "planecut.study.hoover"
local options = require "planecut.base.options"
local overlaps = require "planecut.study.overlaps"
local vector = require "planecut.base.vector"

local metrics = {}

local FIRST_OBJECT = 10 -- in the labels of the Object Segmentation Database; those before it are the table

---The comparison of Hoover et al. (1996), with precision, recall and F1.
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@param given? { tolerance?: number, min_size?: number }
---@return table<string, number>
function metrics.hoover(truth, found, given)
  local chosen = options.check("hoover", given, hoover.RULES)
  return hoover.scores(overlaps.between("hoover", truth, found), chosen.tolerance, chosen.min_size)
end

---@param sizes table<integer, integer> by label
---@param no_plane? integer a label that is none, besides 0
---@return integer
local function count_planes(sizes, no_plane)
  local count = 0
  for label in pairs(sizes) do
    if label > 0 and label ~= no_plane then count = count + 1 end
  end
  return count
end

---Eq. 8 of Hegde, Ye and Anderson: (found planes - true planes) / true planes. 0 is best.
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@return number
function metrics.sqi(truth, found)
  local sizes = overlaps.between("sqi", truth, found, true).sizes
  local actual = count_planes(sizes.truth, overlaps.CURVED)
  return (count_planes(sizes.found) - actual) / actual
end

---@param count integer
---@return integer
local function pairs_among(count)
  return count * (count - 1) // 2
end

---@param sizes table<integer, integer>
---@return integer
local function pairs_within(sizes)
  local sum = 0
  for _, size in pairs(sizes) do
    sum = sum + pairs_among(size)
  end
  return sum
end

---The adjusted Rand index (Hubert and Arabie 1985): 1 for the same split, about 0 by chance.
---@param a planecut.Labels|planecut.Truth
---@param b planecut.Labels|planecut.Result
---@return number
function metrics.ari(a, b)
  local all = overlaps.between("ari", a, b, true)
  local in_both = 0
  for _, overlap in ipairs(all) do
    in_both = in_both + pairs_among(overlap.count)
  end
  local in_a, in_b = pairs_within(all.sizes.truth), pairs_within(all.sizes.found)
  local chance = in_a * (in_b / math.max(pairs_among(all.total), 1))
  local most = (in_a + in_b) / 2
  return most == chance and 1 or (in_both - chance) / (most - chance)
end

---The variation of information (Meila 2007), in nats: 0 for the same split.
---@param a planecut.Labels|planecut.Truth
---@param b planecut.Labels|planecut.Result
---@return number
function metrics.vi(a, b)
  local all = overlaps.between("vi", a, b, true)
  local sum = 0.0
  for _, overlap in ipairs(all) do
    local of_a = overlap.count / all.sizes.truth[overlap.truth]
    local of_b = overlap.count / all.sizes.found[overlap.found]
    sum = sum - overlap.count / all.total * math.log(of_a * of_b)
  end
  return sum
end

---The mean angle in degrees, and the mean distance at the centroid, between each correctly
---detected plane and the true one.
---@param truth planecut.Labels|planecut.Truth bare labels have no planes to compare
---@param result planecut.Result
---@param given? { tolerance?: number }
---@return { angle?: number, offset?: number, count: integer }
function metrics.plane_errors(truth, result, given)
  local chosen = options.check("plane_errors", given, { tolerance = hoover.RULES.tolerance })
  local all = overlaps.between("plane_errors", truth, result)
  options.expect(options.kind(result) == "Result", "plane_errors", 2, "result", result)
  local angle, offset, count = 0, 0, 0
  for _, overlap in ipairs(hoover.detections(all, chosen.tolerance)) do
    local true_plane, plane = all.planes[overlap.truth], result.planes[overlap.found]
    if true_plane and true_plane.normal and plane.normal then
      angle = angle + plane:angle(true_plane)
      offset = offset + math.abs(vector.dot(true_plane.normal, plane.centroid) + true_plane.d)
      count = count + 1
    end
  end
  if count == 0 then return { count = 0 } end
  return { angle = angle / count, offset = offset / count, count = count }
end

---For scenes labelled with a table (1 to 9) and objects (10 and up): the intersection over union
---of the table's main piece with the plane that covers most of it.
---@param objects planecut.Labels
---@param found planecut.Labels|planecut.Result
---@return number
function metrics.table_iou(objects, found)
  local all = overlaps.between("table_iou", objects, found)
  local sizes, main = all.sizes.truth, 1
  for piece = 2, FIRST_OBJECT - 1 do
    if (sizes[piece] or 0) > (sizes[main] or 0) then main = piece end
  end
  local best = { count = 0 }
  for _, overlap in ipairs(all) do
    if overlap.truth == main and overlap.found > 0 and overlap.count > best.count then best = overlap end
  end
  local union = sizes[main] or 0
  for _, overlap in ipairs(all) do
    if overlap.truth >= FIRST_OBJECT and overlap.found == best.found then union = union + overlap.count end
  end
  return best.count / math.max(union, 1)
end

return metrics
