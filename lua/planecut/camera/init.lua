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
---@field fisheye? boolean OpenCV's fisheye model, whose distortion is k1, k2, k3, k4
---@field projection? planecut.Camera fx, fy, cx and cy of the rectified frame, as in ROS's P
---@field rectified? boolean the frames have been undistorted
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

-- These mark the table of a file or preset. Its depth_scale describes integer frames only, except in BOP's files.
local CALIBRATION, BOP_CALIBRATION = {}, {}

-- A sensor's axis meets its frame within about a tenth of the middle. Twice as far off, a file is for
-- another size of frame. A table may describe a crop, so its axis need only be inside.
local CALIBRATION_MARGIN = 0.3

local focal_length = options.rule("a focal length in pixels", function(value)
  return options.number.test(value) and math.abs(value) > 1e-3
end)

camera.fov_rule = options.rule("an angle between 0 and 180 degrees", function(value)
  return options.positive.test(value) and value < 180
end)

local PINHOLE_RULES = { fx = focal_length, fy = focal_length, cx = options.number, cy = options.number }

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
  fisheye = options.boolean,
  projection = options.rule("{ fx =, fy =, cx =, cy = }", function(value)
    local valid = options.validate(value, PINHOLE_RULES)
    return valid and valid.fx and valid.fy and valid.cx and valid.cy and true or false
  end),
  rectified = options.boolean,
  radial = options.boolean,
  min_depth = options.not_negative,
  max_depth = options.not_negative,
}

-- The depth options that end here. The others go on to the C functions.
local CHOICE_RULES = {
  frame = options.integer(0),
  rectified = options.boolean,
  rescale = options.rule("true, false or the camera's { width, height }", function(value)
    local is_size = type(value) == "table" and #value == 2 and RULES.width.test(value[1]) and RULES.width.test(value[2])
    return is_size or type(value) == "boolean"
  end),
}

---No sensor counts in steps above a metre, so a scale below 1 is metres a unit, as RealSense states it.
---@param scale any
---@return any
local function units_a_metre(scale)
  local inverted = type(scale) == "number" and scale > 0 and scale < 1
  return inverted and tonumber(("%.6g"):format(1 / scale)) or scale -- it was a float, so 0.0010000000475
end

---@param given table
---@return planecut.Camera? camera
---@return string? problem
local function validate(given)
  local valid, problem = options.validate(given, RULES)
  if not valid then return nil, problem end
  valid.width, valid.height = math.tointeger(valid.width), math.tointeger(valid.height)
  valid.depth_scale = units_a_metre(valid.depth_scale)
  if valid.fisheye and valid.distortion and #valid.distortion ~= 4 then
    return nil, "a fisheye's 'distortion' is k1, k2, k3, k4"
  elseif valid.fov and (valid.fisheye or valid.projection) then
    return nil, "'fov' describes a plain pinhole"
  end
  for _, name in ipairs { "fx", "fy", "cx", "cy" } do
    if valid.fov and valid[name] then
      return nil, ("'fov' takes the place of '%s'"):format(name)
    elseif not valid.fov and not valid[name] then
      return nil, ("'%s' is missing"):format(name)
    end
  end
  return valid
end

---A preset by name, or the camera in a file.
---@param name string
---@param given? { frame?: integer } which camera of a file that has one for each frame
---@return planecut.Camera? camera
---@return string? message
function camera.read(name, given)
  options.expect(type(name) == "string", "read", 1, "string", name)
  local frame = options.check("read", given, { frame = CHOICE_RULES.frame }).frame
  ---@type planecut.Camera?, string|boolean
  local found, detail = PRESETS[name:lower()], false
  if not found then
    found, detail = require("planecut.camera.file").read(name, math.tointeger(frame))
  end
  if not found then
    local hint = name:find("[./]") and "" or " (the presets are " .. options.list_keys(PRESETS) .. ")"
    return nil, detail .. hint
  end
  local valid, problem = validate(found)
  if not valid then return nil, ("%s: %s"):format(name, (tostring(problem):gsub("^option ", ""))) end
  return (setmetatable(valid, detail and BOP_CALIBRATION or CALIBRATION))
end

---The number that a frame's file is named by, as in BOP's depth/000123.png.
---@param path any
---@return integer?
function camera.frame_of(path)
  local digits = type(path) == "string" and ("/" .. path):match("/0*(%d%d?%d?%d?%d?%d?%d?%d?%d?)%.[^/]*$")
  return digits and math.tointeger(tonumber(digits)) or nil
end

---@param lens planecut.Camera
---@param chosen table
---@return table? for_core
---@return string? message
local function for_core(lens, chosen)
  local rectified = chosen.rectified
  if rectified == nil then rectified = lens.rectified end
  if rectified == nil and lens.projection then
    return nil,
      "the camera has K for raw frames and another P for rectified ones: "
        .. "pass rectified = true or false (--rectified or --unrectified)"
  end
  local size = type(chosen.rescale) == "table" and chosen.rescale or { lens.width, lens.height }
  if size[1] ~= (lens.width or size[1]) or size[2] ~= (lens.height or size[2]) then
    return nil, ("the camera states another size than the %dx%d to rescale from"):format(size[1], size[2])
  end
  local pinhole, terms = rectified and lens.projection or lens, {}
  for k = 1, DISTORTION_TERMS do
    terms[k] = not rectified and lens.distortion and lens.distortion[k] or 0
  end
  local focal = lens.fov and 0.5 / math.tan(math.rad(lens.fov) / 2)
  return {
    fx = focal or pinhole.fx,
    fy = focal or pinhole.fy,
    cx = pinhole.cx,
    cy = pinhole.cy,
    centred = focal ~= nil,
    width = size[1],
    height = size[2],
    rescale = chosen.rescale and true,
    distortion = terms,
    fisheye = not rectified and lens.fisheye,
    integer_scale = lens.depth_scale,
  }
end

---Raises at the caller of the function that called `camera.resolve`.
---@param source any
---@param frame? integer
---@return planecut.Camera? camera
---@return string? message
local function find_camera(source, frame)
  if type(source) == "string" then return camera.read(source, { frame = frame }) end
  if type(source) ~= "table" then
    error("bad option 'camera' (a file, a preset's name or a table expected, got " .. type(source) .. ")", 4)
  end
  local lens, message = validate(source)
  local kind = getmetatable(source)
  if not lens then error(("bad option 'camera' (%s)"):format(message), 4) end
  return (setmetatable(lens, (kind == CALIBRATION or kind == BOP_CALIBRATION) and kind or nil))
end

---Options for the C functions that make a range image, with the camera resolved. A misused table
---raises; a file that cannot be read gives nil and a message.
---@param given any
---@param path? string of the frame
---@return any options
---@return string? message
function camera.resolve(given, path)
  if type(given) ~= "table" then return given end
  local resolved, choices = {}, {}
  for name, value in pairs(given) do
    local destination = CHOICE_RULES[name] and choices or resolved
    destination[name] = value
  end
  resolved.depth_scale = units_a_metre(given.depth_scale)
  local chosen, problem = options.validate(choices, CHOICE_RULES)
  if not chosen then error(("bad options (%s)"):format(problem), 3) end
  if not given.camera and next(chosen) then error(("option '%s' needs a camera"):format((next(chosen))), 3) end
  if not given.camera then return resolved end
  if chosen.frame and type(given.camera) ~= "string" then error("option 'frame' needs a camera file", 3) end

  local lens, message = find_camera(given.camera, chosen.frame or camera.frame_of(path))
  if lens then
    resolved.camera, message = for_core(lens, chosen)
  end
  if not lens or message then return nil, message end
  resolved.camera.margin = getmetatable(lens) and CALIBRATION_MARGIN or 0
  resolved.depth_scale = resolved.depth_scale or getmetatable(lens) ~= CALIBRATION and lens.depth_scale or nil
  for _, name in ipairs { "radial", "min_depth", "max_depth" } do
    if resolved[name] == nil then resolved[name] = lens[name] end
  end
  return resolved
end

return camera
