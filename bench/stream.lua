-- Prints the median and the 99th percentile, in milliseconds, of pc.planes over a stream of frames.
-- It is a process of its own, so that the environment can choose its kernels and threads.
local pc = require "planecut"
local tools = require "bench.tools"

local frames, turn = {}, 0
for _, input in
  ipairs(tools.inputs("real/frames", function(scene)
    return pc.simulate.image(scene, { sensor = "kinect" })
  end))
do
  frames[#frames + 1] = #input.data == 640 * 480 and input.data or nil
end
local times = tools.times(function()
  turn = turn % #frames + 1
  pc.planes(frames[turn])
end, 1000)
print(times[#times // 2], times[#times * 99 // 100])
