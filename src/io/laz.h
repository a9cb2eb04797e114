// What the optional module on LASzip offers. That library opens only files with names.
#pragma once

#include "base/context.h"

enum { PC_LAZ_PROBLEM_SIZE = 200 };

// Each fills `problem` if it fails.
typedef struct {
  // Some points as the records of a LAS file. Several threads may call it.
  bool (*decode)(const char *path, int first, int count, char *records, char *problem);
  bool (*compress)(pc_context *ctx, const char *las_path, const char *laz_path, char *problem);
} pc_laz_codec;
