-- The one-call form: finds the planes of a depth frame, prints them and draws them.
-- lua5.4 examples/planes.lua [DEPTH.png CAMERA [PICTURE.png]]
local pc = require "planecut"

local path, camera = arg[1] or "examples/data/desk.depth.png", arg[2] or "examples/data/desk.json"
local picture = arg[3] or "planes.png"

local result = pc.planes(assert(pc.image.read(path, { camera = camera })))
for _, plane in ipairs(result.planes) do
  print(plane)
end
assert(pc.draw(picture, result))
print(("%d planes in %.1f ms, drawn in %s"):format(#result.planes, 1000 * result.times.total, picture))
