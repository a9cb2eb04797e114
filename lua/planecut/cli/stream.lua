-- planecut stream: raw frames in, and a line of JSON out for each. Nothing is kept but the tracker's planes.
local camera = require "planecut.camera"
local core = require "planecut.core"
local inputs = require "planecut.cli.inputs"
local json = require "planecut.cli.json"
local options = require "planecut.base.options"
local pc = require "planecut"
local terminal = require "planecut.cli.terminal"

local stream = {}

local must = terminal.must
local COUNT = "<I4" -- before each frame, with --counted
local MAX_FRAME = 1 << 30 -- bytes; a larger count means that the stream is out of step

---@class planecut.Framing
---@field stride integer bytes of a row or a point
---@field count? integer rows or points, unless each frame says
---@field decode fun(bytes: string): planecut.Image|planecut.Cloud

---@param problem? string
local function refuse(problem)
  if problem then error(problem, 0) end
end

---An error of the module, without the place and the argument that it blames.
---@param message any
---@return string
local function plain(message)
  local words = tostring(message):gsub("^[^\n]-%.lua:%d+: ", "")
  return words:match("^bad argument .- %((.*)%)$") or words
end

---@param name planecut.Type
---@return integer
local function bytes_of(name)
  return tonumber(name:sub(2)) // 8
end

---@param args table
---@return planecut.Framing
local function depth_framing(args)
  refuse(inputs.refuse_flags(args, { "layout", "counted", "viewpoint" }, "points, without --camera"))
  local given = must(camera.resolve(inputs.depth_options(args)))
  local size = args.size or not given.camera.rescale and { given.camera.width, given.camera.height } or {}
  must(size[1] and size[2], "--size WxH is needed, since the camera does not give the frames' size")
  given.type, given.width, given.height = args.type or "u16", size[1], size[2]
  given.stride, given.big_endian = args.stride, args.big_endian
  return {
    stride = args.stride or size[1] * bytes_of(given.type),
    count = size[2],
    decode = function(bytes)
      return core.image.new(bytes, given)
    end,
  }
end

---@param args table
---@return planecut.Framing
local function point_framing(args)
  refuse(inputs.refuse_flags(args, inputs.FRAME_FLAGS, "depth frames, with --camera"))
  refuse(inputs.refuse_flags(args, { "min_depth", "max_depth" }, "depth frames, with --camera"))
  must(args.size or args.counted, "stream needs --camera for depth frames, or --size or --counted for points")
  local given = { type = args.type or "f32", layout = args.layout, viewpoint = args.viewpoint or { 0, 0, 0 } }
  local least = args.layout and 0 or 3 * bytes_of(given.type)
  for _, field in ipairs(args.layout or {}) do
    least = math.max(least, field.offset + bytes_of(field.type or given.type))
  end
  given.stride, given.big_endian = args.stride or least, args.big_endian
  given.width = args.size and args.size[2] and args.size[1]
  return {
    stride = given.stride,
    count = args.size and args.size[1] * (args.size[2] or 1),
    decode = function(bytes)
      return pc.cloud.new(bytes, given)
    end,
  }
end

---Tries a blank frame, so that settings which can never work are refused before any data comes. Raises.
---@param args table
---@return planecut.Framing
function stream.framing(args)
  local framing = args.camera and depth_framing(args) or point_framing(args)
  local length = framing.stride * (framing.count or 0)
  must(length <= MAX_FRAME or nil, "a frame is past the limit of 1 GiB")
  local decoded, message = options.unless_interrupted(pcall(framing.decode, ("\0"):rep(length)))
  refuse(not decoded and plain(message) or nil)
  return framing
end

---The next bytes, or nil at the end if that is allowed there. Raises.
---@param file file*
---@param length integer
---@param frame integer
---@param may_end boolean
---@return string?
local function take(file, length, frame, may_end)
  if length == 0 then return "" end -- reading nothing would wait for the next frame
  local bytes, message = file:read(length)
  if message then error(("frame %d: %s"):format(frame, message), 0) end
  if bytes and #bytes == length or not bytes and may_end then return bytes end
  error(("frame %d is short: the input ended after %d of %d bytes"):format(frame, #(bytes or ""), length), 0)
end

---@param file file*
---@param framing planecut.Framing
---@param frame integer
---@return string?
local function next_frame(file, framing, frame)
  if framing.count then return take(file, framing.count * framing.stride, frame, true) end
  local header = take(file, COUNT:packsize(), frame, true)
  local count = header and COUNT:unpack(header)
  if count and count * framing.stride > MAX_FRAME then
    error(("frame %d counts %d points, which is past the limit of 1 GiB"):format(frame, count), 0)
  end
  return count and take(file, count * framing.stride, frame, false)
end

---A function from each frame's data to what is printed about it.
---@param args table
---@return fun(data: planecut.Image|planecut.Cloud): table
local function describer(args)
  local track, settings = pc.tracker(), { min_size = args.min_size, method = args.method, flatness = args.flatness }
  return function(data)
    local result = track(pc.planes(data, settings))
    local facts = result:table() --[[@as table]]
    local floor = result:floor { up = args.up }
    facts.floor = floor and floor:table() or json.null
    if args.obstacles then facts.obstacles = floor and result:objects(floor) or json.null end
    if args.labels then facts.labels = json.verbatim("[" .. core.label_runs(result.labels) .. "]") end
    return facts
  end
end

---A frame that cannot be segmented costs only its own line. Input that cannot be read ends the stream.
---@param args table
---@param framing planecut.Framing
---@return boolean all succeeded
function stream.run(args, framing)
  local file = args.file == "-" and io.stdin or must(io.open(args.file, "rb"))
  local describe, all = describer(args), true
  collectgarbage "incremental" -- a frame outweighs the heap, so the generational mode would make only full cycles
  ---@param bytes string
  ---@return table
  local function process(bytes)
    return describe(framing.decode(bytes))
  end
  for frame = 1, math.maxinteger do
    local read, bytes = options.unless_interrupted(pcall(next_frame, file, framing, frame))
    if not bytes then break end
    local succeeded, facts = false, bytes
    if read then
      succeeded, facts = options.unless_interrupted(pcall(process, bytes))
    end
    if not succeeded then
      all, facts = false, { error = plain(facts) }
      terminal.complain(read and ("frame %d: %s"):format(frame, facts.error) or facts.error)
    end
    facts.frame = frame
    terminal.print(json.line(facts))
    if not read then break end
  end
  return all
end

return stream
