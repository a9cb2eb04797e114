// Tensor voting on a range image.
#pragma once

#include "base/image.h"

// Six channels: the normal, and the saliencies stick, plate and ball. `radius` is that of a voter's fit.
pc_image *pc_vote_image(pc_context *ctx, const pc_image *depth, int radius);
