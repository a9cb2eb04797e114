return {
  frames = {
    join = { ["near_size"] = -2.074, ["misfit"] = 0.593, ["near_turn"] = -7.236, ["misfit*step"] = -0.497, ["crease*step"] = -0.976, ["turn"] = -0.842, ["enclosure"] = 2.614, ["incidence"] = -6.489, ["near_waviness"] = 2.83, ["bias"] = 2.856, ["near_roughness"] = 5.288, ["step"] = 1.347, ["noise"] = 4.681, ["relief"] = -5.842, ["crease*turn"] = 0.869, ["crease"] = 0.772 },
    plane = { ["roughness"] = -1.382, ["near_turn"] = -3.577, ["rim_size"] = -0.439, ["sites"] = 1.436, ["flat_rim"] = 15.032, ["incidence"] = -1.77, ["flat_rim*incidence"] = 13.211, ["rim_size*roughness"] = 0.242, ["smooth_rim"] = -2.016, ["turn"] = -1.459, ["rim_size*smooth_rim"] = -3.623, ["bias"] = -14.789, ["sites*smooth_rim"] = -2.043, ["near_waviness"] = 0.846 },
  },
  clouds = {
    join = { ["added*growth"] = -0.039, ["added"] = -0.719, ["turn"] = -1.64, ["enclosure"] = -9.827, ["kink*near_roughness"] = 0.974, ["thinning"] = 2.604, ["step"] = -0.243, ["noise"] = -1.363, ["growth*thinning"] = 0.124, ["thickness"] = -0.075, ["enclosure*large_turn"] = -2.577, ["kink"] = -0.745, ["near_roughness"] = 6.108, ["growth"] = 0.21, ["span"] = -0.048, ["large_turn"] = 2.582, ["bias"] = 7.86 },
    plane = { ["roughness"] = -0.826, ["gain*residual"] = 3.176, ["rim_size"] = -0.595, ["near_waviness*rounded_rim"] = 3.084, ["turn"] = -1.818, ["size"] = 0.716, ["near_waviness"] = -2.648, ["stepped_rim"] = -4.175, ["bias"] = -6.735, ["near_waviness*turn"] = -0.532, ["gain"] = -0.227, ["rounded_rim"] = -7.062, ["smooth_rim"] = 0.189, ["gain*roughness"] = -0.573 },
  },
}
