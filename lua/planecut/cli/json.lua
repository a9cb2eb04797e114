-- The command's JSON. Keys come in one order, and a stream's line takes under half of dkjson's time.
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
  KEYS[#KEYS + 1], OPENINGS[#OPENINGS + 1] = key, (',"%s":'):format(key)
end

local VERBATIM = {}

---Text that is JSON already.
---@param encoded string
---@return table
function json.verbatim(encoded)
  return setmetatable({ encoded }, VERBATIM)
end

json.null = json.verbatim "null"

local concat, format, number_type = table.concat, string.format, math.type
local encode

---@param list any[]
---@return string
local function encode_list(list)
  local x, y, z = list[1], list[2], list[3]
  if #list == 3 and number_type(x) and number_type(y) and number_type(z) and (x + y + z) * 0 == 0 then
    return format("[%.14g,%.14g,%.14g]", x, y, z) -- most of a line is vectors
  end
  local parts = {}
  for k = 1, #list do
    parts[k] = encode(list[k])
  end
  return "[" .. concat(parts, ",") .. "]"
end

---@param object table
---@return string
local function encode_object(object)
  local encoded = "" -- an object has few keys, and a list of parts would cost more
  for k = 1, #KEYS do
    local value = object[KEYS[k]]
    if value ~= nil then encoded = encoded .. OPENINGS[k] .. encode(value) end
  end
  return "{" .. encoded:sub(2) .. "}"
end

---@param value any an empty table is a list
---@return string
function encode(value)
  local kind = type(value)
  if kind == "number" then
    return value * 0 == 0 and format(number_type(value) == "float" and "%.14g" or "%d", value) or "null"
  elseif kind == "string" then
    return '"' .. text.printable(value):gsub('["\\]', "\\%0") .. '"'
  elseif kind ~= "table" then
    return tostring(value)
  elseif value[1] == nil and next(value) then
    return encode_object(value)
  end
  return getmetatable(value) == VERBATIM and value[1] or encode_list(value)
end

---@param value table
---@return string
function json.line(value)
  return encode(value) .. "\n"
end

return json
