-- Cameras from tables, presets and files, in one form.
local options = require "planecut.base.options"

local camera = {}

---Intrinsics in OpenCV's conventions, or a field of view in place of fx, fy, cx and cy.
---@class planecut.Camera
---@field fx? number
---@field fy? number negative if y points up
---@field cx? number
---@field cy? number
---@field fov? number degrees across the width
---@field width? integer
---@field height? integer
---@field depth_scale? number units a metre
---@field distortion? number[] k1, k2, p1, p2, and optionally k3, then k4, k5, k6
---@field radial? boolean depth is the length of the ray, not z
---@field min_depth? number metres
---@field max_depth? number metres

---@param fx number
---@param fy number
---@param cx number
---@param cy number
---@return planecut.Camera
local function vga(fx, fy, cx, cy)
  return { fx = fx, fy = fy, cx = cx, cy = cy, width = 640, height = 480, depth_scale = 5000 }
end

-- The data sets' published intrinsics. TUM advises against undistorting its registered depth.
local PRESETS = {
  tum1 = vga(517.3, 516.5, 318.6, 255.3),
  tum2 = vga(520.9, 521.0, 325.1, 249.7),
  tum3 = vga(535.4, 539.2, 320.1, 247.6),
  ["icl-nuim"] = vga(481.2, -480, 319.5, 239.5),
}

local DISTORTION_TERMS = 8

-- Marks the table of a file or preset, whose depth_scale describes integer frames only.
local CALIBRATION = {}

local focal_length = options.rule("a focal length in pixels", function(value)
  return options.number.test(value) and math.abs(value) > 1e-3
end)

camera.fov_rule = options.rule("an angle between 0 and 180 degrees", function(value)
  return options.positive.test(value) and value < 180
end)

local RULES = {
  fx = focal_length,
  fy = focal_length,
  cx = options.number,
  cy = options.number,
  fov = camera.fov_rule,
  width = options.integer(1),
  height = options.integer(1),
  depth_scale = options.positive,
  distortion = options.rule("k1, k2, p1, p2, and optionally k3, then k4, k5, k6", function(terms)
    local valid = type(terms) == "table" and (#terms == 4 or #terms == 5 or #terms == DISTORTION_TERMS)
    for k = 1, valid and #terms or 0 do
      valid = valid and options.number.test(terms[k])
    end
    return valid
  end),
  radial = options.boolean,
  min_depth = options.not_negative,
  max_depth = options.not_negative,
}

---@param given table
---@return planecut.Camera? camera
---@return string? problem
local function validate(given)
  local valid, problem = options.validate(given, RULES)
  if not valid then return nil, problem end
  valid.width, valid.height = math.tointeger(valid.width), math.tointeger(valid.height)
  for _, name in ipairs { "fx", "fy", "cx", "cy" } do
    if valid.fov and valid[name] then
      return nil, ("'fov' takes the place of '%s'"):format(name)
    elseif not valid.fov and not valid[name] then
      return nil, ("'%s' is missing"):format(name)
    end
  end
  return valid
end

---A preset by name, or the camera in a JSON, YAML or text file.
---@param name string
---@return planecut.Camera? camera
---@return string? message
function camera.read(name)
  options.expect(type(name) == "string", "read", 1, "string", name)
  ---@type planecut.Camera?, string?
  local found, message = PRESETS[name:lower()], nil
  if not found then
    found, message = require("planecut.camera.file").read(name)
  end
  if not found then
    local hint = name:find("[./]") and "" or " (the presets are " .. options.list_keys(PRESETS) .. ")"
    return nil, message .. hint
  end
  local valid, problem = validate(found)
  return valid and setmetatable(valid, CALIBRATION), problem and ("%s: %s"):format(name, (problem:gsub("^option ", "")))
end

---@param lens planecut.Camera
---@return table
local function for_core(lens)
  local focal = lens.fov and 0.5 / math.tan(math.rad(lens.fov) / 2)
  local terms = { table.unpack(lens.distortion or {}) }
  for k = #terms + 1, DISTORTION_TERMS do
    terms[k] = 0
  end
  return {
    fx = focal or lens.fx,
    fy = focal or lens.fy,
    cx = lens.cx,
    cy = lens.cy,
    centred = focal ~= nil,
    width = lens.width,
    height = lens.height,
    distortion = terms,
  }
end

---Options for the C functions that make a range image, with the camera resolved. A misused table
---raises; a file that cannot be read gives nil and a message.
---@param given any
---@return any options
---@return string? message
function camera.resolve(given)
  local source = type(given) == "table" and given.camera
  if not source then return given end
  local lens, message
  if type(source) == "string" then
    lens, message = camera.read(source)
  elseif type(source) == "table" then
    lens, message = validate(source)
    lens = lens or error(("bad option 'camera' (%s)"):format(message), 3)
  else
    error("bad option 'camera' (a file, a preset's name or a table expected, got " .. type(source) .. ")", 3)
  end
  if not lens then return nil, message end

  local resolved = { radial = lens.radial, min_depth = lens.min_depth, max_depth = lens.max_depth }
  resolved.depth_scale = type(source) == "table" and getmetatable(source) ~= CALIBRATION and lens.depth_scale or nil
  for name, value in pairs(given) do
    resolved[name] = value
  end
  resolved.camera = for_core(lens)
  resolved.camera.integer_scale = lens.depth_scale
  return resolved
end

return camera
