// What every call needs from its host: memory, threads, a cancel poll and a place for the error.
//
// A function that fails calls pc_fail and returns false or NULL. Failure is sticky, so several
// allocations can be checked at once through `failed`. Nothing is freed by hand: scratch memory
// ends with the call, and kept memory belongs to the host's collector.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Every array is aligned to this many bytes, and a vector load may read as many past its end.
enum { PC_ALIGN = 64 };

typedef struct {
  void *(*resize)(void *state, void *block, size_t old_size, size_t new_size); // as lua_Alloc
  void *state;
} pc_allocator;

// A stack of scratch memory. The reserve outlives a call, so a stream of frames faults no pages.
typedef struct {
  char *reserve;
  size_t capacity, used, peak;
  struct pc_overflow *overflow;
} pc_arena;

typedef struct {
  int count;
  bool stalled;        // short jobs then avoid threads; see parallel.c
  double serial_until; // the clock time before which they do so at least
  double backoff;      // seconds
} pc_threads;

typedef struct pc_context pc_context;
struct pc_context {
  pc_allocator allocator;
  pc_arena arena;
  pc_threads *threads;
  void *(*keep)(pc_context *, size_t bytes);
  bool (*share)(pc_context *, const void *kept);
  bool (*cancelled)(const pc_context *);
  bool failed;
  char message[768];
};

// Records the first failure of a call. Always returns false.
bool pc_fail(pc_context *ctx, const char *format, ...) __attribute__((format(printf, 2, 3)));

// False once the call has failed or the host wants it to stop. For the calling thread only.
bool pc_proceed(pc_context *ctx);

// True once the host wants the call to stop. Any thread may ask, so that a long chunk can end early.
static inline bool pc_stopping(const pc_context *ctx) { return ctx->cancelled(ctx); }

void *pc_scratch(pc_context *ctx, size_t count, size_t size);
void *pc_zeroed(pc_context *ctx, size_t count, size_t size);

// Doubles a scratch array's capacity and returns its new place.
void *pc_grow(pc_context *ctx, const void *array, size_t *capacity, size_t size);

// Memory for a result, which lives as long as the result does.
void *pc_keep(pc_context *ctx, size_t count, size_t size);
void *pc_keep_copy(pc_context *ctx, const void *source, size_t count, size_t size);

// Lets the result refer to an argument, or to an array of one, instead of copying it.
bool pc_share(pc_context *ctx, const void *kept);

// Frees the scratch memory taken since the mark.
static inline size_t pc_mark(const pc_context *ctx) { return ctx->arena.used; }
void pc_release(pc_context *ctx, size_t mark);

// Gives an empty stack its reserve, which stays the host's. It should be PC_ALIGN more than `peak`.
void pc_set_reserve(pc_arena *arena, void *block, size_t size);

#define PC_SCRATCH(ctx, type, count) ((type *)pc_scratch(ctx, count, sizeof(type)))
#define PC_ZEROED(ctx, type, count) ((type *)pc_zeroed(ctx, count, sizeof(type)))
#define PC_KEEP(ctx, type, count) ((type *)pc_keep(ctx, count, sizeof(type)))
