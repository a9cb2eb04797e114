return {
  frames = {
    join = { ["incidence"] = -3.463, ["span"] = -4.97, ["crease"] = 0.08, ["large_turn"] = 1.337, ["near_turn"] = -5.122, ["near_waviness"] = 1.168, ["concave"] = -0.688, ["misfit*relief"] = -0.152, ["turn"] = -1.815, ["relief"] = -1.321, ["large_turn*span"] = -0.675, ["incidence*span"] = 1.748, ["near_roughness"] = 5.813, ["span*misfit"] = 0.144, ["bias"] = 4.704, ["gain*turn"] = -3.271, ["near_size"] = -2.346, ["misfit"] = -1.797 },
    plane = { ["incidence"] = -3.721, ["bias"] = 1.741, ["smooth_rim"] = -13.262, ["share"] = 1.708, ["flat_rim"] = 14.385, ["roughness"] = -2.958, ["residual"] = 1.54, ["near_turn"] = -4.365, ["rim_size"] = -0.655, ["near_waviness"] = 0.749, ["turn"] = -0.659, ["rim_size*roughness"] = 0.332 },
  },
  clouds = {
    join = { ["growth"] = 0.483, ["enclosure"] = -8.456, ["span"] = -0.657, ["thickness"] = 0.487, ["near_roughness"] = 6.711, ["growth*thinning"] = 0.132, ["added*growth"] = -0.099, ["kink"] = -1.188, ["step"] = -0.266, ["turn"] = -1.704, ["noise"] = -1.685, ["kink*near_roughness"] = 1.095, ["large_turn"] = 2.199, ["bias"] = 7.748, ["added"] = -0.797, ["thinning"] = 2.98, ["enclosure*large_turn"] = -2.083 },
    plane = { ["gain*residual"] = 2.665, ["gain"] = -0.967, ["near_waviness*rounded_rim"] = 2.285, ["near_waviness"] = -2.256, ["smooth_rim"] = -0.379, ["bias"] = -5.887, ["rounded_rim"] = -8.596, ["roughness"] = -0.665, ["size"] = 0.542, ["turn"] = -2.157, ["near_waviness*turn"] = -0.475, ["gain*roughness"] = -0.192, ["rim_size"] = -0.499, ["stepped_rim"] = -4.501 },
  },
}
