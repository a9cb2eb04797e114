-- Small files as other tools write them.
local samples = {}

-- `test` if the build has an optional module, and otherwise `skip`.
function samples.if_built(module, test, skip)
  return package.searchpath("planecut." .. module, package.cpath) and test or skip
end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for i = 1, #bytes do
    crc = crc ~ bytes:byte(i)
    for _ = 1, 8 do
      crc = (crc >> 1) ~ (0xEDB88320 * (crc & 1))
    end
  end
  return crc ~ 0xFFFFFFFF
end

local function stored_block(bytes)
  return ("<BI2I2"):pack(1, #bytes, #bytes ~ 0xFFFF) .. bytes
end

local function zlib(bytes)
  local a, b = 1, 0
  for i = 1, #bytes do
    a = (a + bytes:byte(i)) % 65521
    b = (b + a) % 65521
  end
  return "\x78\1" .. stored_block(bytes) .. (">I2I2"):pack(b, a)
end

function samples.png_chunk(name, body)
  return (">I4"):pack(#body) .. name .. body .. (">I4"):pack(crc32(name .. body))
end

-- `rows` are the scan lines' bytes, without their filter.
function samples.png(header, rows, extra)
  local ihdr = (">I4I4BBBBB"):pack(
    header.width,
    header.height,
    header.bits,
    header.kind or 0,
    0,
    0,
    header.interlace or 0
  )
  return "\x89PNG\r\n\x1A\n"
    .. samples.png_chunk("IHDR", ihdr)
    .. (extra or "")
    .. samples.png_chunk("IDAT", zlib("\0" .. table.concat(rows, "\0")))
    .. samples.png_chunk("IEND", "")
end

function samples.npy(header, body)
  return "\x93NUMPY\1\0" .. ("<s2"):pack(header .. "\n") .. body
end

-- Takes a name and an .npy file for each array.
function samples.npz(...)
  local members, entries, count = "", "", select("#", ...) // 2
  for k = 1, count do
    local name, npy = select(2 * k - 1, ...)
    local packed, file = stored_block(npy), name .. ".npy"
    local common = ("<I2I2I2I4I4I4I4I2I2"):pack(20, 0, 8, 0, crc32(npy), #packed, #npy, #file, 0)
    entries = entries .. "PK\1\2\20\0" .. common .. ("<c10I4"):pack("", #members) .. file
    members = members .. "PK\3\4" .. common .. file .. packed
  end
  return members .. entries .. "PK\5\6" .. ("<I4I2I2I4I4I2"):pack(0, count, count, #entries, #members, 0)
end

function samples.las_record(user, id, body, extended)
  return (extended and "<I2c16I2I8c32" or "<I2c16I2I2c32"):pack(0, user, id, #body, "") .. body
end

-- A description of extra bytes. `no_data` is packed.
function samples.las_extra(name, code, no_data, scale)
  local options = (no_data and 1 or 0) | (scale and 8 or 0)
  return ("<I2BBc36c72dc72"):pack(0, code, options, name, no_data or "", scale or 0, "")
end

-- A file in millimetres from (500000, 5500000, 300), from lists of packed points and records.
-- Version 1.4 has a zero legacy count.
function samples.las_file(minor, format, points, before, after)
  local size, records, body = ({ 227, 227, 235, 375 })[minor], table.concat(before or {}), table.concat(points)
  local start = size + #records
  local ending = after and start + #body or 0
  local header = ("c24BBc68"):pack("LASF", 1, minor, "")
    .. ("<I2I4I4BI2I4c20"):pack(size, start, #(before or {}), format, #points[1], minor < 4 and #points or 0, "")
    .. ("<ddddddc48"):pack(0.001, 0.001, 0.001, 500000, 5500000, 300, "")
    .. (minor == 3 and ("<I8"):pack(ending) or "")
    .. (minor == 4 and ("<I8I8I4I8c120"):pack(0, ending, #(after or {}), #points, "") or "")
  return header .. records .. body .. table.concat(after or {})
end

-- LAS 1.4 with point format 7 and one described extra float; or 1.2 with format 1.
function samples.las(minor, points)
  local new, records = minor == 4, {}
  for i, p in ipairs(points) do
    local start = ("<i4i4i4I2"):pack(p[1], p[2], p[3], 10 * i)
    records[i] = new and start .. ("<BBBBi2I2dI2I2I2f"):pack(0x21, 0, 6, 0, 0, 0, i, 1, 2, 3, i / 2)
      or start .. ("<BBbBI2d"):pack(0x11, 0x86, 0, 0, 0, i)
  end
  local extra = samples.las_record("LASF_Spec", 4, samples.las_extra("width", 9))
  return samples.las_file(minor, new and 7 or 1, records, new and { extra } or nil)
end

-- One strip of little-endian samples; `format` is 1 for unsigned integers and 3 for floats.
function samples.tiff(width, height, channels, format, bytes)
  local bits = 8 * #bytes // (width * height * channels)
  local tags = { 256, width, 257, height, 258, bits, 262, 1, 273, 8, 277, channels, 279, #bytes, 339, format }
  local directory = ("<I2"):pack(#tags // 2)
  for k = 1, #tags, 2 do
    directory = directory .. ("<I2I2I4I4"):pack(tags[k], 3, 1, tags[k + 1])
  end
  return "II*\0" .. ("<I4"):pack(8 + #bytes) .. bytes .. directory .. "\0\0\0\0"
end

-- One row of floats, not compressed. `channels` lists { name, value... } in the order of the names.
function samples.exr(channels)
  local function attribute(name, kind, value)
    return ("<zzs4"):pack(name, kind, value)
  end
  local list, row, box = "", "", ("<i4i4i4i4"):pack(0, 0, #channels[1] - 2, 0)
  for _, channel in ipairs(channels) do
    list = list .. ("<zi4i4i4i4"):pack(channel[1], 2, 0, 1, 1)
    row = row .. ("<f"):rep(#channel - 1):pack(table.unpack(channel, 2))
  end
  local header = "v/1\1\2\0\0\0"
    .. attribute("channels", "chlist", list .. "\0")
    .. attribute("compression", "compression", "\0")
    .. attribute("dataWindow", "box2i", box)
    .. attribute("displayWindow", "box2i", box)
    .. attribute("lineOrder", "lineOrder", "\0")
    .. attribute("pixelAspectRatio", "float", ("<f"):pack(1))
    .. attribute("screenWindowCenter", "v2f", ("<ff"):pack(0, 0))
    .. attribute("screenWindowWidth", "float", ("<f"):pack(1))
    .. "\0"
  return header .. ("<I8i4s4"):pack(#header + 8, 0, row)
end

-- A scan of 2 columns and 3 rows, turned a quarter about z and moved to (10, 20, 30).
samples.PTX = "2\n3\n10 20 30\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 30 1\n"
  .. "1 0 0 0.25 1 2 3\n1 0 1 0.5 4 5 6\n0 0 0 0.5 0 0 0\n1 1 0 0.5 7 8 9\n1 1 1 0.5 7 8 9\n1 1 2 0.5 7 8 9\n"

samples.OBJ = "# a mesh\nmtllib a.mtl\no thing\nv 1 2 3 1 0 0.2\nv 4.5 5 6 0 1 0 # last\n"
  .. "vt 0 0\nvn 0 0 1\nvn 0 1 0\nf 1/1/1 2/1/2 1/1/1\n"

samples.COLMAP = "# 3D point list with one line of data per point:\n# Number of points: 2\n"
  .. "7 1 2 3 10 20 30 0.5 1 11 2 12 3 13\n9 4.5 5 6 0 0 255 1.5 1 14 2 15\n"

-- A wall at z = 2, whose first column has no confidence.
function samples.swissranger(width, height)
  local sections = {
    {
      "Calibrated Distance",
      function()
        return 2
      end,
    },
    {
      "Calibrated xVector",
      function(column)
        return (width / 2 - column) / 100
      end,
    },
    {
      "Calibrated yVector",
      function(_, row)
        return (height / 2 - row) / 100
      end,
    },
    {
      "Amplitude",
      function()
        return 900
      end,
    },
    {
      "Confidence map",
      function(column)
        return column == 1 and 0 or 7
      end,
    },
  }
  local lines = {}
  for _, section in ipairs(sections) do
    lines[#lines + 1] = "% " .. section[1]
    for row = 1, height do
      local cells = {}
      for column = 1, width do
        cells[column] = ("%.4f"):format(section[2](column, row))
      end
      lines[#lines + 1] = table.concat(cells, "\t")
    end
  end
  return table.concat(lines, "\r\n") .. "\r\n% additional data / time stamp [ms]\r\n0\tnan\r\n"
end

samples.VTK_51 = [[
# vtk DataFile Version 5.1
vtk output
ASCII
DATASET UNSTRUCTURED_GRID
FIELD FieldData 1
note 1 1 string
a%20scan
POINTS 2 float
1 2 3 4.5 5 6
METADATA
INFORMATION 1
NAME L2_NORM_RANGE LOCATION vtkDataArray
DATA 2 3.7 9.0

CELLS 3 2
OFFSETS vtktypeint64
0 1 2
CONNECTIVITY vtktypeint64
0 1
CELL_TYPES 2
1
1
CELL_DATA 2
SCALARS owner int
LOOKUP_TABLE default
8 9
POINT_DATA 2
SCALARS my%20heat float 1
LOOKUP_TABLE default
0.5 1.5
FIELD FieldData 1
pair 2 2 int
1 2 3 4
]]

samples.PLY_MESH = "ply\r\nformat binary_big_endian 1.0\r\nelement face 1\r\nproperty list uchar int vertex_indices\r\n"
  .. "element vertex 2\r\nproperty float x\r\nproperty list uchar short tags\r\n"
  .. "property float y\r\nproperty double z\r\nend_header\r\n"
  .. (">Bi4i4i4 fBi2fd fBfd"):pack(3, 0, 1, 1, 1, 1, 7, 2, 3, 4.5, 0, 5, 6)

return samples
