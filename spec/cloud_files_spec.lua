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
    each_format(function(path, options)
      for _, cloud in ipairs { rich, utm, pc.cloud.new {}, pc.cloud.new { { 1e-30, -1e30, 0.1 } } } do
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
      if extension == "pcd" or extension == "ply" then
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

  it("keeps invalid points in place", function()
    each_format(function(path, options)
      assert(pc.cloud.new({ 0 / 0, 0, 0, 1, 2, 3, math.huge, 0, 0 }):write(path, options))
      assert.are.same({ 0, 1, 0 }, pc.cloud.read(path):inside():values())
    end)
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
    assert.does_not.match("planecut", h.succeed("ls -A " .. h.path ""))
    h.succeed("ln -s /dev/full " .. h.path "full.pcd")
    h.fails("No space left", rich:write(h.path "full.pcd"))
    h.fails("No such file", rich:write(h.path "nowhere/a.pcd"))
    h.fails("is written as", rich:write(h.path "cloud.las"))
  end)

  it("writes through a link, and keeps the file's mode", function()
    h.succeed(("cd %s && echo > real.ply && chmod 640 real.ply && ln -s real.ply link.ply"):format(h.path ""))
    assert(rich:write(h.path "link.ply"))
    assert.are.equal(#rich, #pc.cloud.read(h.path "real.ply"))
    assert.are.equal("640\n", h.succeed("stat -c %a " .. h.path "real.ply"))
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

  it("refuses what is no list of points", function()
    h.fails(
      "transpose it",
      read("a.npy", samples.npy("{'descr': '|u1', 'fortran_order': False, 'shape': (3, 50), }", ("x"):rep(150)))
    )
    h.fails('the type "|O"', read("a.npy", samples.npy("{'descr': '|O', 'fortran_order': False, 'shape': (3,), }", "")))
  end)
end)

describe("LAS and KITTI", function()
  it("scale the points, also with a zero legacy count", function()
    for _, minor in ipairs { 2, 4 } do
      local cloud = assert(read("a.las", samples.las(minor, { { 1, 2, 3 }, { -1000, 0, 7 } })))
      h.near({ { 500000.001, 5500000.002, 300.003 }, { 499999, 5500000, 300.007 } }, cloud:points(), 1e-9)
      assert.are.same(
        { { 10, 20 }, { 6, 6 }, { 2, 2 } },
        { cloud:field("intensity"), cloud:field("classification"), cloud:field("number_of_returns") }
      )
    end
    assert.are.same({ 0.5, 1 }, pc.cloud.read(h.path "a.las"):field("width"))
    h.fails("is LAZ", read("a.laz", samples.las(2, { { 1, 2, 3 } }, 129)))
  end)

  it("read a scan, and refuse another layout", function()
    assert.are.same(POINTS, points("a.bin", ("<f"):rep(8):pack(1, 2, 3, 0.5, 4.5, 5, 6, 0)))
    h.fails("no KITTI scan", read("a.bin", ("<fffff"):pack(-1, -2, -3, 9, 1):rep(4)))
  end)
end)
