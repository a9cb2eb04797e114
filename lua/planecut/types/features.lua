---@meta

---An image of the same size, a number, or a list with a number for each channel.
---@alias planecut.Operand planecut.Image|number|number[]

---Most have two defaults: for an image with a scale, and for one without.
---@class planecut.MeanshiftOptions
---@field bandwidth? number in units of the scale, or of the channels; by default 3 times the scale, or the measured one
---@field radius? integer pixels: 2; 7
---@field checkered? boolean the window holds every other pixel: true; false
---@field iterations? integer 1; 5
---@field join? number the share of the bandwidth within which modes are one: 0.44; 0.5
---@field min_size? integer pixels: 4; 20
---@field tile? integer the side of the squares that bound superpixels, or 0 for none: 16; 0

---@class planecut.Image
local Image = {}

---This image's channels, and then those of the others.
---@param other planecut.Image
---@param ... planecut.Image
---@return planecut.Image
function Image:stack(other, ...) end

---These channels, in this order.
---@param channel integer from 1
---@param ... integer
---@return planecut.Image
function Image:pick(channel, ...) end

---Each pixel's noise, in one channel for all or in one for each.
---@return planecut.Image?
function Image:scale() end

---The same values with another scale, or with none.
---@param scale planecut.Operand|"measured"|nil
---@return planecut.Image
function Image:with_scale(scale) end

---Red, green and blue as CIE L*u*v*.
---@return planecut.Image
function Image:luv() end

---Superpixels by mean shift.
---@param options? planecut.MeanshiftOptions
---@return planecut.Labels
function Image:meanshift(options) end
