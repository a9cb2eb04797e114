---@meta

---@alias planecut.Solver "auto"|"dense"|"banded"|"arpack"

---@class planecut.Edge
---@field [1] integer a node
---@field [2] integer the other node
---@field [3] number the weight
---@field border? integer in a graph of regions, the length of their border

---Without either limit, a graph of regions is cut into planes, and any other as with `threshold = 0.1`.
---@class planecut.NcutOptions
---@field segments? integer cut until there are this many
---@field threshold? number the highest Ncut value at which to cut
---@field solver? planecut.Solver default "auto"

---@class planecut.MergeOptions
---@field method? "best"|"transitive"|"warp" default "best"
---@field tolerance? number for "best" and "warp", a factor on the error that noise explains; default 1
---@field angle? number for "transitive", in degrees; default 10
---@field distance? number for "transitive"; default 0.03

---@class planecut.GraphLibrary
local graph = {}

---A graph from its edges.
---@param nodes integer how many
---@param edges planecut.Bulk each { node, node, weight }, with nodes from 1
---@param options? planecut.BulkOptions default type "f64"
---@return planecut.Graph
function graph.new(nodes, edges, options) end

---An immutable weighted graph. Its length counts the nodes, and its stages give each node a label.
---@class planecut.Graph: userdata
---@operator len: integer
local Graph = {}

---In a graph of regions, one region's plane.
---@param index integer
---@return planecut.Node
function Graph:node(index) end

---Every edge, once.
---@return planecut.Edge[]
function Graph:edges() end

---Every edge as a packed node, node and weight.
---@param type? planecut.Type default "f64"
---@return string
function Graph:pack(type) end

---Recursive two-way normalized cuts.
---@param options? planecut.NcutOptions
---@return planecut.Labels
function Graph:ncut(options) end

---In a graph of regions, joins the neighbours that lie in one plane.
---@param options? planecut.MergeOptions
---@return planecut.Labels
function Graph:merge(options) end

---Spectral clustering into k groups.
---@param options { k: integer, solver?: planecut.Solver }
---@return planecut.Labels
function Graph:spectral(options) end

---The connected components, leaving out weak edges.
---@param options? { min_weight?: number } default 0
---@return planecut.Labels
function Graph:components(options) end
