---@meta
-- What the stages of images and of clouds have in common.

---The standard deviation of the data's noise, in its own unit.
---@class planecut.Noise
---@field sigma number for an image, at `depth`
---@field depth? number an image's typical depth
---@field curve? planecut.Vector an image's constant, linear and quadratic terms in depth

---The plane fitted to one label. Where the points define none, `normal`, `d` and `rms` are nil.
---@class planecut.Surface
---@field label integer
---@field count integer
---@field centroid? planecut.Vector
---@field normal? planecut.Vector
---@field d? number
---@field rms? number

---@class planecut.Node: planecut.Surface
---@field planar boolean other nodes have no edges

---@alias planecut.Weight fun(a: planecut.Node, b: planecut.Node, border: integer, weight: number): number

---@class planecut.GraphOptions
---@field weight? "fit"|"paper"|planecut.Weight default "fit"
---@field max_sigmas? number the planar test, in units of the noise; default 1.6
---@field max_rms? number the planar test in the data's unit, in place of `max_sigmas`
---@field features? planecut.Image which the paper's weight compares
---@field sigma_f? number the paper's scale for features; default 100
---@field sigma_d? number the paper's scale for distance; default 0.05
---@field angle? number the paper's limit between normals, in degrees; default 15

---@class planecut.SizeOptions
---@field min_size? integer the smallest region wanted, in pixels or points

---@class planecut.CurvedOptions
---@field max_turn? number degrees that a plane may bend through; default 20
