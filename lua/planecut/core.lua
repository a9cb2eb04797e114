-- Loads the C module that was built for this processor, or the one that PLANECUT_ISA names.
local available = require "planecut.cpu"

local wanted = os.getenv "PLANECUT_ISA"
for _, name in ipairs(available) do
  if name == wanted or not wanted or wanted == "" then
    ---@type planecut.Core
    local core = require("planecut.kernels-" .. name)
    core.instruction_set = name
    return core
  end
end
error(("PLANECUT_ISA is '%s', but this processor runs only %s"):format(wanted, table.concat(available, ", ")))
