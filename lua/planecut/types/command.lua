---@meta
-- The C functions behind the command. Their definitions are in src/bind/command.c.

---@class planecut.Core
local core = {}

---A string that changes whenever the file is written.
---@param path string
---@return string?
function core.file_version(path) end

---Our extended attribute of a file.
---@param path string
---@return string?
function core.get_mark(path) end

---@param path string
---@param mark string
---@return boolean taken
function core.set_mark(path, mark) end

---"label,length,label,length,..." for each run of equal labels.
---@param labels planecut.Labels
---@return string
function core.label_runs(labels) end

---@class planecut.ImageLibrary
local image = {}

---Whether a file is a frame rather than a cloud.
---@param path string
---@param options? table those of `read`
---@return boolean
function image.holds_frame(path, options) end

---@class planecut.DepthOptions
---@field rectified? boolean the frame has been undistorted
---@field rescale? boolean|integer[] the camera is for the same view at its own size, or at this width and height
---@field frame? integer which camera of a file that has one for each frame

---Where the numbers lie in a packed string.
---@class planecut.Packing
---@field stride? integer bytes from one row of an image, or one point, to the next
---@field offset? integer bytes before the first
---@field big_endian? boolean

---@class planecut.NewImageOptions: planecut.Packing

---@class planecut.NewCloudOptions: planecut.Packing
---@field layout? { name: string, offset: integer, type?: planecut.Type, width?: integer }[] a point's fields
---@field row_stride? integer bytes from one row of an organized cloud to the next
