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

  it("hold z, also if the image was made from points", function()
    local depth = h.depth(9, 8, math.max)
    local from_points = depth:cloud():image()
    assert(from_points:write(h.path "z.png", { depth_scale = 1000 }) and from_points:write(h.path "z.npy"))
    h.near(depth:values(), pc.image.read(h.path "z.png", CAMERA):values(), 1e-6)
    h.near(depth:values(), pc.image.read(h.path "z.npy", { camera = { fov = 60 } }):values(), 1e-5)
    local sideways = pc.image.from_points({ 1, 0, 0.1, 1, 0, -0.1 }, { width = 2 })
    h.fails("does not look along z", sideways:write(h.path "z.png", { depth_scale = 1000 }))
  end)

  local function array(descr, shape, body)
    return samples.npy(("{'descr': '%s', 'fortran_order': False, 'shape': %s, }"):format(descr, shape), body)
  end
  local SIZED = { camera = { fov = 60, width = 2, height = 2 }, depth_scale = 1000 }
  local WORDS = ("<I2I2I2I2"):pack(1000, 2000, 65535, 500)

  for name, bytes in pairs {
    PGM = "P5\n# a comment\n2 2\n65535\n" .. (">I2I2I2I2"):pack(1000, 2000, 0, 500),
    ["plain PGM"] = "P2\r\n2 2\r\n4000\r\n1000 2000\r\n0 500\r\n",
    PFM = "Pf\n2 2\n-1.0\n" .. ("<ffff"):pack(math.huge, 500, 1000, 2000),
    ["PFM of three channels"] = "PF\n2 2\n1\n"
      .. (">f"):rep(12):pack(0, 0, 0, 500, 500, 500, 1e3, 1e3, 1e3, 2e3, 2e3, 2e3),
    ["raw words"] = WORDS,
    ["raw floats"] = ("<ffff"):pack(1000, 2000, 0, 500),
    ["an archive"] = samples.npz("rgb", array("|u1", "(1,)", "a"), "depth", array("<u2", "(2, 2)", WORDS)),
    ["a CSV"] = "\xEF\xBB\xBF1000,2000\r\n,500\r\n",
    ["text with decimal commas"] = "# depth\n1000,0;2000,0;\nnan;500,0;\n\n",
    ["text between blanks"] = " 1.0e3  2.0e3\n 0  500\n",
  } do
    it("may be " .. name, function()
      assert.are.same({ 1, 2, 0, 0.5 }, assert(read(bytes, SIZED)):values())
    end)
  end

  it("may be a matrix of text, but not a list of points", function()
    assert.are.same({ 1, 0, 3, 0, 0, 0 }, read(",0,1,2\n0,1000,65535,3000\n1,,,\n"):values())
    h.fails("needs a depth_scale", read("1000,2000\n", { camera = { fov = 60 } }))
    assert.are.same({ 1.5, 2 }, read("1.5,2\n", { camera = { fov = 60 } }):values())
    h.fails("line 2 has 1 cells", read "1000,2000\n3000\n")
    h.fails('line 2: "#REF!" is no depth', read "1,2\n#REF!,4\n")
    h.fails('line 1: "Scan" is no depth, and a title needs #', read("Scan,7\n" .. ("1,"):rep(40) .. "1\n"))
    h.fails("read it with pc.cloud.read", read(("1,2,3\n"):rep(50)))
    h.fails("read it with pc.cloud.read", read "x,y,z\n1,2,3\n")
  end)

  it("say when they are cut short, or raw with no size", function()
    h.fails("is cut short", read "P5 2 2 65535\nabcde")
    h.fails("needs a camera that gives its width and height", pc.image.read(h.save("a.raw", WORDS), CAMERA))
    h.fails("has 9 bytes", pc.image.read(h.save("a.raw", WORDS .. "a"), SIZED))
  end)

  samples.if_built("tiff", it, pending)("may be TIFF, of depth or of points", function()
    local bytes = samples.tiff(2, 2, 1, 1, WORDS)
    assert.are.same({ 1, 2, 0, 0.5 }, assert(read(bytes)):values())
    h.fails("damaged TIFF", read(bytes:sub(1, 30)))
    h.fails("is a colour TIFF", read(samples.tiff(1, 1, 3, 1, "abc")))
    local depth = h.depth(9, 8, math.max)
    local points = samples.tiff(9, 8, 3, 3, depth:cloud():pack(nil, "f32"))
    h.near({ depth:point(7, 3) }, { assert(read(points, {})):point(7, 3) }, 1e-5)
  end)

  samples.if_built("exr", it, pending)("may be EXR, in the channel that a renderer uses", function()
    for _, channels in ipairs {
      { { "B", 1.5, 2 }, { "G", 1.5, 2 }, { "R", 1.5, 2 } },
      { { "B", 0, 0 }, { "G", 0, 0 }, { "R", 1.5, 2 } },
      { { "B", 1, 1 }, { "G", 2, 2 }, { "R", 3, 3 }, { "Z", 1.5, 2 } },
      { { "Layer.Combined.R", 7, 7 }, { "Layer.Depth.Z", 1.5, 2 } },
    } do
      assert.are.same({ 1.5, 2 }, assert(read(samples.exr(channels), { camera = { fov = 60 } })):values())
    end
    h.fails("is a colour EXR", read(samples.exr { { "B", 1, 1 }, { "G", 2, 2 }, { "R", 3, 3 } }))
    h.fails("OpenEXR cannot read", read(samples.exr({ { "Z", 1, 2 } }):sub(1, -3)))
  end)

  it("include SwissRanger exports, less their doubtful pixels", function()
    local bytes = samples.swissranger(20, 10)
    local image = assert(read(bytes, {}))
    h.near({ 0.05, 0.02, 2 }, { image:point(5, 3) }, 1e-6)
    assert.are.same({ 190 }, pc.planes(image).labels:counts())
    h.succeed(("lua5.4 bin/planecut convert %s %s"):format(h.save("wall.dat", bytes), h.path "wall.pcd"))
    local cloud = assert(pc.cloud.read(h.path "wall.pcd"))
    assert.are.same({ "intensity", "confidence" }, { cloud:fields()[1].name, cloud:fields()[2].name })
    assert.are.same({ 0, 20, 10 }, { cloud:field("confidence")[1], cloud:size() })
    h.fails("frame: ", read(bytes:sub(1, #bytes // 2), {}))
    h.fails('line 2: "x.0000" is not a number', read(bytes:gsub("2", "x", 1), {}))
  end)
end)

describe("colour files", function()
  local function colours(bytes)
    return assert(pc.image.read_colour(h.save("colour", bytes))):values()
  end

  it("give red, green and blue from 0 to 255, or the stored grey", function()
    local one = { width = 1, height = 1, bits = 8, kind = 6 }
    assert.are.same({ { 1, 2, 3 } }, colours(samples.png(one, { "\1\2\3\4" })))
    one.kind = 3
    assert.are.same({ { 4, 5, 6 } }, colours(samples.png(one, { "\1" }, samples.png_chunk("PLTE", "\1\2\3\4\5\6"))))
    assert.are.same({ { 255, 1, 0 } }, colours("P6 1 1 65535\n" .. (">I2I2I2"):pack(65535, 257, 0)))
    assert.are.same({ 65535 }, colours "P5 1 1 65535\n\255\255")
  end)

  samples.if_built("jpeg", it, pending)("may be JPEG, which is never depth or labels", function()
    local path = "spec/support/halves.jpg"
    local pixels = colours(h.load(path))
    h.near({ { 200, 40, 40 }, { 30, 60, 220 } }, { pixels[1], pixels[128] }, 2)
    h.fails("Premature end", pc.image.read_colour(h.save("cut.jpg", h.load(path):sub(1, -9))))
    h.fails("cannot hold depth", pc.image.read(path, CAMERA))
    h.fails("not labels", pc.labels.read(path))
  end)
end)

describe("a build without the optional libraries", function()
  it("loads, and names the package that a file needs", function()
    local folder = h.path "bare/planecut"
    h.succeed(
      ("unset LD_PRELOAD; mkdir -p %s && cp %s/planecut/cpu.so %s/planecut/kernels-* %s"):format(
        folder,
        h.BUILD,
        h.BUILD,
        folder
      )
    )
    local code = "print(select(2, pc.image.read_colour 'spec/support/halves.jpg'))\n"
      .. ("print(select(2, pc.image.read %q))\n"):format(h.save("a.tif", samples.tiff(1, 1, 1, 1, "ab")))
      .. ("print(select(2, pc.image.read %q))\n"):format(h.save("a.exr", samples.exr { { "Z", 1 } }))
      .. ("print(select(2, pc.cloud.new({}):write %q))"):format(h.path "a.laz")
    local output = h.succeed(("LUA_CPATH='%s/?.so;;' %s"):format(h.path "bare", h.script(code)))
    assert.matches("libjpeg%-dev.*libtiff%-dev.*libopenexr%-dev.*liblaszip%-dev", output)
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
    assert.are.same({ 1, 2, 1 }, pc.labels.read(h.save("l.csv", "id,label\n7,wall\n8,floor\n9,wall\n")):values())
    assert.are.same({ 3, 0 }, pc.labels.read(h.save("l.csv", "id,label\n1,3\n2,0\n")):values())
    h.fails("entry 1 is nan", pc.labels.read(h.save("l.csv", "id,label\n1,\n2,\n")))
    h.fails('words and numbers as labels: "3?" and 4', pc.labels.read(h.save("l.csv", "id,label\n1,3?\n2,4\n")))
    h.fails('none is called "label"', pc.labels.read(h.save("l.csv", "id,class\n7,wall\n8,floor\n")))
    h.fails("entry 2 is -1", pc.labels.read(h.save("l.txt", "1\n-1\n")))
  end)
end)
