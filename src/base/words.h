// A field of text holds a number for each point: the place of its word in a list, or 0 for none.
#pragma once

#include "base/context.h"

typedef struct {
  size_t size;
  char bytes[];
} pc_blob;

pc_blob *pc_blob_new(pc_context *ctx, size_t size);

// Numbers the distinct strings in the order of their first use, and returns their list.
const pc_blob *pc_number_words(pc_context *ctx, const char *const *strings, int count, uint32_t *numbers);

// A list's words by their numbers, from "" at 0 to `top`, in scratch memory.
const char **pc_list_words(pc_context *ctx, const pc_blob *list, uint32_t *top);
