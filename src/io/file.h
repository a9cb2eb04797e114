// Whole files in, and atomic files out.
#pragma once

#include "base/context.h"

#include <stdio.h>
#include <string.h>

#define PC_UNUSED __attribute__((unused)) // a parameter of a library's callback

// A stretch of a file.
typedef struct {
  const char *at, *end;
} pc_text;

static inline size_t pc_length(pc_text text) { return (size_t)(text.end - text.at); }

static inline bool pc_has_magic(pc_text text, const char *magic) {
  return pc_length(text) >= strlen(magic) && memcmp(text.at, magic, strlen(magic)) == 0;
}

// Reads into scratch memory, with a zero byte after the end. An empty file is an error. The path
// "-" is standard input.
bool pc_read_file(pc_context *ctx, const char *path, pc_text *file);
bool pc_read_small_file(pc_context *ctx, const char *path, size_t limit, pc_text *file);

// Writes beside the target and renames, so that a failure leaves the old file whole. `emit` need
// not check its writes, and runs in the C locale.
typedef bool pc_emitter(pc_context *ctx, FILE *out, const void *subject);
bool pc_write_file(pc_context *ctx, const char *path, pc_emitter *emit, const void *subject);

// Whether a path ends in an extension such as ".png", in either case.
bool pc_has_extension(const char *path, const char *extension);
