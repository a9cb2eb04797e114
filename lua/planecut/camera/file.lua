-- Calibration files: JSON and YAML in the layouts of Open3D, RealSense, ROS and OpenCV, and a bare
-- matrix as text.
local core = require "planecut.core"

local camera_file = {}

local MAX_BYTES = 1 << 20
local MAX_NESTING = 100 -- the parsers recurse, and YAML's takes quadratic time over it
local MATRIX_KEYS = { "intrinsic_matrix", "camera_matrix", "k", "cam_k", "intrinsics" }
local DISTORTION_KEYS = { "distortion", "coeffs", "distortion_coefficients", "d", "dist_coeffs" }
local NESTING_KEYS = { "depth", "depth_intrinsics", "intrinsic", "intrinsics", "camera" }
-- librealsense's models by number; its "inverse" one also takes rays to pixels.
local BROWN_MODELS = { "^$", "none", "plumb_bob", "rational", "radtan", "brown", "^[0124]$" }

---A failure that is the file's fault.
---@param format string
---@param ... any
---@return any never it raises, and so may end a chain of `or`
local function refuse(format, ...)
  error({ format:format(...) }, 0)
end

---A list of numbers from a flat list, a list of rows, or a table with `data`.
---@param value any
---@param key string
---@return number[]
local function numbers_in(value, key)
  local numbers = {}
  value = type(value) == "table" and (value.data or value)
  for _, row in ipairs(type(value) == "table" and value or refuse("'%s' is not a list of numbers", key)) do
    for _, entry in ipairs(type(row) == "table" and row or { row }) do
      numbers[#numbers + 1] = #numbers < 16 and tonumber(entry) or refuse("'%s' is not a short list of numbers", key)
    end
  end
  return numbers
end

---The zeros tell whether a matrix is stored by rows or by columns.
---@param m number[] 3x3, 3x4 or 4x4
---@return planecut.Camera?
local function from_matrix(m)
  local side = ({ [9] = 3, [12] = 4, [16] = 4 })[#m]
  for _, step in ipairs(side and { { side, 1 }, { 1, side } } or {}) do
    ---@param row integer
    ---@param column integer
    ---@return number
    local function at(row, column)
      return m[1 + row * step[1] + column * step[2]]
    end
    if at(0, 1) == 0 and at(1, 0) == 0 and at(2, 0) == 0 and at(2, 1) == 0 and at(2, 2) == 1 then
      return { fx = at(0, 0), fy = at(1, 1), cx = at(0, 2), cy = at(1, 2) }
    end
  end
end

---@param fields table
---@param keys string[]
---@return any value
---@return string key
local function first_of(fields, keys)
  for _, key in ipairs(keys) do
    if fields[key] ~= nil then return fields[key], key end
  end
  return nil, keys[1]
end

---@param fields table
---@param ... string
---@return number?
local function number_at(fields, ...)
  local value, key = first_of(fields, { ... })
  return value and (tonumber(value) or refuse("'%s' is not a number", key)) or nil
end

---@param fields table
---@return number[]?
local function distortion_in(fields)
  local listed, key = first_of(fields, DISTORTION_KEYS)
  local terms, last = listed and numbers_in(listed, key) or {}, 0
  for k, name in ipairs(listed and {} or { "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6" }) do
    terms[k] = number_at(fields, name) or 0
  end
  for k, term in ipairs(terms) do
    last = term ~= 0 and k or last
  end
  local model, known = tostring(fields.distortion_model or fields.model or ""):lower(), false
  for _, pattern in ipairs(BROWN_MODELS) do
    known = known or model:find(pattern) ~= nil
  end
  -- A fisheye model is no pinhole, even with all its terms at zero.
  local fisheye = model:find("equidistant") or model:find("fisheye") or model:find("kannala")
  if not known and (last > 0 or fisheye) or last > 8 then
    refuse("its distortion model '%s' with %d terms is not Brown-Conrady or rational", model, #terms)
  end
  return last > 0 and { table.unpack(terms, 1, math.min(#terms, last > 5 and 8 or 5)) } or nil
end

---Keys in lower case and without nulls, with the keys of a nested camera brought to the top.
---@param document table
---@param null any
---@param depth integer
---@return table
local function flatten(document, null, depth)
  local fields = {}
  for key, value in pairs(document) do
    if type(key) == "string" and value ~= null then fields[key:lower()] = value end
  end
  local inner, name = first_of(fields, NESTING_KEYS)
  if depth > 0 and type(inner) == "table" and inner[1] == nil and inner.data == nil then
    fields[name] = nil
    for key, value in pairs(flatten(inner, null, depth - 1)) do
      fields[key] = value
    end
  end
  return fields
end

---@param fields table
---@return planecut.Camera
local function from_fields(fields)
  local matrix, key = first_of(fields, MATRIX_KEYS)
  local lens = {
    fx = number_at(fields, "fx"),
    fy = number_at(fields, "fy"),
    cx = number_at(fields, "cx", "ppx"),
    cy = number_at(fields, "cy", "ppy"),
  }
  if matrix and not lens.fx then
    lens = from_matrix(numbers_in(matrix, key)) or refuse("'%s' is not a camera matrix without skew", key)
  elseif not lens.fx then
    lens.fov = number_at(fields, "fov") or refuse("has no fx, camera matrix or fov")
  end
  lens.width, lens.height = number_at(fields, "width", "image_width"), number_at(fields, "height", "image_height")
  lens.min_depth, lens.max_depth = number_at(fields, "min_depth"), number_at(fields, "max_depth")
  lens.distortion, lens.radial = distortion_in(fields), fields.radial
  -- RealSense states metres a unit, such as 0.001. No sensor counts in steps above a metre.
  local scale = number_at(fields, "depth_scale", "depth_units")
  lens.depth_scale = scale and scale > 0 and scale < 1 and tonumber(("%.6g"):format(1 / scale)) or scale
  return lens
end

---@param text string
---@return planecut.Camera
local function from_json(text)
  local document, _, problem = require("dkjson").decode(text)
  if type(document) ~= "table" or problem then refuse("is not valid JSON: %s", problem) end
  return from_fields(flatten(document, nil, 2))
end

---OpenCV's first line is no valid YAML directive, and its tags say nothing we need.
---@param text string
---@return planecut.Camera
local function from_yaml(text)
  local yaml = require "lyaml"
  local parsed, document = pcall(yaml.load, (text:gsub("^%%YAML[^\n]*", ""):gsub("!!opencv%-matrix", "")))
  if not parsed or type(document) ~= "table" then
    refuse("is not valid YAML: %s", parsed and "it has no keys" or tostring(document))
  end
  return from_fields(flatten(document, yaml.null, 2))
end

---@param text string
---@param decimal_comma boolean
---@return number[]
local function numbers_in_text(text, decimal_comma)
  local numbers = {}
  for line in text:gmatch("[^\n]+") do
    local row = {}
    line = line:gsub("^[%a_ ]+=", "")
    for word in (decimal_comma and line:gsub(",", ".") or line):gmatch('[^%s,;|%[%]()"]+') do
      row[#row + 1] = tonumber(word) or false
    end
    local is_title = #row < 3
    for _, number in ipairs(row) do
      is_title = is_title or not number
    end
    table.move(row, 1, is_title and 0 or #row, #numbers + 1, numbers)
  end
  return numbers
end

---@param text string
---@return planecut.Camera
local function parse(text)
  local depth = 0
  for bracket in text:gmatch("[][{}]") do
    depth = math.max(depth + (bracket:find("[[{]") and 1 or -1), 0)
    if depth > MAX_NESTING then refuse("is nested more than %d deep", MAX_NESTING) end
  end
  if text:find("^%s*{") then return from_json(text) end
  text = text:gsub("\r\n?", "\n")
  local lens = from_matrix(numbers_in_text(text, false)) or from_matrix(numbers_in_text(text, true))
  return lens or text:find("[%w_]:%s") and from_yaml(text) or refuse("is not JSON, YAML or a 3x3 camera matrix")
end

---@param path string
---@return planecut.Camera? camera
---@return string? message
function camera_file.read(path)
  local text, message = core.read_text(path, MAX_BYTES)
  if not text then return nil, message end
  local parsed, result = pcall(parse, text)
  if parsed then return result end
  return nil, type(result) == "table" and ("%s: %s"):format(path, result[1]) or error(result, 0)
end

return camera_file
