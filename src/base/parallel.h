// Spreads a kernel over threads. Work is cut into chunks whose bounds do not depend on the thread
// count, so every count gives the same bytes.
#pragma once

#include "base/context.h"

enum { PC_MAX_THREADS = 256 };

typedef struct {
  int begin, end;
  int worker; // below pc_workers() and the number of chunks; selects a thread's own scratch memory
} pc_span;

typedef void pc_kernel(void *job, pc_span span);

// Runs a kernel over [0, count) in chunks, on threads if there are several chunks. The first chunk
// runs on the calling thread, so it alone may use the context.
bool pc_parallel(pc_context *ctx, pc_kernel *kernel, void *job, int count, int chunk);

static inline int pc_workers(const pc_context *ctx) { return ctx->threads->count; }

// Installs the fork handler, once for the process.
void pc_parallel_start(void);
int pc_default_threads(void);
double pc_clock(void);
