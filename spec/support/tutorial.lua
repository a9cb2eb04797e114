-- The five variants of docs/tutorial.md: the code of each, and what it passes to pc.experiment.
local pc = require "planecut"

local variants = {}
local page <close> = assert(io.open "docs/tutorial.md")
for title, code in page:read("a"):gmatch("\n## %d%. ([^\n]*).-```lua\n(.-)```") do
  local variant = { title = title, code = code }
  local watched = setmetatable({}, { __index = pc })
  function watched.experiment(given)
    variant.input, variant.default, variant.run = given.inputs[1], given.pipelines.default, given.pipelines.variant
  end
  local globals = setmetatable({ print = function() end }, { __index = _G })
  function globals.require()
    return watched
  end
  assert(load(code, title, "t", globals))()
  variants[#variants + 1] = variant
end
return variants
