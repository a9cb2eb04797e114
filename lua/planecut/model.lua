return {
  frames = {
    join = { ["misfit"] = 0.584, ["misfit*step"] = -0.48, ["incidence"] = -6.264, ["concave"] = -0.132, ["enclosure"] = 2.627, ["crease*turn"] = 0.848, ["near_size"] = -2.036, ["relief"] = -5.7, ["near_turn"] = -7.309, ["step"] = 1.255, ["noise"] = 4.599, ["crease"] = 0.764, ["turn"] = -0.827, ["near_roughness"] = 5.295, ["near_waviness"] = 2.831, ["crease*step"] = -0.959, ["bias"] = 2.481 },
    plane = { ["incidence*turn"] = -1.39, ["roughness*turn"] = -0.6, ["near_turn"] = -4.027, ["smooth_rim"] = -11.921, ["near_waviness"] = 0.824, ["share"] = 1.724, ["flat_rim"] = 10.595, ["residual*rim_size"] = 0.601, ["roughness*share"] = 0.688, ["turn"] = -0.252, ["incidence"] = -5.04, ["bias"] = 1.392, ["flat_rim*incidence"] = 12.721 },
  },
  clouds = {
    join = { ["span"] = -0.636, ["large_turn"] = 2.765, ["enclosure*large_turn"] = -2.206, ["kink*near_roughness"] = 0.955, ["step"] = -0.307, ["thickness"] = 0.3, ["kink"] = -1.088, ["enclosure"] = -8.85, ["noise"] = -1.591, ["turn"] = -1.964, ["near_roughness"] = 6.345, ["thinning"] = 3.032, ["bias"] = 8.469, ["added"] = -0.801 },
    plane = { ["roughness"] = -0.784, ["rounded_rim"] = -7.452, ["gain*residual"] = 2.912, ["bias"] = -5.728, ["smooth_rim"] = 0.419, ["near_waviness"] = -2.408, ["rim_size"] = -0.672, ["gain*roughness"] = -0.63, ["near_waviness*rounded_rim"] = 3.131, ["turn"] = -1.868, ["gain"] = -0.633, ["stepped_rim"] = -4.021, ["near_waviness*turn"] = -0.49, ["size"] = 0.571 },
  },
}
