return {
  frames = {
    join = { ["gap"] = 0.616, ["roughness"] = 2.389, ["significance"] = -0.838, ["thickness"] = -0.945, ["bend"] = -0.517, ["rough_small"] = 0.495, ["offset"] = -0.912, ["rough_large"] = 0.399, ["span"] = -1.509, ["angle"] = 0.415, ["incidence"] = -2.439, ["turn_small"] = -0.664, ["waviness"] = 2.141, ["bias"] = 4.976, ["slope"] = -3.633, ["step"] = -1.043 },
    plane = { ["sure_turn"] = -9.919, ["bias"] = 2.477, ["closure"] = -1.214, ["thickness"] = -0.315, ["turn"] = -0.262, ["creased"] = 1.974, ["frame_slope"] = -2.315, ["stepped"] = 3.376, ["share"] = 2.013, ["near_flat"] = 8.579, ["smooth"] = -5.12 },
  },
  clouds = {
    join = { ["relief"] = -1.685, ["thickness"] = 0.508, ["gain"] = -1.048, ["enclosure*kink"] = -1.153, ["long_span"] = -4.466, ["weight"] = 11.719, ["kink*rough_large"] = 0.219, ["enclosure"] = -2.095, ["noise"] = 2.55, ["offset*weight"] = -0.626, ["near_sites*weight"] = -1.58, ["near_wavy"] = 1.966, ["near_sites"] = 2.44, ["kink*seam_offset"] = -0.328, ["bias"] = 1.203, ["sigma*weight"] = -0.768, ["enclosure*gain"] = -3.788, ["kink"] = 0.855, ["seam_offset"] = -0.666, ["rough_large"] = 0.948 },
    plane = { ["bias"] = 0.332, ["gain"] = -6.236, ["depth_of_bend"] = 0.221, ["near_size"] = -2.104, ["roughness"] = -2.55, ["closure"] = -7.522, ["open"] = -3.732, ["gain*open"] = 6.295, ["near_turn"] = -10.21, ["near_flat"] = -4.178, ["stepped"] = -4.874, ["near_size*stepped"] = 2.203, ["roughness*stepped"] = 1.351, ["sites"] = 1.161, ["share"] = 0.526, ["near_size*near_turn"] = 4.285 },
  },
}
