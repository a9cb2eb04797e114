-- Exports a room as a model whose faces meet, and draws it.
-- lua5.4 examples/room.lua [ROOM.obj [ROOM.png [SCAN]]]
local pc = require "planecut"

local empty_room = { { box = { 0, 0, 1.3 }, size = { 5, 4, 2.6 } }, eye = { 0.5, 0, 1.4 }, target = { 0.5, 2, 1.4 } }
local scan = arg[3] and assert(pc.cloud.read(arg[3])) or pc.simulate.cloud(empty_room)

local result = pc.planes(scan)
local model = result:model { planes = result:find { min_area = 0.5 }, fill = true }
print(model)
assert(model:write(arg[1] or "room.obj"))
assert(pc.draw(arg[2] or "room.png", model))
