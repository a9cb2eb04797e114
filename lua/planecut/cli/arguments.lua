-- The command line's grammar.
local argparse = require "argparse"
local options = require "planecut.base.options"

local TYPES = { "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64" }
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

local count = whole(1, 0x7FFFFFFF)

---@param word string
---@return string[]
local function names(word)
  local list = {}
  for name in word:gmatch("[^,%s]+") do
    list[#list + 1] = name
  end
  return list
end

---@param word string
---@return planecut.Vector? vector
---@return string? problem
local function vector(word)
  local list = {}
  for k, part in ipairs(names(word)) do
    list[k] = tonumber(part) or false
  end
  if options.vector.test(list) then return list end
  return nil, ("'%s' is not X,Y,Z"):format(word)
end

---@param word string
---@return integer[]? size
---@return string? problem
local function size(word)
  local across, down = word:match("^(%d+)[xX](%d+)$")
  local width, height = count(across or ""), count(down or "")
  if width and height then return { width, height } end
  return nil, ("'%s' is not WIDTHxHEIGHT"):format(word)
end

---@param word string
---@return integer[]? size
---@return string? problem
local function size_or_count(word)
  if count(word) then return { (count(word)) } end
  return size(word)
end

---@param word string
---@return table[]? layout
---@return string? problem
local function layout(word)
  local fields = {}
  for k, part in ipairs(names(word)) do
    local name, digits, number_type = part:match("^([^:]+):(%d+):?(.*)$")
    local offset = whole(0, 0xFFFF)(digits or "")
    if not offset or number_type ~= "" and not options.one_of(table.unpack(TYPES)).test(number_type) then
      return nil, ("'%s' is not NAME:OFFSET or NAME:OFFSET:TYPE"):format(part)
    end
    fields[k] = { name = name, offset = offset, type = number_type ~= "" and number_type or nil }
  end
  return fields
end

---@param word string
---@return string? extension
---@return string? problem
local function extension(word)
  local bare = word:match("^%.?(%w[%w.]*)$")
  if bare then return bare end
  return nil, ("'%s' is not an extension"):format(word)
end

---@param command table
---@param camera string what --camera means there
local function add_sensor(command, camera)
  command:option("--camera", camera)
  command:option("--depth-scale", "Units of depth a metre."):convert(positive)
  command:option("--min-depth", "Ignore nearer pixels."):convert(not_negative)
  command:option("--max-depth", "Ignore farther pixels."):convert(positive)
  command:flag("--radial", "Depth is the length of the ray, not z.")
  local rectified = command:flag("--rectified", "The frames are undistorted: use ROS's P, and no distortion.")
  command:mutex(rectified, command:flag("--unrectified", "The frames are raw: use K and the distortion."))
  command:flag("--rescale", "The camera is for the same view at another size.")
  command:option("--rescale-from", "That size, if the camera does not state it."):argname("WxH"):convert(size)
  command:option("--viewpoint", "Where a cloud's sensor stood."):argname("X,Y,Z"):convert(vector)
end

---@param parser table
---@param name string
---@param summary string
---@return table
local function reading_command(parser, name, summary)
  local command = parser:command(name, summary)
  command:argument("files", "Range images, clouds, folders of them, or - for standard input."):args("+")
  add_sensor(command, "A calibration file or a preset; by default NAME.json or NAME.yaml beside a frame.")
  command:option("--columns", "Names for the columns of a text or .bin file, such as _,x,y,z."):convert(names)
  command:option("--array", "Which array of an .npz.")
  command:option("--scan", "Which scan of a .ptx, from 1; by default all."):convert(count)
  command:option("--format", "The extension that standard input would have, such as bin."):convert(extension)
  command:option("-j --jobs", "Files at a time; by default, one for each core."):convert(whole(1, 256))
  command:option("--worker"):hidden(true)
  return command
end

---@param command table
local function add_settings(command)
  command:option("--min-size", "The smallest plane wanted, in pixels or points."):convert(count)
  command:option("--flatness", "The rms error that a plane may have, as a length."):convert(positive)
  command:option("--method", "With normalized cuts, or without."):choices { "enc", "msd" }
end

---@param command table
local function add_writing(command)
  command:flag("--doubles", "Write a cloud's coordinates as doubles.")
  command:flag("--force", "Replace files that are not earlier outputs.")
  command:epilog(OUTPUTS)
end

---@param command table
local function add_outputs(command)
  local json = command:flag("--json", "Print one JSON object a file.")
  command:mutex(json, command:flag("--csv", "Print one row a segment."))
  command:option("--labels", "Write the labels (.png, .txt, .npy)."):argname("PATH")
  command:option("--picture", "Write a picture (.png)."):argname("PATH")
  command:option("--cloud", "Write the points with label and colour (.ply, .pcd, .las, ...)."):argname("PATH")
  add_writing(command)
end

---@param parser table
---@param name string
---@param summary string
local function add_segmenting_command(parser, name, summary)
  local command = reading_command(parser, name, summary)
  add_settings(command)
  command:option("--outlines", "Write the planes' outlines as a mesh (.ply)."):argname("PATH")
  command:option("--model", "Write the planes as faces that meet at their edges (.obj, .ply)."):argname("PATH")
  add_outputs(command)
end

---@param parser table
local function add_stream(parser)
  local stream = parser:command("stream", "Track the planes of raw frames, and print a line of JSON for each.")
  stream:argument("file", "A file or a named pipe, or - for standard input.", "-")
  add_sensor(stream, "A calibration file or a preset. Without one, the frames are points.")
  local fixed = stream:option("--size", "Of a frame; for points also their count."):argname("WxH")
  stream:mutex(fixed:convert(size_or_count), stream:flag("--counted", "A 32-bit count of points leads each frame."))
  stream:option("--type", "Of the numbers: by default u16 for depth and f32 for points."):choices(TYPES)
  stream:option("--stride", "Bytes from one row of depth, or one point, to the next."):convert(count)
  stream:option("--layout", "Where a point's fields lie, such as x:0,y:4,z:8:f64."):convert(layout)
  stream:flag("--big-endian", "The most significant byte comes first.")
  add_settings(stream)
  stream:option("--up", "The direction against gravity, for the floor."):argname("X,Y,Z"):convert(vector)
  stream:flag("--obstacles", "Also print what stands on the floor.")
  stream:flag("--labels", "Also print the labels, as runs.")
  stream:option("-j --jobs", "Threads; by default, one for each core."):convert(whole(1, 256))
end

---@param version string
---@return table
local function grammar(version)
  local parser = argparse("planecut", "Finds planes in range images, and segments point clouds.")
  parser:command_target("command")
  parser:flag("--version", "Show the version and exit."):action(function()
    print("planecut " .. version)
    os.exit(0)
  end)
  add_segmenting_command(parser, "planes", "Find planes.")
  add_segmenting_command(parser, "surfaces", "Find planes, cylinders, spheres and other curved surfaces.")

  local clusters = reading_command(parser, "clusters", "Split a cloud into as many clusters as it shows.")
  clusters:option("--k-max", "The most clusters to try."):convert(whole(1, 4096))
  clusters:option("--restarts", "Runs of k-means for each number."):convert(whole(1, 10000))
  clusters:option("--seed", "For the random draws."):convert(whole(0, 0x7FFFFFFF))
  clusters:option("--plot", "Write the sweep's plot (.svg)."):argname("PATH")
  add_outputs(clusters)

  add_stream(parser)
  reading_command(parser, "info", "Say what a file holds."):flag("--json", "Print one JSON object a file.")

  local convert = reading_command(parser, "convert", "Write points in another format. The last argument is the output.")
  convert:option("--encoding", "Of the output."):choices { "binary", "ascii", "binary_compressed", "binary_big_endian" }
  add_writing(convert)
  return parser
end

---@param version string
---@param argv string[]
---@return table? args
---@return string? misuse
return function(version, argv)
  local words = {}
  for _, word in ipairs(argv) do -- argparse would take a vector that starts with a minus for a flag
    local joins = word:find("^%-[%d.]") and (words[#words] == "--viewpoint" or words[#words] == "--up")
    words[#words + (joins and 0 or 1)] = joins and words[#words] .. "=" .. word or word
  end
  local parsed, args = grammar(version):pparse(words)
  if not parsed then return nil, tostring(args) end
  if args.command == "convert" then
    args.output = table.remove(args.files)
    if #args.files == 0 then return nil, "convert needs an input and an output" end
  elseif args.doubles and not args.cloud then
    return nil, "--doubles is for --cloud"
  end
  return args
end
