---@meta
-- What the stages of images and of clouds have in common.

---The standard deviation of the data's noise, in its own unit.
---@class planecut.Noise
---@field sigma number for an image, at `depth`
---@field depth? number an image's typical depth
---@field curve? planecut.Vector an image's constant, linear and quadratic terms in depth
---@field correlation? number how many of an image's pixels count as one measurement

---The plane fitted to one label. Where the points define none, `normal`, `d` and `rms` are nil.
---@class planecut.Surface
---@field label integer
---@field count integer
---@field centroid? planecut.Vector
---@field normal? planecut.Vector
---@field d? number
---@field rms? number

---@class planecut.Node: planecut.Surface
---@field size number the pixels or points that its cells stand for
---@field features? number[] their means, if the graph has some
---@field planar boolean other nodes have no edges

---Numbers by the name of a clue or, as weights, also by two names with a * between them.
---@alias planecut.Clues table<string, number>

---The weights of the two decisions.
---@class planecut.Decisions
---@field join planecut.Clues are these two regions one surface?
---@field plane planecut.Clues is this surface a plane?

---@alias planecut.Weight fun(a: planecut.Node, b: planecut.Node, border: integer, weight: number): number

---@class planecut.GraphOptions
---@field weight? "fit"|"paper"|planecut.Weight default "fit"
---@field max_sigmas? number the planar test, in units of the noise; default 1.6
---@field max_rms? number the planar test in the data's unit, in place of `max_sigmas`
---@field bridges? boolean also join the pieces of a plane that do not touch
---@field model? planecut.Decisions by default, `pc.model.frames` or `pc.model.clouds`
---@field features? planecut.Image whose means the nodes hold, and the paper's weight compares
---@field sigma_f? number the paper's scale for features; default 100
---@field sigma_d? number the paper's scale for distance; default 0.05
---@field angle? number the paper's limit between normals, in degrees; default 15

---@class planecut.SizeOptions
---@field min_size? integer the smallest region wanted, in pixels or points

---@class planecut.CarryOptions: planecut.SizeOptions
---@field method? "nearest"|"plane" by default "plane" for an image, and "nearest" for a cloud
---@field map? planecut.Labels for "plane": what each region becomes; one that becomes 0 still keeps its own data
---@field owners? planecut.Labels for "plane" on a cloud: each point's cell, by default the closest
---@field distance? number for "nearest": a point that is farther from the sample gets 0

---Limits that decide in place of the model.
---@class planecut.CurvedOptions
---@field flatness? number the rms that a plane may have
---@field max_turn? number degrees that a plane may bend through
