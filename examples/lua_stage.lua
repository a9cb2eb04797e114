-- A pipeline with one stage written in Lua: plain square tiles in place of mean shift.
local pc = require "planecut"

---@param cells planecut.Image
---@param side integer
---@return planecut.Labels
local function tiles(cells, side)
  local width, height = cells:size()
  local labels = {}
  for row = 0, height - 1 do
    for column = 0, width - 1 do
      labels[#labels + 1] = row // side * (width // side + 1) + column // side + 1
    end
  end
  return pc.labels.new(labels, { width = width })
end

local depth = assert(pc.image.read("examples/data/desk.depth.png", { camera = "examples/data/desk.json" }))
local cells = depth:reduce()
local segments = tiles(cells, 4)
segments = segments:relabel(cells:graph(segments):merge())
segments = cells:drop_curved(cells:refine(segments))
local result = pc.result(depth, depth:refine(segments))

print(("%d planes from tiles, %d from pc.planes"):format(#result.planes, #pc.planes(depth).planes))
