return {
  frames = {
    join = { ["turn"] = -0.859, ["near_waviness"] = 1.226, ["incidence"] = -2.738, ["step*turn"] = 0.521, ["misfit"] = -2.199, ["span*misfit"] = 0.217, ["large_turn*span"] = -0.688, ["near_turn"] = -5.454, ["misfit*turn"] = -0.434, ["span"] = -4.577, ["gain"] = 5.042, ["step"] = 0.977, ["large_turn"] = 1.228, ["relief"] = -1.35, ["near_size"] = -1.977, ["near_roughness"] = 4.833, ["bias"] = 2.997, ["incidence*span"] = 1.257 },
    plane = { ["residual*rim_size"] = 0.746, ["residual*share"] = 0.845, ["near_waviness"] = 0.615, ["incidence"] = -2.341, ["smooth_rim"] = -10.607, ["residual"] = 3.985, ["turn"] = -0.942, ["near_turn"] = -3.811, ["share"] = 2.041, ["flat_rim"] = 13.695, ["roughness"] = -2.102, ["bias"] = 1.509 },
  },
  clouds = {
    join = { ["turn"] = -1.707, ["added*growth"] = -0.097, ["large_turn"] = 2.282, ["growth*thinning"] = 0.15, ["enclosure*large_turn"] = -1.855, ["added"] = -0.745, ["enclosure"] = -7.973, ["thickness"] = 0.537, ["thinning"] = 2.964, ["noise"] = -1.731, ["step"] = -0.305, ["kink"] = -1.035, ["span"] = -0.774, ["kink*near_roughness"] = 1.087, ["near_roughness"] = 6.521, ["bias"] = 8.034, ["growth"] = 0.416 },
    plane = { ["bias"] = -5.804, ["gain"] = -0.681, ["near_waviness"] = -2.358, ["rim_size"] = -0.67, ["smooth_rim"] = 0.536, ["near_waviness*rounded_rim"] = 2.885, ["rounded_rim"] = -8.027, ["turn"] = -1.893, ["gain*residual"] = 2.907, ["stepped_rim"] = -3.772, ["gain*roughness"] = -0.546, ["roughness"] = -0.731, ["size"] = 0.577, ["near_waviness*turn"] = -0.486 },
  },
}
