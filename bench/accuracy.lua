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
