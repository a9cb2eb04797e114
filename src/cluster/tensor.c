#include "cluster/tensor.h"

#include "base/eigen3.h"

// In doubles, because a flat neighbourhood's lowest eigenvalue is a millionth of its highest.
pc_decomposition pc_decompose(const pc_tensors *t, bool highest) {
  float in[6][PC_LANES], out[6][PC_LANES];
  double choice = highest;
  memcpy(in, t, sizeof in);
  for (int i = 0; i < PC_LANES; i++) {
    pc_symmetric m = {in[0][i], in[1][i], in[2][i], in[3][i], in[4][i], in[5][i]};
    pc_spectrum s = pc_eigenvalues(m);
    pc_direction v = pc_eigenvector(m, choice * s.high + (1 - choice) * s.low);
    out[0][i] = (float)s.low;
    out[1][i] = (float)s.middle;
    out[2][i] = (float)s.high;
    out[3][i] = (float)v.x;
    out[4][i] = (float)v.y;
    out[5][i] = (float)v.z;
  }
  pc_decomposition d;
  memcpy(&d, out, sizeof out);
  d.low = pc_higher(d.low, pc_splat(0));
  d.middle = pc_higher(d.middle, pc_splat(0));
  return d;
}
