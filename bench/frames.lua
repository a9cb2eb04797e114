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

local function median_on(threads, depth)
  local usual = pc.threads()
  pc.threads(threads or usual)
  local time = tools.median(function()
    pc.planes(depth)
  end)
  pc.threads(usual)
  return time
end

local row = tools.table("Frame", "Size", "planecut, ms", "One thread, ms", "PCL, ms", "Ratio", "On one thread")
local sums, count = { 0, 0, 0 }, 0
for _, input in ipairs(inputs) do
  local width, height = input.data:size()
  local ours, alone = median_on(nil, input.data), median_on(1, input.data)
  local theirs = tools.peer("cpp", "frame", input.data:cloud(), width)
  row(input.name, width .. " x " .. height, ours, alone, theirs, theirs / ours, theirs / alone)
  if width == 640 then
    sums, count = { sums[1] + ours, sums[2] + alone, sums[3] + theirs }, count + 1
  end
end
row("the mean", "640 x 480", sums[1] / count, sums[2] / count, sums[3] / count, sums[3] / sums[1], sums[3] / sums[2])

local stages = pc.planes(inputs[1].data).times
row = tools.table("Stage, on " .. inputs[1].name, "ms")
for _, name in ipairs(stages) do
  row(name, 1e3 * stages[name])
end

---The median and the 99th percentile of a stream, beside some processes that spin.
local function stream(environment, busy)
  local start = ('yes >/dev/null & spinning="$spinning $!"; '):rep(busy)
  local command = ("%s%s lua5.4 bench/stream.lua; %s"):format(start, environment, busy > 0 and "kill $spinning" or "")
  local median, slowest = tools.run(command):match "(%S+)%s+(%S+)"
  return tonumber(median), tonumber(slowest)
end

row =
  tools.table("1,000 frames, beside busy processes", "Median, ms", "99th percentile, ms", "On one thread, ms", "Ratio")
for _, busy in ipairs { 0, 1, 2, 4 } do
  local median, slowest = stream("", busy)
  local _, alone = stream("OMP_NUM_THREADS=1", busy)
  row(busy, median, slowest, alone, slowest / alone)
end
