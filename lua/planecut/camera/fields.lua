-- What the keys of a calibration mean, in the layouts of Open3D, RealSense, ROS, OpenCV, BOP and ARKit.
-- A key that could change the rays or the scale is used, or the calibration is refused.
local fields = {}

-- Keys are compared in lower case, without underscores or other punctuation.
local MATRIX_KEYS = { "intrinsicmatrix", "cameramatrix", "k", "camk", "intrinsics", "mtx" }
local SCALE_KEYS = { "depthscale", "depthunits", "depthunit", "depthfactor", "factordepth", "depthmapfactor" }
local NESTING_KEYS = { "depth", "depthintrinsics", "intrinsic", "intrinsics", "camera", "lens", "distortion" }
local MODEL_KEYS = { "distortionmodel", "distorsion", "model", "cameramodel", "lensmodel", "distortiontype" }
local TERM_LISTS = { "^d$", "^kc$", "^coef+s$", "^coefficients$", "^dist$", "^distortions?$" }
for _, start in ipairs { "^dist", "^distortion" } do
  for _, ending in ipairs { "coef%a*$", "param%a*$", "vector$", "matrix$" } do
    TERM_LISTS[#TERM_LISTS + 1] = start .. ending
  end
end
local LENS_KEYS = { "distor", "distco", "coef", "skew", "^[kps]%d$", "^tau[xy]$", "^cod[xy]$", "^xi$" }
local OTHER_CAMERAS = { "rgb", "colou?r" }

-- librealsense numbers its models; its "inverse" one also takes rays to pixels.
local BROWN_MODELS = { "none", "plumb", "rational", "radtan", "brown", "pinhole", "opencv$", "^[0124]$" }
local FISHEYE_MODELS = { "fisheye", "equidistant", "^equi$", "kannala", "^kb4$", "^5$" }
local WIDE_MODELS = { "omni", "^mei$", "^ds$", "ucm$", "spher", "equirect", "theta", "ortho", "prism", "^3$" }
local BROWN_TERMS, FISHEYE_TERMS = { "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6" }, { "k1", "k2", "k3", "k4" }

local SAME_RAYS = 0.01 -- pixels by which two statements of one number may differ

---A failure that is the file's fault.
---@param format string
---@param ... any
---@return any never it raises, and so may end a chain of `or`
function fields.refuse(format, ...)
  error({ format:format(...) }, 0)
end
local refuse = fields.refuse

---@param word string
---@param patterns string[]
---@return boolean
local function matches(word, patterns)
  for _, pattern in ipairs(patterns) do
    if word:find(pattern) then return true end
  end
  return false
end

---@param value any
---@return boolean
local function is_map(value)
  return type(value) == "table" and value[1] == nil and value.data == nil and next(value) ~= nil
end

---A calibration's keys. Taking one removes it, so what is left at the end was not understood.
---@class planecut.Keys
---@field values table<string, any>
---@field names table<string, string> as the file spells them
local Keys = {}
Keys.__index = Keys

---The keys of a nested camera come to the top.
---@param document table
---@param depth integer
function Keys:add(document, depth)
  for name, value in pairs(document) do
    if type(name) == "string" and not (type(value) == "table" and getmetatable(value) and not next(value)) then
      local key = name:lower():gsub("%W", "")
      self.values[key], self.names[key] = value, name
    end
  end
  local entered = false -- of several cameras, only the first
  for _, key in ipairs(depth > 0 and NESTING_KEYS or {}) do
    if is_map(self.values[key]) and (not entered or key == "distortion") then
      entered = true
      self:add(self:take(key), depth - 1)
    end
  end
end

---The value of the first of these keys that is there.
---@param ... string
---@return any value
---@return string name
function Keys:take(...)
  for _, key in ipairs { ... } do
    local value = self.values[key]
    self.values[key] = nil
    if value ~= nil then return value, self.names[key] end
  end
  return nil, ...
end

---@param ... string
---@return number?
function Keys:number(...)
  local value, name = self:take(...)
  return value and (tonumber(value) or refuse("'%s' is not a number", name)) or nil
end

---From a flat list, a list of rows, or a table with `data`.
---@param ... string
---@return number[]? numbers
---@return string name
function Keys:numbers(...)
  local value, name = self:take(...)
  if value == nil then return nil, name end
  local numbers, list = {}, type(value) == "table" and not is_map(value) and (value.data or value)
  for _, row in ipairs(type(list) == "table" and list or refuse("'%s' is not a list of numbers", name)) do
    for _, entry in ipairs(type(row) == "table" and row or { row }) do
      numbers[#numbers + 1] = #numbers < 16 and tonumber(entry) or refuse("'%s' is not a short list of numbers", name)
    end
  end
  return numbers, name
end

---The keys that are left, in order.
---@return string[]
function Keys:rest()
  local keys = {}
  for key in pairs(self.values) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param document table
---@param depth integer
---@return planecut.Keys
local function keys_of(document, depth)
  local keys = setmetatable({ values = {}, names = {} }, Keys)
  keys:add(document, depth)
  return keys
end

---The zeros tell whether a matrix is stored by rows or by columns.
---@param m number[] 3x3, 3x4 or 4x4
---@return planecut.Camera?
function fields.from_matrix(m)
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

---@param a planecut.Camera
---@param b planecut.Camera
---@return boolean
local function differ(a, b)
  for _, name in ipairs { "fx", "fy", "cx", "cy" } do
    if a[name] and b[name] and math.abs(a[name] - b[name]) > SAME_RAYS then return true end
  end
  return false
end

---@param keys planecut.Keys
---@return planecut.Camera
local function take_intrinsics(keys)
  local lens = { fx = keys:number "fx", fy = keys:number "fy" }
  lens.cx, lens.cy = keys:number("cx", "ppx"), keys:number("cy", "ppy")
  local numbers, name = keys:numbers(table.unpack(MATRIX_KEYS))
  local matrix = numbers and fields.from_matrix(numbers)
  if lens.fx and matrix and differ(lens, matrix) then refuse("'%s' disagrees with fx, fy, cx and cy", name) end
  if lens.fx then return lens end
  if numbers and numbers[1] == 0 then refuse("'%s' starts with 0, which marks a camera without calibration", name) end
  if numbers then return matrix or refuse("'%s' is not a camera matrix without skew", name) end
  return { fov = keys:number "fov" or refuse("has no fx, camera matrix or fov") }
end

---ROS's P describes the rectified frame. ARKit's matrix of that name is OpenGL's, which gives the size.
---@param keys planecut.Keys
---@param lens planecut.Camera
local function take_projection(keys, lens)
  local numbers = lens.fx and keys:numbers("projectionmatrix", "p") or {}
  local projection = #numbers == 12 and fields.from_matrix(numbers)
  if projection and differ(lens, projection) then lens.projection = projection end
  if #numbers == 16 and numbers[15] == -1 and keys:take "cameraposearframe" then
    lens.width = lens.width or (2 * lens.fx / numbers[1] + 0.5) // 1
    lens.height = lens.height or (2 * lens.fy / numbers[6] + 0.5) // 1
  end
end

---A window of the sensor, and then binning, as ROS's image_geometry applies them.
---@param keys planecut.Keys
---@param lens planecut.Camera
local function take_window(keys, lens)
  local roi = keys:take "roi"
  roi = keys_of(is_map(roi) and roi or {}, 0)
  for axis, side in pairs { x = "width", y = "height" } do
    local offset, size = roi:number(axis .. "offset") or 0, roi:number(side) or 0
    local binning = math.max(keys:number("binning" .. axis) or 1, 1)
    local changed = offset ~= 0 or binning > 1
    for _, matrix in ipairs(changed and { lens, lens.projection } or {}) do
      local focal, centre = matrix["f" .. axis], matrix["c" .. axis]
      matrix["f" .. axis] = (focal or refuse("has binning or a window, but no f%s", axis)) / binning
      matrix["c" .. axis] = centre and (centre - offset) / binning
    end
    size = size > 0 and size or lens[side]
    lens[side] = size and (binning > 1 and size // binning or size)
  end
end

---@param keys planecut.Keys
---@return boolean fisheye
---@return string? unknown the name of a model that we cannot place
local function take_model(keys)
  local fisheye, unknown = false, nil
  for _, key in ipairs(MODEL_KEYS) do
    local model = tostring(keys:take(key) or ""):lower()
    if matches(model, WIDE_MODELS) then refuse("its model '%s' is not a pinhole or OpenCV's fisheye", model) end
    fisheye = fisheye or matches(model, FISHEYE_MODELS)
    if model ~= "" and not matches(model, FISHEYE_MODELS) and not matches(model, BROWN_MODELS) then unknown = model end
  end
  for _, key in ipairs(keys:rest()) do
    local flag = key:find("fisheye") and type(keys.values[key]) ~= "table" and keys:take(key)
    if flag and not matches(tostring(flag):lower(), { "^[0.]+$", "^false$", "^no$" }) then fisheye = true end
  end
  return fisheye, unknown
end

---@param a number[]
---@param b number[]
---@return boolean
local function terms_differ(a, b)
  for k = 1, math.max(#a, #b) do
    if (a[k] or 0) ~= (b[k] or 0) then return true end
  end
  return false
end

---@param keys planecut.Keys
---@param names string[]
---@return number[]? terms nil if the calibration states none
local function take_terms(keys, names)
  local named, any = {}, false
  for k, name in ipairs(names) do
    local term = keys:number(name)
    named[k], any = term or 0, any or term ~= nil
  end
  local terms = any and named or nil
  for _, key in ipairs(keys:rest()) do
    if matches(key, TERM_LISTS) and keys.values[key] then
      local listed, name = keys:numbers(key)
      if terms and listed and terms_differ(terms, listed) then
        refuse("'%s' disagrees with its other distortion", name)
      end
      terms = listed
    end
  end
  return terms
end

---@param keys planecut.Keys
---@param lens planecut.Camera
local function take_distortion(keys, lens)
  local fisheye, unknown = take_model(keys)
  local names = fisheye and FISHEYE_TERMS or BROWN_TERMS
  local terms, last = take_terms(keys, names), 0
  terms = terms or fisheye and refuse("names a fisheye model, but has no coefficients for it") or {}
  for k, term in ipairs(terms) do
    last = term ~= 0 and k or last
  end
  if last > #names or last > 0 and unknown then
    local model = unknown or fisheye and "fisheye" or "rational"
    refuse("its distortion model '%s' with %d terms is not one of OpenCV's that planecut has", model, #terms)
  end
  lens.fisheye = fisheye or nil
  lens.distortion = last > 0 and {} or nil
  for k = 1, last == 0 and 0 or math.min(last > 5 and 8 or 5, #names, math.max(#terms, 4)) do
    lens.distortion[k] = terms[k] or 0
  end
end

---@param value any
---@param depth integer
---@param seen table<table, boolean> YAML may name one table many times
---@return boolean
local function holds_a_number(value, depth, seen)
  if type(value) ~= "table" then return (tonumber(value) or 0) ~= 0 end
  if depth == 0 or seen[value] then return false end
  seen[value] = true
  for _, entry in pairs(type(value.data) == "table" and value.data or value) do
    if holds_a_number(entry, depth - 1, seen) then return true end
  end
  return false
end

---Looks through what was not understood, apart from what describes other cameras.
---@param keys planecut.Keys
---@param depth integer
---@param seen table<table, boolean>
local function refuse_unread_lens(keys, depth, seen)
  for _, key in ipairs(keys:rest()) do
    local value = not matches(key, OTHER_CAMERAS) and keys.values[key]
    local suspect = matches(key, LENS_KEYS) or key:find("dist$") and type(value) == "table"
    if suspect and holds_a_number(value, 3, seen) then
      refuse(
        "'%s' seems to describe the lens in a way that planecut does not know: state it as 'distortion', or remove it",
        keys.names[key]
      )
    elseif is_map(value) and depth > 0 and not seen[value] then
      seen[value] = true
      local inner = keys_of(value, 0)
      if not inner:take("fx", table.unpack(MATRIX_KEYS)) then refuse_unread_lens(inner, depth - 1, seen) end
    end
  end
end

---@param document table
---@return planecut.Camera camera
---@return boolean scales_floats whether its depth_scale also holds for frames of floats
function fields.camera(document)
  local keys = keys_of(document, 2)
  local is_bop = keys.values.camk ~= nil
  local lens = take_intrinsics(keys)
  lens.width = keys:number("width", "imagewidth", "resolutionx")
  lens.height = keys:number("height", "imageheight", "resolutiony")
  take_projection(keys, lens)
  take_window(keys, lens)
  take_distortion(keys, lens)
  lens.min_depth, lens.max_depth = keys:number "mindepth", keys:number "maxdepth"
  lens.radial, lens.rectified = keys:take "radial", keys:take "rectified"
  lens.depth_scale = keys:number(table.unpack(SCALE_KEYS))
  refuse_unread_lens(keys, 2, {})
  -- BOP states millimetres a unit, and never as many as a scale in units a metre would be.
  is_bop = is_bop and lens.depth_scale ~= nil and lens.depth_scale > 0.002 and lens.depth_scale < 100
  if is_bop then lens.depth_scale = 1000 / lens.depth_scale end
  return lens, is_bop
end

return fields
