return {
  frames = {
    join = { ["incidence"] = -4.574, ["enclosure"] = 1.414, ["concave"] = -0.699, ["near_roughness"] = 4.716, ["near_waviness"] = 2.337, ["step"] = 1.126, ["crease*step"] = -1.086, ["near_size"] = -1.652, ["bias"] = 1.426, ["relief"] = -4.762, ["crease*turn"] = 0.764, ["near_turn"] = -5.869, ["growth"] = -0.666, ["misfit*step"] = -0.52, ["noise"] = 3.663, ["misfit"] = 0.513, ["turn"] = -1.051 },
    plane = { ["near_waviness"] = 0.698, ["rim_turn"] = 6.059, ["rim_turn*share"] = 3.186, ["incidence"] = -5.042, ["bias"] = 1.853, ["roughness"] = -1.033, ["smooth_rim"] = -10.276, ["incidence*turn"] = -1.495, ["near_turn"] = -3.603, ["share"] = 1.753, ["flat_rim*incidence"] = 11.171, ["flat_rim"] = 7.797, ["turn"] = -0.516 },
  },
  clouds = {
    join = { ["thickness"] = 0.537, ["large_turn"] = 2.282, ["span"] = -0.774, ["near_roughness"] = 6.521, ["step"] = -0.305, ["noise"] = -1.731, ["kink*near_roughness"] = 1.087, ["added"] = -0.745, ["bias"] = 8.034, ["enclosure"] = -7.973, ["added*growth"] = -0.097, ["thinning"] = 2.964, ["growth"] = 0.416, ["kink"] = -1.035, ["growth*thinning"] = 0.15, ["enclosure*large_turn"] = -1.855, ["turn"] = -1.707 },
    plane = { ["size"] = 0.577, ["near_waviness"] = -2.358, ["smooth_rim"] = 0.536, ["gain*residual"] = 2.907, ["gain"] = -0.681, ["bias"] = -5.804, ["roughness"] = -0.731, ["near_waviness*turn"] = -0.486, ["rim_size"] = -0.67, ["gain*roughness"] = -0.546, ["near_waviness*rounded_rim"] = 2.885, ["stepped_rim"] = -3.772, ["rounded_rim"] = -8.027, ["turn"] = -1.893 },
  },
}
