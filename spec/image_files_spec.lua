local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

local CAMERA = { camera = { fov = 60, depth_scale = 1000 } }

local function read(bytes, options)
  return pc.image.read(h.save("frame", bytes), options or CAMERA)
end

describe("depth files", function()
  local grey, rows = { width = 2, height = 1, bits = 16 }, { (">I2I2"):pack(1000, 65535) }

  it("give the stored values, whatever the gamma or the interlace", function()
    assert.are.same({ 1, 0 }, read(samples.png(grey, rows, samples.png_chunk("gAMA", (">I4"):pack(45455)))):values())
    local interlaced = { width = 2, height = 1, bits = 16, interlace = 1 }
    assert.are.same({ 1, 2 }, read(samples.png(interlaced, { (">I2"):pack(1000), (">I2"):pack(2000) })):values())
  end)

  it("say what a picture of depth is", function()
    h.fails("is a colour PNG", read(samples.png({ width = 1, height = 1, bits = 8, kind = 2 }, { "abc" })))
    h.fails(
      "is a palette PNG",
      read(samples.png({ width = 1, height = 1, bits = 8, kind = 3 }, { "\0" }, samples.png_chunk("PLTE", "abc")))
    )
    local bytes = samples.png({ width = 1, height = 1, bits = 8 }, { "\100" })
    h.fails("has 8 bits a pixel", read(bytes, { camera = { fov = 60 } }))
    assert.are.equal(2, read(bytes, { camera = { fov = 60 }, depth_scale = 50 }):get(1))
  end)

  it("say what is missing or wrong", function()
    local bytes = samples.png(grey, rows)
    h.fails("needs a camera", read(bytes, {}))
    h.fails("needs a depth_scale", read(bytes, { camera = { fov = 60 } }))
    h.fails("the image is 2x1, but the camera is for 640x480", read(bytes, { camera = "tum1" }))
    h.fails("the presets are icl-nuim, tum1, tum2, tum3", read(bytes, { camera = "tum9" }))
    h.fails("damaged PNG", read(bytes:sub(1, 50)))
    h.fails("nothing.png: No such file", pc.image.read(h.path "nothing.png", CAMERA))
    h.fails("Is a directory", pc.image.read(h.path "", CAMERA))
  end)

  it("are written as PNG and NumPy, and limited in range", function()
    local depth = h.depth(3, 2, math.max)
    assert(depth:write(h.path "d.png", { depth_scale = 1000 }))
    assert(depth:write(h.path "d.npy"))
    assert.are.equal(depth:pack(), pc.image.read(h.path "d.png", CAMERA):pack())
    local limited = pc.image.read(h.path "d.npy", { camera = { fov = 60 }, min_depth = 1.5, max_depth = 2.5 })
    assert.are.same({ 0, 2, 0, 2, 2, 0 }, limited:values())
    h.fails("does not fit 16 bits", depth:write(h.path "d.png", { depth_scale = 30000 }))
  end)

  it("are in metres if they hold floats, however the calibration is passed", function()
    local file = "examples/data/desk.json"
    local depth = assert(pc.image.read("examples/data/desk.depth.png", { camera = pc.camera.read(file) }))
    assert(depth:write(h.path "metres.npy"))
    for _, camera in ipairs { file, (pc.camera.read(file)) } do
      h.near(1.507, pc.image.read(h.path "metres.npy", { camera = camera }):get(320, 240), 1e-6)
    end
  end)

  it("may hold half-precision floats", function()
    local halves = ("<I2"):rep(4):pack(0x3E00, 0x7BFF, 0x0001, 0x7E00)
    local file = h.save("half.npy", samples.npy("{'descr': '<f2', 'fortran_order': False, 'shape': (2, 2), }", halves))
    assert.are.same({ 1.5, 65504, 2 ^ -24, 0 }, pc.image.read(file, { camera = { fov = 60 } }):values())
  end)

  it("need no camera if they hold x, y and z", function()
    local depth = h.depth(9, 8, math.max)
    for _, name in ipairs { "grid.pcd", "grid.npy", "grid.ply" } do
      assert(depth:cloud():write(h.path(name)))
      h.near({ depth:point(7, 3) }, { assert(pc.image.read(h.path(name))):point(7, 3) }, 1e-5)
    end
  end)

  it("include SwissRanger exports, less their doubtful pixels", function()
    local bytes = samples.swissranger(20, 10)
    local image = assert(read(bytes, {}))
    h.near({ 0.05, 0.02, 2 }, { image:point(5, 3) }, 1e-6)
    assert.are.same({ 190 }, pc.planes(image).labels:counts())
    h.fails("frame: ", read(bytes:sub(1, #bytes // 2), {}))
    h.fails('line 2: "x.0000" is not a number', read(bytes:gsub("2", "x", 1), {}))
  end)
end)

describe("label files", function()
  it("go through PNG, NumPy and text", function()
    local labels = pc.labels.new { { 0, 65535, 3 }, { 4, 5, 256 } }
    for _, name in ipairs { "l.PNG", "l.npy", "l.txt" } do
      assert(labels:write(h.path(name)))
      assert.are.same(labels:values(), pc.labels.read(h.path(name)):values())
    end
    assert.are.equal("0\n65535\n3\n4\n5\n256\n", h.load(h.path "l.txt"))
    h.fails("up to 65535, not 65536", pc.labels.new({ { 65536 } }):write(h.path "l.png"))
  end)

  it("are found in a table or an archive", function()
    assert.are.same({ 7, 8 }, pc.labels.read(h.save("l.csv", "x;Label\r\n0,5;7\r\n1;8,0e0\r\n")):values())
    local array = samples.npy("{'descr': '<u2', 'fortran_order': False, 'shape': (2,), }", "\7\0\8\0")
    assert.are.same({ 7, 8 }, pc.labels.read(h.save("l.npz", samples.npz("ids", array)), { array = "ids" }):values())
    h.fails('no array "label"', pc.labels.read(h.path "l.npz"))
    h.fails("entry 2 is -1", pc.labels.read(h.save("l.txt", "1\n-1\n")))
  end)
end)

describe("cameras", function()
  local EXPECTED = { fx = 525.5, fy = 526, cx = 319.5, cy = 239.25 }

  local function camera(text)
    return pc.camera.read(h.save("camera", text))
  end

  for name, text in pairs {
    ["Open3D's JSON"] = '{"intrinsic_matrix": [525.5, 0, 0, 0, 526, 0, 319.5, 239.25, 1]}',
    ["Open3D's view"] = '{"extrinsic": [1], '
      .. '"intrinsic": {"intrinsic_matrix": [525.5, 0, 0, 0, 526, 0, 319.5, 239.25, 1]}}',
    ["RealSense's keys"] = '\xEF\xBB\xBF{"fx": 525.5, "fy": 526, "ppx": 319.5, "ppy": 239.25, '
      .. '"model": "brown_conrady", "coeffs": [0, 0, 0, 0, 0]}',
    ["ROS's YAML"] = "camera_matrix:\r\n  rows: 3\r\n  data: [525.5, 0, 319.5, 0, 526, 239.25, 0, 0, 1]\r\n",
    ["a ROS message"] = "header:\n  seq: 1\nK: [525.5, 0.0, 319.5, 0.0, 526.0, 239.25, 0.0, 0.0, 1.0]\nD: []\n---\n",
    ["OpenCV's YAML"] = "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n   dt: d\n"
      .. "   data: [ 525.5, 0., 319.5, 0., 5.26e+02, 239.25, 0., 0., 1. ]\n",
    ["a matrix"] = "# depth\n525.5 0 319.5\n0 526 239.25\n0 0 1\n",
    ["a 4x4 matrix with decimal commas"] = "525,5;0;319,5;0\r\n0;526;239,25;0\r\n0;0;1;0\r\n0;0;0;1",
  } do
    it("are read from " .. name, function()
      assert.are.same(EXPECTED, assert(camera(text)))
    end)
  end

  it("keep their size, scale and distortion", function()
    local lens = camera(
      '{"fx": 1, "fy": 1, "cx": 0, "cy": 0, "width": 4.0, "height": 3, ' .. '"depth_scale": 0.0010000000475, "k1": 0.1}'
    )
    assert.are.same({ 4, 3, 1000, { 0.1, 0, 0, 0, 0 } }, { lens.width, lens.height, lens.depth_scale, lens.distortion })
    assert.are.equal(-480, pc.camera.read("ICL-NUIM").fy)
  end)

  it("say what is wrong with a file", function()
    h.fails("camera: is not valid JSON", camera '{"fx": ')
    h.fails("camera: 'cy' is missing", camera '{"fx": 1, "fy": 1, "cx": 0}')
    h.fails("'equidistant'", camera "fx: 1\nfy: 1\ncx: 0\ncy: 0\ndistortion_model: equidistant\nD: [0, 0, 0, 0]")
    h.fails("without skew", camera '{"K": [1, 2, 3, 4, 5, 6, 7, 8, 9]}')
    h.fails("is not JSON, YAML or a 3x3", camera "1 2 3")
    h.fails("nested", camera(("{a:"):rep(9999)))
  end)

  it("survive damage to any byte", function()
    for _, text in ipairs {
      '{"K": [[5,0,3],[0,5,2],[0,0,1]], "D": [1,0,0,0], "width": 6}',
      "K:\n  data: [5,0,3,0,5,2,0,0,1]\nD: [1,0,0,0]\n",
    } do
      for place = 1, #text do
        for byte in ('\0"[]{}:-e\n'):gmatch(".") do
          local lens, message = camera(text:sub(1, place - 1) .. byte .. text:sub(place + 1))
          assert.is_true(lens and lens.fx ~= nil or message:find("camera: ") ~= nil)
        end
      end
    end
  end)

  it("correct the rays of a distorting lens, and leave depth alone", function()
    local k1, k2, p1, p2, k3, k4 = -0.28, 0.07, 0.002, -0.001, 0.01, 0.05
    local lens = { fx = 50, fy = 51, cx = 31, cy = 23, distortion = { k1, k2, p1, p2, k3, k4, 0, 0 } }
    local image = pc.image.new(h.fill(64 * 48, 1.0), { width = 64, camera = lens })
    for _, pixel in ipairs { { 1, 1 }, { 64, 48 }, { 20, 40 } } do
      local x, y, z = image:point(table.unpack(pixel))
      local r = x * x + y * y
      local gain = (1 + k1 * r + k2 * r ^ 2 + k3 * r ^ 3) / (1 + k4 * r)
      local u, v = x * gain + 2 * p1 * x * y + p2 * (r + 2 * x * x), y * gain + p1 * (r + 2 * y * y) + 2 * p2 * x * y
      h.near({ pixel[1], pixel[2], 1 }, { 50 * u + 32, 51 * v + 24, z }, 1e-3)
    end
  end)

  it("make one flat wall of ray lengths, once they are declared radial", function()
    local lengths = h.fill(64 * 48, function(i)
      return 2 * math.sqrt(1 + (((i - 1) % 64 - 31.5) / 32) ^ 2 + (((i - 1) // 64 - 23.5) / 32) ^ 2)
    end)
    h.near(
      h.fill(#lengths, 2),
      pc.image.new(lengths, { width = 64, camera = { fov = 90 }, radial = true }):values(),
      1e-5
    )
  end)
end)
