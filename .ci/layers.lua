-- Checks that includes point down the layers: lua5.4 .ci/layers.lua src/*/*.[ch]
local LAYERS = { "base", "eigen", "graph", "regions", "cluster", "range cloud", "shape draw sim", "bind" }

local heights = {}
for height, folders in ipairs(LAYERS) do
  for folder in folders:gmatch("%S+") do
    heights[folder] = height
  end
end

-- Folders of one layer do not include each other. Files know only base, and only the bindings know files or Lua.
local function may_include(folder, other)
  if folder == other or folder == "bind" then return true end
  if folder == "io" then return other == "base" end
  return heights[folder] and heights[other] and heights[other] < heights[folder]
end

local faults = 0
for _, path in ipairs(arg) do
  local folder, number = path:match("^src/([^/]+)/"), 0
  for line in io.lines(path) do
    number = number + 1
    local header = line:match('^%s*#%s*include%s*"(.-)"') or line:match("^%s*#%s*include%s*<(l[au]+x?l?i?b?%.h)>")
    if header and not may_include(folder, header:match("^(.-)/")) then
      faults = faults + 1
      print(("%s:%d: %s may not include %s"):format(path, number, folder, header))
    end
  end
end
os.exit(faults == 0)
