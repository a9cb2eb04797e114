-- Where each input's outputs go. None may land on an input or on another output, and none replaces a
-- file of the user's without --force.
local files = require "planecut.base.files"
local inputs = require "planecut.cli.inputs"
local lfs = require "lfs"
local marks = require "planecut.base.marks"
local terminal = require "planecut.cli.terminal"

local outputs = {}

-- In a folder, an output is named after its input, with one of these endings.
local ENDINGS = {
  labels = ".png",
  picture = ".picture.png",
  cloud = ".labelled.ply",
  outlines = ".outlines.ply",
  model = ".model.obj",
  plot = ".sweep.svg",
  output = ".ply",
}
local LABELS_WITHOUT_GRID = ".txt"
local FLAGS = { "labels", "picture", "cloud", "outlines", "model", "plot", "output" }

---@class planecut.Output
---@field flag string
---@field path string
---@field input string
---@field source string the input's name
---@field unsure? boolean whether it will be written under this name

---@param args table
---@param flag string
---@param input string
---@param ending? string
---@return planecut.Output
local function output_of(args, flag, input, ending)
  local path, source = args[flag], inputs.name(args, input)
  if path:find("{}", 1, true) then
    path = path:gsub("{}", { ["{}"] = files.stem(source) })
  elseif path:find("/$") or files.is_folder(path) then
    path = path:gsub("/+$", "") .. "/" .. files.stem(source) .. (ending or ENDINGS[flag])
  end
  return { flag = flag, path = path, input = input, source = source }
end

---What may be written for an input. Until it is read, its labels may or may not have a grid.
---@param args table
---@param input string
---@return planecut.Output[]
local function possible_outputs(args, input)
  local list = {}
  for _, flag in ipairs(FLAGS) do
    list[#list + 1] = args[flag] and output_of(args, flag, input) or nil
  end
  local kind = files.kind(inputs.name(args, input))
  local other = args.labels and kind ~= "frame" and output_of(args, "labels", input, LABELS_WITHOUT_GRID)
  if other and other.path ~= list[1].path then
    list[1].unsure, other.unsure = true, true
    list[#list + 1] = other
  end
  return list
end

---Whether the same flag wrote the file that is there. A converted file may be the only copy of its points, so
---it gives way only to its own input.
---@param output planecut.Output
---@return boolean
local function was_ours(output)
  local role, source = marks.get(output.path)
  return role == output.flag and (role ~= "output" or source == output.source)
end

---@param output planecut.Output
---@return string
local function describe(output)
  return ("the %s of %s"):format(output.flag, output.input)
end

---@param args table
---@param output planecut.Output
---@return string? problem
local function would_cost_a_file(args, output)
  if args.force or lfs.attributes(output.path, "mode") ~= "file" or was_ours(output) then return nil end
  return ("%s would overwrite %s, which is not an earlier such output; --force replaces it"):format(
    describe(output),
    output.path
  )
end

---The same for every spelling of a path, whether or not its file or its folders exist yet.
---@param path string
---@return string
local function identity(path)
  local attributes = lfs.attributes(path)
  if attributes then return attributes.dev .. ":" .. attributes.ino end
  local folder, name = path:match("^(.*/)([^/]+)/*$")
  return identity(folder or ".") .. "/" .. (name or path)
end

---Creates the folders above a file.
---@param path string
local function make_folders(path)
  for place in path:gmatch("[^/]()/") do
    lfs.mkdir(path:sub(1, place - 1))
  end
end

---When a command runs again, a shell pattern also matches what it wrote the first time.
---@param args table
---@param paths string[]
---@return string[]
function outputs.without_own(args, paths)
  local own, kept = {}, {}
  for _, input in ipairs(paths) do
    for _, output in ipairs(possible_outputs(args, input)) do
      if was_ours(output) and identity(output.path) ~= identity(input) then own[identity(output.path)] = true end
    end
  end
  for _, input in ipairs(paths) do
    if own[identity(input)] then
      terminal.complain(("left out %s (an earlier output)"):format(input))
    else
      kept[#kept + 1] = input
    end
  end
  return kept
end

---Makes the outputs' folders, or says what would be overwritten.
---@param args table
---@param paths string[]
---@return string? problem
function outputs.prepare(args, paths)
  local claims = {}
  if args.camera then claims[identity(args.camera)] = "the camera " .. args.camera end
  for _, input in ipairs(paths) do
    claims[identity(input == "-" and "/dev/stdin" or input)] = "the input " .. input
  end
  for _, input in ipairs(paths) do
    for _, output in ipairs(possible_outputs(args, input)) do
      make_folders(output.path)
      local place = identity(output.path)
      if claims[place] then
        return ("%s would overwrite %s, at %s"):format(describe(output), claims[place], output.path)
      end
      local problem = not output.unsure and would_cost_a_file(args, output)
      if problem then return problem end
      claims[place] = describe(output)
    end
  end
end

---Calls `write` with the output's path, if the flag was given. Raises.
---@param args table
---@param flag string
---@param input string
---@param write fun(path: string): boolean?, string?
---@param gridless? boolean for labels
function outputs.write(args, flag, input, write, gridless)
  if not args[flag] then return end
  local output = output_of(args, flag, input, gridless and LABELS_WITHOUT_GRID or nil)
  local problem = would_cost_a_file(args, output)
  if problem then error(problem, 0) end
  terminal.must(write(output.path))
  if lfs.attributes(output.path, "mode") == "file" then marks.set(output.path, flag, output.source) end
end

return outputs
