-- Scores of pc.planes on each labelled folder of the data set.
local pc = require "planecut"
local tools = require "bench.tools"

local SETS = {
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
