-- Finds the floor in front of a robot, and all that stands on it.
local pc = require "planecut"

local depth = pc.simulate.image {
  { box = { 0, 1.5, 1.5 }, size = { 5, 6, 3 } }, -- the hall
  { box = { 0, 2.6, 0.6 }, size = { 1.2, 0.8, 1.2 } }, -- a loaded pallet
  { box = { -0.9, 1.9, 0.1 }, size = { 0.3, 0.2, 0.2 }, turn = 30 }, -- a parcel
  { cylinder = { 1, 2.1, 0.2 }, size = { 0.3, 0.3, 0.4 } }, -- a bin
  eye = { 0, 0, 1.6 },
  target = { 0, 2.2, 0.5 },
}

local result = pc.planes(depth)
local floor = assert(result:floor(), "no floor in view")
print(("camera %.2f m above %.1f m2 of floor"):format(floor.d, floor:area()))

for _, obstacle in ipairs(result:objects(floor, { max_height = 2 })) do
  local x, y, z = table.unpack(obstacle.centre)
  local size = ("%.2f x %.2f x %.2f m"):format(table.unpack(obstacle.size))
  print(("%-5s %s, %.2f m away"):format(obstacle.kind, size, math.sqrt(x * x + y * y + z * z)))
end
