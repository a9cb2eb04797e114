-- Follows planes through a stream of packed frames, as a camera's driver would hand them over.
local pc = require "planecut"

local camera = { fov = 62.7, width = 640, height = 480 }

---Stands in for the driver: 32-bit floats in metres, from a camera that moves forward.
---@param frame integer
---@return string
local function grab(frame)
  local scene = pc.scenes.obstacles()
  scene.eye = { 0.01 * frame, 0.04 * frame, 1.2 }
  return pc.simulate.image(scene, { seed = frame }):pack("f32")
end

local track = pc.tracker()
for frame = 1, 8 do
  local result = track(pc.planes(pc.image.new(grab(frame), { type = "f32", camera = camera })))
  local ids = {}
  for k, plane in ipairs(result.planes) do
    ids[k] = plane.id
  end
  print(("frame %d: floor is %d, of %s"):format(frame, assert(result:floor()).id, table.concat(ids, " ")))
end
