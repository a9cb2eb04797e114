-- Opens whatever a path holds, and lists the data files of a folder.
local camera = require "planecut.camera"
local core = require "planecut.core"

local files = {}

local KINDS = { png = "image", dat = "image", npy = "either" }
for extension in ("pcd ply vtk las laz bin csv tsv txt xyz xyzn xyzi xyzrgb pts"):gmatch("%S+") do
  KINDS[extension] = "cloud"
end
local COMPANIONS = { "%.truth%.", "%.objects%.", "^%." } -- names in a folder that are no input

---@param path string
---@return "image"|"cloud"|"either"|nil
local function kind_of(path)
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

---The camera file of the same name beside a frame, if there is one.
---@param path string
---@return string?
local function camera_beside(path)
  for _, extension in ipairs { ".json", ".yaml", ".yml" } do
    if files.exists(files.stem(path) .. extension) then return files.stem(path) .. extension end
  end
end

---A range image or a cloud, by the file's extension.
---@param path string
---@param depth? planecut.DepthOptions
---@param columns? string[]
---@return planecut.Image|planecut.Cloud|nil data
---@return string? message
function files.read(path, depth, columns)
  local kind, given = kind_of(path), {}
  for name, value in pairs(depth or {}) do
    given[name] = value
  end
  given.camera = given.camera or kind and kind ~= "cloud" and camera_beside(path) or nil
  local limited = given.min_depth or given.max_depth -- only a range image has depths
  if kind == "image" or limited or kind == "either" and given.camera then
    local resolved, message = camera.resolve(given)
    if message then return nil, ("%s: %s"):format(path, message) end
    return core.image.read(path, resolved)
  end
  return core.cloud.read(path, { columns = columns })
end

---The data files directly in a folder, by name.
---@param folder string
---@return string[]? paths
---@return string? message
function files.list(folder)
  local opened, entries, directory = pcall(require("lfs").dir, folder)
  if not opened then return nil, tostring(entries) end
  local paths = {}
  for name in entries, directory do
    local path, wanted = folder:gsub("/+$", "") .. "/" .. name, kind_of(name) ~= nil
    for _, pattern in ipairs(COMPANIONS) do
      wanted = wanted and not name:find(pattern)
    end
    paths[#paths + 1] = wanted and not files.is_folder(path) and path or nil
  end
  table.sort(paths)
  return paths
end

return files
