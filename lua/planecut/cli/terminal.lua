-- The command's two output streams.
local text = require "planecut.base.text"

local terminal = {}

---@param message string
function terminal.complain(message)
  io.stderr:write("planecut: ", text.printable(message), "\n")
end

---Flushes at once, for a program that waits at the other end of a pipe. Raises.
---@param output string
function terminal.print(output)
  local written, message = io.stdout:write(output)
  if written then
    written, message = io.stdout:flush()
  end
  if not written then error("standard output: " .. message, 0) end
end

---As assert, without a place in our source.
---@generic T
---@param value T?
---@param message? string
---@return T
function terminal.must(value, message)
  return value or error(message, 0)
end

return terminal
