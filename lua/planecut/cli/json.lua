-- The command's JSON. Keys come in one order, and a stream's line takes a tenth of the time that dkjson would.
local text = require "planecut.base.text"

local json = {}

-- Only these keys are written.
local ORDER = [[
  file frame error id label kind name type width height points valid min max viewpoint fields noise
  normal d centroid centre axis radius ends length arc size axes count rms confidence area pieces
  k at_bound candidates clusters planes surfaces floor obstacles labels
]]
local KEYS, OPENINGS = {}, {}
for key in ORDER:gmatch("%S+") do
  KEYS[#KEYS + 1], OPENINGS[key] = key, ('"%s":'):format(key)
end

local VERBATIM = {}

---Text that is JSON already.
---@param encoded string
---@return table
function json.verbatim(encoded)
  return setmetatable({ encoded }, VERBATIM)
end

json.null = json.verbatim "null"

---@param value any an empty table is a list
---@return string
local function encode(value)
  local kind, parts = math.type(value) or type(value), {}
  if kind == "float" then
    return value - value == 0 and ("%.14g"):format(value) or "null"
  elseif kind == "string" then
    return '"' .. text.printable(value):gsub('["\\]', "\\%0") .. '"'
  elseif kind ~= "table" then
    return tostring(value)
  elseif getmetatable(value) == VERBATIM then
    return value[1]
  elseif value[1] ~= nil or next(value) == nil then
    for k = 1, #value do
      parts[k] = encode(value[k])
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for k = 1, #KEYS do
    local entry = value[KEYS[k]]
    if entry ~= nil then parts[#parts + 1] = OPENINGS[KEYS[k]] .. encode(entry) end
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

---@param value table
---@return string
function json.line(value)
  return encode(value) .. "\n"
end

return json
