-- How the command tells its own outputs from the user's files. A mark says what an output is, and
-- holds only until the file is written again by anything else.
local core = require "planecut.core"

local marks = {}

---For file systems without extended attributes, such as a memory stick's.
---@param path string
---@return string
local function beside(path)
  return (path:gsub("([^/]*)$", ".%1.planecut", 1))
end

---An output that cannot be marked is as safe as a user's file, so that is no failure.
---@param path string
---@param role string the flag that asked for it
---@param source string the name of its input
function marks.set(path, role, source)
  local mark = ("%s\n%s\n%s"):format(core.file_version(path), role, source)
  if not core.set_mark(path, mark) then core.write_text(beside(path), mark) end
end

---@param path string
---@return string? role
---@return string? source
function marks.get(path)
  local mark = core.get_mark(path) or core.read_text(beside(path), 1 << 20) or ""
  local version, role, source = mark:match("^([^\n]*)\n([^\n]*)\n(.*)$")
  if version and version == core.file_version(path) then return role, source end
end

return marks
