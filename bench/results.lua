-- What surfaces, objects and outlines cost, as multiples of pc.planes on the same data.
local pc = require "planecut"
local tools = require "bench.tools"

local function ratios(data)
  local result = pc.planes(data)
  local floor = result:floor() or result.planes[1] or pc.plane.new { 0, 0, 1, 0 }
  local function time(work)
    return tools.times(work)[1]
  end
  local planes = time(function()
    pc.planes(data)
  end)
  local surfaces = time(function()
    pc.surfaces(data)
  end)
  local objects = time(function()
    result:objects(floor)
  end)
  local outlines = time(function() -- a result remembers them, so this includes the fit of a new one
    for _, plane in ipairs(pc.result(result.source, result.labels).planes) do
      plane:outline()
    end
  end)
  return surfaces / planes, objects / planes, outlines / planes
end

local row = tools.table("Times pc.planes: median, worst", "Inputs", "pc.surfaces", "objects", "All outlines")
for _, set in ipairs { { "real/sensors", pc.simulate.image }, { "real/scans", pc.simulate.cloud } } do
  local columns = { {}, {}, {} }
  for k, input in ipairs(tools.inputs(table.unpack(set))) do
    columns[1][k], columns[2][k], columns[3][k] = ratios(input.data)
  end
  local count = #columns[1]
  for k, column in ipairs(columns) do
    table.sort(column)
    columns[k] = ("%.1f, %.1f"):format(column[count // 2 + 1], column[count])
  end
  row(tools.DATA and set[1] or "simulated", count, table.unpack(columns))
end
