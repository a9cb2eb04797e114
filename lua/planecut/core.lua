-- Loads the best kernels that were built and that this processor runs, or those that PLANECUT_ISA names.
local available = require "planecut.cpu"

local wanted = os.getenv "PLANECUT_ISA" or ""
for _, name in ipairs(available) do
  local module = "planecut.kernels-" .. name
  local built = package.preload[module] or package.searchpath(module, package.cpath)
  if name == wanted or wanted == "" and (built or name == "portable") then
    ---@type planecut.Core
    local core = require(module)
    core.instruction_set = name
    return core
  end
end
error(("PLANECUT_ISA is '%s', but this processor runs only %s"):format(wanted, table.concat(available, ", ")))
