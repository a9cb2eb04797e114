local h = require "spec.support.helpers"
local json = require "dkjson"
local pc = require "planecut"

local STREAM = "lua5.4 bin/planecut stream "
local CAMERA = h.save("stream.json", '{"fov": 62.7, "width": 160, "height": 120, "depth_scale": 1000}')

local function objects_in(output)
  local objects = {}
  for line in output:gmatch("[^\n]+") do
    objects[#objects + 1] = assert(json.decode(line), line)
  end
  return objects
end

local function stream(flags, bytes)
  local output, status = h.run(("%s %s <%s 2>%s"):format(STREAM, flags, h.save("frames", bytes), h.path "errors"))
  return objects_in(output), status, h.load(h.path "errors")
end

local function millimetres(image, format)
  local values = image:values()
  for i, value in ipairs(values) do
    values[i] = format:pack(math.floor(1000 * value + 0.5))
  end
  return table.concat(values)
end

describe("planecut stream", function()
  local images = h.fill(3, function(k)
    local scene = pc.scenes.obstacles()
    scene.eye = { 0.01 * k, 0.03 * k, 1.2 }
    return (pc.simulate.image(scene, { width = 160, height = 120, fov = 62.7, seed = k }))
  end)
  local frames = h.fill(3, function(k)
    return millimetres(images[k], "I2")
  end)
  local first = pc.planes(pc.image.new(frames[1], { type = "u16", camera = CAMERA }))

  it("prints each frame's planes with steady ids, and its floor", function()
    local lines, status = stream("--camera " .. CAMERA, table.concat(frames) .. ("\0"):rep(#frames[1]))
    assert.are.same({ 0, 4, #first.planes }, { status, #lines, #lines[1].planes })
    h.near(first.planes[1].normal, lines[1].planes[1].normal, 1e-12)
    for k = 1, 3 do
      assert.are.same({ k, lines[1].floor.id }, { lines[k].frame, lines[k].floor.id })
      h.near(1.2, lines[k].floor.d, 0.02)
      assert.is_number(lines[k].planes[#lines[k].planes].id)
    end
    assert.are.same({}, lines[4].planes)
  end)

  it("adds the obstacles and the labels on request", function()
    local line, labels = stream("--obstacles --labels --camera " .. CAMERA, frames[1])[1], {}
    for k = 1, #line.labels, 2 do
      table.move(h.fill(line.labels[k + 1], line.labels[k]), 1, line.labels[k + 1], #labels + 1, labels)
    end
    assert.are.same(first.labels:values(), labels)
    local expected = first:objects(first:floor())
    assert.are.equal(#expected, #line.obstacles)
    h.near(expected[1].size, line.obstacles[1].size, 1e-9)
  end)

  it("reads floats, the other byte order and padded rows", function()
    local expected = stream("--camera " .. CAMERA, frames[1])
    local padded = millimetres(images[1], ">I2"):gsub(("."):rep(320), "%0pad")
    assert.are.same(expected, (stream("--big-endian --stride 323 --camera " .. CAMERA, padded)))
    assert.are.same(expected, (stream("--type f32 --camera " .. CAMERA, first.source:pack())))
  end)

  it("reads points, as a grid or with a count", function()
    local level = images[1]:cloud():transform { { 0, 0, 1, 0 }, { -1, 0, 0, 0 }, { 0, -1, 0, 0 } }
    local records = level:pack(nil, "f32"):gsub(("."):rep(12), "tags%0")
    local layout = "--layout x:4,y:8,z:12 "
    h.near(1.2, stream(layout .. "--size 160x120", records)[1].floor.d, 0.02)
    local lines = stream(layout .. "--counted", ("<I4I4"):pack(0, #level) .. records)
    assert.are.same({}, lines[1].planes)
    h.near(1.2, lines[2].floor.d, 0.02)
  end)

  it("reports a short last frame, after the whole ones", function()
    local lines, status, errors = stream("--camera " .. CAMERA, frames[1] .. "abc")
    local message = "frame 2 is short: the input ended after 3 of 38400 bytes"
    assert.are.same({ 1, { frame = 2, error = message } }, { status, lines[2] })
    assert.are.same({ #first.planes, "planecut: " .. message .. "\n" }, { #lines[1].planes, errors })
    assert.matches("ended after 0 of 24", stream("--counted", ("<I4"):pack(2))[1].error)
    assert.matches("past the limit", stream("--counted", "\255\255\255\255")[1].error)
    assert.are.same({ {}, 0, "" }, { stream("--camera tum1", "") })
  end)

  it("goes on after a frame that it refuses", function()
    local lines, status = stream("--type f32 --camera " .. CAMERA, ("f"):pack(900):rep(19200) .. first.source:pack())
    assert.matches("^holds floats", lines[1].error)
    assert.are.same({ 1, #first.planes }, { status, #lines[2].planes })
  end)

  it("refuses settings that cannot work, before any data", function()
    for flags, words in pairs {
      [""] = "needs --camera",
      ["--camera " .. h.save("sizeless.json", '{"fov": 60, "depth_scale": 1000}')] = "--size WxH is needed",
      ["--size 4x4 --camera " .. h.save("scaleless.json", '{"fov": 60}')] = "planecut: integer depth needs",
      ["--camera tum1 --size 320x240"] = "the camera is for 640x480",
      ["--camera tum1 --counted"] = "--counted is for points",
      ["--size 9 --radial"] = "--radial is for depth frames",
      ["--size 9 --layout x:0,y:4"] = "x, y",
      ["--size 9 --stride 8"] = "cannot lie 8 bytes apart",
      ["--size 99999x99999"] = "past the limit",
    } do
      local _, status, errors = stream(flags, "")
      assert.matches(words, errors, 1, true)
      assert.are.equal(2, status)
    end
  end)

  it("answers each frame before the next comes, in flat memory #unsanitized", function()
    local answers, count = h.path "answers", tonumber(os.getenv "PLANECUT_FRAMES" or 1500) // 3
    h.succeed("mkfifo " .. answers)
    local command = ("exec >%s; echo $$; exec %s --labels --camera %s"):format(answers, STREAM, CAMERA)
    local input <close> = assert(io.popen(command, "w"))
    local output = assert(io.open(answers))
    local memory, peaks = ("/proc/%s/statm"):format(output:read()), { 0, 0 }
    for frame = 1, 3 * count do
      input:write(frames[frame % 3 + 1]):flush()
      assert.are.equal(frame, tonumber(output:read():match('"frame":(%d+)')))
      local half = frame <= count and 1 or 2
      peaks[half] = math.max(peaks[half], h.load(memory):match(" (%d+)") * 4096)
    end
    output:close()
    h.at_most(2 << 20, peaks[2] - peaks[1])
  end)
end)

describe("the examples of streams", function()
  local FLOORS = "^floor (%%d+) is %s m below[^\n]*\nfloor %%1 is %s m below[^\n]*\nfloor %%1 is %s m below"

  it("embed Lua in C", function()
    assert.matches(FLOORS:format("0.50", "0.51", "0.52"), h.succeed(h.BUILD .. "/embed"))
  end)

  if os.getenv "PLANECUT_PEERS" then
    local PYTHON = "PATH=$PWD/bin:$PATH /usr/bin/python3 "

    it("feed NumPy frames", function()
      local output = h.succeed(PYTHON .. "examples/client.py")
      assert.matches(FLOORS:format("0.80", "0.81", "0.82"), output)
      h.near(26, tonumber(output:match("fills (%d+)")), 1)
    end)

    it("pipe a ROS bag", function()
      h.succeed(PYTHON .. "spec/support/write_bag.py " .. h.path "run.bag")
      for topic, up in pairs { ["/depth/image_rect_raw"] = { 0, -1, 0 }, ["/grid"] = {}, ["/points"] = {} } do
        local lines = objects_in(h.succeed(("%s examples/bag.py %s %s"):format(PYTHON, h.path "run.bag", topic)))
        assert.are.same({ 3, lines[1].floor.id }, { #lines, lines[3].floor.id })
        h.near(up[1] and up or { 0, 0, 1 }, lines[3].floor.normal, 0.003)
        h.near(0.8, lines[3].floor.d, 0.005)
      end
    end)
  end
end)
