-- Small files in the formats that planecut reads but does not write.
local samples = {}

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

function samples.npz(name, npy)
  local packed, file = stored_block(npy), name .. ".npy"
  local common = ("<I2I2I2I4I4I4I4I2I2"):pack(20, 0, 8, 0, crc32(npy), #packed, #npy, #file, 0)
  local member = "PK\3\4" .. common .. file .. packed
  local entry = "PK\1\2\20\0" .. common .. ("\0"):rep(14) .. file
  return member .. entry .. "PK\5\6" .. ("<I4I2I2I4I4I2"):pack(0, 1, 1, #entry, #member, 0)
end

-- LAS 1.4 with point format 7, a zero legacy count and one described extra float; or 1.2 with format 1.
function samples.las(minor, points, format)
  local new, records = minor == 4, {}
  for i, p in ipairs(points) do
    local start = ("<i4i4i4I2"):pack(p[1], p[2], p[3], 10 * i)
    records[i] = new and start .. ("<BBBBi2I2dI2I2I2f"):pack(0x21, 0, 6, 0, 0, 0, i, 1, 2, 3, i / 2)
      or start .. ("<BBbBI2d"):pack(0x11, 0x86, 0, 0, 0, i)
  end
  local extra = new and ("<I2c16I2I2c32"):pack(0, "LASF_Spec", 4, 192, "") .. ("<I2BBc188"):pack(0, 9, 0, "width") or ""
  local size = new and 375 or 227
  local header = ("c24BBc68"):pack("LASF", 1, minor, "")
    .. ("<I2I4I4BI2I4c20"):pack(
      size,
      size + #extra,
      new and 1 or 0,
      format or new and 7 or 1,
      #records[1],
      new and 0 or #points,
      ""
    )
    .. ("<ddddddc48"):pack(0.001, 0.001, 0.001, 500000, 5500000, 300, "")
    .. (new and ("<c20I8c120"):pack("", #points, "") or "")
  return header .. extra .. table.concat(records)
end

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
