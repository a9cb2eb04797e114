#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#ifdef PC_SANITIZE
static const size_t MAX_RESERVE = 0; // one block an array, so that a sanitizer sees its bounds
#else
static const size_t MAX_RESERVE = (size_t)64 << 20; // bytes held between calls
#endif
static const size_t MAX_ARRAY = SIZE_MAX / 4; // bytes; leaves room for sums of sizes

enum { HUGE_PAGE = 2 << 20 }; // bytes

struct pc_overflow {
  struct pc_overflow *next;
  size_t size, mark;
};

bool pc_fail(pc_context *ctx, const char *format, ...) {
  if (ctx->failed) return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(ctx->message, sizeof ctx->message, format, arguments);
  va_end(arguments);
  ctx->failed = true;
  return false;
}

bool pc_proceed(pc_context *ctx) {
  if (ctx->cancelled(ctx)) pc_fail(ctx, "interrupted");
  return !ctx->failed;
}

static void *out_of_memory(pc_context *ctx) {
  pc_fail(ctx, "not enough memory");
  return NULL;
}

static void *align(void *block) { return (char *)block + (-(uintptr_t)block & (PC_ALIGN - 1)); }

// Faulting in small pages takes longer than most of what is done with a large array. The advice
// is only that, so its failure does not matter.
static void *with_huge_pages(char *block, size_t size) {
  size_t head = -(uintptr_t)block % HUGE_PAGE;
  if (block && size >= 2 * HUGE_PAGE)
    madvise(block + head, (size - head) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return block;
}

// The size of an array with its padding, or 0 if it cannot be had.
static size_t padded_size(const pc_context *ctx, size_t count, size_t size) {
  if (ctx->failed || (size && count > MAX_ARRAY / size)) return 0;
  return (count * size + 2 * PC_ALIGN - 1) / PC_ALIGN * PC_ALIGN;
}

static void *overflow(pc_context *ctx, size_t bytes, size_t mark) {
  size_t size = sizeof(struct pc_overflow) + PC_ALIGN + bytes;
  struct pc_overflow *block =
      with_huge_pages(ctx->allocator.resize(ctx->allocator.state, NULL, 0, size), size);
  if (!block) return out_of_memory(ctx);
  *block = (struct pc_overflow){ctx->arena.overflow, size, mark};
  ctx->arena.overflow = block;
  return align(block + 1);
}

void pc_set_reserve(pc_arena *arena, void *block, size_t size) {
  *arena = (pc_arena){.reserve = align(with_huge_pages(block, size)), .capacity = size - PC_ALIGN};
}

void *pc_scratch(pc_context *ctx, size_t count, size_t size) {
  pc_arena *arena = &ctx->arena;
  size_t bytes = padded_size(ctx, count, size), mark = arena->used;
  if (!bytes) return out_of_memory(ctx);
  arena->used += bytes;
  if (arena->used > arena->peak && arena->used <= MAX_RESERVE) arena->peak = arena->used;
  return arena->used <= arena->capacity ? arena->reserve + mark : overflow(ctx, bytes, mark);
}

void *pc_zeroed(pc_context *ctx, size_t count, size_t size) {
  void *array = pc_scratch(ctx, count, size);
  return array ? memset(array, 0, count * size) : NULL;
}

void *pc_grow(pc_context *ctx, const void *array, size_t *capacity, size_t size) {
  size_t old = *capacity;
  *capacity = old ? 2 * old : 64;
  void *grown = pc_scratch(ctx, *capacity, size);
  return grown && old ? memcpy(grown, array, old * size) : grown;
}

void *pc_keep(pc_context *ctx, size_t count, size_t size) {
  size_t bytes = padded_size(ctx, count, size);
  void *array = bytes ? with_huge_pages(ctx->keep(ctx, bytes), bytes) : NULL;
  return array ? array : out_of_memory(ctx);
}

void *pc_keep_copy(pc_context *ctx, const void *source, size_t count, size_t size) {
  void *array = pc_keep(ctx, count, size);
  return array && count ? memcpy(array, source, count * size) : array;
}

bool pc_share(pc_context *ctx, const void *kept) {
  if (kept && !ctx->failed && !ctx->share(ctx, kept)) out_of_memory(ctx);
  return !ctx->failed;
}

void pc_release(pc_context *ctx, size_t mark) {
  pc_arena *arena = &ctx->arena;
  while (arena->overflow && arena->overflow->mark >= mark) {
    struct pc_overflow *block = arena->overflow;
    arena->overflow = block->next;
    ctx->allocator.resize(ctx->allocator.state, block, block->size, 0);
  }
  arena->used = mark;
}
