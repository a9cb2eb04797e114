// Tensor voting on range images.
#include "bind/bind.h"

#include "range/range.h"
#include "range/vote.h"

enum { MAX_RADIUS = 32 };

static int image_vote(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int radius = pc_mini(2 * pc_step_for(depth, INT_MAX), MAX_RADIUS); // as wide a view at any resolution
  READ_OPTIONS(L, 2, INTEGER_OPTION("radius", &radius, 1, MAX_RADIUS));
  return push_object(ctx, pc_vote_image(ctx, depth, radius), IMAGE);
}

const luaL_Reg IMAGE_VOTING[] = {{"vote", image_vote}, {0}};
