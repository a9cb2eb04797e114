local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

local with_laszip = samples.if_built("laszip", it, pending)
local SIZES = { [0] = 20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67 }
local CRS = samples.las_record("LASF_Projection", 2112, 'PROJCS["somewhere"]\0')
local NOTE = samples.las_record("a user", 7, "a note after the points", true)

local function read(bytes)
  return assert(pc.cloud.read(h.save("in.las", bytes)))
end

local function rewrite(cloud, name)
  assert(cloud:write(h.path(name)))
  return assert(pc.cloud.read(h.path(name))), h.load(h.path(name))
end

local function extras(body, extended)
  return samples.las_record("LASF_Spec", 4, body, extended)
end

-- Each point's bytes.
local function records_of(file, count)
  local start, size = ("<I4"):unpack(file, 97), ("<I2"):unpack(file, 106)
  return h.fill(count, function(i)
    return file:sub(start + (i - 1) * size + 1, start + i * size)
  end)
end

-- Records in which every bit is used. Bytes stay below 127, so that no float is a NaN.
local function random_records(format, extra)
  local uniform = require "planecut.sim.random"(format + 1)
  return h.fill(50, function()
    return string.char(table.unpack(h.fill(SIZES[format] + extra, function(i)
      return math.floor(uniform(0, i <= 20 and 256 or 127))
    end)))
  end)
end

describe("LAS", function()
  it("scales the points, also with a zero legacy count", function()
    for _, minor in ipairs { 2, 4 } do
      local cloud = read(samples.las(minor, { { 1, 2, 3 }, { -1000, 0, 7 } }))
      h.near({ { 500000.001, 5500000.002, 300.003 }, { 499999, 5500000, 300.007 } }, cloud:points(), 1e-9)
      assert.are.same(
        { { 10, 20 }, { 6, 6 }, { 2, 2 }, minor == 2 and { 1, 1 } or { 0, 0 } },
        {
          cloud:field "intensity",
          cloud:field "classification",
          cloud:field "number_of_returns",
          cloud:field "withheld",
        }
      )
    end
    assert.are.same({ 0.5, 1 }, pc.cloud.read(h.path "in.las"):field "width")
  end)

  it("reads no_data as NaN, extra bytes from an extended record, and past a stale one", function()
    local points = { ("<c30i2"):pack("", 150), ("<c30i2"):pack("", -9999) }
    local described = samples.las_extra("height", 4, ("<i8"):pack(-9999), 0.01)
    for _, file in ipairs {
      samples.las_file(4, 6, points, { extras(described) }),
      samples.las_file(4, 6, points, nil, { extras(described, true) }),
    } do
      local cloud = read(file)
      local height = cloud:field "height"
      assert.are.same({ 1.5, true }, { height[1], height[2] ~= height[2] })
      assert.are.same(points, records_of(select(2, rewrite(cloud, "out.las")), 2))
    end
    local stale = read(samples.las_file(4, 6, points, { extras(samples.las_extra("gone", 10)) }))
    assert.are.same({ 2, { 150, 0 } }, { #stale, stale:field("extra_bytes")[1] })
    local whole = samples.las_file(4, 6, points, nil, { NOTE })
    h.fails("is cut short", pc.cloud.read(h.save("in.las", whole:sub(1, -2))))
  end)

  it("gives withheld points no plane, and writes them back as they were", function()
    local points = h.fill(1600, function(i)
      return ("<i4i4i4I2BBc4"):pack(i % 40 * 50, i // 40 * 50, i * 7919 % 3, 0, 9, i % 10 == 0 and 0x82 or 2, "")
    end)
    local result = pc.planes(read(samples.las_file(2, 0, points)))
    local back, file = rewrite(result:cloud():with("label", result.labels), "out.las")
    for i, record in ipairs(records_of(file, #points)) do
      assert.are.equal(points[i] .. ("<I4"):pack(i % 10 == 0 and 0 or 1), record)
    end
    assert.are.same(result.labels:values(), back:labels():values())
  end)

  for extension, test in pairs { las = it, laz = with_laszip } do
    test("gives a survey of any point format back whole as ." .. extension, function()
      local described = samples.las_extra("Intensity", 3)
        .. samples.las_extra("nx", 21)
        .. samples.las_extra("2nd", 9, nil, 0.5)
      for format = 0, 10 do
        local minor, points = format < 4 and 2 or 4, random_records(format, 11)
        -- LASzip 3.4 mixes up the wave packets of different scanner channels.
        for i = 1, format > 8 and #points or 0 do
          points[i] = points[i]:sub(1, 15) .. string.char(points[i]:byte(16) & 0xCF) .. points[i]:sub(17)
        end
        local input =
          samples.las_file(minor, format, points, { CRS, extras(described) }, minor == 4 and { NOTE } or nil)
        local labelled = read(input):with("label", h.fill(50, math.abs))
        local _, file = rewrite(rewrite(labelled:crop(), "middle." .. extension), "out.las")
        for i, record in ipairs(records_of(file, #points)) do
          assert.are.equal(points[i] .. ("<I4"):pack(i), record, format)
        end
        assert.are.equal(input:sub(132, 179), file:sub(132, 179)) -- scales and offsets
        assert.is_truthy(file:find(CRS, 1, true) and file:find(described, 1, true))
        if minor == 4 then assert.are.equal(NOTE, file:sub(("<I8"):unpack(file, 236) + 1)) end
      end
    end)

    test("holds any cloud as ." .. extension, function()
      local cloud = pc.cloud
        .new { 0.1234567, 2, 3, 4, 5, 6, 0 / 0, 0, 0 }
        :with("colour", { 255, 1, 0, 4, 5, 6, 7, 8, 9 })
        :with("intensity", { 0.25, 0.5, 1 })
        :with("normal", { 0, 0, 1, 0, 1, 0, 1, 0, 0 })
        :with("classification", { 2, 6, 200 })
      local back, file = rewrite(cloud, "out." .. extension)
      h.near({ { 0.1234567, 2, 3 }, { 4, 5, 6 } }, back:usable():crop():points(), 1e-6)
      for name, own in pairs {
        colour = "colour",
        normal = "normal",
        classification = "classification",
        extra_intensity = "intensity",
      } do
        assert.are.same(cloud:field(own), back:field(name))
      end
      assert.are.same({ { 0, 0, 1 }, { 1, 1, 1 } }, { back:field "withheld", back:field "return_number" })
      h.near({ 4, 0.1234567, 5, 2, 6, 3, 228 }, { ("<dddddd"):unpack(file, 180) }, 1e-6)
      assert.are.equal(0, #rewrite(pc.cloud.new {}, "out." .. extension))
      h.fails("at most 32 bytes", cloud:with(("long"):rep(9), { 1, 2, 3 }):write(h.path("out." .. extension)))
    end)
  end

  it("takes colour that its format lacks, and leaves the coordinate system once moved", function()
    local survey = read(samples.las_file(2, 0, random_records(0, 0), { CRS }))
    local back, file = rewrite(survey:with("colour", h.fill(150, 200)), "out.las")
    assert.are.same({ 2, { 200, 200, 200 } }, { file:byte(105), back:field("colour")[50] })
    assert.are.equal(survey:pack(), back:pack())
    local moved = survey:transform { { 1, 0, 0, 0.0005 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
    assert.is_nil(select(2, rewrite(moved, "out.las")):find(CRS, 1, true))
    assert.is_truthy(select(2, rewrite(pc.cloud.concatenate { survey, survey }, "out.las")):find(CRS, 1, true))
  end)

  with_laszip("unpacks LAZ in parts, and refuses one that is cut short", function()
    local cloud = pc.cloud.new(("<i2i2i2"):pack(1, 2, 3):rep(250000) .. ("<i2i2i2"):pack(7, 8, 9), { type = "i16" })
    local back, file = rewrite(cloud, "long.laz")
    h.near({ 250001, 1, 2, 3 }, { #back, back:point(250000) }, 1e-6)
    h.near({ 7, 8, 9 }, { back:point(250001) }, 1e-6)
    h.fails("is LAZ that is cut short", pc.cloud.read(h.save("cut.laz", file:sub(1, #file * 3 // 4))))
  end)
end)

describe("the sample files", function()
  if not h.DATA then return end
  local function sample(name, options)
    return assert(pc.cloud.read(h.DATA .. "/samples/" .. name, options))
  end

  it("of bare floats, PTX and COLMAP have their values", function()
    h.fails("seems to have 6 floats", pc.cloud.read(h.DATA .. "/samples/sunrgbd.bin"))
    local room = sample("sunrgbd.bin", { columns = { "x", "y", "z", "r", "g", "b" } })
    assert.are.same({ 10000, { 237, 239, 234 } }, { #room, room:field("colour")[1] })
    local street = sample "nuscenes.pcd.bin"
    assert.are.same({ 34688, 2 }, { #street, street:field("ring")[3] })
    local scans = sample("multiple-and-transform.ptx"):points()
    h.near({ table.unpack(scans, 5, 8) }, { table.unpack(scans, 1, 4) }, 1e-6)
    local scan = sample "1.2-with-color.ptx"
    assert.are.same({ { 68, 77, 88 }, 71, 15 }, { scan:field("colour")[1], scan:size() })
    assert.are.same(
      { 1.0330946520057145, 1.6693259529452189, 0.096084164976203562 },
      { sample("points3D.txt"):point(1) }
    )
  end)

  with_laszip("of LAZ and COPC are the points of their LAS", function()
    local plain, packed, tiled = sample "../formats/simple.las", sample "simple.laz", sample "simple.copc.laz"
    assert.are.equal(plain:pack(), packed:pack())
    for _, field in ipairs(plain:fields()) do
      assert.are.same(plain:field(field.name), packed:field(field.name))
    end
    h.near({ plain:bounds() }, { tiled:bounds() }, 1e-6)
    assert.are.same({ 1065, 1000 }, { #tiled, #sample "1_4_w_evlr.laz" })
  end)
end)
