-- The inputs of an experiment, with their truth where they have one.
local core = require "planecut.core"
local files = require "planecut.base.files"
local options = require "planecut.base.options"

local dataset = {}

local MAX_JSON = 1 << 26 -- bytes

---@class planecut.Input
---@field name string
---@field data planecut.Image|planecut.Cloud
---@field truth? planecut.Truth|planecut.Labels
---@field objects? planecut.Labels a table and the objects on it
---@field colour? planecut.Image
---@field weight? number in a fit
---@field min_size? integer in a fit, as in pc.planes
---@field scored? number in a fit, the size from which a mistake counts in full

---@param stem string
---@return table<integer, table>
local function regions_beside(stem)
  local planes, json = {}, files.exists(stem .. ".json") and assert(core.read_text(stem .. ".json", MAX_JSON))
  for _, region in ipairs(json and (require("dkjson").decode(json) or {}).regions or {}) do
    local label = assert(math.tointeger(region.label), "each region in the JSON file needs an integer label")
    planes[label] = { normal = region.normal, d = region.d, surface = math.tointeger(region.surface) }
  end
  return planes
end

---An archive's `surface` lists the plane of each region from 0, with -1 for none.
---@param path string
---@return planecut.Truth
local function truth_in_archive(path)
  local planes, surfaces = {}, core.read_array(path, "surface")
  for index, surface in ipairs(surfaces or {}) do
    planes[index - 1] = surface >= 0 and { surface = math.tointeger(surface) } or nil
  end
  return { labels = assert(core.labels.read(path)), planes = planes }
end

---@param input string|planecut.Input
---@return boolean
function dataset.has_truth(input)
  if type(input) ~= "string" then return input.truth ~= nil end
  local stem = files.stem(input)
  return files.exists(stem .. ".truth.png") or files.exists(stem .. ".truth.npz")
end

---Reads NAME.EXT and any NAME.truth.png, NAME.truth.npz, NAME.objects.png or NAME.colour.png beside it. Raises.
---@param path string
---@return planecut.Input
function dataset.load(path)
  local stem = files.stem(path)
  local input = { name = stem:match("[^/]*$"), data = assert(files.read(path)) }
  if files.exists(stem .. ".truth.png") then
    input.truth = { labels = assert(core.labels.read(stem .. ".truth.png")), planes = regions_beside(stem) }
  elseif files.exists(stem .. ".truth.npz") then
    input.truth = truth_in_archive(stem .. ".truth.npz")
  end
  input.objects = files.exists(stem .. ".objects.png") and assert(core.labels.read(stem .. ".objects.png")) or nil
  input.colour = files.exists(stem .. ".colour.png") and assert(core.read_colour(stem .. ".colour.png")) or nil
  return input
end

---Paths and ready inputs in a flat list, with each folder replaced by its files.
---@param inputs string|(string|planecut.Input)[]
---@return (string|planecut.Input)[]
function dataset.expand(inputs)
  local flat = {}
  for _, input in ipairs(type(inputs) == "table" and inputs or { inputs }) do
    local ready = type(input) == "table" and options.kind(input.data)
    local usable = ready or type(input) == "string"
    options.expect(usable, "experiment", 1, "paths or { data =, truth = } as 'inputs'", input, 1)
    local path = input --[[@as string]]
    local listed = not ready and files.is_folder(path) and assert(files.list(path)) or { input }
    table.move(listed, 1, #listed, #flat + 1, flat)
  end
  return flat
end

return dataset
