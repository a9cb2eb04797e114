-- What the command adds to pc.planes: for a frame of a stream, and for a whole run on files.
local pc = require "planecut"
local tools = require "bench.tools"

local PLANECUT, FRAMES, RUNS = "lua5.4 bin/planecut ", 300, 5

---The least wall time of a command, in milliseconds.
---@param command string
---@return number
local function time(command)
  return tools.times(function()
    assert(os.execute(command .. " >/dev/null"))
  end, RUNS)[1]
end

---Eight frames of a moving camera, in millimetres.
---@param scene table
---@param width integer
---@param height integer
---@return string[]
local function frames_of(scene, width, height)
  local frames = {}
  for k = 1, 8 do
    scene.eye[1] = scene.eye[1] + 0.005
    local values = pc.simulate.image(scene, { sensor = "kinect", width = width, height = height, seed = k }):values()
    for i, value in ipairs(values) do
      values[i] = ("I2"):pack(math.min(math.floor(1000 * value + 0.5), 0xFFFF))
    end
    frames[k] = table.concat(values)
  end
  return frames
end

---@param name string
---@param parts string[]
---@param count integer taken in turn
---@return string path
local function save(name, parts, count)
  local file <close> = assert(io.open(tools.scratch(name), "wb"))
  for k = 1, count do
    assert(file:write(parts[k % #parts + 1]))
  end
  return tools.scratch(name)
end

assert(os.execute("mkdir -p " .. tools.scratch ""))
local camera = save("camera.json", { '{"fov": 62.7, "depth_scale": 1000}' }, 1)
local row = tools.table("Stream, ms a frame", "Planes", "pc.planes", "Stream", "--labels", "--obstacles")
local CASES = { { "desk", 176, 144 }, { "desk", 640, 480 }, { "obstacles", 640, 480 }, { "desk", 1280, 720 } }
for _, case in ipairs(CASES) do
  local name, width, height = table.unpack(case)
  local frames, images = frames_of(pc.scenes[name](), width, height), {}
  for k, frame in ipairs(frames) do
    images[k] = pc.image.new(frame, { type = "u16", width = width, camera = camera })
  end
  local alone = tools.times(function()
    for k = 1, FRAMES do
      pc.planes(images[k % #images + 1])
    end
  end, RUNS)[1]
  local stream = ("%s stream --camera %s --size %dx%d "):format(PLANECUT, camera, width, height)
  local start, path = time(stream .. "/dev/null"), save("frames.raw", frames, FRAMES)
  local cells = { ("%s, %d x %d"):format(name, width, height), #pc.planes(images[1]).planes, alone / FRAMES }
  for _, flag in ipairs { "", "--labels", "--obstacles" } do
    cells[#cells + 1] = (time(("%s %s <%s"):format(stream, flag, path)) - start) / FRAMES
  end
  row(table.unpack(cells))
  os.remove(path)
end

local frame, cloud = "examples/data/desk.depth.png", tools.scratch "million.ply"
assert(pc.scenes.patches({ count = 1000000 }):write(cloud))
row = tools.table("Whole command", "ms")
row("--version", time(PLANECUT .. "--version"))
row("planes, one 640 x 480 PNG", time(PLANECUT .. "planes --json " .. frame))
row("planes, 200 of them", time(PLANECUT .. "planes --json " .. (frame .. " "):rep(200)))
row("planes, a PLY of a million points", time(PLANECUT .. "planes --json " .. cloud))
row("the same on standard input", time(PLANECUT .. "planes --json - <" .. cloud))
