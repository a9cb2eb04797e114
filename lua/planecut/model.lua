return {
  frames = {
    join = { ["misfit"] = 0.841, ["crease*step"] = -1.005, ["concave"] = -0.772, ["bias"] = -0.922, ["misfit*step"] = -0.377, ["incidence"] = -5.168, ["step"] = 0.546, ["near_roughness"] = 4.679, ["turn"] = -1.366, ["noise"] = 4.41, ["relief"] = -5.671, ["near_turn"] = -5.615, ["crease*turn"] = 0.655, ["near_waviness"] = 2.339, ["enclosure"] = 2.029, ["near_size"] = -1.439, ["growth"] = -0.49 },
    plane = { ["roughness"] = -1.405, ["flat_rim*incidence"] = 13.277, ["turn"] = -0.185, ["rim_turn*share"] = 4.081, ["bias"] = 1.596, ["incidence*turn"] = -1.573, ["flat_rim"] = 6.494, ["share"] = 1.5, ["smooth_rim"] = -9.742, ["near_waviness"] = 1.024, ["rim_turn"] = 10.231, ["near_turn"] = -3.851, ["incidence"] = -5.761 },
  },
  clouds = {
    join = { ["enclosure*large_turn"] = -1.855, ["bias"] = 8.034, ["kink*near_roughness"] = 1.087, ["span"] = -0.774, ["step"] = -0.305, ["near_roughness"] = 6.521, ["added*growth"] = -0.097, ["turn"] = -1.707, ["noise"] = -1.731, ["added"] = -0.745, ["thickness"] = 0.537, ["growth*thinning"] = 0.15, ["kink"] = -1.035, ["large_turn"] = 2.282, ["enclosure"] = -7.973, ["thinning"] = 2.964, ["growth"] = 0.416 },
    plane = { ["roughness"] = -0.731, ["turn"] = -1.893, ["near_waviness*turn"] = -0.486, ["gain*roughness"] = -0.546, ["rim_size"] = -0.67, ["bias"] = -5.804, ["stepped_rim"] = -3.772, ["smooth_rim"] = 0.536, ["gain"] = -0.681, ["rounded_rim"] = -8.027, ["near_waviness"] = -2.358, ["gain*residual"] = 2.907, ["near_waviness*rounded_rim"] = 2.885, ["size"] = 0.577 },
  },
}
