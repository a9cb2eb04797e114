-- Several pictures on one sheet: this is the one in the README.
-- lua5.4 examples/pictures.lua [SHEET.png]
local pc = require "planecut"

---@param name string
---@return planecut.Image
local function frame(name)
  local stem = "examples/data/" .. name
  return assert(pc.image.read(stem .. ".depth.png", { camera = stem .. ".json" }))
end

local desk = frame "desk"
local items = {
  { desk, title = "depth" },
  { pc.planes(desk), title = "its planes" },
  { pc.planes(frame "stairs"), title = "stairs", numbers = false },
}
assert(pc.draw(arg[1] or "sheet.png", items, { columns = 3, size = 320 }))
print("drew " .. #items .. " pictures")
