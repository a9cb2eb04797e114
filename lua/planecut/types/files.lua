---@meta

---@class planecut.Core
local core = {}

---A colour image from 0 to 255, or one channel of intensities.
---@param path string
---@return planecut.Image? image
---@return string? message
function core.read_colour(path) end

---The functions of the optional module that links GEOS. Raises if the build lacks it.
---@return table
function core.load_geos() end
