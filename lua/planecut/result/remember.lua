-- A cache beside results and planes, so that their own fields stay plain data.
local memories = setmetatable({}, { __mode = "k" })

---Works something out once for its owner.
---@param owner table
---@param key any
---@param compute fun(): any
---@return any
return function(owner, key, compute)
  memories[owner] = memories[owner] or {}
  local memory = memories[owner]
  if memory[key] == nil then memory[key] = compute() end
  return memory[key]
end
