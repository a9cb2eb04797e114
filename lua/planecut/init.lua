-- planecut: planes in range images, and segments of point clouds.
local camera = require "planecut.camera"
local core = require "planecut.core"
local options = require "planecut.base.options"
local pictures = require "planecut.pictures"
local tracking = require "planecut.result.tracker"

local PIPELINES = {
  planes = require "planecut.planes",
  surfaces = require "planecut.surfaces",
  clusters = require "planecut.clusters",
}

---@param name "planes"|"surfaces"|"clusters"
---@return planecut.Pipeline
local function pipeline(name)
  options.expect(PIPELINES[name], "pipeline", 1, "'planes', 'surfaces' or 'clusters'", name)
  return PIPELINES[name]
end

local pc = {
  version = "0.3.0",
  instruction_set = core.instruction_set,
  threads = core.threads,
  clock = core.clock,

  image = { from_points = core.image.from_points, read_colour = core.read_colour },
  cloud = core.cloud,
  labels = core.labels,
  graph = core.graph,
  camera = { read = camera.read },

  pipeline = pipeline,
  planes = pipeline("planes").run,
  fit = require("planecut.study.fit").run,
  model = require "planecut.model",
  clusters = pipeline("clusters").run,
  surfaces = pipeline("surfaces").run,
  result = require "planecut.result",
  plane = require "planecut.result.plane",
  match = tracking.match,
  motion = tracking.motion,
  tracker = tracking.tracker,

  picture = pictures.picture,
  sheet = pictures.sheet,
  draw = pictures.draw,

  simulate = require "planecut.sim",
  scenes = require "planecut.sim.scenes",
  metrics = require "planecut.study.metrics",
  baselines = require "planecut.study.baselines",
  experiment = require "planecut.study.experiment",
}

---@param path string
---@param given? planecut.DepthOptions
---@return planecut.Image? image
---@return string? message
function pc.image.read(path, given)
  local resolved, message = camera.resolve(given, path)
  if message then return nil, message end
  local image, problem = core.image.read(path, resolved)
  return image, problem
end

---@param data planecut.Bulk
---@param given? planecut.NewImageOptions
---@return planecut.Image
function pc.image.new(data, given)
  local resolved, message = camera.resolve(given)
  if message then error(message, 2) end
  return (core.image.new(data, resolved))
end

core.Cloud.components = core.components
local regions = require "planecut.stages.regions"
core.Image.bridge = regions.bridge
core.Image.drop_curved = regions.drop_curved
core.Cloud.drop_curved = regions.drop_curved
core.Cloud.coloured = pictures.coloured
core.Cloud.sweep = require("planecut.sweep").run
core.Image.sweep = core.Cloud.sweep

return pc
