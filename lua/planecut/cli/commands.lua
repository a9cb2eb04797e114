-- What each command does with one file. Each returns the text to print, and raises on failure.
local files = require "planecut.base.files"
local options = require "planecut.base.options"
local outputs = require "planecut.cli.outputs"
local pc = require "planecut"
local text = require "planecut.base.text"

local commands = {}

-- Every key is listed, since the order of any other would change from run to run.
local KEYS = [[
  file error kind width height points valid min max viewpoint fields noise planes k at_bound candidates clusters
  label normal d centroid count rms area name type
]]
local KEY_ORDER = {}
for key in KEYS:gmatch("%S+") do
  KEY_ORDER[#KEY_ORDER + 1] = key
end

local PLANE_COLUMNS = { "label", "nx", "ny", "nz", "d", "count", "rms", "area" }
local CLUSTER_COLUMNS = { "label", "count", "x", "y", "z" }

commands.CSV_HEADERS = {
  planes = "file," .. table.concat(PLANE_COLUMNS, ",") .. "\n",
  clusters = "file," .. table.concat(CLUSTER_COLUMNS, ",") .. "\n",
}

---As assert, without a place in our source.
---@generic T
---@param value T?
---@param message? string
---@return T
local function must(value, message)
  return value or error(message, 0)
end

---@param value table
---@return string
function commands.json(value)
  return require("dkjson").encode(value, { keyorder = KEY_ORDER }) .. "\n"
end

---@param args table
---@param path string
---@return planecut.Image|planecut.Cloud
local function read(args, path)
  local depth = {
    camera = args.camera,
    depth_scale = args.depth_scale,
    min_depth = args.min_depth,
    max_depth = args.max_depth,
    radial = args.radial,
  }
  return must(files.read(path, depth, args.columns))
end

---@param data planecut.Image|planecut.Cloud
---@return planecut.Cloud
local function as_cloud(data)
  return options.kind(data) == "Image" and data:cloud() or data --[[@as planecut.Cloud]]
end

---@param args table
---@param path string
---@param result planecut.Result
local function write_outputs(args, path, result)
  if args.labels then
    must(result.labels:write(must(outputs.path(args, "labels", path, result.labels:size() and 1 or 2))))
  end
  if args.picture then must(pc.draw(must(outputs.path(args, "picture", path)), result)) end
  if args.cloud then must(result:coloured():write(must(outputs.path(args, "cloud", path)))) end
end

---Rows of numbers as CSV, or as a readable table under a title.
---@param args table
---@param path string
---@param title string
---@param columns string[]
---@param rows number[][]
---@return string
local function tabulate(args, path, title, columns, rows)
  ---@type any[] lines of CSV, or rows of cells
  local lines = { not args.csv and columns or nil }
  for _, row in ipairs(rows) do
    local cells = {}
    for c, value in ipairs(row) do
      cells[c] = text.number(math.type(value) == "integer" and "%d" or args.csv and "%.15g" or "%.4f", value)
    end
    lines[#lines + 1] = args.csv and text.csv(path) .. "," .. table.concat(cells, ",") .. "\n" or cells
  end
  if args.csv then return table.concat(lines) end
  return ("%s: %s\n%s"):format(text.printable(path), title, #rows > 0 and text.columns(lines, 0) or "")
end

---@param args table
---@param path string
---@return string
function commands.planes(args, path)
  local result = pc.planes(read(args, path), { min_size = args.min_size, method = args.method })
  write_outputs(args, path, result)
  if args.outlines then must(result:write_outlines(must(outputs.path(args, "outlines", path)))) end
  local planes, rows = {}, {}
  for k, p in ipairs(result:find()) do
    planes[k] = {
      label = p.label,
      normal = p.normal,
      d = p.d,
      centroid = p.centroid,
      count = p.count,
      rms = p.rms,
      area = p:area(),
    }
    rows[k] = { p.label, p.normal[1], p.normal[2], p.normal[3], p.d, p.count, p.rms, p:area() + 0.0 }
  end
  if args.json then
    return commands.json { file = text.printable(path), planes = planes, noise = result.noise.sigma }
  end
  return tabulate(args, path, ("%d planes in %.1f ms"):format(#planes, 1000 * result.times.total), PLANE_COLUMNS, rows)
end

---@param args table
---@param path string
---@return string
function commands.clusters(args, path)
  local data = read(args, path)
  local found = pc.clusters(data, { k_max = args.k_max, restarts = args.restarts, seed = args.seed })
  local result, clusters, rows = pc.result(data, found.labels), {}, {}
  write_outputs(args, path, result)
  if args.plot then must(pc.draw(must(outputs.path(args, "plot", path)), found.sweep, { title = path })) end
  for k, cluster in ipairs(result.planes) do
    clusters[k] = { label = k, count = cluster.count, centroid = cluster.centroid }
    rows[k] = { k, cluster.count, table.unpack(cluster.centroid or { 0 / 0, 0 / 0, 0 / 0 }) }
  end
  local sweep = found.sweep
  if args.json then
    return commands.json {
      file = text.printable(path),
      k = found.k,
      clusters = clusters,
      candidates = sweep.candidates,
      at_bound = sweep.at_bound,
    }
  end
  local title = ("%d clusters%s"):format(found.k, sweep.at_bound and " (the most tried: raise --k-max)" or "")
  return tabulate(args, path, title, CLUSTER_COLUMNS, rows)
end

---@param args table
---@param path string
---@return string
function commands.info(args, path)
  local data = read(args, path)
  local cloud, name = as_cloud(data), text.printable(path)
  local valid = cloud:inside():counts()[1] or 0
  local facts = { file = name, kind = options.kind(data):lower(), points = #cloud, valid = valid }
  facts.width, facts.height = cloud:size()
  facts.min, facts.max = cloud:bounds()
  facts.fields, facts.viewpoint = cloud:fields(), cloud:viewpoint()
  local lines = { ("%s: %s, %d valid"):format(name, text.printable(data), facts.valid) }
  for k = 1, facts.min and 3 or 0 do
    lines[#lines + 1] = ("  %s from %.9g to %.9g"):format(("xyz"):sub(k, k), facts.min[k], facts.max[k])
  end
  for _, field in ipairs(facts.fields) do
    field.name = text.printable(field.name)
    lines[#lines + 1] = ("  %s: %d x %s"):format(field.name, field.width, field.type)
  end
  return args.json and commands.json(facts) or table.concat(lines, "\n") .. "\n"
end

---@param args table
---@param path string
---@return string
function commands.convert(args, path)
  local target = must(outputs.path(args, "output", path))
  -- Two files that a shell pattern matched look like an input and an output.
  local same_format = target:lower():match("%.[^./]*$") == path:lower():match("%.[^./]*$")
  if not args.force and same_format and files.exists(target) then
    error(target .. ": exists, and has the input's format; --force replaces it", 0)
  end
  must(as_cloud(read(args, path)):write(target, { encoding = args.encoding }))
  return ""
end

return commands
