// The simulated sensor under planecut.simulate.
#include "bind/bind.h"

#include "sim/simulate.h"

// (image with the rays, shapes, sensor) -> depth, faces
int simulate(lua_State *L) {
  const pc_image *rays = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 3);
  pc_sensor s = {.narrowest_wave = 0.5, .widest_wave = 16, .ripple_period = 0.07, .seed = 1};
  READ_OPTIONS(L, 3, VECTOR_OPTION("sigma", s.sigma), INTEGER_OPTION("blur", &s.blur, 0, 64),
               NUMBER_OPTION("step", &s.step, 0, 1e9), NUMBER_OPTION("warp", &s.warp, 0, 1),
               VECTOR_OPTION("waviness", s.waviness),
               NUMBER_OPTION("narrowest_wave", &s.narrowest_wave, 0.01, 360),
               NUMBER_OPTION("widest_wave", &s.widest_wave, 0.01, 360),
               NUMBER_OPTION("ripple", &s.ripple, 0, INFINITY),
               POSITIVE_OPTION("ripple_period", &s.ripple_period), NUMBER_OPTION("holes", &s.holes, 0, 1),
               NUMBER_OPTION("strays", &s.strays, 0, 1), INTEGER_OPTION("seed", &s.seed, 0, INT_MAX));
  luaL_argcheck(L, s.narrowest_wave <= s.widest_wave, 3, "the narrowest wave is wider than the widest");
  bulk data = check_bulk(L, ctx, 2, PC_F64);
  size_t count = data.count * sizeof(double) / sizeof(pc_shape);
  if (count > PC_MAX_SHAPES) option_error(L, 2, "a scene has at most %d shapes", PC_MAX_SHAPES);
  pc_shape *shapes = PC_SCRATCH(ctx, pc_shape, count);
  pc_image *depth = pc_image_like(ctx, rays, PC_RANGE, 1);
  pc_labels *faces = pc_labels_on(ctx, rays);
  check_call(ctx);
  pc_convert(pc_dense(shapes, PC_F64), data.column, count * sizeof(pc_shape) / sizeof(double));
  if (pc_cast_rays(ctx, shapes, (int)count, depth, faces)) pc_add_noise(ctx, &s, depth, faces);
  push_object(ctx, depth, IMAGE);
  return 1 + push_object(ctx, faces, LABELS);
}
