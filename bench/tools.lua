-- What the benchmarks share: a timer, the peers, the inputs and a table printer.
local files = require "planecut.base.files"
local pc = require "planecut"

local tools = { DATA = os.getenv "PLANECUT_DATA", BUILD = os.getenv "PLANECUT_BUILD" or "build" }

local SECONDS = 0.3 -- spent on each timing, or as long as three runs take

---The times of repeated calls, in milliseconds and in order of size.
---@param work function
---@param runs? integer
---@return number[]
function tools.times(work, runs)
  local times, deadline = {}, pc.clock() + SECONDS
  repeat
    local start = pc.clock()
    work()
    times[#times + 1] = 1e3 * (pc.clock() - start)
  until #times >= (runs or 3) and pc.clock() > deadline
  table.sort(times)
  return times
end

---@param work function
---@return number milliseconds
function tools.median(work)
  local times = tools.times(work)
  return times[#times // 2 + 1]
end

---@param command string
---@return string output
function tools.run(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "a"
end

---@param name string
---@return string
function tools.scratch(name)
  return tools.BUILD .. "/bench/" .. name
end

---A peer's time for a job on a cloud or a file.
---@param peer "cpp"|"python"
---@param job string
---@param input planecut.Cloud|string
---@param width? integer of an organized cloud
---@return number milliseconds
function tools.peer(peer, job, input, width)
  local path = type(input) == "string" and input or tools.scratch "points.f32"
  if type(input) ~= "string" then
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(input:pack(nil, "f32")))
  end
  local program = peer == "cpp" and tools.scratch "peers" or "/usr/bin/python3 -B bench/peers.py"
  local output = tools.run(("%s %s %s %s"):format(program, job, path, width or ""))
  return assert(tonumber(output:match "(%S+)%s*$"), output)
end

---The first inputs of a folder of the data set, by name, or simulated ones when there is no data set.
---@param folder string
---@param simulate fun(scene: table): any
---@return { name: string, data: any }[]
function tools.inputs(folder, simulate)
  local inputs = {}
  for _, path in ipairs(tools.DATA and assert(files.list(tools.DATA .. "/" .. folder)) or {}) do
    inputs[#inputs + 1] = { name = files.stem(path):match "[^/]*$", data = assert(files.read(path)) }
  end
  for _, kind in ipairs(tools.DATA and {} or { "desk", "hallway", "obstacles", "stairway" }) do
    inputs[#inputs + 1] = { name = "simulated " .. kind, data = (simulate(pc.scenes[kind]())) }
  end
  return inputs
end

---Starts a Markdown table, and returns the function that prints a row.
---@param ... string headings
---@return fun(...: any)
function tools.table(...)
  local function row(...)
    local cells = { ... }
    for k, cell in ipairs(cells) do
      cells[k] = math.type(cell) == "float" and (cell < 999 and "%.3g" or "%.0f"):format(cell) or cell
    end
    io.write("| ", table.concat(cells, " | "), " |\n"):flush()
  end
  print()
  row(...)
  print(("|---"):rep(select("#", ...)) .. "|")
  return row
end

return tools
