-- planecut: planes in range images, and segments of point clouds.
local camera = require "planecut.camera"
local core = require "planecut.core"

local pc = {
  version = "0.1.0",
  image = { from_points = core.image.from_points },
  cloud = core.cloud,
  labels = core.labels,
  graph = core.graph,
  camera = { read = camera.read },
  planes = require "planecut.planes",
  clusters = require "planecut.clusters",
  simulate = require "planecut.simulate",
  scenes = require "planecut.scenes",
  threads = core.threads,
  instruction_set = core.instruction_set,
  clock = core.clock,
}

---@param path string
---@param options? planecut.DepthOptions
---@return planecut.Image? image
---@return string? message
function pc.image.read(path, options)
  local resolved, message = camera.resolve(options)
  if message then
    return nil, message
  end
  local image, problem = core.image.read(path, resolved)
  return image, problem
end

---@param data planecut.Bulk
---@param options? planecut.NewImageOptions
---@return planecut.Image
function pc.image.new(data, options)
  local resolved, message = camera.resolve(options)
  if message then
    error(message, 2)
  end
  return (core.image.new(data, resolved))
end

core.Cloud.sweep = require("planecut.sweep").run

return pc
