local h = require "spec.support.helpers"
local pc = require "planecut"

describe("images from memory", function()
  local camera = { fx = 100, fy = -200, cx = 0.5, cy = 0, depth_scale = 1000 }

  it("are the same from rows, a flat table, u16 and f32", function()
    local rows = pc.image.new({ { 1000, 2000 }, { 0, 4000 } }, { camera = camera })
    assert.are.same({ 1, 2, 0, 4 }, rows:values())
    assert.are.equal(rows:pack(), pc.image.new({ 1000, 2000, 65535, 4000 }, { width = 2, camera = camera }):pack())
    local words = ("I2I2I2I2"):pack(1000, 2000, 65535, 4000)
    assert.are.equal(rows:pack(), pc.image.new(words, { type = "u16", width = 2, camera = camera }):pack())
    local metres = { type = "f32", width = 2, camera = { fov = 60 } }
    assert.are.equal(rows:pack(), pc.image.new(("ffff"):pack(1, 2, -1, 4), metres):pack())
    assert.are.equal("Image 2x2 (range)", tostring(rows))
  end)

  it("give points by OpenCV's conventions, and NaN for no data", function()
    local image = pc.image.new({ { 1000, 2000 }, { 0, 4000 } }, { camera = camera })
    h.near({ 0.02, -0.02, 4 }, { image:point(2, 2) }, 1e-6)
    assert.are.equal(image:get(4), image:get(2, 2))
    assert.are_not.equal(image:point(1, 2), (image:point(1, 2)))
    h.raises("5 is not between 1 and 4", image.get, image, 5)
  end)

  it("keep the frame of given points", function()
    local image = pc.image.from_points({ { 10, 1, -2 }, { 10, 2, -2 } }, { width = 2, viewpoint = { 9, 0, 0 } })
    h.near({ 10, 2, -2 }, { image:point(2) }, 1e-6)
  end)

  it("take new values on the same rays", function()
    local image = pc.image.new({ { 1000, 2000 } }, { camera = camera }):with { 3, math.huge }
    h.near({ -0.015, 0, 3 }, { image:point(1) }, 1e-6)
    assert.are.equal(0, image:get(2))
  end)

  it("hold several channels", function()
    assert.are.same({ 4, 5, 6 }, { pc.image.new({ 1, 2, 3, 4, 5, 6 }, { width = 2, channels = 3 }):get(2) })
  end)

  it("guess neither a scale, a type nor a size", function()
    h.raises("5000 for TUM", pc.image.new, { { 1, 2 } }, { camera = { fov = 60 } })
    h.raises("needs the option 'type'", pc.image.new, "abcd", { width = 1 })
    h.raises("3 numbers do not make 2x1", pc.image.new, { 1, 2, 3 }, { width = 2 })
    h.raises("'cy' is missing", pc.image.new, { { 1 } }, { camera = { fx = 1, fy = 1, cx = 0 } })
  end)
end)

describe("labels", function()
  local labels = pc.labels.new { { 2, 2, 0 }, { 1, 0, 2 } }

  it("are read, counted and packed", function()
    assert.are.same({ 6, 1, 3, 2 }, { #labels, labels:get(1, 2), labels:size() })
    assert.are.same({ 1, 3 }, labels:counts())
    assert.are.equal("\2\2\0\1\0\2", labels:pack("u8"))
    assert.are.same(labels:values(), pc.labels.new(labels:pack()):values())
  end)

  it("are relabelled, ranked, split and masked", function()
    assert.are.same({ 7, 7, 0, 0, 0, 7 }, labels:relabel(pc.labels.new { 0, 7 }):values())
    assert.are.same({ 1, 1, 0, 0, 0, 1 }, labels:rank({ min_size = 2 }):values())
    assert.are.same({ 1, 1, 0, 2, 0, 3 }, labels:split():values())
    assert.are.same({ 2, 0, 0, 1, 0, 0 }, labels:mask(pc.labels.new { 1, 0, 1, 1, 1, 0 }):values())
    assert.are.same({ { 0, 0, 2 }, { 1, 2, 1 }, { 2, 1, 2 }, { 2, 3, 1 } }, labels:overlaps(labels:split()))
  end)

  it("go through a long map", function()
    local many = pc.labels.new(h.fill(1000, function(i)
      return i * 7 % 201
    end))
    assert.are.same(many:values(), many:relabel(pc.labels.new(h.fill(200, math.abs))):values())
  end)

  it("refuse what is no label", function()
    h.raises("whole numbers from 0", pc.labels.new, { 1, -1 })
    h.raises("whole numbers from 0", pc.labels.new, { 1.5 })
    h.raises("the map has 1 entries", labels.relabel, labels, pc.labels.new { 1 })
    h.raises("do not fit the type 'u8'", labels.pack, pc.labels.new { 256 }, "u8")
  end)
end)

describe("clouds", function()
  local cloud = pc.cloud.new({ { 0, 0, 0 }, { 1, 2, 3 }, { 0 / 0, 0, 0 }, { 4, 5, 6 } }):with("heat", { 1, 2, 3, 4 })

  it("hand back their points and fields", function()
    assert.are.same({ 1, 2, 3 }, { cloud:point(2) })
    assert.are.same({ { name = "heat", type = "i32", width = 1 } }, cloud:fields())
    assert.are.equal(cloud:pack(), pc.cloud.new(cloud:pack(), { type = "f64" }):pack())
    assert.are.equal("\1\2\3\4", cloud:pack("heat", "u8"))
    assert.are.same({ { 0, 0, 0 }, { 4, 5, 6 } }, { cloud:bounds() })
    assert.are.equal("Cloud of 4 points", tostring(cloud:without("heat")))
    h.raises("no field 'cold'", cloud.field, cloud, "cold")
  end)

  it("select by labels, mask and box, in order", function()
    local labels = pc.labels.new { 2, 0, 1, 2 }
    assert.are.same({ 1, 3, 4 }, cloud:select(labels):field("heat"))
    assert.are.same({ 1, 4 }, cloud:select(labels, 2):field("heat"))
    assert.are.same({ 2, 3 }, cloud:select(labels, { 1, 0 }):field("heat"))
    assert.are.same({ 2, 4 }, cloud:select({ false, true, false, true }):field("heat"))
    assert.are.same({ 1 }, cloud:select("\1\0\0\0"):field("heat"))
    assert.are.same({ 2 }, cloud:crop({ min = { 1, -math.huge, 0 }, max = { 2, 9, 9 } }):field("heat"))
  end)

  it("transform their normals and viewpoint, and keep UTM's millimetres", function()
    local one = pc.cloud.new({ { 0.001, 0, 0 } }, { viewpoint = { 1, 0, 0 } }):with("normal", { { 1, 0, 0 } })
    local moved = one:transform { { 0, -2, 0, 500000 }, { 2, 0, 0, 5500000 }, { 0, 0, 2, 300 } }
    assert.are.same({ 500000, 5500000.002, 300 }, { moved:point(1) })
    assert.are.same({ 0, 1, 0 }, { moved:normal(1) })
    assert.are.same({ 500000, 5500002, 300 }, moved:viewpoint())
    h.raises("transposed", one.transform, one, { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 5, 5, 1 })
  end)

  it("concatenate, with zeros for a missing field", function()
    local joined = pc.cloud.concatenate { cloud, pc.cloud.new { { 7, 8, 9 } }, cloud:with("heat", h.fill(4, 0.5)) }
    assert.are.same({ 1, 2, 3, 4, 0, 0.5, 0.5, 0.5, 0.5 }, joined:field("heat"))
    assert.are.same({ 7, 8, 9 }, { joined:point(5) })
  end)

  it("turn into range images and back, also after a move", function()
    local depth = pc.simulate.image(pc.scenes.desk(), { width = 40, height = 30, holes = 0 })
    local moved = depth:cloud():transform { { 0, 0, 1, 5 }, { -1, 0, 0, 6 }, { 0, -1, 0, 7 } }
    h.near(moved:points(), moved:image():cloud():points(), 1e-5)
    h.fails("no grid", cloud:image())
  end)

  it("share arrays that outlive their first owner", function()
    local last =
      pc.cloud.new(h.fill(300, 1.5)):with("a", h.fill(100, 2)):normals():with("b", h.fill(100, 3)):without("b")
    collectgarbage()
    collectgarbage()
    assert.are.same(h.fill(100, 2), last:vote():field("a"))
  end)
end)

describe("the module", function()
  it("sets its threads and has a clock", function()
    local before, start = pc.threads(), pc.clock()
    assert.are.equal(3, pc.threads(3))
    assert.are.equal(before, pc.threads(before))
    h.at_least(start, pc.clock())
    h.raises("from 1 to 256", pc.threads, 0)
  end)

  it("loads no Lua dependency until one is needed", function()
    local loaded = "local l = package.loaded io.write(tostring(l.dkjson or l.lyaml or l.lfs or l.argparse))"
    assert.are.equal("nil", h.succeed(h.script(loaded)))
  end)

  it("names an unknown option, and lists the valid ones", function()
    local depth = h.depth(8, 8, math.max)
    h.raises("unknown option 'size'; valid: flatness, method, min_size, model", pc.planes, depth, { size = 1 })
    h.raises("unknown option 'size'; valid: step, min_size", depth.reduce, depth, { size = 1 })
    h.raises("'method' must be one of plane, paper, not 'x'", depth.eri, depth, { method = "x" })
  end)
end)
