-- Scores of pc.planes on each labelled folder of the data set.
local dataset = require "planecut.study.dataset"
local hoover = require "planecut.study.hoover"
local overlaps = require "planecut.study.overlaps"
local pc = require "planecut"
local tools = require "bench.tools"

local SETS = {
  { "real/sensors" },
  { "real/nyu" },
  { "real/roofs" },
  { "real/sparse-roofs" },
  { "real/cad" },
  { "real/street" },
  { "synthetic/tof" },
  { "synthetic/kinect" },
  { "synthetic/stereo" },
  { "synthetic/rough" },
  { "synthetic/lidar" },
  { "real/abw" },
  { "real/abw", min_size = 50 },
  { "real/synpeb" },
  { "real/mosd" },
}
local SCORES = { "f1", "recall", "precision", "coverage", "curved", "table_iou" }

if not tools.DATA then return print "\nSet PLANECUT_DATA for the accuracy table." end
local row = tools.table("Set", table.unpack(SCORES))
for _, set in ipairs(SETS) do
  local report = pc.experiment {
    inputs = tools.DATA .. "/" .. set[1],
    pipelines = { planecut = { pc.planes, min_size = set.min_size } },
    min_size = set.min_size,
    pictures = 0,
  }
  local cells = {}
  for k, name in ipairs(SCORES) do
    local score = report.summary[1].scores[name]
    cells[k] = score and ("%.3f"):format(score) or ""
  end
  row(set[1] .. (set.min_size and ", min_size " .. set.min_size or ""), table.unpack(cells))
end

row = tools.table("Confidence, on real/sensors", "Planes", "Mean confidence", "Share that is right")
local BINS = { 0.5, 0.7, 0.9, 0.99, math.huge }
local bins = {}
for _, path in ipairs(dataset.expand(tools.DATA .. "/real/sensors")) do
  local input = dataset.load(path)
  local result = pc.planes(input.data)
  local all, right = overlaps.between("bench", input.truth, result), {}
  for _, overlap in ipairs(hoover.detections(all, 0.8)) do
    right[overlap.found] = true
  end
  for label, plane in ipairs(result.planes) do
    for k = 1, (right[label] or (all.sizes.found[label] or 0) >= all.min_size) and #BINS - 1 or 0 do
      if plane.confidence >= BINS[k] and plane.confidence < BINS[k + 1] then
        local bin = bins[k] or { 0, 0, 0 }
        bins[k] = { bin[1] + 1, bin[2] + plane.confidence, bin[3] + (right[label] and 1 or 0) }
      end
    end
  end
end
for k = 1, #BINS - 1 do
  if bins[k] then row("from " .. BINS[k], bins[k][1], bins[k][2] / bins[k][1], bins[k][3] / bins[k][1]) end
end

---Reverses each row of a packed grid.
---@param packed string
---@param width integer
---@param size integer bytes an entry
---@return string
local function reversed(packed, width, size)
  local entries = {}
  for i = 0, #packed // size - 1 do
    local from = (i - i % width + width - 1 - i % width) * size
    entries[i + 1] = packed:sub(from + 1, from + size)
  end
  return table.concat(entries)
end

local CROP = 2 -- rows, so that every cell holds other pixels
row = tools.table("Frame", "F1 against its mirror image", "Against itself less " .. CROP .. " rows")
for _, input in ipairs(tools.inputs("real/frames", pc.simulate.image)) do
  local shape, points = { width = input.data:size(), type = "f32" }, input.data:cloud()
  local mirror = points:transform { { -1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
  local straight = pc.planes(pc.image.from_points(points:pack(nil, "f32"), shape)).labels
  local mirrored = pc.planes(pc.image.from_points(reversed(mirror:pack(nil, "f32"), shape.width, 12), shape)).labels
  local back = pc.labels.new(reversed(mirrored:pack(), shape.width, 4), { width = shape.width })
  local skipped = CROP * shape.width
  local cropped = pc.planes(pc.image.from_points(points:pack(nil, "f32"):sub(12 * skipped + 1), shape)).labels
  local common = pc.labels.new(straight:pack():sub(4 * skipped + 1), { width = shape.width })
  row(input.name, pc.metrics.hoover(straight, back).f1, pc.metrics.hoover(common, cropped).f1)
end
