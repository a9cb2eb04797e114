#include "base/words.h"

#include "base/numeric.h"

pc_blob *pc_blob_new(pc_context *ctx, size_t size) {
  pc_blob *blob = pc_keep(ctx, sizeof *blob + size, 1);
  if (blob) blob->size = size;
  return blob;
}

static uint64_t hash_of(const char *string) {
  uint64_t state = 0;
  for (; *string; string++) state = (state ^ (uint8_t)*string) * 0x100000001B3U; // FNV's prime
  return pc_random(&state);
}

const pc_blob *pc_number_words(pc_context *ctx, const char *const *strings, int count, uint32_t *numbers) {
  size_t room = 2 * (size_t)count + 1, size = 0;
  uint32_t *slots = PC_ZEROED(ctx, uint32_t, room), top = 0;
  const char **words = pc_scratch(ctx, (size_t)count + 1, sizeof *words);
  if (ctx->failed) return NULL;
  for (int i = 0; i < count; i++) {
    size_t slot = hash_of(strings[i]) % room;
    while (slots[slot] && strcmp(words[slots[slot]], strings[i]) != 0) slot = (slot + 1) % room;
    if (!slots[slot] && *strings[i]) {
      slots[slot] = ++top;
      words[top] = strings[i];
      size += strlen(strings[i]) + 1;
    }
    numbers[i] = slots[slot];
  }
  pc_blob *list = pc_blob_new(ctx, size);
  char *at = list ? list->bytes : NULL;
  for (uint32_t number = 1; at && number <= top; number++) at = stpcpy(at, words[number]) + 1;
  return list;
}

const char **pc_list_words(pc_context *ctx, const pc_blob *list, uint32_t *top) {
  *top = 0;
  for (size_t i = 0; i < list->size; i++) *top += !list->bytes[i];
  const char **words = pc_scratch(ctx, *top + 1, sizeof *words), *at = list->bytes;
  if (!words) return NULL;
  words[0] = "";
  for (uint32_t number = 1; number <= *top; number++) {
    words[number] = at;
    at += strlen(at) + 1;
  }
  return words;
}
