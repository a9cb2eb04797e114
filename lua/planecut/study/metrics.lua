-- Scores between two labellings, from the table of their overlaps.
local options = require "planecut.base.options"
local rates = require "planecut.study.rates"
local vector = require "planecut.base.vector"

local metrics = {}

local CURVED = 65535
local RULES = rates.RULES

---The overlaps where the truth is scored, and their margins.
---@class planecut.Overlaps
---@field cells integer[][] each a true label, a found label and a count
---@field rows table<integer, integer> sizes by true label
---@field columns table<integer, integer> sizes by found label
---@field total integer
---@field planes table<integer, table>
---@field min_size number

---@param caller string
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@param everywhere? boolean counts 0 in the truth as a label like any other
---@return planecut.Overlaps
local function overlaps(caller, truth, found, everywhere)
  local expected = type(truth) == "table" and truth.labels or truth --[[@as planecut.Labels]]
  local labels = type(found) == "table" and found.labels or found --[[@as planecut.Labels]]
  options.expect(options.kind(expected) == "Labels", caller, 1, "labels", truth, 1)
  local fitting = options.kind(labels) == "Labels" and #labels == #expected
  options.expect(fitting, caller, 2, "as many labels as the first", found, 1)
  local o = { cells = {}, rows = {}, columns = {}, total = 0, planes = type(truth) == "table" and truth.planes or {} }
  o.min_size = (expected:size() and 0.003 or 0.002) * #expected
  for _, cell in ipairs(expected:overlaps(labels)) do
    local row, column, count = table.unpack(cell)
    if everywhere or row > 0 then
      o.cells[#o.cells + 1], o.total = cell, o.total + count
      o.rows[row], o.columns[column] = (o.rows[row] or 0) + count, (o.columns[column] or 0) + count
    end
  end
  return o
end

---True regions, by label, and the found label that is each one's correct detection. Pieces of one
---true plane may share a found label.
---@param o planecut.Overlaps
---@param tolerance number
---@return table<integer, integer[]>
local function detections(o, tolerance)
  local on_surface, matches = {}, {}
  ---@param cell integer[]
  ---@return integer
  local function key(cell)
    return (o.planes[cell[1]] and o.planes[cell[1]].surface or -cell[1]) << 32 | cell[2]
  end
  for _, cell in ipairs(o.cells) do
    on_surface[key(cell)] = (on_surface[key(cell)] or 0) + cell[3]
  end
  for _, cell in ipairs(o.cells) do
    local row, column, count = table.unpack(cell)
    local covers = count >= tolerance * o.rows[row] and on_surface[key(cell)] >= tolerance * o.columns[column]
    matches[row] = row ~= CURVED and column > 0 and covers and cell or matches[row]
  end
  return matches
end

---Counts the regions on one side that several of the other's make up, and marks all of those.
---@param o planecut.Overlaps
---@param whole 1|2 the side
---@param tolerance number
---@param settled table<integer, boolean>[] by side, then label
---@return integer
local function count_splits(o, whole, tolerance, settled)
  local sizes, part, groups, splits = { o.rows, o.columns }, 3 - whole, {}, 0
  for _, cell in ipairs(o.cells) do
    local free = cell[1] ~= CURVED and cell[2] > 0 and not settled[1][cell[1]] and not settled[2][cell[2]]
    if free and cell[3] >= tolerance * sizes[part][cell[part]] then
      local group = groups[cell[whole]] or { count = 0 }
      groups[cell[whole]], group[#group + 1], group.count = group, cell[part], group.count + cell[3]
    end
  end
  for label, group in pairs(groups) do
    if #group > 1 and group.count >= tolerance * sizes[whole][label] then
      splits, settled[whole][label] = splits + 1, true
      for _, piece in ipairs(group) do
        settled[part][piece] = true
      end
    end
  end
  return splits
end

---The comparison of Hoover et al. (1996), with precision, recall and F1. In the truth, 0 is not
---scored and 65535 is "no plane".
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@param given? { tolerance?: number, min_size?: number }
---@return table<string, number>
function metrics.hoover(truth, found, given)
  local chosen, o = options.check("hoover", given, RULES), overlaps("hoover", truth, found)
  local tolerance, min_size, settled = chosen.tolerance or 0.8, chosen.min_size or o.min_size, { {}, {} }
  local c = { regions = 0, found = 0, reported = 0, right = 0, covered = 0, missed = 0, noise = 0, curved_labelled = 0 }
  for row, cell in pairs(detections(o, tolerance)) do
    c.found, c.covered, c.right = c.found + 1, c.covered + cell[3], c.right + (settled[2][cell[2]] and 0 or 1)
    settled[1][row], settled[2][cell[2]] = true, true
  end
  for column, size in pairs(o.columns) do
    c.reported = c.reported + (column > 0 and (settled[2][column] or size >= min_size) and 1 or 0)
  end
  c.correct, c.over, c.under = c.found, count_splits(o, 1, tolerance, settled), count_splits(o, 2, tolerance, settled)
  for row in pairs(o.rows) do
    c.regions = c.regions + (row ~= CURVED and 1 or 0)
    c.missed = c.missed + ((row == CURVED or settled[1][row]) and 0 or 1)
  end
  for column, size in pairs(o.columns) do
    c.noise = c.noise + (column > 0 and not settled[2][column] and size >= min_size and 1 or 0)
  end
  for _, cell in ipairs(o.cells) do
    c.curved_labelled = c.curved_labelled + (cell[1] == CURVED and cell[2] > 0 and cell[3] or 0)
  end
  c.curved_points = o.rows[CURVED] or 0
  c.planar = o.total - c.curved_points
  return rates.add_to(c)
end

---Eq. 8 of Hegde, Ye and Anderson: (found planes - true planes) / true planes. 0 is best.
---@param truth planecut.Labels|planecut.Truth
---@param found planecut.Labels|planecut.Result
---@return number
function metrics.sqi(truth, found)
  local o, counts = overlaps("sqi", truth, found, true), { 0, 0 }
  for side, sizes in ipairs { o.rows, o.columns } do
    for label in pairs(sizes) do
      counts[side] = counts[side] + ((label > 0 and (side == 2 or label ~= CURVED)) and 1 or 0)
    end
  end
  return (counts[2] - counts[1]) / counts[1]
end

---The adjusted Rand index (Hubert and Arabie 1985): 1 for the same split, about 0 by chance.
---@param a planecut.Labels|planecut.Truth
---@param b planecut.Labels|planecut.Result
---@return number
function metrics.ari(a, b)
  local o, together, margins = overlaps("ari", a, b, true), 0, { 0, 0 }
  for _, cell in ipairs(o.cells) do
    together = together + cell[3] * (cell[3] - 1) // 2
  end
  for side, sizes in ipairs { o.rows, o.columns } do
    for _, size in pairs(sizes) do
      margins[side] = margins[side] + size * (size - 1) // 2
    end
  end
  local chance = margins[1] * rates.share(margins[2], o.total * (o.total - 1) / 2)
  local most = (margins[1] + margins[2]) / 2
  return most == chance and 1 or (together - chance) / (most - chance)
end

---The variation of information (Meila 2007), in nats: 0 for the same split.
---@param a planecut.Labels|planecut.Truth
---@param b planecut.Labels|planecut.Result
---@return number
function metrics.vi(a, b)
  local o, sum = overlaps("vi", a, b, true), 0.0
  for _, cell in ipairs(o.cells) do
    sum = sum + cell[3] / o.total * math.log(o.rows[cell[1]] / cell[3] * o.columns[cell[2]] / cell[3])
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
  local chosen = options.check("plane_errors", given, { tolerance = RULES.tolerance })
  local o = overlaps("plane_errors", truth, result)
  options.expect(options.kind(result) == "Result", "plane_errors", 2, "result", result)
  local angle, offset, count, matches = 0, 0, 0, detections(o, chosen.tolerance or 0.8)
  for _, cell in ipairs(o.cells) do
    local true_plane, plane = o.planes[cell[1]], result.planes[cell[2]]
    if matches[cell[1]] == cell and true_plane and true_plane.normal and plane.normal then
      angle, count = angle + plane:angle(true_plane), count + 1
      offset = offset + math.abs(vector.dot(true_plane.normal, plane.centroid) + true_plane.d)
    end
  end
  return { angle = count > 0 and angle / count or nil, offset = count > 0 and offset / count or nil, count = count }
end

---For scenes labelled with a table (1 to 9) and objects (10 and up): the intersection over union
---of the table's main piece with the plane that covers most of it.
---@param objects planecut.Labels
---@param found planecut.Labels|planecut.Result
---@return number
function metrics.table_iou(objects, found)
  local o, main, best = overlaps("table_iou", objects, found), 1, { 0, 0, 0 }
  for row = 2, 9 do
    main = (o.rows[row] or 0) > (o.rows[main] or 0) and row or main
  end
  for _, cell in ipairs(o.cells) do
    best = cell[1] == main and cell[2] > 0 and cell[3] > best[3] and cell or best
  end
  local union = o.rows[main] or 0
  for _, cell in ipairs(o.cells) do
    union = union + (cell[1] >= 10 and cell[2] == best[2] and cell[3] or 0)
  end
  return rates.share(best[3], union)
end

return metrics
