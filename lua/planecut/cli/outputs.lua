-- Where each input's outputs go. No output may land on an input, or on another output.
local files = require "planecut.base.files"
local lfs = require "lfs"

local outputs = {}

-- In a folder, an output is named after its input, with one of these endings.
local ENDINGS = {
  labels = { ".png", ".txt" },
  picture = { ".picture.png" },
  cloud = { ".labelled.ply" },
  outlines = { ".outlines.ply" },
  plot = { ".sweep.svg" },
  output = { ".ply" },
}
local FLAGS = { "labels", "picture", "cloud", "outlines", "plot", "output" }

---@param args table
---@param flag string
---@param input string
---@param choice? integer which of the flag's endings
---@return string?
function outputs.path(args, flag, input, choice)
  local pattern, name = args[flag], files.stem(input):match("[^/]*$")
  if pattern and pattern:find("{}", 1, true) then
    return (pattern:gsub("{}", function()
      return name
    end))
  elseif pattern and (pattern:find("/$") or files.is_folder(pattern)) then
    return pattern:gsub("/+$", "") .. "/" .. name .. ENDINGS[flag][choice or 1]
  end
  return pattern
end

---The same for every spelling of a path, whether or not its file exists yet.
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

---Makes the outputs' folders, or says what would be overwritten.
---@param args table
---@param inputs string[]
---@return string? problem
function outputs.prepare(args, inputs)
  local claims = {}
  for _, input in ipairs { args.camera } do
    claims[identity(input)] = "the camera " .. input
  end
  for _, input in ipairs(inputs) do
    claims[identity(input)] = "the input " .. input
  end
  for _, input in ipairs(inputs) do
    for _, flag in ipairs(FLAGS) do
      for choice = 1, args[flag] and #ENDINGS[flag] or 0 do
        local path, claim = assert(outputs.path(args, flag, input, choice)), ("the %s of %s"):format(flag, input)
        make_folders(path)
        local owner = claims[identity(path)]
        if owner and (owner ~= claim or choice == 1) then
          return ("%s would overwrite %s, at %s"):format(claim, owner, path)
        end
        claims[identity(path)] = claim
      end
    end
  end
end

return outputs
