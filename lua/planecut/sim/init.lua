-- Range images and clouds of boxes, cylinders and spheres, with a sensor's noise and exact truth.
local camera = require "planecut.camera"
local core = require "planecut.core"
local options = require "planecut.base.options"
local overlaps = require "planecut.study.overlaps"
local random = require "planecut.sim.random"
local vector = require "planecut.base.vector"

local simulate = {}

local CURVED = overlaps.CURVED
local FACES = 6 -- labels for each shape
local KINDS = { box = 0, cylinder = 1, sphere = 2 }
local MAX_POINTS = 1 << 26

---A box, cylinder or sphere: that key holds its centre. A shape around the sensor is a room.
---@class planecut.Shape
---@field box? planecut.Vector
---@field cylinder? planecut.Vector
---@field sphere? planecut.Vector
---@field size planecut.Vector its whole extent along its own axes
---@field turn? number degrees about the vertical
---@field tilt? number degrees about its own x axis
---@field dents? number their greatest depth, as a share of the half size; a dented shape is no plane

---Shapes in a world whose z is up, and the camera's place.
---@class planecut.Scene
---@field [integer] planecut.Shape
---@field eye planecut.Vector
---@field target planecut.Vector

---@class planecut.Truth
---@field labels planecut.Labels 0 is not scored, 65535 is no plane, and any other is one true region
---@field planes table<integer, { normal?: planecut.Vector, d?: number, surface: integer }> by label

-- `sigma` holds the constant, linear and quadratic terms of depth's standard deviation.
local SENSORS = {
  ideal = { width = 320, height = 240, fov = 60, sigma = { 0, 0, 0 } },
  laser = { width = 512, height = 384, fov = 60, sigma = { 0.004, 0, 0 }, strays = 0.01 },
  tof = { width = 176, height = 144, fov = 47.5, sigma = { 0.003, 0, 0.0012 }, strays = 0.003 },
  kinect = { width = 640, height = 480, fov = 62.7, sigma = { 0, 0, 0.0014 }, blur = 2, step = 0.00285, holes = 0.01 },
  stereo = { width = 848, height = 480, fov = 87, sigma = { 0, 0, 0.003 }, blur = 6, holes = 0.01 },
}

local share = options.rule("a share from 0 to 1", function(value)
  return options.not_negative.test(value) and value <= 1
end)

local wave_sizes = options.rule("{ narrowest, widest }, rising from 0.01 to 360 degrees", function(sizes)
  local is_pair = type(sizes) == "table" and #sizes == 2 and options.number.test(sizes[1])
  return is_pair and options.number.test(sizes[2]) and 0.01 <= sizes[1] and sizes[1] <= sizes[2] and sizes[2] <= 360
end)

local SENSOR_RULES = {
  sensor = options.one_of("ideal", "laser", "tof", "kinect", "stereo"),
  noise = options.rule("a finite number of 0 or more", function(value)
    return options.number.test(value) and value >= 0
  end),
  sigma = options.vector,
  waviness = options.vector,
  wave_sizes = wave_sizes,
  ripple = options.not_negative,
  ripple_period = options.positive,
  holes = share,
  strays = share,
  seed = options.integer(0),
  min_size = options.integer(1),
}
local side_rule = options.integer(1, 1 << 13)
local IMAGE_RULES = { width = side_rule, height = side_rule, fov = camera.fov_rule, warp = share }
local CLOUD_RULES = { count = options.integer(1, MAX_POINTS), eyes = options.table }
for name, rule in pairs(SENSOR_RULES) do
  IMAGE_RULES[name] = rule
  CLOUD_RULES[name] = rule
end

local SHAPE_RULES = {
  box = options.vector,
  cylinder = options.vector,
  sphere = options.vector,
  size = options.vector,
  turn = options.number,
  tilt = options.number,
  dents = share,
}

---A shape's kind, centre, axes and half sizes in the frame of the camera.
---@param given planecut.Shape
---@param view planecut.Vector[]
---@param eye planecut.Vector
---@return table
local function place(given, view, eye)
  local shape, problem = options.validate(given, SHAPE_RULES)
  local centre = shape and (shape.box or shape.cylinder or shape.sphere)
  if not (shape and centre and shape.size and math.min(table.unpack(shape.size)) > 0) then
    error("bad shape in the scene (" .. (problem or "it needs a box, cylinder or sphere, and a size above 0") .. ")", 0)
  end
  local turn, tilt = math.rad(shape.turn or 0), math.rad(shape.tilt or 0)
  local x, flat = { math.cos(turn), math.sin(turn), 0 }, { -math.sin(turn), math.cos(turn), 0 }
  local y = vector.add(vector.scale(math.cos(tilt), flat), math.sin(tilt), { 0, 0, 1 })
  return {
    kind = KINDS[shape.box and "box" or shape.cylinder and "cylinder" or "sphere"],
    centre = vector.apply(view, vector.add(centre, -1, eye)),
    axes = { vector.apply(view, x), vector.apply(view, y), vector.apply(view, vector.cross(x, y)) },
    half = vector.scale(0.5, shape.size),
    dents = shape.dents or 0,
  }
end

---@param shapes table[]
---@return string
local function pack(shapes)
  local parts = {}
  for _, shape in ipairs(shapes) do
    parts[#parts + 1] = string.pack("d", shape.kind)
    for _, v in ipairs { shape.centre, shape.axes[1], shape.axes[2], shape.axes[3], shape.half } do
      parts[#parts + 1] = string.pack("ddd", table.unpack(v))
    end
    parts[#parts + 1] = string.pack("d", shape.dents)
  end
  return table.concat(parts)
end

---A face's plane, turned towards the frame's origin.
---@param shapes table[]
---@param face integer
---@return table
local function plane_of(shapes, face)
  local shape = shapes[(face - 1) // FACES + 1]
  local axis = (face - 1) % FACES // 2 + 1
  local side = face % 2 == 0 and 1 or -1
  local d = -vector.dot(shape.axes[axis], shape.centre) - side * shape.half[axis]
  return { normal = vector.scale(d < 0 and -1 or 1, shape.axes[axis]), d = math.abs(d), surface = face }
end

---Numbers the pieces of faces. Faces in one plane share a `surface`.
---@param pieces planecut.Labels
---@param faces planecut.Labels
---@param shapes table[]
---@param min_size number
---@return planecut.Truth
local function truth_of(pieces, faces, shapes, min_size)
  local map, planes = {}, {}
  for _, overlap in ipairs(pieces:overlaps(faces)) do
    local piece, face, count = table.unpack(overlap)
    if face == CURVED then
      map[piece] = CURVED
    elseif face > 0 and count >= min_size and #planes + 1 < CURVED then
      local plane = plane_of(shapes, face)
      for _, other in ipairs(planes) do
        local same = vector.angle(plane.normal, other.normal) < 1e-6 and math.abs(plane.d - other.d) < 1e-9
        plane.surface = same and other.surface or plane.surface
      end
      planes[#planes + 1] = plane
      map[piece] = #planes
    end
  end
  for piece = 1, math.max(#pieces:counts(), CURVED) do
    map[piece] = map[piece] or 0
  end
  return { labels = pieces:relabel(core.labels.new(map)), planes = planes }
end

---@param scene planecut.Scene
---@param view planecut.Vector[]
---@param eye planecut.Vector
---@return table[]
local function place_all(scene, view, eye)
  local shapes = {}
  for k, shape in ipairs(scene) do
    shapes[k] = place(shape, view, eye)
  end
  return shapes
end

---@param chosen table
---@param preset table
---@param offset integer for the seed
---@return table
local function sensor_of(chosen, preset, offset)
  return {
    sigma = vector.scale(chosen.noise or 1, chosen.sigma or preset.sigma),
    blur = preset.blur,
    step = preset.step,
    warp = chosen.warp,
    waviness = chosen.waviness,
    narrowest_wave = chosen.wave_sizes and chosen.wave_sizes[1],
    widest_wave = chosen.wave_sizes and chosen.wave_sizes[2],
    ripple = chosen.ripple,
    ripple_period = chosen.ripple_period,
    holes = chosen.holes or preset.holes,
    strays = chosen.strays or preset.strays,
    seed = ((chosen.seed or 1) + 7919 * offset) % 0x7FFFFFFF,
  }
end

---Raises at the caller's caller for an option that only shapes one that is missing.
---@param caller string
---@param chosen table
local function expect_effects(caller, chosen)
  for detail, effect in pairs { wave_sizes = "waviness", ripple_period = "ripple" } do
    if chosen[detail] and not chosen[effect] then
      error(("bad options to '%s' (option '%s' needs '%s')"):format(caller, detail, effect), 3)
    end
  end
end

---@param scene any
---@return boolean
local function is_scene(scene)
  return type(scene) == "table" and options.vector.test(scene.eye) and options.vector.test(scene.target)
end

---A range image of a scene. The true planes are in the camera's frame.
---@param scene planecut.Scene
---@param given? table
---@return planecut.Image depth
---@return planecut.Truth truth
function simulate.image(scene, given)
  options.expect(is_scene(scene), "image", 1, "scene with an eye and a target", scene)
  local chosen = options.check("image", given, IMAGE_RULES)
  expect_effects("image", chosen)
  local preset = SENSORS[chosen.sensor or "kinect"]
  local width, height = chosen.width or preset.width, chosen.height or preset.height
  local blank = { type = "u8", width = width, camera = { fov = chosen.fov or preset.fov, depth_scale = 1 } }
  local rays = core.image.new(("\1"):rep(width * height), (camera.resolve(blank)))
  local shapes = place_all(scene, vector.look_at(scene.eye, scene.target, { 0, 0, 1 }), scene.eye)

  local packed = pack(shapes)
  local depth, faces = core.simulate(rays, packed, sensor_of(chosen, preset, 0))
  local _, whole_faces = core.simulate(rays, packed) -- holes do not split a region
  return depth, truth_of(whole_faces:split(), faces, shapes, chosen.min_size or overlaps.default_min_size(faces))
end

---@param count integer
---@param uniform fun(low?: number, high?: number): number
---@return planecut.Image
local function random_rays(count, uniform)
  local parts = {}
  for i = 1, count do
    local z, around = uniform(-1, 1), uniform(0, 2 * math.pi)
    local across = math.sqrt(1 - z * z)
    parts[i] = string.pack("fff", across * math.cos(around), across * math.sin(around), z)
  end
  return core.image.from_points(table.concat(parts), { type = "f32", width = count })
end

---A scan in the world's frame, with `count` rays in all directions from one or several `eyes`.
---@param scene planecut.Scene
---@param given? table
---@return planecut.Cloud cloud
---@return planecut.Truth truth
function simulate.cloud(scene, given)
  options.expect(is_scene(scene), "cloud", 1, "scene with an eye and a target", scene)
  local chosen = options.check("cloud", given, CLOUD_RULES)
  expect_effects("cloud", chosen)
  local eyes = chosen.eyes or { scene.eye }
  local preset = SENSORS[chosen.sensor or "laser"]
  local uniform = random(chosen.seed or 1)
  local world = vector.basis { 0, 0, 1 }
  local scans = {}
  for k, eye in ipairs(eyes) do
    options.expect(options.vector.test(eye), "cloud", 2, "a list of { x, y, z } as 'eyes'", eye)
    local sensor = sensor_of(chosen, preset, k)
    sensor.blur = nil -- these rays have no neighbours
    local rays = random_rays(math.max(((chosen.count or 60000) + k - 1) // #eyes, 1), uniform)
    local depth, faces = core.simulate(rays, pack(place_all(scene, world, eye)), sensor)
    scans[k] = depth:cloud():with("label", faces):crop():transform(vector.into_frame(world, vector.scale(-1, eye)))
    scans[k] = scans[k]:with_viewpoint(eye)
  end
  options.expect(#scans > 0, "cloud", 2, "a list of { x, y, z } as 'eyes'", eyes)
  local cloud = core.cloud.concatenate(scans)
  local faces = cloud:labels()
  local shapes = place_all(scene, world, { 0, 0, 0 })
  return cloud:without("label"), truth_of(faces, faces, shapes, chosen.min_size or overlaps.default_min_size(faces))
end

return simulate
