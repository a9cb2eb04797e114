-- Checks the options of the functions written in Lua, as the C stages check theirs.
local options = {}

---What an option may be: a description for the error message, and the test itself.
---@class planecut.Rule
---@field expected string
---@field test fun(value: any): boolean

---@param expected string
---@param test fun(value: any): boolean
---@return planecut.Rule
function options.rule(expected, test)
  return { expected = expected, test = test }
end

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and math.abs(value) < math.huge
end

---@param name type
---@return planecut.Rule
local function of_type(name)
  return options.rule("a " .. name, function(value)
    return type(value) == name
  end)
end

options.boolean, options.string = of_type("boolean"), of_type("string")
options.table, options.callback = of_type("table"), of_type("function")
options.number = options.rule("a finite number", is_finite)
options.any = options.rule("anything", function()
  return true
end)
options.positive = options.rule("a positive number", function(value)
  return is_finite(value) and value > 0
end)
options.not_negative = options.rule("a number of 0 or more", function(value)
  return type(value) == "number" and value >= 0
end)
options.vector = options.rule("a table of 3 finite numbers", function(value)
  return type(value) == "table" and #value == 3 and is_finite(value[1]) and is_finite(value[2]) and is_finite(value[3])
end)

---@param low integer
---@param high? integer
---@return planecut.Rule
function options.integer(low, high)
  high = high or 0x7FFFFFFF
  return options.rule(("an integer from %d to %d"):format(low, high), function(value)
    return type(value) == "number" and value % 1 == 0 and value >= low and value <= high
  end)
end

---@param ... string
---@return planecut.Rule
function options.one_of(...)
  local allowed = {}
  for _, name in ipairs { ... } do
    allowed[name] = true
  end
  return options.rule("one of " .. table.concat({ ... }, ", "), function(value)
    return allowed[value] == true
  end)
end

---@param value any
---@return string
function options.describe(value)
  if type(value) == "string" then return "'" .. value .. "'" end
  return (type(value) == "number" or value == nil) and tostring(value) or "a " .. type(value)
end

---@param set table<string, any>
---@return string
function options.list_keys(set)
  local names = {}
  for name in pairs(set) do
    names[#names + 1] = name
  end
  table.sort(names)
  return table.concat(names, ", ")
end

---@param given any
---@param rules table<string, planecut.Rule>
---@return table? copy
---@return string? problem
function options.validate(given, rules)
  local copy = {}
  if given == nil then
    return copy
  elseif type(given) ~= "table" then
    return nil, "table of options expected, got " .. type(given)
  end
  for name in next, given do
    if not rules[name] then
      return nil, ("unknown option %s; valid: %s"):format(options.describe(name), options.list_keys(rules))
    end
  end
  for name, rule in pairs(rules) do
    local value = given[name]
    if value ~= nil and not rule.test(value) then
      return nil, ("option '%s' must be %s, not %s"):format(name, rule.expected, options.describe(value))
    end
    copy[name] = value
  end
  return copy
end

---Returns a plain copy of the options, or raises at the caller's caller.
---@param caller string
---@param given any
---@param rules table<string, planecut.Rule>
---@return table
function options.check(caller, given, rules)
  local copy, problem = options.validate(given, rules)
  return copy or error(("bad options to '%s' (%s)"):format(caller, problem), 3)
end

---"Image", "Cloud", "Labels", "Graph", "Result", "Plane" or "Report", or nil for any other value.
---@param value any
---@return string?
function options.kind(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and tostring(metatable.__name):match("^planecut%.(%a+)$") or nil
end

---@param kind string
---@return planecut.Rule
function options.of_kind(kind)
  return options.rule("a planecut." .. kind, function(value)
    return options.kind(value) == kind
  end)
end

options.plane = options.of_kind("Plane")
options.transform = options.rule("a 3x4 or 4x4 matrix, as rows", function(rows)
  local valid = type(rows) == "table"
  for k = 0, 11 do
    valid = valid and type(rows[k // 4 + 1]) == "table" and is_finite(rows[k // 4 + 1][k % 4 + 1])
  end
  return valid
end)

---The outcome of pcall, except that Ctrl-C, which arrives as an error too, goes on.
---@param ran boolean
---@param ... any
---@return boolean ran
---@return any ...
function options.unless_interrupted(ran, ...)
  if not ran and tostring((...)):find("interrupted!?$") then error((...), 0) end
  return ran, ...
end

---Raises at the caller's caller unless `ok`.
---@param ok any
---@param caller string
---@param position integer
---@param expected string
---@param value any
---@param helpers? integer functions between this one and the caller
function options.expect(ok, caller, position, expected, value, helpers)
  if not ok then
    local got = options.kind(value) or type(value)
    local message = ("bad argument #%d to '%s' (%s expected, got %s)"):format(position, caller, expected, got)
    error(message, 3 + (helpers or 0))
  end
end

return options
