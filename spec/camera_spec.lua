local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

local EXPECTED = { fx = 525.5, fy = 526, cx = 319.5, cy = 239.25 }

local function camera(text)
  return pc.camera.read(h.save("camera", text))
end

local function with(keys)
  return '{"fx": 525.5, "fy": 526, "cx": 319.5, "cy": 239.25, ' .. keys .. "}"
end

local function ros(keys)
  return "K: [525.5, 0, 319.5, 0, 526, 239.25, 0, 0, 1]\nR: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n" .. keys
end

-- A frame of one value: 16-bit if that is an integer.
local function frame(width, height, value, options)
  local whole = math.type(value) == "integer"
  options.width, options.type = width, whole and "u16" or "f32"
  return pc.image.new(string.pack(whole and "I2" or "f", value):rep(width * height), options)
end

local function first_ray(width, height, options)
  return { frame(width, height, 1.0, options):point(1, 1) }
end

describe("cameras", function()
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
    ["JSON under a comment"] = "// depth\n" .. with '"a": 1',
    ["keys about other things"] = with '"rgb": {"k1": 1}, "color_dist": [1], "max_dist": 4, "fisheye_model": 0',
    ["a ROS message without binning"] = ros "binning_x: 0\nroi:\n  x_offset: 0\n  width: 0\n  do_rectify: False",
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
    h.fails("without calibration", camera "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]")
    h.fails("'K' disagrees with fx", camera(with '"K": [500, 0, 319.5, 0, 526, 239.25, 0, 0, 1]'))
    h.fails("without skew", camera '{"K": [1, 2, 3, 4, 5, 6, 7, 8, 9]}')
    h.fails("is not JSON, YAML or a 3x3", camera "1 2 3")
    h.fails("'0,N/A,2' is not a row of numbers", camera "5,0,3\n0,N/A,2\n0,0,1")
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

describe("a calibration's lens", function()
  it("is found under any usual key", function()
    for key in ("dist distCoeffs dist_coeff DistortionCoefficients distortion_parameters kc"):gmatch "%S+" do
      local lens = assert(camera(with(('"%s": [[0.1, 0.2, 0, 0, 0.3]]'):format(key))))
      assert.are.same({ 0.1, 0.2, 0, 0, 0.3 }, lens.distortion)
    end
    assert.are.same({ 0.1, 0, 0, 0.2, 0 }, camera(with '"distortion": {"k1": 0.1, "p2": 0.2}').distortion)
  end)

  it("is refused if any of it would be ignored", function()
    for keys, words in pairs {
      ['"RadialDistortion": [0.1, 0.2]'] = "'RadialDistortion' seems to describe the lens",
      ['"calibration": {"k1": 0.1}'] = "'k1' seems",
      ['"skew": 2'] = "'skew' seems",
      ['"s1": 0.01'] = "'s1' seems",
      ['"camera_model": "omni"'] = "'omni' is not a pinhole",
      ['"model": 3, "coeffs": [0, 0, 0, 0, 0]'] = "'3' is not a pinhole",
      ['"model": "division", "D": [0.1]'] = "'division' with 1 terms",
      ['"D": [0, 0, 0, 0, 0, 0, 0, 0, 0.1, 0, 0, 0]'] = "with 12 terms",
      ['"D": [0.1, 0, 0, 0], "k1": 0.2'] = "'D' disagrees",
      ['"D": {"data": "0.1"}'] = "'D' is not a list",
      ['"fisheye": true'] = "no coefficients",
    } do
      h.fails(words, camera(with(keys)))
    end
    h.fails("has 'k1 = 0.1' beside its matrix", camera "5 0 3\n0 5 2\n0 0 1\nk1 = 0.1\n")
    h.fails("has '1000' beside its matrix", camera "5 0 3\n0 5 2\n0 0 1\n1000\n")
  end)

  it("may be a fisheye, even one without terms", function()
    for keys, k in pairs {
      ['"fisheye_model": 1, "distortion_coefficients": [-0.02, 0.03, -0.01, 0.002]'] = { -0.02, 0.03, -0.01, 0.002 },
      ['"camera_model": "OPENCV_FISHEYE", "k1": 0.1, "k3": 0.02'] = { 0.1, 0, 0.02, 0 },
      ['"model": 5, "coeffs": [0.1, 0, 0, 0, 0]'] = { 0.1, 0, 0, 0 },
      ['"distortion_model": "equidistant", "D": [0, 0, 0, 0]'] = { 0, 0, 0, 0 },
    } do
      local x, y, z = table.unpack(first_ray(640, 480, { camera = assert(camera(with(keys))) }))
      local r = math.sqrt(x * x + y * y)
      local t = math.atan(r)
      local gain = (t + k[1] * t ^ 3 + k[2] * t ^ 5 + k[3] * t ^ 7 + k[4] * t ^ 9) / r
      h.near({ 0, 0, 1 }, { 525.5 * gain * x + 319.5, 526 * gain * y + 239.25, z }, 1e-3)
    end
    local wide = frame(64, 64, 1.0, { camera = { fx = 20, fy = 20, cx = 32, cy = 32, fisheye = true } })
    assert.are.same({ 0, 1 }, { wide:get(1, 1), wide:get(33, 33) }) -- the corner looks backwards
  end)

  it("gives each frame its own rays, whichever lens came before", function()
    local function ray(k1, width, radial)
      local lens = { fx = 50, fy = 50, cx = 31, cy = 23, distortion = { k1, 0, 0, 0 } }
      local image = frame(width, 48, 2.0, { camera = lens, radial = radial })
      collectgarbage()
      return table.concat({ image:point(60, 40) }, " ")
    end
    local first = ray(0.1, 64)
    assert.are.same({ first, first }, { ray(0.1, 64), ray(0.1, 70) })
    assert.are_not.equal(first, ray(0.1, 70, true))
    assert.are_not.equal(first, ray(0.2, 64))
    assert.are.equal(first, ray(0.1, 64))
  end)
end)

describe("ROS's camera_info", function()
  local P = "D: [-0.1, 0, 0, 0, 0]\nP: [500, 0, 330, 0, 0, 400, 250, 0, 0, 0, 1, 0]\nwidth: 640\nheight: 480\n"

  it("must be told whether the frame is rectified, if P differs from K", function()
    local lens = assert(camera(ros(P)))
    h.raises("rectified = true or false", first_ray, 640, 480, { camera = lens })
    h.near({ -330 / 500, -250 / 400, 1 }, first_ray(640, 480, { camera = lens, rectified = true }), 1e-6)
    local x, y = table.unpack(first_ray(640, 480, { camera = lens, rectified = false }))
    h.near(-319.5 / 525.5, x * (1 - 0.1 * (x * x + y * y)), 1e-5)
    assert.is_true(camera(ros(P .. "rectified: true")).rectified)
  end)

  it("follows its window and its binning", function()
    local window = "binning_x: 2\nbinning_y: 4\nroi: {x_offset: 40, y_offset: 20, width: 400, height: 200}"
    local lens = assert(camera(ros(P .. window)))
    assert.are.same({ 262.75, 139.75, 54.8125, 200, 50 }, { lens.fx, lens.cx, lens.cy, lens.width, lens.height })
    h.near({ -290 / 500, -230 / 400, 1 }, first_ray(200, 50, { camera = lens, rectified = true }), 1e-6)
  end)
end)

describe("a depth scale", function()
  it("below 1 is metres a unit, wherever it is given", function()
    for _, options in ipairs {
      { camera = { fov = 60, depth_scale = 0.001 } },
      { camera = { fov = 60 }, depth_scale = 0.001 },
      { camera = h.save("units.json", '{"fov": 60, "depth_scale": 0.001}') },
    } do
      assert.are.equal(1.5, frame(2, 2, 1500, options):get(1))
    end
    assert(frame(2, 2, 1.5, { camera = { fov = 60 } }):write(h.path "units.png", { depth_scale = 0.001 }))
    assert.are.equal(1.5, pc.image.read(h.path "units.png", { camera = h.path "units.json" }):get(1))
  end)

  it("beside cam_K is BOP's millimetres a unit, for floats too", function()
    local lens = assert(camera '{"cam_K": [5, 0, 1, 0, 5, 1, 0, 0, 1], "depth_scale": 0.1}')
    assert.are.same({ 1.5, 1.5 }, {
      frame(2, 2, 15000, { camera = lens }):get(1),
      frame(2, 2, 15000.0, { camera = lens }):get(1),
    })
  end)

  it("is asked for where a file's would put the scene a kilometre away", function()
    h.raises("as in BOP's files", frame, 2, 2, 984, { camera = assert(camera '{"fov": 60, "depth_scale": 1.0}') })
    local lens = assert(camera '{"fov": 60, "depth_scale": 1000}')
    h.raises("pass a depth_scale of 1000", frame, 2, 2, 984.0, { camera = lens })
    assert.are.equal(984, frame(2, 2, 984.0, { camera = lens, depth_scale = 1 }):get(1))
  end)

  it("is refused for a file that holds x, y and z", function()
    assert(h.depth(9, 8, math.max):cloud():write(h.path "xyz.pcd"))
    h.fails("takes no camera, depth_scale", pc.image.read(h.path "xyz.pcd", { depth_scale = 1000 }))
  end)
end)

describe("a camera for another size", function()
  it("is refused, even if it states none", function()
    local lens = assert(camera(with '"a": 1'))
    h.raises("rescale = { width, height }", first_ray, 256, 192, { camera = lens })
    h.raises("is for another size", first_ray, 1280, 720, { camera = lens })
    h.raises("is for another size", first_ray, 256, 192, { camera = EXPECTED })
    h.raises("rescale = true", first_ray, 320, 240, { camera = "tum1" })
    h.near(-319.5 / 525.5, first_ray(256, 192, { camera = camera(with '"width": 256, "height": 192') })[1], 1e-6)
  end)

  it("is rescaled on request, about the pixels' edges", function()
    local expected = { (0.5 - 319.5) / 525.5, (0.5 - 239.25) / 526, 1 }
    h.near(expected, first_ray(320, 240, { camera = EXPECTED, rescale = { 640, 480 } }), 1e-6)
    local sized = assert(camera(with '"width": 640, "height": 480'))
    h.near(expected, first_ray(320, 240, { camera = sized, rescale = true }), 1e-6)
    h.raises("undoes no crop", first_ray, 848, 480, { camera = sized, rescale = true })
    h.raises("states another size", first_ray, 320, 240, { camera = sized, rescale = { 1280, 960 } })
    h.raises("no size to rescale from", first_ray, 320, 240, { camera = EXPECTED, rescale = true })
    h.raises("'rescale' needs a camera", first_ray, 320, 240, { rescale = true })
  end)
end)

describe("other camera files", function()
  it("include a NumPy matrix", function()
    local numbers = ("<d"):rep(9):pack(525.5, 0, 319.5, 0, 526, 239.25, 0, 0, 1)
    local file = h.save("K.npy", samples.npy("{'descr': '<f8', 'fortran_order': False, 'shape': (3, 3), }", numbers))
    assert.are.same(EXPECTED, assert(pc.camera.read(file)))
  end)

  it("include RealSense Viewer's, also after a spreadsheet has saved it", function()
    local text = "Frame Info: \nType,Depth\nResolution x,640\nResolution y,480\n\nIntrinsic:,\n"
      .. "Fx,525.5\nFy,526.0\nPPx,319.5\nPPy,239.25\nDistorsion,Brown Conrady\n"
    for _, form in ipairs { text, (text:gsub("[,.\n]", { [","] = ";", ["."] = ",", ["\n"] = ";\r\n" })) } do
      assert.are.same({ fx = 525.5, fy = 526, cx = 319.5, cy = 239.25, width = 640, height = 480 }, camera(form))
    end
    h.fails("no coefficients", camera((text:gsub("Brown Conrady", "Kannala Brandt4"))))
  end)

  it("include BOP's, where a frame's name picks its camera", function()
    local entry = '"%d": {"cam_K": [%d, 0, 1, 0, 5, 0, 0, 0, 1], "depth_scale": 1.0}'
    local file = h.save("scene.json", "{" .. entry:format(0, 4) .. "," .. entry:format(12, 8) .. "}")
    assert(frame(2, 2, 2.0, { camera = { fov = 60 } }):write(h.path "000012.png", { depth_scale = 1000 }))
    assert.are.same({ -0.25, 0, 2 }, { pc.image.read(h.path "000012.png", { camera = file }):point(1, 1) })
    assert.are.equal(-0.5, (pc.image.read(h.path "000012.png", { camera = file, frame = 0 }):point(1, 1)))
    h.fails("has no camera for frame 3", pc.camera.read(file, { frame = 3 }))
    h.fails("pass the option 'frame'", pc.camera.read(file))
    assert.are.equal(4, camera("{" .. entry:format(0, 4) .. "," .. entry:format(1, 4) .. "}").fx)
  end)
end)

if h.DATA then
  describe("the public cameras", function()
    local function read(name, lens, options)
      options.camera = h.DATA .. "/samples/" .. lens
      return pc.image.read(h.DATA .. "/samples/" .. name, options)
    end

    it("put BOP's table a metre away", function()
      h.near(0.98, assert(read("bop.png", "bop.json", {})):get(321, 241), 0.05)
    end)

    it("refuse ARKit's colour camera until it is rescaled", function()
      h.fails("the camera is for 1920x1440", read("arkit.png", "arkit.json", { depth_scale = 1000 }))
      local x, _, z = assert(read("arkit.png", "arkit.json", { depth_scale = 1000, rescale = true })):point(1, 1)
      h.near((3.25 - 966.029) / 1447.654, x / z, 1e-5)
    end)

    it("give a raw frame its size", function()
      local image = assert(read("viewer_Depth.raw", "viewer_Depth_metadata.csv", { depth_scale = 1000 }))
      local stored = ("<I2"):unpack(h.load(h.DATA .. "/samples/viewer_Depth.raw"), 2 * (240 * 640 + 320) + 1)
      h.near(stored / 1000, image:get(321, 241), 1e-6)
      h.near(518.858, pc.camera.read(h.DATA .. "/samples/K.npy").fx, 1e-3)
    end)
  end)
end
