---@meta

---@class planecut.LabelsLibrary
local labels = {}

---Labels from whole numbers. Rows, a width or a height give them a grid.
---@param data planecut.Bulk
---@param options? planecut.GridOptions default type "i32"
---@return planecut.Labels
function labels.new(data, options) end

---Reads labels from a file.
---@param path string
---@param options? { array?: string } the name within an .npz; default "label"
---@return planecut.Labels? labels
---@return string? message
function labels.read(path, options) end

---An immutable whole number for each pixel, point or node. 0 means none.
---@class planecut.Labels: userdata
---@operator len: integer
local Labels = {}

---The grid's shape, or nil without one.
---@return integer? width
---@return integer? height
function Labels:size() end

---One label.
---@param index integer from 1; the column, if `row` is given
---@param row? integer
---@return integer
function Labels:get(index, row) end

---Every label in a flat list.
---@return integer[]
function Labels:values() end

---Every label as a packed string.
---@param type? planecut.Type default "i32"
---@return string
function Labels:pack(type) end

---How often each label occurs, from 1 to the highest in use.
---@return integer[]
function Labels:counts() end

---Replaces each label i by entry i of the map. 0 stays 0.
---@param map planecut.Labels
---@return planecut.Labels
function Labels:relabel(map) end

---Renumbers from the largest region down. Those under `min_size` get 0.
---@param options? planecut.SizeOptions default 1
---@return planecut.Labels
function Labels:rank(options) end

---Keeps the labels where the mask is not 0 or, with `invert`, where it is.
---@param mask planecut.Labels
---@param options? { invert?: boolean }
---@return planecut.Labels
function Labels:mask(mask, options) end

---Gives each connected piece on the grid its own label.
---@return planecut.Labels
function Labels:split() end

---Each pair of labels that coincide, as { this one's, the other's, how often }.
---@param other planecut.Labels
---@return integer[][]
function Labels:overlaps(other) end

---Writes the format that the extension names.
---@param path string
---@return true? written
---@return string? message
function Labels:write(path) end
