-- pc.planes on range images: beside PCL, stage by stage, and under other conditions.
local pc = require "planecut"
local tools = require "bench.tools"

local function simulated(sensor)
  return function(scene)
    return pc.simulate.image(scene, { sensor = sensor })
  end
end

local inputs = tools.inputs("real/frames", simulated "kinect")
table.move(tools.inputs("real/swissranger", simulated "tof"), 1, 3, #inputs + 1, inputs)

local row, stages = tools.table("Frame", "Size", "planecut, ms", "PCL, ms", "Ratio"), nil
local vga = { count = 0, ours = 0, theirs = 0 }
for _, input in ipairs(inputs) do
  local width, height = input.data:size()
  local ours = tools.median(function()
    pc.planes(input.data)
  end)
  stages = stages or pc.planes(input.data).times
  local theirs = tools.peer("cpp", "frame", input.data:cloud(), width)
  row(input.name, width .. " x " .. height, ours, theirs, theirs / ours)
  if width == 640 then vga = { count = vga.count + 1, ours = vga.ours + ours, theirs = vga.theirs + theirs } end
end
row("the mean", "640 x 480", vga.ours / vga.count, vga.theirs / vga.count, vga.theirs / vga.ours)

row = tools.table("Stage, on " .. inputs[1].name, "ms")
for _, name in ipairs(stages) do
  row(name, 1e3 * stages[name])
end

local STREAM = "lua5.4 bench/stream.lua"
row = tools.table("1,000 frames of 640 x 480", "Median, ms", "99th percentile, ms")
for _, condition in ipairs {
  { "default", STREAM },
  { "one thread", "OMP_NUM_THREADS=1 " .. STREAM },
  { "AVX2", pc.instruction_set ~= "portable" and "PLANECUT_ISA=avx2 " .. STREAM },
  { "portable", "PLANECUT_ISA=portable " .. STREAM },
  { "one core held by another process", "yes >/dev/null & " .. STREAM .. "; kill $!" },
} do
  if condition[2] then
    local median, slowest = tools.run(condition[2]):match "(%S+)%s+(%S+)"
    row(condition[1], tonumber(median), tonumber(slowest))
  end
end
