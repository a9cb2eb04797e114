-- Runs a job for many files in other processes: the same command, each with a list of its own.
-- Results come back in the files' order.
local core = require "planecut.core"

local workers = {}

local HEADER = "<B I4" -- of a result: whether it succeeded, and its length

---@param word string
---@return string
local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---The interpreter and its flags, the script, and the arguments with one option added.
---@param argv table
---@param list string
---@return string
local function command_line(argv, list)
  local first, words = 0, {}
  while argv[first - 1] do
    first = first - 1
  end
  for k = first, #argv do
    words[#words + 1] = quote(argv[k]) .. (k == 1 and " --worker " .. quote(list) or "")
  end
  return "exec " .. table.concat(words, " ")
end

---The worker's side.
---@param list string the file that names its inputs
---@param job fun(path: string): boolean, string
function workers.serve(list, job)
  core.threads(1)
  for path in assert(core.read_text(list, 1 << 30)):gmatch("\n([^\0]*)\0") do
    local succeeded, output = job(path)
    io.stdout:write(HEADER:pack(succeeded and 1 or 0, #output), output):flush()
  end
end

---@param pipe file*
---@return boolean? succeeded nil if the worker has died
---@return string output
local function receive(pipe)
  local header = pipe:read(HEADER:packsize())
  if not header or #header < HEADER:packsize() then return nil, "" end
  local succeeded, length = HEADER:unpack(header)
  return succeeded == 1, length > 0 and pipe:read(length) or ""
end

---Calls `deliver` for each path in turn. Files whose worker died are left to `job`.
---@param argv table
---@param paths string[]
---@param count integer
---@param job fun(path: string): boolean, string
---@param deliver fun(path: string, succeeded: boolean, output: string)
function workers.run(argv, paths, count, job, deliver)
  local lists <close> = setmetatable({}, {
    __close = function(made)
      for _, list in ipairs(made) do
        os.remove(list)
      end
    end,
  })
  local pipes = {}
  for w = 1, count do
    local own = {}
    for k = w, #paths, count do
      own[#own + 1] = "\n" .. paths[k] .. "\0"
    end
    lists[w] = os.tmpname()
    pipes[w] = core.write_text(lists[w], table.concat(own)) and io.popen(command_line(argv, lists[w]))
  end
  for k, path in ipairs(paths) do
    local w = (k - 1) % count + 1
    local succeeded, output
    if not pipes[w] then
      succeeded, output = job(path)
    else
      succeeded, output = receive(pipes[w])
    end
    if succeeded == nil or k + count > #paths and pipes[w] then
      pipes[w]:close()
      pipes[w] = nil
    end
    deliver(path, succeeded or false, succeeded == nil and path .. ": the process that worked on it died" or output)
  end
end

return workers
