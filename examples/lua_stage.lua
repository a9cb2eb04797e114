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

local tiled = pc.pipeline("planes"):without("features"):replace("superpixels", function(state)
  state.labels = tiles(state.cells, 4)
end)

local depth, truth = pc.simulate.image(pc.scenes.desk())
for _, run in ipairs { { "tiles", tiled }, { "mean shift", pc.planes } } do
  local result = run[2](depth)
  print(("%s: %d planes, F1 %.2f"):format(run[1], #result.planes, pc.metrics.hoover(truth, result).f1))
end
