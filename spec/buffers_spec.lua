local h = require "spec.support.helpers"
local pc = require "planecut"

describe("an image's buffer", function()
  local rows = (">I2I2xxxI2I2"):pack(1000, 2000, 3000, 65535)
  local function image(bytes, stride, offset)
    local camera = { fov = 60, width = 2, height = 2, depth_scale = 1000 }
    return pc.image.new(bytes, { type = "u16", stride = stride, offset = offset, big_endian = true, camera = camera })
  end

  it("may have a header, padded rows and either byte order", function()
    assert.are.same({ 1, 2, 3, 0 }, image(rows, 7):values())
    assert.are.same({ 1, 2, 3, 0 }, image("head." .. rows .. "pad", 7, 5):values())
    local colours = pc.image.new("\1\2\3.\4\5\6.", { type = "u8", width = 1, channels = 3, stride = 4 })
    assert.are.same({ { 1, 2, 3 }, { 4, 5, 6 } }, colours:values())
  end)

  it("must fill its rows", function()
    h.raises("no whole number of rows 7 bytes apart", image, rows:sub(1, -2), 7)
    h.raises("rows of 4 bytes cannot lie 3 bytes apart", image, rows, 3)
    h.raises("past the end", image, rows, 7, 12)
    h.raises("are for a packed string", image, { 1, 2, 3, 4 }, 4)
    h.raises("needs the option 'type'", pc.image.new, rows, { stride = 7, width = 2 })
  end)
end)

describe("a cloud's buffer", function()
  local LAYOUT = {
    { name = "ring", offset = 0, type = "u16" },
    { name = "x", offset = 2 },
    { name = "y", offset = 6 },
    { name = "z", offset = 10 },
    { name = "rgb", offset = 14 },
    { name = "t", offset = 18, type = "u64" },
  }
  local function point(i)
    return ("<I2fffI4I8xx"):pack(i, i, 0.5, -i, 0xFFC02010, 1700000000123456789)
  end

  it("gives its fields as a file would", function()
    local cloud = pc.cloud.new(point(1) .. point(2), { type = "f32", stride = 28, layout = LAYOUT })
    assert.are.same({ { 1, 0.5, -1 }, { 2, 0.5, -2 } }, cloud:points())
    assert.are.same({ 1, 2 }, cloud:field "ring")
    assert.are.same({ 0xC0, 0x20, 0x10 }, cloud:field("colour")[2])
    assert.are.equal(1700000000123456789, cloud:field("t")[1])
  end)

  it("may be a grid with padded rows, or start each point with x, y and z", function()
    local bytes = point(1) .. point(2) .. "pad" .. point(3) .. point(4) .. "pad"
    local cloud = pc.cloud.new(bytes, { type = "f32", stride = 28, layout = LAYOUT, width = 2, row_stride = 59 })
    assert.are.same({ { 2, 2 }, { 4, 0.5, -4 } }, { { cloud:size() }, { cloud:point(4) } })
    local padded = (">dddxxxx"):pack(1, 2, 3):rep(2)
    assert.are.same({ 1, 2, 3 }, pc.cloud.new(padded, { type = "f64", stride = 28, big_endian = true }):points()[2])
    assert.are.equal(0, #pc.cloud.new("", { type = "f32", stride = 16 }))
  end)

  it("must hold whole points that hold their fields", function()
    h.raises("no whole number of points of 28", pc.cloud.new, point(1) .. "x", { type = "f32", stride = 28 })
    h.raises("points of 26 bytes cannot lie 14", pc.cloud.new, point(1), { type = "f32", stride = 14, layout = LAYOUT })
    h.raises("needs a name, an offset and a type", pc.cloud.new, point(1), { layout = LAYOUT })
    h.raises("needs the option 'width'", pc.cloud.new, point(1), { type = "f32", row_stride = 28 })
    h.raises("x, y", pc.cloud.new, "\0", { layout = { { name = "x", offset = 0, type = "u8" } } })
  end)
end)
