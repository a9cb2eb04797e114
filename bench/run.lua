-- Runs the benchmarks named on the command line, or all of them. PLANECUT_DATA names the data set.
local pc = require "planecut"

print(("planecut %s, %s kernels, %d threads"):format(pc.version, pc.instruction_set, pc.threads()))
for _, name in
  ipairs(
    #arg > 0 and arg or { "accuracy", "frames", "clouds", "files", "command", "cuts", "results", "variants", "wide" }
  )
do
  dofile(("bench/%s.lua"):format(name))
  collectgarbage()
end
