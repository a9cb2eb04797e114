return {
  frames = {
    join = { ["incidence*span"] = 1.13, ["relief"] = -1.753, ["crease"] = -0.444, ["turn"] = -1.098, ["gain"] = -3.421, ["near_roughness"] = 5.6, ["incidence"] = -3.413, ["near_size"] = -2.284, ["near_turn"] = -5.071, ["bias"] = 2.757, ["large_turn"] = 0.968, ["span"] = -2.43, ["concave"] = -0.567, ["misfit"] = -1.062, ["near_waviness"] = 1.101, ["gain*turn"] = -3.363, ["enclosure"] = 0.942, ["span*misfit"] = 0.203 },
    plane = { ["residual"] = 3.915, ["incidence"] = -2.104, ["smooth_rim"] = -12.119, ["rim_size*residual"] = 0.731, ["bias"] = 1.774, ["near_waviness"] = 0.464, ["residual*share"] = 0.756, ["flat_rim"] = 12.682, ["roughness"] = -2.318, ["turn"] = -0.905, ["share"] = 1.965, ["near_turn"] = -3.553 },
  },
  clouds = {
    join = { ["misfit*noise"] = -0.257, ["relief"] = 1.173, ["bias"] = 11.296, ["misfit*thinning"] = 0.088, ["noise"] = 0.076, ["near_roughness"] = 5.053, ["turn"] = -1.332, ["large_turn"] = 3.168, ["added"] = -0.253, ["kink"] = -1.415, ["thickness"] = 2.508, ["added*misfit"] = -0.055, ["large_turn*relief"] = 0.762, ["near_roughness*relief"] = 0.387, ["enclosure*thickness"] = -3.047, ["enclosure"] = -9.28, ["thinning"] = 2.022, ["kink*thickness"] = -0.036 },
    plane = { ["near_waviness*turn"] = -0.512, ["size"] = 0.649, ["near_waviness*rounded_rim"] = 2.81, ["smooth_rim"] = 1.05, ["rounded_rim"] = -10.065, ["bias"] = -6.446, ["stepped_rim"] = -4.251, ["gain*roughness"] = -0.696, ["rim_size"] = -0.508, ["near_waviness"] = -2.38, ["roughness"] = -0.789, ["turn"] = -2.05, ["gain"] = -0.362, ["gain*residual"] = 3.199 },
  },
}
