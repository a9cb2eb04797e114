-- Measures the pipes in a scan, or in a simulated plant room.
-- lua5.4 examples/pipes.lua [SCAN]
local pc = require "planecut"

local plant_room = {
  { box = { 0, 1, 1.3 }, size = { 4, 4, 2.6 } },
  { cylinder = { -0.6, 1.8, 1.3 }, size = { 0.3, 0.3, 2.6 } },
  { cylinder = { 0, 1.5, 1.3 }, size = { 0.11, 0.11, 2.6 } },
  { cylinder = { 0.9, 1.9, 0.6 }, size = { 0.2, 0.2, 1.5 }, tilt = 90, turn = 70 },
  eye = { 0, 0, 1.2 },
  target = { 0, 2, 1 },
}
local scan = arg[1] and assert(pc.cloud.read(arg[1])) or pc.simulate.cloud(plant_room, { count = 300000 })

for _, surface in ipairs(pc.surfaces(scan).surfaces) do
  if surface.kind == "cylinder" then
    print(("pipe of %3.0f mm across and %.2f m long"):format(2000 * surface.radius, surface.length))
  end
end
