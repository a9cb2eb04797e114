-- Levels a tilted room scan on its floor, and exports its walls as a mesh.
-- lua5.4 examples/walls.lua [WALLS.ply [SCAN]]
local pc = require "planecut"

local tilt = { { 1, 0, 0, 0 }, { 0, 0.96, -0.28, 0 }, { 0, 0.28, 0.96, -1.2 } }
local scan = arg[2] and assert(pc.cloud.read(arg[2])) or pc.simulate.cloud(pc.scenes.obstacles()):transform(tilt)

local floor = assert(pc.planes(scan):floor(), "no floor in the scan")
local room = pc.planes(scan:transform(floor:level()))
local walls = room:find { perpendicular = { 0, 0, 1 }, min_area = 1 }
for _, wall in ipairs(walls) do
  local rectangle, heading = wall:rectangle(), math.deg(math.atan(wall.normal[2], wall.normal[1]))
  print(("wall of %.2f x %.2f m, facing %4.0f degrees"):format(rectangle.length, rectangle.width, heading))
end
assert(room:write_outlines(arg[1] or "walls.ply", walls))
