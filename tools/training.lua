-- The labelled inputs to which the default models are fitted: real sets, simulated sensors, and variants of both.
local dataset = require "planecut.study.dataset"
local pc = require "planecut"
local random = require "planecut.sim.random"

local training = {}

local SCENES = { "desk", "hallway", "obstacles", "stairway" }
local SMALL = 100 -- pixels or points from which a mistake counts in full, in sets that are judged so closely

---The labelled files of a folder, each with the given fields.
---@param folder string
---@param fields table
---@param list planecut.Input[] is added to
local function add_folder(folder, fields, list)
  for _, path in ipairs(dataset.expand(folder)) do
    if dataset.has_truth(path) then
      local input = dataset.load(path --[[@as string]])
      for key, value in pairs(fields) do
        input[key] = value
      end
      list[#list + 1] = input
    end
  end
end

---Real labels seldom have two planes that touch and nearly agree, so boards lie about: flat, or a little tilted.
---@param seed integer
---@return planecut.Scene
local function scene_with_boards(seed)
  local uniform = random(seed)
  local scene = pc.scenes[SCENES[seed % #SCENES + 1]] { seed = seed, clutter = seed // #SCENES % 5 }
  for _ = 1, 3 do
    local at = { scene.target[1] + uniform(-0.8, 0.8), scene.target[2] + uniform(-0.8, 0.4), 0 }
    local size = { uniform(0.3, 0.8), uniform(0.3, 0.8), uniform(0.03, 0.2) }
    scene[#scene + 1] = { box = at, size = size, turn = uniform(0, 180), tilt = math.max(uniform(-15, 15), 0) }
  end
  return scene
end

---A floor in a tunnel or beside a tank. Few labelled frames have a curved surface that fills the view.
---@param seed integer
---@return planecut.Scene
local function scene_with_curves(seed)
  local uniform = random(seed)
  local width, floor = uniform(2, 7), { box = { 0, 0, -0.5 }, size = { 30, 30, 1 } }
  local tunnel = { cylinder = { 0, 0, uniform(0.2, 0.4) * width }, size = { width, width, 16 }, tilt = 90 }
  local tank = { cylinder = { uniform(-1, 1), 1.5 + width / 2, 2 }, size = { width, width, 4 } }
  local target = { uniform(-2, 2), 2, uniform(0, 1) }
  return { floor, seed // 8 % 2 == 0 and tunnel or tank, eye = { 0, 0, 1 }, target = target }
end

---A floor and a ramp, of any slope. Their shallow crease must not pass for part of a curve.
---@param seed integer
---@return planecut.Scene
local function scene_with_ramp(seed)
  local uniform = random(seed)
  local tilt = uniform(8, 40)
  local ramp = { box = { 0, 0, -0.5 / math.cos(math.rad(tilt)) }, size = { 20, 8, 1 }, tilt = tilt }
  local floor = { box = { 0, 0, -0.5 }, size = { 30, 30, 1 } }
  return { floor, ramp, eye = { uniform(-1, 1), -1.5, 1.2 }, target = { 0, uniform(-0.3, 0.5), 0 } }
end

---The frame without its first rows, so that every cell holds other pixels.
---@param frame planecut.Input
---@param rows integer
---@return planecut.Input
local function cropped(frame, rows)
  local depth = frame.data --[[@as planecut.Image]]
  local width = depth:size()
  local points = depth:cloud():pack(nil, "f32"):sub(12 * rows * width + 1)
  local labels = pc.labels.new(frame.truth.labels:pack():sub(4 * rows * width + 1), { width = width })
  return {
    name = frame.name,
    data = pc.image.from_points(points, { width = width, type = "f32" }),
    truth = { labels = labels, planes = frame.truth.planes },
    set = frame.set,
    weight = frame.weight,
  }
end

---Sensors from nearly perfect to as wavy as the worst real ones.
---@param list planecut.Input[] is added to
local function add_simulated_frames(list)
  for seed = 1, 96 do
    local uniform = random(1000 + seed)
    local waves = 0.004 * uniform() ^ 2
    local rare = seed > 32
      and ({ scene_with_curves, scene_with_curves, scene_with_ramp, scene_with_ramp })[seed % 8 + 1]
    local depth, truth = pc.simulate.image((rare or scene_with_boards)(seed), {
      sensor = ({ "kinect", "stereo", "tof" })[seed % 3 + 1],
      noise = uniform(0.1, 1.2),
      waviness = seed % 2 == 0 and { 0, waves, 0 } or { 0, 0, waves / 2 },
      ripple = math.max(uniform(-0.003, 0.001), 0),
      seed = seed,
    })
    list[#list + 1] =
      { name = "simulated-" .. seed, data = depth, truth = truth, set = "simulated", weight = rare and 1 or 0.2 }
  end
end

---@param data string the data set's folder
---@param traps? string
---@return planecut.Input[]
function training.frames(data, traps)
  local list = {}
  add_folder(data .. "/real/sensors", { set = "sensors", weight = 1.5 }, list)
  for index = 1, #list do -- only these show real clutter, so each counts three times
    list[#list + 1] = cropped(list[index], 1)
    list[#list + 1] = cropped(list[index], 2)
  end
  add_folder(data .. "/real/nyu", { set = "nyu" }, list) -- its labels are the least exact
  add_folder(data .. "/real/abw", { set = "abw", weight = 2, min_size = 50, scored = 2 * SMALL }, list)
  for _, name in ipairs { "tof", "kinect", "stereo", "rough" } do
    add_folder(data .. "/synthetic/" .. name, { set = name }, list)
  end
  add_simulated_frames(list)
  if traps then add_folder(traps .. "/frames", { set = "traps", scored = SMALL }, list) end
  return list
end

---@param input planecut.Input
---@param cloud planecut.Cloud with the truth in its field `label`
---@param set string
---@param weight number
---@return planecut.Input
local function variant(input, cloud, set, weight)
  local truth = { labels = cloud:labels(), planes = input.truth.planes }
  return { name = input.name, data = cloud:without("label"), truth = truth, set = set, weight = weight }
end

---A frame's labelled points, with no trace of where the camera stood.
---@param frame planecut.Input
---@return planecut.Cloud
local function moved(frame)
  local depth = frame.data --[[@as planecut.Image]]
  local cloud = depth:cloud():with("label", frame.truth.labels):crop():with_viewpoint(nil)
  return cloud:transform { { 0.6, 0, 0.8, 3 }, { -0.8, 0, 0.6, 1 }, { 0, -1, 0, 2 } }
end

---A depth camera's cloud as it comes out of a robot's stack: in another frame, and often on a voxel grid.
---@param frame planecut.Input
---@param list planecut.Input[] is added to
local function add_moved(frame, list)
  local cloud = moved(frame)
  local voxels = cloud:sample { method = "voxel", spacing = frame.data:noise().depth / 150 }
  list[#list + 1] = variant(frame, cloud, "moved", 0.12) -- each has ten times the regions of a roof
  list[#list + 1] = variant(frame, voxels, "voxels", 0.25)
end

---Scenes as an elevation map or a fused model holds them: with little noise left, but slightly warped.
---@param list planecut.Input[] is added to
local function add_smoothed(list)
  for seed = 1, 20 do
    local uniform = random(2000 + seed)
    local depth, truth = pc.simulate.image(scene_with_boards(100 + seed), {
      sensor = "ideal",
      sigma = { uniform(0.0003, 0.002), 0, 0 },
      waviness = { uniform(0.003, 0.012), 0, 0 },
      wave_sizes = { 8, 60 },
      seed = seed,
    })
    local frame = { name = "map-" .. seed, data = depth, truth = truth }
    local cloud = moved(frame):sample { method = "voxel", spacing = uniform(0.01, 0.025) }
    list[#list + 1] = variant(frame, cloud, "smoothed", 0.5)
  end
end

---A roof as a sparser and noisier survey would see it.
---@param roof planecut.Input
---@param count integer
---@param seed integer
---@return planecut.Input
local function sparser(roof, count, seed)
  local uniform, normal = random(seed)
  local cloud = (roof.data --[[@as planecut.Cloud]]):with("label", roof.truth.labels)
  cloud = cloud:sample { method = "random", count = count, seed = seed }
  local low, high = cloud:bounds()
  local sigma = uniform(0.004, 0.009) * math.max(high[1] - low[1], high[2] - low[2])
  local points = cloud:points()
  for _, point in ipairs(points) do
    for k = 1, 3 do
      point[k] = point[k] + sigma * normal()
    end
  end
  local input = variant(roof, pc.cloud.new(points):with("label", cloud:labels()), "sparser", 2)
  input.scored = 30
  return input
end

---Labelled streets are few, so each also counts as sparser sensors would see it.
---@param folder string
---@param list planecut.Input[] is added to
local function add_streets(folder, list)
  local streets = {}
  add_folder(folder, {}, streets)
  for _, street in ipairs(streets) do
    local cloud = (street.data --[[@as planecut.Cloud]]):with("label", street.truth.labels)
    for seed, share in ipairs { 1, 0.95, 0.9, 0.8, 0.6, 0.4 } do
      local sample = cloud:sample { method = "random", count = math.floor(share * #cloud), seed = seed }
      list[#list + 1] = variant(street, sample, "street", 2)
      list[#list].scored = SMALL
    end
  end
end

---@param data string the data set's folder
---@param traps? string
---@return planecut.Input[]
function training.clouds(data, traps)
  local list, frames = {}, {}
  add_folder(data .. "/real/roofs", { set = "roofs", weight = 2, scored = 30 }, list)
  for index = 1, #list do
    list[#list + 1] = sparser(list[index], 220, index)
    list[#list + 1] = sparser(list[index], 400, index)
  end
  add_folder(data .. "/real/sparse-roofs", { set = "sparse-roofs", weight = 4, scored = 30 }, list)
  add_folder(data .. "/real/cad", { set = "cad", weight = 1.5, scored = 30 }, list)
  add_streets(data .. "/real/street", list)
  add_folder(data .. "/synthetic/lidar", { set = "lidar", weight = 1.5 }, list)
  add_folder(data .. "/real/sensors", {}, frames)
  for _, frame in ipairs(frames) do
    add_moved(frame, list)
  end
  add_smoothed(list)
  if traps then add_folder(traps .. "/clouds", { set = "traps", scored = SMALL }, list) end
  return list
end

return training
