-- The command line's grammar.
local argparse = require "argparse"

local OUTPUTS = [[
An output PATH is a file, a folder (ending in /), or a pattern in which {} stands for each input's name.]]

---@param word string
---@return number? value
---@return string? problem
local function positive(word)
  local value = tonumber(word)
  if value and value > 0 and value < math.huge then return value end
  return nil, ("'%s' is not a positive number"):format(word)
end

---@param word string
---@return number? value
---@return string? problem
local function not_negative(word)
  if tonumber(word) == 0 then return 0 end
  return positive(word)
end

---@param least integer
---@param most integer
---@return fun(word: string): integer?, string?
local function whole(least, most)
  return function(word)
    local value = math.tointeger(tonumber(word))
    if value and value >= least and value <= most then return value end
    return nil, ("'%s' is not a whole number from %d to %d"):format(word, least, most)
  end
end

---@param word string
---@return string[]
local function names(word)
  local list = {}
  for name in word:gmatch("[^,%s]+") do
    list[#list + 1] = name
  end
  return list
end

---@param parser table
---@param name string
---@param summary string
---@return table
local function reading_command(parser, name, summary)
  local command = parser:command(name, summary)
  command:argument("files", "Range images, clouds, or folders of them."):args("+")
  command:option("--camera", "A calibration file or a preset; by default NAME.json or NAME.yaml beside a frame.")
  command:option("--depth-scale", "Units of depth a metre."):convert(positive)
  command:option("--min-depth", "Ignore nearer pixels."):convert(not_negative)
  command:option("--max-depth", "Ignore farther pixels."):convert(positive)
  command:flag("--radial", "Depth is the length of the ray, not z.")
  command:option("--columns", "Names for the columns of a text file, such as _,x,y,z."):convert(names)
  command:option("-j --jobs", "Files at a time; by default, one for each core."):convert(whole(1, 256))
  command:option("--worker"):hidden(true)
  return command
end

---@param command table
local function add_outputs(command)
  local json = command:flag("--json", "Print one JSON object a file.")
  command:mutex(json, command:flag("--csv", "Print one row a plane or cluster."))
  command:option("--labels", "Write the labels (.png, .txt, .npy)."):argname("PATH")
  command:option("--picture", "Write a picture (.png)."):argname("PATH")
  command:option("--cloud", "Write the points with label and colour (.ply, .pcd, ...)."):argname("PATH")
  command:epilog(OUTPUTS)
end

---@param version string
---@return table parser
return function(version)
  local parser = argparse("planecut", "Finds planes in range images, and segments point clouds.")
  parser:command_target("command")
  parser:flag("--version", "Show the version and exit."):action(function()
    print("planecut " .. version)
    os.exit(0)
  end)

  local planes = reading_command(parser, "planes", "Find planes.")
  planes:option("--min-size", "The smallest plane wanted, in pixels or points."):convert(whole(1, 0x7FFFFFFF))
  planes:option("--method", "With normalized cuts, or without."):choices { "enc", "msd" }
  planes:option("--outlines", "Write the planes' outlines as a mesh (.ply)."):argname("PATH")
  add_outputs(planes)

  local clusters = reading_command(parser, "clusters", "Split a cloud into as many clusters as it shows.")
  clusters:option("--k-max", "The most clusters to try."):convert(whole(1, 4096))
  clusters:option("--restarts", "Runs of k-means for each number."):convert(whole(1, 10000))
  clusters:option("--seed", "For the random draws."):convert(whole(0, 0x7FFFFFFF))
  clusters:option("--plot", "Write the sweep's plot (.svg)."):argname("PATH")
  add_outputs(clusters)

  reading_command(parser, "info", "Say what a file holds."):flag("--json", "Print one JSON object a file.")

  local convert = reading_command(parser, "convert", "Write points in another format. The last argument is the output.")
  convert:option("--encoding", "Of the output."):choices { "binary", "ascii", "binary_compressed", "binary_big_endian" }
  convert:flag("--force", "Replace an existing file of the input's own format.")
  convert:epilog(OUTPUTS)
  return parser
end
