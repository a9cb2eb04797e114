local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

local POINTS = { { 1, 2, 3 }, { 4.5, 5, 6 } }
local FORMATS = {
  pcd = { "binary", "ascii", "binary_compressed" },
  ply = { "binary", "ascii", "binary_big_endian" },
  vtk = { "binary", "ascii" },
  npy = { "binary" },
  csv = { "ascii" },
  tsv = { "ascii" },
  xyz = { "ascii" },
}
local TYPED = { pcd = true, ply = true, vtk = true }

local function read(name, bytes, options)
  return pc.cloud.read(h.save(name, bytes), options)
end

local function points(name, bytes, options)
  return assert(read(name, bytes, options)):points()
end

local function each_format(test)
  for extension, encodings in pairs(FORMATS) do
    for _, encoding in ipairs(encodings) do
      test(h.path("cloud." .. extension), { encoding = encoding }, extension)
    end
  end
end

describe("writing and reading a cloud", function()
  local depth, truth = pc.simulate.image(pc.scenes.desk(), { width = 16, height = 12, holes = 0, min_size = 1 })
  local rich = depth:cloud():vote():coloured(truth.labels)
  rich = rich
    :with("=my field, 100%", h.fill(2 * #rich, math.sqrt))
    :with("intensity", h.fill(#rich, math.abs), { type = "u16" })
  local utm = rich:transform { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 300 } }

  it("changes no point and no field, in any format", function()
    each_format(function(path, options, extension)
      for _, cloud in ipairs { rich, utm, pc.cloud.new {}, pc.cloud.new { { 1e-30, -1e30, 0.1 } } } do
        options.type = TYPED[extension] and cloud ~= rich and "f64" or nil
        assert(cloud:write(path, options))
        local back = assert(pc.cloud.read(path))
        assert.are.equal(cloud:pack(), back:pack(), path)
        assert.are.equal(#cloud:fields(), #back:fields(), path)
        for _, field in ipairs(cloud:fields()) do
          assert.are.same(cloud:field(field.name), back:field(field.name), path .. field.name)
        end
      end
    end)
  end)

  it("keeps the grid, the viewpoint and 64-bit integers where the format can", function()
    local stamped = utm:with("time", ("<i8"):pack(1700000000123456789):rep(#utm), { type = "u64" })
    each_format(function(path, options, extension)
      if extension == "pcd" or extension == "ply" or extension == "vtk" then
        assert(utm:write(path, options))
        local back = assert(pc.cloud.read(path))
        assert.are.same({ { 500000, 5500000, 300 }, 16, 12 }, { back:viewpoint(), back:size() })
      end
      if extension == "pcd" or extension == "vtk" or extension == "npy" then
        assert(stamped:write(path, options))
        assert.are.equal(1700000000123456789, pc.cloud.read(path):field("time")[1])
      end
    end)
    h.fails("64-bit integers", stamped:write(h.path "cloud.ply"))
  end)

  it("keeps every bit of doubles of any size in text", function()
    local uniform = require "planecut.sim.random"(1)
    local cloud = pc.cloud.new(h.fill(60000, function(i)
      return i <= 60 and 10.0 ^ (i // 3 - 5) * (1 + (i % 3 - 1) * 0x1p-52) or uniform(-1, 1) * 10 ^ uniform(-6, 18)
    end))
    assert(cloud:write(h.path "digits.csv"))
    assert.is_true(cloud:pack() == pc.cloud.read(h.path "digits.csv"):pack())
  end)

  it("keeps invalid points and values in place", function()
    local holed = pc.cloud.new { 0 / 0, 0, 0, 1, 2, 3, math.huge, 0, 0 }:with("heat", { -math.huge, 0 / 0, 0.5 })
    each_format(function(path, options)
      assert(holed:write(path, options))
      local back = pc.cloud.read(path)
      local heat = back:field("heat")
      assert.are.same({ { 0, 1, 0 }, math.huge, 1 }, { back:inside():values(), (back:point(3)), #back:fields() })
      assert.are.same({ -math.huge, true, 0.5 }, { heat[1], heat[2] ~= heat[2], heat[3] })
    end)
  end)

  it("writes floats, unless they would move a point by a millionth of the cloud's size", function()
    local function size_of(list, options)
      assert(pc.cloud.new(list):write(h.path "a.pcd", options))
      return h.load(h.path "a.pcd"):match "SIZE (%d)"
    end
    assert.are.equal("4", size_of { 0.1, 0.2, 0.3 })
    assert.are.equal("4", size_of { 0.1, 0.2, 0.3, 25000.1, 7, 7 })
    assert.are.equal("8", size_of { 100.1, 0, 0, 100.2, 0, 0 })
    assert.are.equal("8", size_of { 500000.001, 5500000.001, 300 })
    assert.are.equal("8", size_of { 500000.001, 5500000.001, 300, 0, 0, 0, 501000, 5501000, 300 })
    assert.are.equal("8", size_of({ 0.1, 0.2, 0.3 }, { type = "f64" }))
    assert.are.equal("4", size_of({ 500000.001, 5500000.001, 300 }, { type = "f32" }))
    h.fails("the option 'type' has no use", rich:write(h.path "a.csv", { type = "f64" }))
    local far = pc.cloud.new { 512743.625, 5403547.5, 308.5 }
    each_format(function(path, options)
      assert(far:write(path, options) and utm:write(path:gsub("cloud", "utm"), options))
      assert.are.equal(far:pack(), pc.cloud.read(path):pack(), path)
      assert.are.equal(utm:pack(), pc.cloud.read((path:gsub("cloud", "utm"))):pack(), path)
    end)
  end)

  it("writes the types that PCL's points have", function()
    local cloud = assert(read("a.csv", "x,y,z,nx,ny,nz,intensity,label\n0.1,0.2,0.3,0,0.6,0.8,7,2\n"))
    assert(cloud:write(h.path "a.pcd") and cloud:write(h.path "a.ply"))
    assert.matches("SIZE 4 4 4 4 4 4 4 4\nTYPE F F F F F F F U\n", h.load(h.path "a.pcd"))
    assert.matches("float nz\nproperty float intensity\nproperty uint label\n", h.load(h.path "a.ply"))
  end)

  it("keeps a sensor at the origin, and its turn", function()
    local header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nVIEWPOINT %s\nPOINTS 1\nDATA ascii\n1 2 3\n"
    local unknown = assert(read("a.pcd", header:format "0 0 0 1 0 0 0"))
    local turned = assert(read("a.pcd", header:format "0 0 0 0.6 0 0 0.8"))
    each_format(function(path, options, extension)
      if not TYPED[extension] then return end
      for _, cloud in ipairs { unknown, unknown:with_viewpoint { 0, 0, 0 }, turned:crop() } do
        assert(cloud:write(path, options))
        local back = pc.cloud.read(path)
        assert.are.same({ cloud:viewpoint(), cloud:orientation() }, { back:viewpoint(), back:orientation() })
      end
    end)
    assert.are.same(
      { nil, { 0, 0, 0 }, { 0.6, 0, 0, 0.8 } },
      { unknown:viewpoint(), turned:viewpoint(), turned:orientation() }
    )
    local half_turn = { { 1, 0, 0, 0 }, { 0, -1, 0, 0 }, { 0, 0, -1, 0 } }
    h.near({ 0, -0.6, 0.8, 0 }, turned:transform(half_turn):orientation(), 1e-12)
  end)

  it("refuses a file that is cut in half", function()
    each_format(function(path, options, extension)
      assert(pc.cloud.new(h.fill(3000, math.sqrt)):write(path, options))
      local bytes = h.load(path)
      if not extension:find("sv") and extension ~= "xyz" then
        h.fails("half." .. extension .. ": ", read("half." .. extension, bytes:sub(1, #bytes // 2)))
      end
    end)
    h.fails("cut short", read("half.las", samples.las(2, h.fill(40, { 1, 2, 3 })):sub(1, 700)))
    h.fails("promises 3 rows, but there are 2", read("half.pts", "3\n1 2 3\n4 5 6\n"))
  end)

  it("writes no field name as a formula", function()
    assert(rich:write(h.path "cloud.csv"))
    assert.matches(",%3Dmy field%2C 100%25_0,", h.load(h.path "cloud.csv"), 1, true)
  end)

  it("leaves the old file whole when writing fails #unsanitized", function()
    local path = h.save("old.ply", "old")
    local write = h.script(("print(pc.cloud.new(('\\0'):rep(1200000), { type = 'f32' }):write(%q))"):format(path))
    assert.matches("^nil.*old.ply: File too large", h.succeed("trap '' XFSZ; ulimit -f 8; " .. write))
    assert.are.equal("old", h.load(path))
    assert.does_not.match("%.planecut%-", h.succeed("ls -A " .. h.path ""))
    h.succeed("ln -s /dev/full " .. h.path "full.pcd")
    h.fails("No space left", rich:write(h.path "full.pcd"))
    h.fails("No such file", rich:write(h.path "nowhere/a.pcd"))
    h.fails("is written as", rich:write(h.path "cloud.e57"))
  end)

  it("writes through a link, and keeps the file's mode", function()
    h.succeed(("cd %s && echo > real.ply && chmod 640 real.ply && ln -s real.ply link.ply"):format(h.path ""))
    assert(rich:write(h.path "link.ply"))
    assert.are.equal(#rich, #pc.cloud.read(h.path "real.ply"))
    assert.are.equal("640\n", h.succeed("stat -c %a " .. h.path "real.ply"))
  end)
end)

describe("a file of release 0.2.0", function()
  it("opens whole", function()
    local model = assert(pc.cloud.read "spec/stored/0.2.0-binary.pcd")
    assert.are.same({ { 500000.001, 5500000.002, 300 }, 24, 18 }, { model:viewpoint(), model:size() })
    assert.are.same({ 499998.60212738608, 5499998.968050744, 303.31740498542786 }, { model:point(1) })
    assert.are.same(
      { { 2, 4, 6 }, 0.25, 2 },
      { model:field("colour")[2], model:field("odd name")[2], model:field("label")[2] }
    )
    local count = 0
    for name in require("lfs").dir "spec/stored" do
      local path = "spec/stored/" .. name
      if name:find "labels" then
        assert.are.same(model:field("label"), assert(pc.labels.read(path)):values(), name)
      elseif name:find "^0" then
        local cloud = assert(pc.cloud.read(path))
        assert.is_true(model:pack() == cloud:pack() and #cloud:fields() == 3, name)
        for _, field in ipairs(model:fields()) do
          assert.are.same(model:field(field.name), cloud:field(field.name), name)
        end
        if name:find "%.p" then
          assert.are.same({ model:viewpoint(), model:size() }, { cloud:viewpoint(), cloud:size() })
        end
      end
      count = count + (name:find "^0" and 1 or 0)
    end
    assert.are.equal(12, count)
  end)
end)

describe("colour", function()
  for name, bytes in pairs {
    ["bytes.csv"] = "x,y,z,r,g,b\n1,2,3,255,51,0\n",
    ["decimals.csv"] = "x,y,z,r,g,b\n1,2,3,255.0,51.0,0.0\n",
    ["repeated.csv"] = "x,y,z,red,green,blue\n1,2,3,65535,13107,0\n",
    ["shifted.csv"] = "x,y,z,red,green,blue\n1,2,3,65280,13056,0\n",
    ["unit.xyzrgb"] = "1 2 3 1 0.2 0\n",
    ["scan.pts"] = "1\n1 2 3 255 51 0\n",
    ["floats.ply"] = "ply\nformat ascii 1.0\nelement vertex 1\n"
      .. ("x y z red green blue "):gsub("(%a+) ", "property float %1\n")
      .. "end_header\n1 2 3 1 0.2 0\n",
  } do
    it("is three bytes from " .. name, function()
      local cloud = assert(read(name, bytes))
      assert.are.same({ { name = "colour", type = "u8", width = 3 } }, cloud:fields())
      assert.are.same({ { 255, 51, 0 } }, cloud:field("colour"))
    end)
  end

  it("keeps the low bytes of 16 bits, and leaves alone what is no colour", function()
    assert.are.same({ { 1, 255, 0 } }, read("a.csv", "x,y,z,r,g,b\n1,2,3,257,767,0\n"):field("colour_low"))
    assert.are.same({ -1 }, read("a.csv", "x,y,z,r,g,b\n1,2,3,-1,2,3\n"):field("r"))
    assert.are.same({ { 1, 0, 1 } }, read("a.csv", "x,y,z,r,g,b\n1,2,3,1,0,1\n"):field("colour"))
    assert.are.same({ { 255, 0, 255 } }, read("a.xyzrgb", "1 2 3 1 0 1\n"):field("colour"))
  end)

  it("is three bytes from a script too", function()
    local point = pc.cloud.new { 1, 2, 3 }
    assert.are.same({ { 255, 51, 0 } }, point:with("colour", { 1, 0.2, 0 }):field("colour"))
    h.raises("colours run from 0", point.with, point, "colour", { -1, 0.5, 0 })
  end)
end)

describe("PCD", function()
  it("takes padding, counts of 0 and 2, doubles, capitals and trailing bytes", function()
    local header = "VERSION .7\nFIELDS X _ Y none Z pair _\nSIZE 8 1 4 4 4 2 1\n"
      .. "TYPE F U F F F I U\nCOUNT 1 3 1 0 1 2 1\nWIDTH 2\nDATA binary\n"
    local cloud =
      assert(read("A.PCD", header .. ("<dxxxffi2i2x"):rep(2):pack(1, 2, 3, -1, 2, 4.5, 5, 6, 3, 4) .. "\0\0\0"))
    assert.are.same({ POINTS, { { -1, 2 }, { 3, 4 } }, 1 }, { cloud:points(), cloud:field("pair"), #cloud:fields() })
  end)

  it("keeps a colour whose bits are a NaN", function()
    local header = "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nPOINTS 1\nDATA binary\n"
    local cloud = assert(read("a.pcd", header .. ("<fffI4"):pack(1, 2, 3, 0xFF800102)))
    assert.are.same({ { POINTS[1] }, { { 128, 1, 2 } } }, { cloud:points(), cloud:field("colour") })
  end)

  it("reads every digit of a number as strtod does", function()
    local uniform, lines, expected = require "planecut.sim.random"(1), {}, {}
    for i = 1, 30000 do
      local format = ({ "%.18e", "%.17g", "%.6e", "%.0f" })[i % 4 + 1]
      lines[i] = format:format(uniform(-9, 9) * 10 ^ (i % 23 - 5))
      expected[i] = ("d"):pack(tonumber(lines[i] .. (lines[i]:find "[.e]" and "" or ".0")))
    end
    lines[1], expected[1] = "9007199254740993.0", ("d"):pack(2 ^ 53) -- midway between two doubles
    local text = table.concat(lines, " "):gsub("(%S+ %S+ %S+) ", "%1\n")
    local header = "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nPOINTS 10000\nDATA ascii\n"
    assert.is_true(table.concat(expected) == read("a.pcd", header .. text):pack())
  end)

  it("names a bad line, and refuses counts that disagree", function()
    local header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA ascii\n"
    assert.are.same({ { 500000.123, 2, 3 }, POINTS[2] }, points("a.pcd", header .. "500000.123 2 3\r\n\r\n4.5 5 6"))
    h.fails('line 9: "five" is not a number', read("a.pcd", header .. "1 2 3\n4 five 6\n"))
    h.fails("more rows than its header counts", read("a.pcd", header .. "1 2 3\n4 5 6\n7 8 9\n"))
    h.fails("do not make POINTS 3", read("a.pcd", (header:gsub("POINTS 2", "POINTS 3"))))
  end)
end)

describe("PLY", function()
  it("takes CRLF, big-endian data, and lists before and among the vertices", function()
    assert.are.same(POINTS, points("a.ply", samples.PLY_MESH))
    local header = samples.PLY_MESH:match("^.*end_header\r\n"):gsub("binary_big_endian", "ascii")
    assert.are.same(POINTS, points("a.ply", header .. "3 0 1 1\r\n1 1 7 2 3\r\n4.5 0 5 6\r\n"))
  end)

  it("takes a line feed as the first byte of data", function()
    local header = "ply\nformat binary_little_endian 1.0\nelement vertex 1\n"
      .. "property uchar x\nproperty uchar y\nproperty uchar z\nend_header\n"
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      assert.are.same({ { 10, 13, 10 } }, points("a.ply", header:gsub("\n", ending) .. "\n\r\n"))
    end
  end)
end)

describe("VTK", function()
  it("takes version 5.1 with offsets, metadata, strings and cell data", function()
    local cloud = assert(read("a.vtk", samples.VTK_51))
    assert.are.same(
      { POINTS, { 0.5, 1.5 }, { { 1, 2 }, { 3, 4 } } },
      { cloud:points(), cloud:field("my heat"), cloud:field("pair") }
    )
    assert.are.equal(2, #cloud:fields())
  end)

  it("takes bits, and components without a name", function()
    local file = "# vtk DataFile Version 4.2\nt\n%s\nDATASET POLYDATA\nPOINTS 2 float\n%s\n"
      .. "METADATA\nCOMPONENT_NAMES\nfirst\n\nthird\n\nPOINT_DATA 2\nSCALARS seen bit\nLOOKUP_TABLE default\n%s\n"
    for _, parts in ipairs {
      { "ASCII", "1 2 3 4.5 5 6", "0 1" },
      { "BINARY", (">ffffff"):pack(1, 2, 3, 4.5, 5, 6), "\x40" },
    } do
      local cloud = assert(read("a.vtk", file:gsub("%%s", function()
        return table.remove(parts, 1)
      end) .. ""))
      assert.are.same({ POINTS, { 0, 1 } }, { cloud:points(), cloud:field("seen") })
    end
  end)

  it("takes version 3.0 with an empty title", function()
    assert.are.same(
      POINTS,
      points(
        "a.vtk",
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 2 double\n1 2 3\n4.5 5 6\nVERTICES 1 3\n2 0 1\n"
      )
    )
  end)
end)

describe("text", function()
  local function utf16(text)
    return "\xFF\xFE" .. text:gsub(".", "%0\0")
  end

  for name, bytes in pairs {
    ["a BOM and CRLF"] = "\xEF\xBB\xBFx,y,z\r\n1,2,3\r\n4.5,5,6\r\n",
    ["UTF-16 with tabs"] = utf16 "X\tY\tZ\r\n1\t2\t3\r\n4.5\t5\t6\r\n",
    ["CloudCompare's header and count"] = "//X,Y,Z\n2\n1,2,3\n4.5,5,6",
    ["columns in another order, with units"] = "z [m], y [m], x [m]\n3, 2, 1\n6, 5, 4.5\n",
    ["a title and blank rows"] = "Scan 12 of room 3\n\nx;y;z\n;;\n1;2;3\n\n4.5;5;6\n\n",
    ["decimal commas"] = "1,0;2,0;3\n4,5;5;6e0\n",
    ["decimal commas between blanks"] = "  1,0   2,0 3,0\n  4,5 5 6\n",
    ["quotes and names of points"] = '"id","Easting","Northing","Elevation"\n"P,1","1",2,3\nP2,"4,5",5,6\n',
    ["ParaView's header"] = '"Point:0","Point:1","Point:2"\n1,2,3\n4.5,5,6\n',
    ["a row of units, and banners"] = "#### scan 2 ####\nx,y,z\nm,m,m\n1,2,3\n########\n4.5,5,6\n",
    ["two scans of a PTS"] = "1\n1 2 3\n1\n4.5 5 6\n",
    ["comments and trailing separators"] = "# made today\n1,2,3,\n# more\n4.5,5,6,\n",
  } do
    it("reads " .. name, function()
      assert.are.same(POINTS, points("A.CSV", bytes))
    end)
  end

  for message, bytes in pairs {
    ['line 2: "" in column 2'] = "1,2,3\n1,,3\n",
    ['line 1: "1,,3"'] = "1,,3\n1,2,3\n",
    ["line 2 has 2 cells, not 3"] = "1 2 3\n4 5\n",
    ["line 2 has more than 3 cells"] = "1 2 3\n4 5 6 7\n",
    ['line 3: "#DIV/0!"'] = "x,y,z\n1,2,3\n#DIV/0!,5,6\n",
    ['line 2: "#N/A,2,3"'] = "x,y,z\n#N/A,2,3\n4,5,6\n",
    ['line 2: "#VALUE!"'] = "x,y,z,i\n1,2,3,#VALUE!\n1,2,3,4\n",
    ['line 3: "#N/A"'] = "x,y,z,name\n1,2,3,a\n#N/A,5,6,b\n",
    ['line 2: "#REF!,2,3,a"'] = "x,y,z,name\n#REF!,2,3,a\n4,5,6,b\n",
    ['line 2: "#N/A,#N/A,#N/A,a"'] = "x,y,z,name\n#N/A,#N/A,#N/A,a\n4,5,6,b\n",
    ['line 2: ",,,a"'] = "x,y,z,name\n,,,a\n4,5,6,b\n",
    ['line 1: "#N/A,2,3,a"'] = "#N/A,2,3,a\n4,5,6,b\n",
    ['line 2: "#BEZUG!"'] = "1;2;3;a\n#BEZUG!;5;6;b\n",
    ['line 2: "#####"'] = "1 2 3 a\n##### 5 6 b\n",
    ["line 2: column 4 has more digits than a double"] = "x,y,z,t\n1,2,3,1700000000123456789\n1,2,3,\n",
    ["if it is a matrix of depths, read it with a camera"] = (("1.5,"):rep(39) .. "2\n"):rep(30),
    ["another decimal mark"] = "1.5;2;3\n1,234;5;6\n",
    ["its header names 3 columns"] = "x,y,z\n1,5,2,5,3,5\n",
    ["does not name x, y and z"] = "id,a,b,c\n1,2,3,4\n",
    ["column 2 holds a number here"] = "1,oops,2,3\n4,5,6,7\n",
    ["has no line with 3 or more numbers"] = "hello\n",
    ["is empty"] = "",
  } do
    it("says: " .. message, function()
      h.fails(message, read("a.csv", bytes))
    end)
  end

  it("keeps every digit of a time", function()
    local cloud = assert(read("a.csv", "t,x,y,z,stamp\n1700000000123456789,1,2,3,1700000000.123456789\n5,1,2,3,0.5\n"))
    assert(pc.cloud.concatenate({ cloud:crop() }):write(h.path "b.csv"))
    for _, subject in ipairs { cloud, (pc.cloud.read(h.path "b.csv")) } do
      assert.are.same({ 1700000000123456789, 5 }, subject:field("t"))
      assert.are.same({ 1700000000123456789, 500000000 }, subject:field("stamp_ns"))
      assert.are.same({ 1700000000.123456789, 0.5 }, subject:field("stamp"))
    end
    assert.are.equal(cloud:pack "t", cloud:pack("t", "u64"))
  end)

  it("keeps columns of words, and writes them as text again", function()
    local cloud = assert(read("a.csv", 'name,x,y,z,note\nP1,1,2,3,\n"P,""2""",4,5,6,=1+1\nP1,7,8,9,a b\n'))
    local joined = pc.cloud.concatenate { cloud:select { false, true, false }, cloud }
    assert.are.same({ { 1, 2, 1, 2 }, { 'P,"2"', "P1" } }, { joined:field("name"), joined:words("name") })
    for _, name in ipairs { "b.xyz", "b.tsv", "b.csv" } do
      assert(cloud:write(h.path(name)))
      local back = assert(pc.cloud.read(h.path(name)))
      assert.are.same({ { "P1", 'P,"2"' }, { "=1+1", "a b" } }, { back:words("name"), back:words("note") })
      assert.are.same({ { 1, 2, 1 }, { 0, 1, 2 } }, { back:field("name"), back:field("note") })
    end
    assert.matches(',"\'=1+1"\n', h.load(h.path "b.csv"), 1, true)
    assert.is_nil(cloud:with("name", { 1, 2, 3 }):words("name"))
    assert.are.same({ "P1" }, read("a.csv", "P1,1,2,3\n"):words("column4"))
  end)

  it("names columns by option, or by what PTS means", function()
    assert.are.same(POINTS, points("a.txt", "9 3 2 1\n9 6 5 4.5\n", { columns = { "_", "z", "y", "x" } }))
    local scan = assert(read("a.pts", "1\n1 2 3 -9 10 20 30\n"))
    assert.are.same({ { -9 }, { { 10, 20, 30 } } }, { scan:field("intensity"), scan:field("colour") })
  end)
end)

describe("NumPy", function()
  it("takes Fortran order, big-endian values and more columns", function()
    local array = samples.npy(
      "{'descr': '>f8', 'fortran_order': True, 'shape': (2, 4), }",
      (">d"):rep(8):pack(1, 4.5, 2, 5, 3, 6, 7, 8)
    )
    assert.are.same(POINTS, points("a.npy", array))
    assert.are.same({ 7, 8 }, pc.cloud.read(h.path "a.npy"):field("column4"))
  end)

  it("takes records with sub-arrays, text and padding", function()
    local header = "{'descr': [('xyz', '<f4', (3,)), ('name', '<U1'), ('', '|V2'), ('ok', '|b1')], "
      .. "'fortran_order': False, 'shape': (2,), }"
    local cloud = assert(read("a.npy", samples.npy(header, ("<fffc6B"):rep(2):pack(1, 2, 3, "", 1, 4.5, 5, 6, "", 0))))
    assert.are.same({ POINTS, { 1, 0 } }, { cloud:points(), cloud:field("ok") })
  end)

  it("takes half-precision fields, times, and an archive's array", function()
    local header = "{'descr': [('xyz', '>f2', (3,)), ('t', '<M8[ns]')], 'fortran_order': False, 'shape': (1,), }"
    local array = samples.npy(header, (">I2I2I2<i8"):pack(0x3C00, 0x4000, 0x4200, 1700000000123456789))
    local cloud = assert(read("a.npz", samples.npz("scan", array)))
    assert.are.same({ { POINTS[1] }, { 1700000000123456789 } }, { cloud:points(), cloud:field("t") })
    h.fails("the option 'array' names one of: a b", read("a.npz", samples.npz("a", array, "b", array)))
    assert.are.equal(1, #pc.cloud.read(h.path "a.npz", { array = "b" }))
  end)

  it("refuses what is no list of points", function()
    h.fails(
      "transpose it",
      read("a.npy", samples.npy("{'descr': '|u1', 'fortran_order': False, 'shape': (3, 50), }", ("x"):rep(150)))
    )
    h.fails('the type "|O"', read("a.npy", samples.npy("{'descr': '|O', 'fortran_order': False, 'shape': (3,), }", "")))
  end)
end)

describe("bare floats", function()
  local function scan(width, extra)
    local uniform = require "planecut.sim.random"(width)
    return table.concat(h.fill(120 * width, function(i)
      local column = (i - 1) % width
      return ("<f"):pack(column < 3 and uniform(1, 2) * 3 ^ column or uniform(0, extra))
    end))
  end

  it("are KITTI's or nuScenes' by their name, with the sensor at the origin", function()
    assert.are.same(POINTS, points("a.bin", ("<f"):rep(8):pack(1, 2, 3, 0.5, 4.5, 5, 6, 0)))
    for name, width in pairs { ["a.bin"] = 4, ["a.pcd.bin"] = 5 } do
      local cloud = assert(read(name, scan(width, 1)))
      assert.are.same({ 120, width - 3, { 0, 0, 0 } }, { #cloud, #cloud:fields(), cloud:viewpoint() })
    end
  end)

  it("are never read at the wrong width", function()
    for _, width in ipairs { 3, 5, 6, 7, 9 } do
      h.fails(("seems to have %d floats a point"):format(width), read("a.bin", scan(width, 1)))
    end
    h.fails("no KITTI scan", read("a.bin", ("<dddd"):pack(0.1, 0.7, math.pi, 0.4):rep(9)))
    h.fails("is cut short", read("a.bin", scan(4, 1):sub(1, -3)))
    local room = assert(read("a.bin", scan(6, 1), { columns = { "x", "y", "z", "r", "g", "b" } }))
    assert.are.same({ 120, "colour" }, { #room, room:fields()[1].name, room:viewpoint() })
  end)
end)

describe("PTX", function()
  it("has its grid and its pose, and holes for zeros", function()
    local cloud = assert(read("a.ptx", samples.PTX))
    assert.are.same({ { 10, 20, 30 }, 3, 2 }, { cloud:viewpoint(), cloud:size() })
    assert.are.same({ { 1, 1, 0, 1, 1, 1 }, 9, 21, 32 }, { cloud:inside():values(), cloud:point(6) })
    assert.are.same({ 0.25, { 4, 5, 6 } }, { cloud:field("intensity")[1], cloud:field("colour")[2] })
    h.near({ math.sqrt(0.5), 0, 0, math.sqrt(0.5) }, cloud:orientation(), 1e-12)
    h.fails("scan 1 promises 6 points, but has 5", read("a.ptx", (samples.PTX:gsub("[^\n]*\n$", ""))))
  end)

  it("gives all scans as one cloud, or one with its own pose", function()
    local both = samples.PTX .. samples.PTX:gsub("10 20 30", "0 0 7"):gsub("\n", "\r\n")
    local cloud = assert(read("a.txt", both))
    assert.are.same({ 12, 2 }, { #cloud, cloud:field("scan")[7], cloud:viewpoint() })
    assert.are.same({ 0, 0, 7 }, read("a.ptx", both, { scan = 2 }):viewpoint())
    h.fails("there is no scan 3", read("a.ptx", both, { scan = 3 }))
    h.fails("the option 'scan' has no use", read("a.xyz", "1 2 3", { scan = 1 }))
  end)
end)

describe("OBJ and COLMAP", function()
  it("give vertices with their colours and normals", function()
    local cloud = assert(read("a.obj", samples.OBJ))
    assert.are.same({ POINTS, { 255, 0, 51 }, 0, 1, 0 }, { cloud:points(), cloud:field("colour")[1], cloud:normal(2) })
    assert.are.equal(1, #read("a.obj", samples.OBJ .. "f 1//2 2//2 1//2\n"):fields())
    h.fails('line 2: "v 1 2"', read("a.obj", "v 1 2 3\nv 1 2\n"))
    h.fails("the option 'columns' has no use", read("a.obj", samples.OBJ, { columns = { "x", "y", "z" } }))
  end)

  it("give a model's points with their tracks' lengths", function()
    local cloud = assert(read("model.txt", samples.COLMAP))
    assert.are.same({ POINTS, { 7, 9 }, { 3, 2 } }, { cloud:points(), cloud:field("id"), cloud:field("track_length") })
    assert.are.same({ { 10, 20, 30 }, { 0.5, 1.5 } }, { cloud:field("colour")[1], cloud:field("error") })
    h.fails("line 4: ", read("points3D.txt", samples.COLMAP:sub(1, -4)))
  end)
end)

describe("other files", function()
  it("are refused by their format's name, with a tool that converts them", function()
    h.fails("is an E57 file, which planecut does not read: convert it with `pdal", read("a", "ASTM-E57\1\0"))
    h.fails("is an STL mesh, which planecut does not read: export it as PLY with MeshLab", read("a.STL", "solid a"))
    h.fails("is a ROS bag", pc.image.read(h.save("a.bag", "#ROSBAG V2.0\n")))
    h.fails("pass it as a frame's camera", read("a.json", '{"cam_K": [572, 0, 325, 0, 573, 242, 0, 0, 1]}'))
    h.fails("is a spreadsheet", read("a.xlsx", samples.npz("sheet", "")))
    h.fails("colmap model_converter", read("points3D.bin", ("\0"):rep(16)))
    h.fails("read it with pc.image.read", read("a.pgm", "P5 1 1 255\na"))
  end)

  it("come from standard input as -", function()
    local function piped(bytes, options)
      local code = ("print(assert(pc.cloud.read('-', %s)):point(2))"):format(options)
      return h.succeed(("cat %s | %s"):format(h.save("piped", bytes), h.script(code)))
    end
    assert.are.equal("4.5\t5.0\t6.0\n", piped(samples.PLY_MESH, "nil"))
    assert.are.equal("4.5\t5.0\t6.0\n", piped(("<ffffff"):pack(1, 2, 3, 4.5, 5, 6), "{ columns = { 'x', 'y', 'z' } }"))
  end)
end)
