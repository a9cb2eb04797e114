// Libraries that a build may lack. Each has a module of its own beside this one, so that nobody
// waits for one to load until it is needed.
#pragma once

#include "base/context.h"

// Marks the one symbol of such a module.
#define PC_EXPORT __attribute__((visibility("default")))

typedef enum { PC_GEOS, PC_JPEG, PC_TIFF, PC_EXR, PC_LASZIP } pc_library;

// That symbol, or a failure that names the package to install.
void *pc_load_optional(pc_context *ctx, pc_library library);
