-- A progress bar on standard error, shown only on a terminal.
local core = require "planecut.core"

local WIDTH, INTERVAL = 30, 0.1 -- characters; seconds

---Returns `show(done)`; `show()` clears the bar, as is needed before other output.
---@param total integer
---@return fun(done?: integer)
return function(total)
  local visible, start, last = core.errors_reach_a_terminal() and total > 1, core.clock(), 0
  return function(done)
    local now = core.clock()
    if visible and (not done or done >= total) then
      io.stderr:write("\r\27[K")
      last = 0
    elseif visible and now - last > INTERVAL then
      local filled, left = WIDTH * done // total, (now - start) * (total - done) / math.max(done, 1)
      local bar = ("#"):rep(filled) .. ("."):rep(WIDTH - filled)
      io.stderr:write(("\r[%s] %d/%d, %.0f s left\27[K"):format(bar, done, total, left))
      last = now
    end
  end
end
