-- What each command does with one file. Each returns the text to print, and raises on failure.
local inputs = require "planecut.cli.inputs"
local json = require "planecut.cli.json"
local options = require "planecut.base.options"
local outputs = require "planecut.cli.outputs"
local pc = require "planecut"
local text = require "planecut.base.text"

local commands = {}

local COLUMNS = {
  planes = "label,nx,ny,nz,d,count,rms,area,confidence",
  surfaces = "label,kind,count,x,y,z,dx,dy,dz,radius,rms",
  clusters = "label,count,x,y,z",
}

---@param command string
---@return string
function commands.csv_header(command)
  return "file," .. COLUMNS[command] .. "\n"
end

---@param data planecut.Image|planecut.Cloud
---@return planecut.Cloud
local function as_cloud(data)
  return options.kind(data) == "Image" and data:cloud() or data --[[@as planecut.Cloud]]
end

---@param args table
---@return table
local function cloud_options(args)
  return { encoding = args.encoding, type = args.doubles and "f64" or nil }
end

---@param args table
---@param path string
---@param result planecut.Result
local function write_outputs(args, path, result)
  outputs.write(args, "labels", path, function(target)
    return result.labels:write(target)
  end, not result.labels:size())
  outputs.write(args, "picture", path, function(target)
    return pc.draw(target, result)
  end)
  outputs.write(args, "cloud", path, function(target)
    local is_survey = target:lower():find("%.la[sz]$") -- which goes back to its GIS with its own colours
    local cloud = is_survey and result:cloud():with("label", result.labels) or result:coloured()
    return cloud:write(target, cloud_options(args))
  end)
  outputs.write(args, "outlines", path, function(target)
    return result:write_outlines(target)
  end)
  outputs.write(args, "model", path, function(target)
    return result:model():write(target)
  end)
end

---@param value number|string|nil
---@param exact boolean
---@return string
local function cell(value, exact)
  if type(value) ~= "number" then return value or "" end
  return text.number(math.type(value) == "integer" and "%d" or exact and "%.15g" or "%.4f", value)
end

---Rows as CSV, or as a readable table under a title. A row may lack some cells.
---@param args table
---@param path string
---@param title string
---@param rows table[]
---@return string
local function tabulate(args, path, title, rows)
  local columns, lines = {}, {}
  for name in COLUMNS[args.command]:gmatch("[^,]+") do
    columns[#columns + 1] = name
  end
  for r, row in ipairs(rows) do
    local cells = {}
    for c = 1, #columns do
      cells[c] = cell(row[c], args.csv)
    end
    lines[r] = args.csv and text.csv(path) .. "," .. table.concat(cells, ",") .. "\n" or cells
  end
  if args.csv then return table.concat(lines) end
  table.insert(lines, 1, columns)
  return ("%s: %s\n%s"):format(text.printable(path), title, #rows > 0 and text.columns(lines, 0) or "")
end

---@param args table
---@param path string
---@param pipeline fun(data: planecut.Image|planecut.Cloud, options: table): planecut.Result
---@return table facts as the JSON has them
---@return number milliseconds
local function segment(args, path, pipeline)
  local settings = { min_size = args.min_size, method = args.method, flatness = args.flatness }
  local result = pipeline(inputs.read(args, path), settings)
  write_outputs(args, path, result)
  local facts = result:table() --[[@as table]]
  facts.file = path
  for _, plane in ipairs(facts.planes) do
    plane.area = result.planes[plane.label]:area() + 0.0
  end
  return facts, 1000 * result.times.total
end

---@param args table
---@param path string
---@return string
function commands.planes(args, path)
  local facts, milliseconds = segment(args, path, pc.planes)
  if args.json then return json.line(facts) end
  local rows = {}
  for k, p in ipairs(facts.planes) do
    rows[k] = { p.label, p.normal[1], p.normal[2], p.normal[3], p.d, p.count, p.rms, p.area, p.confidence }
  end
  return tabulate(args, path, ("%d planes in %.1f ms"):format(#rows, milliseconds), rows)
end

---@param args table
---@param path string
---@return string
function commands.surfaces(args, path)
  local facts, milliseconds = segment(args, path, pc.surfaces)
  if args.json then return json.line(facts) end
  local rows = {}
  for _, list in ipairs { facts.planes, facts.surfaces } do
    for _, s in ipairs(list) do
      local x, y, z = table.unpack(s.centre or s.centroid)
      local dx, dy, dz = table.unpack(s.normal or s.axis or {})
      rows[#rows + 1] = { s.label, s.kind or "plane", s.count, x, y, z, dx, dy, dz, s.radius, s.rms }
    end
  end
  return tabulate(args, path, ("%d surfaces in %.1f ms"):format(#rows, milliseconds), rows)
end

---@param args table
---@param path string
---@return string
function commands.clusters(args, path)
  local data = inputs.read(args, path)
  local found = pc.clusters(data, { k_max = args.k_max, restarts = args.restarts, seed = args.seed })
  local result, sweep, clusters, rows = pc.result(data, found.labels), found.sweep, {}, {}
  write_outputs(args, path, result)
  outputs.write(args, "plot", path, function(target)
    return pc.draw(target, sweep, { title = path })
  end)
  for k, cluster in ipairs(result.planes) do
    clusters[k] = { label = k, count = cluster.count, centroid = cluster.centroid }
    rows[k] = { k, cluster.count, table.unpack(cluster.centroid or {}) }
  end
  if args.json then
    local facts = { file = path, k = found.k, clusters = clusters }
    facts.candidates, facts.at_bound = sweep.candidates, sweep.at_bound
    return json.line(facts)
  end
  local title = ("%d clusters%s"):format(found.k, sweep.at_bound and " (the most tried: raise --k-max)" or "")
  return tabulate(args, path, title, rows)
end

---@param args table
---@param path string
---@return string
function commands.info(args, path)
  local data = inputs.read(args, path)
  local cloud = as_cloud(data)
  local valid = cloud:inside():counts()[1] or 0
  local facts = { file = path, kind = options.kind(data):lower(), points = #cloud, valid = valid }
  facts.width, facts.height = cloud:size()
  facts.min, facts.max = cloud:bounds()
  facts.fields, facts.viewpoint = cloud:fields(), cloud:viewpoint()
  local lines = { ("%s: %s, %d valid"):format(text.printable(path), text.printable(data), facts.valid) }
  for k = 1, facts.min and 3 or 0 do
    lines[#lines + 1] = ("  %s from %.10g to %.10g"):format(("xyz"):sub(k, k), facts.min[k], facts.max[k])
  end
  for _, field in ipairs(facts.fields) do
    lines[#lines + 1] = ("  %s: %d x %s"):format(text.printable(field.name), field.width, field.type)
  end
  return args.json and json.line(facts) or table.concat(lines, "\n") .. "\n"
end

---@param args table
---@param path string
---@return string
function commands.convert(args, path)
  outputs.write(args, "output", path, function(target)
    return as_cloud(inputs.read(args, path)):write(target, cloud_options(args))
  end)
  return ""
end

return commands
