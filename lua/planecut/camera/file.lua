-- The syntax of calibration files: JSON, YAML, RealSense Viewer's CSV, and a bare matrix as text or NumPy.
local core = require "planecut.core"
local fields = require "planecut.camera.fields"

local camera_file = {}

local MAX_BYTES, MAX_TEXT_BYTES = 16 << 20, 1 << 20 -- only JSON lists thousands of frames
local MAX_NESTING = 100 -- the parsers recurse, and YAML's takes quadratic time over it
local refuse = fields.refuse

---@param text string
---@return table
local function from_json(text)
  local document, _, problem = require("dkjson").decode(text)
  if type(document) ~= "table" or problem then refuse("is not valid JSON: %s", problem) end
  return document --[[@as table]]
end

---OpenCV's first line is no valid YAML directive, and its tags say nothing we need.
---@param text string
---@return table
local function from_yaml(text)
  local yaml = require "lyaml"
  local parsed, document = pcall(yaml.load, (text:gsub("^%%YAML[^\n]*", ""):gsub("!!opencv%-matrix", "")))
  if not parsed or type(document) ~= "table" then
    refuse("is not valid YAML: %s", parsed and "it has no keys" or tostring(document))
  end
  return document
end

---Rows of a key and a value. A spreadsheet may have saved them with semicolons and decimal commas.
---@param text string
---@return table
local function from_viewer(text)
  local document = {}
  for line in text:gmatch("[^\n]+") do
    local key, value = line:gsub('"', ""):match("^([^,;\t]+)[,;\t](.*)$")
    value = value and value:match("^%s*(.*[^,;%s])")
    if value then document[key] = value:gsub(",", ".") end
  end
  return document
end

---@param text string
---@param decimal_comma boolean
---@return number[] numbers of the rows that could be a matrix's
---@return string? unread the first other line that could change the rays or the scale
---@return string? damaged the first other line with several numbers
local function numbers_in_text(text, decimal_comma)
  local numbers, unread, damaged = {}, nil, nil
  for line in text:gmatch("[^\n]+") do
    local row, worded, values = {}, false, line:gsub("^[%a_ ]+=", "")
    for word in (decimal_comma and values:gsub(",", ".") or values):gmatch('[^%s,;|%[%]()"]+') do
      row[#row + 1] = tonumber(word)
      worded = worded or not tonumber(word)
    end
    local lower = line:lower()
    local of_lens = lower:find("dist") or lower:find("scale") or lower:find("%f[%w][kp][1-6]%f[%W]")
    if not worded and #row >= 3 then
      table.move(row, 1, #row, #numbers + 1, numbers)
    else
      unread = unread or #row > 0 and (not worded or of_lens) and line or nil
      damaged = damaged or #row > 1 and line or nil
    end
  end
  return numbers, unread, damaged
end

---@param text string
---@return table
local function from_text(text)
  for _, decimal_comma in ipairs { false, true } do
    local numbers, unread = numbers_in_text(text, decimal_comma)
    local is_matrix = fields.from_matrix(numbers)
    if is_matrix and not unread then return { K = numbers } end
    if is_matrix and not text:find("^[%w_]+:") then
      refuse("has '%.60s' beside its matrix: give each number its key, in JSON or YAML", unread)
    end
  end
  if text:find("[%w_]:%s") then return from_yaml(text) end
  local _, _, damaged = numbers_in_text(text, false)
  local cause = damaged and (": '%.60s' is not a row of numbers"):format(damaged) or ""
  return refuse("is not JSON, YAML or a 3x3 camera matrix%s", cause)
end

---@param text string
---@return table document
local function parse(text)
  if text:find("\0", 1, true) then refuse("is not text, so it is not JSON, YAML or a 3x3 camera matrix") end
  local depth = 0
  for bracket in text:gmatch("[][{}]") do
    depth = math.max(depth + (bracket:find("[[{]") and 1 or -1), 0)
    if depth > MAX_NESTING then refuse("is nested more than %d deep", MAX_NESTING) end
  end
  if text:find("^%s*{") or text:find("^%s*/[/*]") and text:find("\n%s*{") then return from_json(text) end
  if #text > MAX_TEXT_BYTES then refuse("is past the limit of 1 MiB for a camera that is not JSON") end
  text = text:gsub("\r\n?", "\n")
  return text:find('\n"?PPx"?[,;\t]') and from_viewer(text) or from_text(text)
end

---BOP lists a camera for each frame, under the frame's number.
---@param document table
---@return table<integer, table>?
local function frames_in(document)
  local frames = {}
  for key, entry in pairs(document) do
    local number = math.tointeger(tonumber(key))
    if not number or type(entry) ~= "table" or not entry.cam_K then return nil end
    frames[number] = entry
  end
  return next(frames) and frames or nil
end

local last = {} -- a run reads one file for each of its frames, and parsing BOP's takes a second

---@param path string
---@return table? document
---@return string|table<integer, table>|nil frames or a message
local function load(path)
  if path:lower():find("%.npy$") then
    local numbers, message = core.read_array(path)
    return numbers and { K = numbers }, message
  end
  local text, message = core.read_text(path, MAX_BYTES)
  if not text then return nil, message end
  if text ~= last.text then
    local document = parse(text)
    last = { text = text, document = document, frames = frames_in(document) }
  end
  return last.document, last.frames
end

---@param frames table<integer, table>
---@param frame? integer
---@return table
local function choose_frame(frames, frame)
  if frame then return frames[frame] or refuse("has no camera for frame %d", frame) end
  local first
  for _, entry in pairs(frames) do
    local stated = require("dkjson").encode { entry.cam_K, entry.depth_scale }
    first = first or stated
    if stated ~= first then refuse("has a camera for each frame, and they differ: pass the option 'frame'") end
  end
  return select(2, next(frames))
end

---@param path string
---@param frame? integer which of a file's many cameras
---@return planecut.Camera? camera
---@return string|boolean message or whether its depth_scale holds for floats too
function camera_file.read(path, frame)
  local ran, lens, detail = pcall(function()
    local document, frames = load(path)
    if not document then return nil, frames end
    return fields.camera(type(frames) == "table" and choose_frame(frames, frame) or document)
  end)
  if ran then
    return lens, detail --[[@as string|boolean]]
  end
  return nil, type(lens) == "table" and ("%s: %s"):format(path, lens[1]) or error(lens, 0)
end

return camera_file
