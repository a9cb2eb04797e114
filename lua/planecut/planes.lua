local function merge(cells, s, o) return s:relabel(cells:graph(s, {max_sigmas=tonumber(os.getenv"MS2" or 3)}):merge(o)) end
return function(depth, o)
  o=o or {}
  local S={}
  local function K(s) S[#S+1]=s return s end
  local cells = depth:reduce{min_size=o.min_size}
  local s = K(cells:eri():meanshift())
  s = s:relabel(cells:graph(s):ncut())
  s = K(merge(cells, s))
  s = K(merge(cells, cells:refine(s)))
  s = cells:refine(s)
  s = K(merge(cells, merge(cells, s), {method="warp"}))
  s = cells:drop_curved(s)
  local labels = depth:refine(s,{min_size=o.min_size})
  return {labels=labels, planes=depth:fit(labels), stages=S, noise=cells:noise()}
end
