-- The planecut command: a thin layer over the module.
local camera = require "planecut.camera"
local commands = require "planecut.cli.commands"
local inputs = require "planecut.cli.inputs"
local json = require "planecut.cli.json"
local options = require "planecut.base.options"
local outputs = require "planecut.cli.outputs"
local pc = require "planecut"
local progress = require "planecut.study.progress"
local terminal = require "planecut.cli.terminal"
local workers = require "planecut.cli.workers"

local cli = {}

local FAILED, MISUSED, INTERRUPTED = 1, 2, 130 -- exit statuses
local FILES_A_WORKER = 2 -- at least; a single file has all the threads to itself
local complain = terminal.complain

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
      output = args.json and json.line { file = path, error = output } or ""
    end
    terminal.print(output)
    done, all = done + 1, all and succeeded
    show(done)
  end
  io.stdout:write(args.csv and commands.csv_header(args.command) or "")
  local count = math.min(args.jobs or pc.threads(), #paths // FILES_A_WORKER)
  for _, path in ipairs(paths) do
    count = path == "-" and 1 or count
  end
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
---@param args table
---@return integer status
local function run_files(argv, args)
  local listed, complete = inputs.expand(args)
  local paths = outputs.without_own(args, listed)
  local problem = args.camera and select(2, camera.read(args.camera, { frame = camera.frame_of(paths[1]) }))
    or inputs.check(args, paths)
    or outputs.prepare(args, paths)
  if problem then
    complain(problem)
    return MISUSED
  end
  return run_all(argv, args, paths) and complete and 0 or FAILED
end

---@param args table
---@return integer status
local function run_stream(args)
  local stream = require "planecut.cli.stream"
  local usable, framing = options.unless_interrupted(pcall(stream.framing, args))
  if not usable then
    complain(framing)
    return MISUSED
  end
  pc.threads(args.jobs or pc.threads())
  return stream.run(args, framing) and 0 or FAILED
end

---@param argv table
---@return integer status
local function run(argv)
  local args, misuse = require "planecut.cli.arguments"(pc.version, argv)
  if not args then
    complain(misuse .. " (see planecut --help)")
    return MISUSED
  elseif args.worker then
    workers.serve(args.worker, job_for(args))
    return 0
  end
  return args.command == "stream" and run_stream(args) or run_files(argv, args)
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
