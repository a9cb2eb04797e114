local clock = require("planecut.core").clock

---Seconds by stage name, with `total`. The array part lists the names in order.
---@alias planecut.Times table<string|integer, any>

---Returns `lap`, which books the time since its last call to a stage and passes a value through.
---@return fun(stage: string, value: any): any lap
---@return planecut.Times times
return function()
  local times, last = { total = 0 }, clock()
  ---@param stage string
  ---@param value any
  ---@return any value
  local function lap(stage, value)
    local now = clock()
    if not times[stage] then
      times[#times + 1], times[stage] = stage, 0
    end
    times[stage], times.total, last = times[stage] + now - last, times.total + now - last, now
    return value
  end
  return lap, times
end
