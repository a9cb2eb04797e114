local assert = require "luassert"
local lfs = require "lfs"
local pc = require "planecut"

local helpers = { DATA = os.getenv "PLANECUT_DATA", BUILD = os.getenv "PLANECUT_BUILD" or "build" }

local folder = os.tmpname()
os.remove(folder)
assert(lfs.mkdir(folder))
helpers.cleanup = setmetatable({}, {
  __gc = function()
    os.execute("rm -rf " .. folder)
  end,
})

function helpers.path(name)
  return folder .. "/" .. name
end

function helpers.save(name, bytes)
  local file <close> = assert(io.open(helpers.path(name), "wb"))
  file:write(bytes)
  return helpers.path(name)
end

function helpers.load(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- A shell command's output, with its errors, and its exit status.
function helpers.run(command)
  local pipe = assert(io.popen("(" .. command .. ") 2>&1"))
  local output = pipe:read("a")
  return output, select(3, pipe:close())
end

function helpers.succeed(command)
  local output, status = helpers.run(command)
  assert.are.equal(0, status, output)
  return output
end

-- The command that runs a Lua program with `pc` loaded.
function helpers.script(code)
  return "lua5.4 " .. helpers.save("script.lua", 'local pc = require "planecut"\n' .. code)
end

function helpers.raises(words, ...)
  local ran, message = pcall(...)
  assert.is_false(ran)
  assert.matches(words, message, 1, true)
end

function helpers.fails(words, value, message)
  assert.is_nil(value)
  assert.matches(words, message, 1, true)
end

function helpers.near(expected, actual, tolerance)
  if type(expected) ~= "table" then return assert.are.near(expected, actual, tolerance) end
  assert.are.equal(#expected, #actual)
  for k in ipairs(expected) do
    helpers.near(expected[k], actual[k], tolerance)
  end
end

function helpers.at_least(least, actual)
  assert.is_true(actual >= least, ("%s is below %s"):format(actual, least))
end

function helpers.at_most(most, actual)
  assert.is_true(actual <= most, ("%s is above %s"):format(actual, most))
end

function helpers.fill(count, value)
  local list = {}
  for i = 1, count do
    list[i] = type(value) == "function" and value(i) or value
  end
  return list
end

-- The same order for all lists of one length.
function helpers.shuffled(list)
  return helpers.fill(#list, function(i)
    return list[i * 7919 % #list + 1]
  end)
end

helpers.FLOOR = { box = { 0, 0, -0.5 }, size = { 40, 40, 1 } }

-- A depth image in metres from a function of column and row.
function helpers.depth(width, height, at)
  local values = helpers.fill(width * height, function(i)
    return at((i - 1) % width + 1, (i - 1) // width + 1) + 0.0
  end)
  return pc.image.new(values, { width = width, camera = { fov = 60 } })
end

-- Points on some faces of a cube at the origin, with normal noise.
function helpers.cube(faces, count, side, noise)
  local uniform, normal = require "planecut.sim.random"(count)
  return pc.cloud.new(helpers.fill(count, function(i)
    local point, face = { uniform(0, side), uniform(0, side), uniform(0, side) }, i % faces
    point[face % 3 + 1] = face // 3 * side + noise * normal()
    return point
  end))
end

-- The F1 of a frame's planes against those of its mirror image.
function helpers.mirror_f1(depth)
  local width = depth:size()
  local function reversed(values)
    return helpers.fill(#values, function(i)
      return values[i + width - 1 - 2 * ((i - 1) % width)]
    end)
  end
  local cloud = depth:cloud()
  local flipped = cloud:transform { { -1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
  local straight = pc.planes(pc.image.from_points(cloud:points(), { width = width })).labels
  local mirrored = pc.planes(pc.image.from_points(reversed(flipped:points()), { width = width })).labels
  return pc.metrics.hoover(straight, pc.labels.new(reversed(mirrored:values()), { width = width })).f1
end

function helpers.frame(name)
  local stem = helpers.DATA .. "/" .. name
  return assert(pc.image.read(stem .. ".depth.png", { camera = stem .. ".json" }))
end

return helpers
