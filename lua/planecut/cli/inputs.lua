-- From the command's arguments to its inputs: folders, standard input, and the flags for reading.
local core = require "planecut.core"
local files = require "planecut.base.files"
local lfs = require "lfs"
local options = require "planecut.base.options"
local terminal = require "planecut.cli.terminal"

local inputs = {}

local must = terminal.must
local NAMES_SHOWN = 5 -- for each reason to leave files out
local BLOCK, MOST_BLOCKS = 1 << 20, 16 << 10 -- standard input may be as large as a file

inputs.FRAME_FLAGS = { "camera", "depth_scale", "radial", "rectified", "unrectified", "rescale", "rescale_from" }
local CLOUD_FLAGS = { "columns", "scan", "viewpoint" }

---@param folder string
---@param left_out { name: string, reason: string }[]
local function report(folder, left_out)
  local groups = {}
  for _, file in ipairs(left_out) do
    if not groups[file.reason] then
      groups[#groups + 1], groups[file.reason] = file.reason, {}
    end
    table.insert(groups[file.reason], file.name)
  end
  for _, reason in ipairs(groups) do
    local names = groups[reason]
    local shown = table.concat(names, ", ", 1, math.min(#names, NAMES_SHOWN))
    local more = #names > NAMES_SHOWN and (" and %d more"):format(#names - NAMES_SHOWN) or ""
    terminal.complain(("%s: left out %s%s (%s)"):format(folder, shown, more, reason))
  end
end

---Replaces each folder by its data files, and reports the rest.
---@param args table
---@return string[] paths
---@return boolean complete
function inputs.expand(args)
  local paths, complete = {}, true
  for _, path in ipairs(args.files) do
    ---@type string[]?, any
    local listed, detail = { path }, {}
    if path ~= "-" and files.is_folder(path) then
      listed, detail = files.list(path, args.command == "info" or args.command == "convert")
    end
    if listed then
      report(path, detail)
      table.move(listed, 1, #listed, #paths + 1, paths)
    end
    if not listed or #listed == 0 then
      complete = false
      terminal.complain(listed and path .. ": holds no range image or cloud" or detail)
    end
  end
  return paths, complete
end

---The name that stands for an input in the names of outputs, with its extension.
---@param args table
---@param path string
---@return string
function inputs.name(args, path)
  if path ~= "-" then return path:match("[^/]*$") end
  return args.format and "stdin." .. args.format or "stdin"
end

---@param args table
---@param flags string[]
---@param takers string
---@return string? problem
function inputs.refuse_flags(args, flags, takers)
  for _, flag in ipairs(flags) do
    if args[flag] then return ("--%s is for %s"):format(flag:gsub("_", "-"), takers) end
  end
end

---Names a flag that no input would heed.
---@param args table
---@param paths string[]
---@return string? problem
function inputs.check(args, paths)
  local kinds, piped = {}, 0
  for _, path in ipairs(paths) do
    kinds[files.kind(inputs.name(args, path)) or "either"] = true
    piped = piped + (path == "-" and 1 or 0)
  end
  if piped > 1 then return "standard input can be read only once" end
  if #paths == 0 then return nil end
  local frames = kinds.frame or kinds.either and not args.columns
  return piped == 0 and inputs.refuse_flags(args, { "format" }, "standard input, which is named by -")
    or not frames and inputs.refuse_flags(args, inputs.FRAME_FLAGS, "depth frames, and no input is one")
    or not (kinds.cloud or kinds.either) and inputs.refuse_flags(args, CLOUD_FLAGS, "clouds, and no input is one")
    or nil
end

---@param args table
---@return planecut.DepthOptions
function inputs.depth_options(args)
  local depth = {
    camera = args.camera,
    depth_scale = args.depth_scale,
    min_depth = args.min_depth,
    max_depth = args.max_depth,
    radial = args.radial,
    rectified = args.rectified,
    rescale = args.rescale_from or args.rescale,
  }
  if args.unrectified then depth.rectified = false end
  return depth
end

---@param args table
---@param input string as it was named
---@param path string
---@return planecut.Image|planecut.Cloud|nil data
---@return string? message
local function read_file(args, input, path)
  local reading = { columns = args.columns, scan = args.scan, array = args.array }
  local whole = args.command == "convert" and files.kind(path) == "grid" and not (args.min_depth or args.max_depth)
  if whole then return core.cloud.read(path, reading) end -- a range image has no fields
  local data, message = files.read(path, inputs.depth_options(args), reading)
  if options.kind(data) ~= "Cloud" then return data, message end
  ---@cast data planecut.Cloud
  local alone = #args.files == 1 and args.files[1] == input -- so no other input can heed the flags
  local problem = alone and inputs.refuse_flags(args, inputs.FRAME_FLAGS, "depth frames, and this is a cloud")
  if problem then return nil, path .. ": " .. problem end
  return args.viewpoint and data:with_viewpoint(args.viewpoint) or data
end

---A pipe goes through a temporary file: it may be read twice, and some formats are known only by extension.
---@param args table
---@param input string
---@param pipe file*
---@return planecut.Image|planecut.Cloud
local function read_pipe(args, input, pipe)
  local spool <close> = setmetatable({ path = os.tmpname() }, {
    __close = function(made)
      os.remove(made.path)
    end,
  })
  local file <close>, blocks = must(io.open(spool.path, "wb")), 0
  for block in pipe:lines(BLOCK) do
    blocks = blocks + 1
    must(blocks <= MOST_BLOCKS or nil, input .. ": is past the limit of 16 GiB")
    must(file:write(block))
  end
  must(file:flush())
  local named = spool.path .. "." .. inputs.name(args, input)
  must(os.rename(spool.path, named))
  spool.path = named
  local data, message = read_file(args, input, named)
  return must(data, message and (message:gsub(named:gsub("%p", "%%%0"), { [named] = input })))
end

---Raises.
---@param args table
---@param input string
---@return planecut.Image|planecut.Cloud
function inputs.read(args, input)
  if input == "-" then return read_pipe(args, input, io.stdin) end
  if lfs.attributes(input, "mode") ~= "named pipe" then return must(read_file(args, input, input)) end
  local pipe <close> = must(io.open(input, "rb"))
  return read_pipe(args, input, pipe)
end

return inputs
