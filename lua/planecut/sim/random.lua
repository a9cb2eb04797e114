---A seeded generator (SplitMix64) that leaves math.random's state alone.
---@param seed integer
---@return fun(low?: number, high?: number): number uniform from low (or 0) to high (or 1)
---@return fun(): number normal
return function(seed)
  local state = math.tointeger(seed)
  ---@param low? number
  ---@param high? number
  ---@return number
  local function uniform(low, high)
    state = state + 0x9E3779B97F4A7C15
    local z = (state ~ (state >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ~ (z >> 27)) * 0x94D049BB133111EB
    low = low or 0
    return low + ((z ~ (z >> 31)) >> 11) * 0x1p-53 * ((high or 1) - low)
  end
  ---@return number
  local function normal()
    return math.sqrt(-2 * math.log(1 - uniform())) * math.cos(uniform(0, 2 * math.pi))
  end
  return uniform, normal
end
