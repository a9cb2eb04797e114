-- The planecut command: a thin layer over the module.
local commands = require "planecut.cli.commands"
local files = require "planecut.base.files"
local options = require "planecut.base.options"
local outputs = require "planecut.cli.outputs"
local pc = require "planecut"
local progress = require "planecut.study.progress"
local text = require "planecut.base.text"
local workers = require "planecut.cli.workers"

local cli = {}

local FAILED, MISUSED, INTERRUPTED = 1, 2, 130 -- exit statuses
local FILES_A_WORKER = 2 -- at least; a single file has all the threads to itself

---@param message string
local function complain(message)
  io.stderr:write("planecut: ", text.printable(message), "\n")
end

---@param named string[]
---@return string[] paths
---@return boolean complete
local function expand(named)
  local paths, complete = {}, true
  for _, path in ipairs(named) do
    ---@type string[]?, string?
    local listed, message = { path }, nil
    if files.is_folder(path) then
      listed, message = files.list(path)
    end
    if not listed or #listed == 0 then
      complete = false
      complain(message or path .. ": holds no range image or cloud")
    end
    table.move(listed or {}, 1, listed and #listed or 0, #paths + 1, paths)
  end
  return paths, complete
end

---@param args table
---@return fun(path: string): boolean, string
local function job_for(args)
  return function(path)
    local succeeded, output = options.unless_interrupted(pcall(commands[args.command], args, path))
    output = tostring(output)
    return succeeded, (succeeded or output:find(path, 1, true)) and output or path .. ": " .. output
  end
end

---@param argv table
---@param args table
---@param paths string[]
---@return boolean all succeeded
local function run_all(argv, args, paths)
  local job, show, done, all = job_for(args), progress(#paths), 0, true
  ---@param path string
  ---@param succeeded boolean
  ---@param output string
  local function deliver(path, succeeded, output)
    show()
    if not succeeded then
      complain(output)
      output = args.json and commands.json { file = text.printable(path), error = text.printable(output) } or ""
    end
    local written, message = io.stdout:write(output)
    if not (written and io.stdout:flush()) then error("standard output: " .. (message or "cannot be written"), 0) end
    done, all = done + 1, all and succeeded
    show(done)
  end
  io.stdout:write(args.csv and commands.CSV_HEADERS[args.command] or "")
  local count = math.min(args.jobs or pc.threads(), #paths // FILES_A_WORKER)
  if count > 1 and argv[-1] then
    workers.run(argv, paths, count, job, deliver)
  else
    pc.threads(args.jobs or pc.threads())
    for _, path in ipairs(paths) do
      deliver(path, job(path))
    end
  end
  return all
end

---@param argv table
---@return integer status
local function run(argv)
  local parser = require "planecut.cli.arguments"(pc.version)
  local parsed, args = parser:pparse(argv)
  local misuse = not parsed and tostring(args)
  if parsed and args.command == "convert" then
    args.output = table.remove(args.files)
    misuse = #args.files == 0 and "convert needs an input and an output"
  end
  if misuse then
    complain(misuse .. " (see planecut --help)")
    return MISUSED
  elseif args.worker then
    workers.serve(args.worker, job_for(args))
    return 0
  end
  local paths, complete = expand(args.files)
  local problem = args.camera and select(2, pc.camera.read(args.camera)) or outputs.prepare(args, paths)
  if problem then
    complain(problem)
    return MISUSED
  end
  return run_all(argv, args, paths) and complete and 0 or FAILED
end

---@param argv table the interpreter's `arg`
---@return integer status
function cli.main(argv)
  local ran, status = pcall(run, argv)
  if ran then return status end
  local interrupted = tostring(status):find("interrupted!?$")
  complain(interrupted and "interrupted" or tostring(status))
  return interrupted and INTERRUPTED or FAILED
end

return cli
