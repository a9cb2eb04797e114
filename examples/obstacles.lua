-- Finds the floor, and the obstacles that stand on it.
local pc = require "planecut"

local result = pc.planes((pc.simulate.image(pc.scenes.obstacles())))
local floor = assert(result:floor(), "no floor in view")
print(("camera %.2f m above %.1f m2 of floor"):format(floor.d, floor:area()))

for _, obstacle in ipairs(result:objects(floor, { max_height = 2 })) do
  local x, y, z = table.unpack(obstacle.centre)
  local distance = math.sqrt(x * x + y * y + z * z)
  print(("%.2f x %.2f x %.2f m"):format(table.unpack(obstacle.size)), ("%.2f m away"):format(distance))
end
