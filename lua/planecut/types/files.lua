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

---@class planecut.CloudHints
---@field columns? string[] names for a table's columns
---@field array? string of an .npz
---@field scan? integer of a PTX file, from 1

---@class planecut.Cloud
local Cloud = {}

---The sensor's turn as a quaternion w, x, y, z, if a file stated one.
---@return number[]?
function Cloud:orientation() end

---The words that a field of text numbers from 1, or nil for any other field.
---@param name string
---@return string[]?
function Cloud:words(name) end

---This cloud with the points that its field `withheld` marks made invalid.
---@return planecut.Cloud
function Cloud:usable() end
