return {
  frames = {
    join = { ["stray"] = -2.464, ["crease"] = -0.762, ["gain"] = 6.492, ["gain*turn"] = -3.831, ["span"] = -2.147, ["gain*relief"] = 3.373, ["small"] = -2.289, ["roughness"] = 2.41, ["weight"] = 0.647, ["bend*near_rough"] = 1.855, ["gain*long_span"] = 1.356, ["convex"] = -0.706, ["span*stray"] = 0.091, ["relief*small"] = -0.275, ["bend"] = -1.289, ["relief*stray"] = -0.48, ["bias"] = 8.423, ["near_rough"] = 5.051 },
    plane = { ["bias"] = -2.504, ["turn"] = -3.957, ["share"] = 1.654, ["frame_slope"] = -2.217, ["near_flat"] = 8.444, ["residual"] = -0.821, ["stepped"] = 2.113, ["correlation"] = -1.687, ["frame_slope*smooth"] = 5.058, ["aspect"] = -2.286, ["aspect*turn"] = 1.73, ["aspect*size"] = 0.658 },
  },
  clouds = {
    join = { ["turn*turn_large"] = 0.379, ["crease"] = -0.202, ["near_rough"] = 5.187, ["enclosure*turn"] = -3.526, ["kink*near_rough"] = 0.887, ["sigma*weight"] = -0.468, ["weight"] = 2.32, ["kink"] = -1.34, ["turn_large"] = 1.599, ["kink*step"] = 0.591, ["crease*weight"] = -0.362, ["rough_large"] = 0.676, ["contact"] = 0.687, ["enclosure"] = -13.036, ["seam_offset"] = 0.058, ["significance"] = -1.079, ["thickness"] = 1.307, ["sigma"] = -0.962, ["bias"] = 10.254, ["step"] = 0.253 },
    plane = { ["closure"] = -10.524, ["sure_turn"] = -7.868, ["near_size*sure_turn"] = 1.617, ["slender"] = -0.287, ["near_size"] = -0.932, ["flat_gain*gain"] = -6.877, ["gain*size"] = 1.045, ["near_turn"] = -16.72, ["stepped"] = -4.554, ["flat_gain"] = 6.801, ["near_size*stepped"] = 0.945, ["closure*near_size"] = -2.225, ["depth_of_bend*gain"] = 2.94, ["bias"] = -1.983, ["depth_of_bend"] = -2.554 },
  },
}
