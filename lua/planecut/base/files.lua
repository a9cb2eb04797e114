-- Opens whatever a path holds, and lists the data files of a folder.
local camera = require "planecut.camera"
local core = require "planecut.core"
local marks = require "planecut.base.marks"

local files = {}

---@alias planecut.FileKind "frame"|"grid"|"cloud"|"either"

-- A frame needs a camera, and a grid is a range image without one. A table of numbers may be a frame or a cloud.
---@type table<string, planecut.FileKind>
local KINDS = {}
for kind, extensions in pairs {
  frame = "png pgm pfm tif tiff exr raw",
  grid = "dat",
  cloud = "pcd ply vtk las laz ptx obj xyz xyzn xyzi xyzrgb pts",
  either = "npy npz csv tsv txt bin",
} do
  for extension in extensions:gmatch("%S+") do
    KINDS[extension] = kind
  end
end

local CAMERA_ENDINGS = { ".json", ".yaml", ".yml", "_metadata.csv" }

-- What data sets keep beside their frames, by the last word of its name.
local NOTES = [[
  pose trajectory traj groundtruth odometry calib calibration camera intrinsic extrinsic metadata time timestamp
  association associate imu accelerometer rgb readme license
]]
local LARGEST_MATRIX = 1024 -- bytes of a 4x4 matrix with every digit, and a title

---Nil for an extension that says nothing.
---@param path string
---@return planecut.FileKind?
function files.kind(path)
  return KINDS[(path:match("%.([^./]*)$") or ""):lower()]
end

---A path without its extension, and without the ".depth" before that.
---@param path string
---@return string
function files.stem(path)
  return (path:gsub("([^/])%.[^./]*$", "%1"):gsub("([^/])%.depth$", "%1"))
end

---@param path string
---@return boolean
function files.exists(path)
  return require("lfs").attributes(path, "mode") ~= nil
end

---@param path string
---@return boolean
function files.is_folder(path)
  return require("lfs").attributes(path, "mode") == "directory"
end

---The camera file of the same name beside a frame, or BOP's above the folder depth/.
---@param path string
---@return string?
local function camera_beside(path)
  for _, ending in ipairs(CAMERA_ENDINGS) do
    if files.exists(files.stem(path) .. ending) then return files.stem(path) .. ending end
  end
  local scene = camera.frame_of(path) and path:gsub("[^/]*$", "../scene_camera.json", 1)
  return scene and files.exists(scene) and scene or nil
end

---@param path string
---@param depth planecut.DepthOptions
---@param array? string
---@return table? options for the C reader
---@return string? message
local function frame_options(path, depth, array)
  local given = { camera = depth.camera or camera_beside(path), array = array }
  given.min_depth, given.max_depth = depth.min_depth, depth.max_depth
  for name, value in pairs(given.camera and depth or {}) do -- the others would be misuse without a camera
    given[name] = value
  end
  local resolved, message = camera.resolve(given, path)
  return resolved, message and ("%s: %s"):format(path, message)
end

---A range image or a cloud, by the file's extension or else its content. Each takes the options for its kind.
---@param path string
---@param depth? planecut.DepthOptions
---@param reading? planecut.CloudHints
---@return planecut.Image|planecut.Cloud|nil data
---@return string? message
function files.read(path, depth, reading)
  depth, reading = depth or {}, reading or {}
  local kind = files.kind(path) or "either"
  if kind == "frame" or kind == "either" and not reading.columns then
    local resolved, message = frame_options(path, depth, reading.array)
    local asked = resolved or { camera = {}, array = reading.array } -- a cloud does not mind a bad camera
    local is_frame = kind == "frame" or (asked.camera or not files.kind(path)) and core.image.holds_frame(path, asked)
    if is_frame and message then return nil, message end
    if is_frame then return core.image.read(path, resolved) end
  end
  local limits = { min_depth = depth.min_depth, max_depth = depth.max_depth } -- only a range image has depths
  if kind == "grid" or next(limits) then return core.image.read(path, limits) end
  return core.cloud.read(path, reading)
end

---@param path string
---@return boolean
local function is_colour_png(path)
  local file <close> = io.open(path, "rb")
  local header = file and file:read(26) or ""
  return header:find("^\137PNG") ~= nil and #header == 26 and header:byte(26) & 2 ~= 0
end

---@param path string
---@param name string
---@return boolean
local function is_note(path, name)
  local word = files.stem(name):gsub("(%l)(%u)", "%1 %2"):lower():match("(%a-)s?%A*$")
  if word ~= "" and NOTES:find("%s" .. word .. "%s") then return true end
  local size = require("lfs").attributes(path, "size")
  local small = size and size <= LARGEST_MATRIX and not camera_beside(path) and core.cloud.read(path)
  return small and #small <= 4 or false
end

---@param path string
---@param name string
---@param wanted table<string, boolean> the roles of earlier outputs that count as data
---@return string? reason
local function why_not_data(path, name, wanted)
  if files.is_folder(path) then return "a folder" end
  if not files.kind(name) then return "not a format of frames or clouds" end
  local role = marks.get(path)
  if role then return not wanted[role] and "an earlier output" or nil end
  if name:find("%.outlines%.ply$") or name:find("%.model%.%a+$") or name:find("%.labelled%.") and not wanted.cloud then
    return "an earlier output" -- copying it has lost its mark
  end
  if name:find("%.truth%.") or name:find("%.objects%.") then return "labels" end
  if name:find("%.png$") and not name:find("%.depth%.") and files.exists(files.stem(path) .. ".depth.png") then
    return "a picture or labels of another frame"
  end
  if files.kind(name) == "frame" and is_colour_png(path) then return "a colour picture" end
  local is_table = files.kind(name) == "either" and not name:find("%.bin$")
  if is_table and is_note(path, name) then return "a pose, a camera or notes" end
end

---@param folder string
---@return string[]? names in order, but for the hidden ones
---@return string? message
local function names_in(folder)
  local opened, entries, directory = pcall(require("lfs").dir, folder)
  if not opened then return nil, tostring(entries) end
  local names = {}
  for name in entries, directory do
    names[#names + 1] = not name:find("^%.") and name or nil
  end
  table.sort(names)
  return names
end

---The data files directly in a folder, by name, and the others that are not their cameras.
---@param folder string
---@param labelled? boolean whether the clouds that --cloud wrote count as data
---@return string[]? paths
---@return string|{ name: string, reason: string }[] left_out or a message
function files.list(folder, labelled)
  local names, message = names_in(folder)
  if not names then return nil, tostring(message) end
  local prefix, paths, reasons, cameras = folder:gsub("/+$", "") .. "/", {}, {}, {}
  for _, name in ipairs(names) do
    reasons[name] = why_not_data(prefix .. name, name, { output = true, cloud = labelled == true })
    if not reasons[name] then
      paths[#paths + 1] = prefix .. name
      cameras[camera_beside(prefix .. name) or ""] = true
    end
  end
  local left_out = {}
  for _, name in ipairs(names) do
    left_out[#left_out + 1] = reasons[name] and not cameras[prefix .. name] and { name = name, reason = reasons[name] }
      or nil
  end
  return paths, left_out
end

return files
