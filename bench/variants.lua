-- The variants of docs/tutorial.md, beside the default pipeline on the same input.
local tools = require "bench.tools"

local row = tools.table("Variant", "Default, ms", "Variant, ms", "Ratio")
for _, variant in ipairs(require "spec.support.tutorial") do
  local default = tools.median(function()
    variant.default(variant.input.data)
  end)
  local changed = tools.median(function()
    variant.run(variant.input.data, {}, variant.input)
  end)
  row(variant.title, default, changed, changed / default)
end
