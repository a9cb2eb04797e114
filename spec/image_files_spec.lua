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
