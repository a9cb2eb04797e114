// Kernels: plain loops, compiled once for each instruction set and spread over threads.
//
// Work is cut into chunks whose bounds do not depend on the thread count, and the build forbids
// fused and reordered arithmetic, so every variant gives the same bytes.
#pragma once

#include "base/context.h"

enum { PC_LANES = 16, PC_MAX_THREADS = 256 }; // floats in the widest vector

typedef enum { PC_PORTABLE, PC_AVX2, PC_AVX512, PC_ISA_COUNT } pc_isa;

typedef struct {
  int begin, end;
  int worker; // below pc_workers(); selects a thread's own scratch memory
} pc_span;

typedef struct {
  void (*variant[PC_ISA_COUNT])(void *job, pc_span span);
} pc_kernel;

#define PC_VARIANT(function, suffix, ...)                                                                    \
  __attribute__((flatten, __VA_ARGS__)) static void function##suffix(void *job, pc_span span) {              \
    function(job, span);                                                                                     \
  }

// Defines `function_kernel` from `static void function(Job *, pc_span)` and all that it calls.
#ifdef __x86_64__
#define PC_KERNEL(function)                                                                                  \
  PC_VARIANT(function, _portable, noinline)                                                                  \
  PC_VARIANT(function, _avx2, target("avx2,bmi,bmi2"))                                                       \
  PC_VARIANT(function, _avx512, target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2"))                       \
  static const pc_kernel function##_kernel = {{function##_portable, function##_avx2, function##_avx512}}
#else
#define PC_KERNEL(function)                                                                                  \
  PC_VARIANT(function, _portable, noinline)                                                                  \
  static const pc_kernel function##_kernel = {{function##_portable}}
#endif

// Marks a loop whose iterations are independent. With "omp simd", gcc keeps the structs of a loop's
// body in memory; and a short loop that it unrolls first is no longer vectorised.
#ifdef __clang__
#define PC_SIMD _Pragma("clang loop vectorize(assume_safety)")
#else
#define PC_SIMD _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

// Runs a kernel over [0, count) in chunks, on threads if there are several chunks.
bool pc_parallel(pc_context *ctx, const pc_kernel *kernel, void *job, int count, int chunk);

// Runs a kernel over [0, count) in one piece on this thread.
void pc_serial(const pc_kernel *kernel, void *job, int count);

static inline int pc_workers(const pc_context *ctx) { return ctx->threads->count; }

// Chooses the instruction set and installs the fork handler, once for the process.
void pc_parallel_start(void);
int pc_default_threads(void);
pc_isa pc_current_isa(void);
bool pc_select_isa(pc_isa isa); // false if the processor lacks it
double pc_clock(void);
