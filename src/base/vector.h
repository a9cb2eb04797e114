// The processor's widest vectors. A kernel is written once over these, and the build compiles it
// for each instruction set. Arithmetic uses C's operators, and masks combine with & and |.
//
// Only this file differs between instruction sets. Loads may run past an array's end (see PC_ALIGN).
#pragma once

#include "base/numeric.h"

#if defined(__AVX512F__)
#define PC_LANES 16
#define PC_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define PC_LANES 8
#define PC_X86(name) _mm256_##name
#elif defined(__SSE2__)
#define PC_LANES 4
#define PC_X86(name) _mm_##name
#else
#define PC_LANES 4
#endif

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(PC_X86)
#include <emmintrin.h>
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define PC_NEON
#include <arm_neon.h>
#endif

typedef float pc_floats __attribute__((vector_size(4 * PC_LANES)));
typedef int32_t pc_ints __attribute__((vector_size(4 * PC_LANES)));
typedef uint32_t pc_unsigned __attribute__((vector_size(4 * PC_LANES)));
typedef double pc_doubles __attribute__((vector_size(4 * PC_LANES))); // half as many

// Marks a plain loop whose iterations are independent, for the compiler to vectorise.
#ifdef __clang__
#define PC_SIMD
#else
#define PC_SIMD _Pragma("GCC ivdep")
#endif

// For a kernel that is compiled anew for each constant that it is given.
#define PC_INLINE static inline __attribute__((always_inline))

static inline pc_floats pc_splat(float x) { return x - (pc_floats){0}; }
static inline pc_ints pc_splati(int32_t x) { return x - (pc_ints){0}; }
static inline pc_floats pc_to_floats(pc_ints v) { return __builtin_convertvector(v, pc_floats); }

static inline pc_ints pc_loadi(const void *from) {
  pc_ints v;
  memcpy(&v, from, sizeof v);
  return v;
}

static inline pc_floats pc_loadf(const float *from) { return (pc_floats)pc_loadi(from); }
static inline void pc_storef(float *to, pc_floats v) { memcpy(to, &v, sizeof v); }
static inline void pc_storei(int32_t *to, pc_ints v) { memcpy(to, &v, sizeof v); }
static inline pc_ints pc_lane_numbers(void) {
  return pc_loadi((const int32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

#ifdef __AVX512F__
typedef __mmask16 pc_mask;
static inline pc_mask pc_less(pc_floats a, pc_floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline pc_mask pc_at_most(pc_floats a, pc_floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
static inline pc_mask pc_lessi(pc_ints a, pc_ints b) {
  return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}
static inline pc_mask pc_same(pc_ints a, pc_ints b) {
  return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}
static inline pc_mask pc_differ(pc_ints a, pc_ints b) {
  return _mm512_cmpneq_epi32_mask((__m512i)a, (__m512i)b);
}
static inline pc_floats pc_select(pc_mask m, pc_floats yes, pc_floats no) {
  return _mm512_mask_blend_ps(m, no, yes);
}
static inline pc_floats pc_add_where(pc_mask m, pc_floats sum, pc_floats v) {
  return _mm512_mask_add_ps(sum, m, sum, v);
}
static inline unsigned pc_bits(pc_mask m) { return m; }
#else
typedef pc_ints pc_mask;
static inline pc_mask pc_less(pc_floats a, pc_floats b) { return a < b; }
static inline pc_mask pc_at_most(pc_floats a, pc_floats b) { return a <= b; }
static inline pc_mask pc_lessi(pc_ints a, pc_ints b) { return a < b; }
static inline pc_mask pc_same(pc_ints a, pc_ints b) { return a == b; }
static inline pc_mask pc_differ(pc_ints a, pc_ints b) { return a != b; }
static inline pc_floats pc_select(pc_mask m, pc_floats yes, pc_floats no) {
#ifdef PC_NEON
  return vbslq_f32((uint32x4_t)m, yes, no);
#else
  return (pc_floats)((m & (pc_ints)yes) | (~m & (pc_ints)no));
#endif
}
static inline pc_floats pc_add_where(pc_mask m, pc_floats sum, pc_floats v) {
  return sum + (pc_floats)(m & (pc_ints)v);
}
#ifdef PC_X86
static inline unsigned pc_bits(pc_mask m) { return (unsigned)PC_X86(movemask_ps)((pc_floats)m); }
#elif defined(PC_NEON)
static inline unsigned pc_bits(pc_mask m) { return (unsigned)vaddvq_s32(m & (pc_ints){1, 2, 4, 8}); }
#else
static inline unsigned pc_bits(pc_mask m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
#endif
#endif

// As pc_minf and pc_maxf: where either is NaN, the second.
#ifdef PC_X86
static inline pc_floats pc_lower(pc_floats a, pc_floats b) { return PC_X86(min_ps)(a, b); }
static inline pc_floats pc_higher(pc_floats a, pc_floats b) { return PC_X86(max_ps)(a, b); }
static inline pc_floats pc_root(pc_floats v) { return PC_X86(sqrt_ps)(v); }
#else // NEON's own minimum and maximum treat NaN otherwise
static inline pc_floats pc_lower(pc_floats a, pc_floats b) { return pc_select(a < b, a, b); }
static inline pc_floats pc_higher(pc_floats a, pc_floats b) { return pc_select(a > b, a, b); }
static inline pc_floats pc_root(pc_floats v) {
#ifdef PC_NEON
  return vsqrtq_f32(v);
#else
  return (pc_floats){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}
#endif

static inline pc_ints pc_selecti(pc_mask m, pc_ints yes, pc_ints no) {
  return (pc_ints)pc_select(m, (pc_floats)yes, (pc_floats)no);
}
static inline pc_floats pc_only(pc_mask m, pc_floats v) { return pc_select(m, v, pc_splat(0)); }
static inline pc_ints pc_onlyi(pc_mask m, pc_ints v) { return pc_selecti(m, v, pc_splati(0)); }
static inline pc_floats pc_magnitude(pc_floats v) { return (pc_floats)((pc_ints)v & INT32_MAX); }
static inline pc_mask pc_positive(pc_floats v) { return pc_less(pc_splat(0), v); }
static inline pc_mask pc_first_lanes(int count) { return pc_lessi(pc_lane_numbers(), pc_splati(count)); }
static inline unsigned pc_first_bits(int count) { return (1U << pc_mini(count, PC_LANES)) - 1; }

// Of a vector's lanes. The oldest processors have no instruction for it.
static inline int pc_count_bits(unsigned bits) {
  return PC_LANES > 4 ? __builtin_popcount(bits) : (int)(0x4332322132212110U >> 4 * bits & 15);
}

// Stores the lanes whose bit is set, and touches no others.
static inline void pc_store_chosen(void *to, pc_floats v, unsigned bits) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, (__mmask16)bits, v);
#elif defined(__AVX2__)
  _mm256_maskstore_ps(to, (__m256i)(bits << (pc_unsigned)(31 - pc_lane_numbers())), v);
#else
  for (int i = 0; i < PC_LANES; i++)
    if (bits >> i & 1) memcpy((float *)to + i, (float *)&v + i, sizeof(float));
#endif
}

static inline void pc_store_first(void *to, pc_floats v, int count) {
  if (count >= PC_LANES && PC_LANES < 16)
    pc_storef(to, v);
  else
    pc_store_chosen(to, v, pc_first_bits(count));
}

static inline float pc_sum(pc_floats v) {
  typedef float quad __attribute__((vector_size(16)));
  quad parts[PC_LANES / 4];
  memcpy(parts, &v, sizeof v);
  for (int k = 1; k < PC_LANES / 4; k++) parts[0] += parts[k];
  return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

static inline double pc_sum_doubles(pc_doubles v) {
  typedef double pair __attribute__((vector_size(16)));
  pair parts[PC_LANES / 4];
  memcpy(parts, &v, sizeof v);
  for (int k = 1; k < PC_LANES / 4; k++) parts[0] += parts[k];
  return parts[0][0] + parts[0][1];
}

// The lower (0) or upper (1) lanes.
static inline pc_doubles pc_widen(pc_floats v, int half) {
#if defined(__AVX512F__)
  return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(v, 1) : _mm512_castps512_ps256(v));
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(v, 1) : _mm256_castps256_ps128(v));
#elif defined(PC_NEON)
  return half ? vcvt_high_f64_f32(v) : vcvt_f64_f32(vget_low_f32(v));
#else
  return (pc_doubles){v[2 * half], v[2 * half + 1]};
#endif
}

// Fused where the processor can. That changes a double's last bit at most.
static inline void pc_add_product(pc_doubles *sum, pc_doubles a, pc_doubles b) {
#if defined(__FMA__) && defined(PC_X86)
  *sum = PC_X86(fmadd_pd)(a, b, *sum);
#elif defined(PC_NEON)
  *sum = vfmaq_f64(*sum, a, b);
#else
  *sum += a * b;
#endif
}

// A table needs room for this many entries, which fit in registers.
enum { PC_SHORT_TABLE = 64 };

static inline pc_ints pc_look_up(const int32_t *table, pc_ints indices) {
#ifdef __AVX512F__
  if (pc_bits(pc_lessi(pc_splati(PC_SHORT_TABLE - 1), indices)))
    return (pc_ints)_mm512_i32gather_epi32((__m512i)indices, table, sizeof *table);
  __m512i halves[2];
  for (size_t k = 0; k < 2; k++)
    halves[k] = _mm512_permutex2var_epi32((__m512i)pc_loadi(table + 32 * k), (__m512i)indices,
                                          (__m512i)pc_loadi(table + 32 * k + 16));
  return pc_selecti(pc_lessi(indices, pc_splati(32)), (pc_ints)halves[0], (pc_ints)halves[1]);
#else
  pc_ints values;
  for (int i = 0; i < PC_LANES; i++) values[i] = table[indices[i]];
  return values;
#endif
}

// Takes the lowest set bit, and returns its place.
static inline int pc_take_bit(unsigned *bits) {
  int place = __builtin_ctz(*bits);
  *bits &= *bits - 1;
  return place;
}

static inline int pc_take_top_bit(unsigned *bits) {
  int place = 31 - __builtin_clz(*bits);
  *bits ^= 1U << place;
  return place;
}

// The places of those that are set among four bits, two bits to a place.
static inline int pc_places(unsigned bits) {
  static const uint8_t PLACES[16] = {0, 0, 1, 4, 2, 8, 9, 36, 3, 12, 13, 52, 14, 56, 57, 228};
  return PLACES[bits & 15];
}

// Appends the lanes whose bit is set to a list with a vector's room to spare, and returns its new
// end. Listing first and visiting later spares the branches that sparse events would mispredict.
static inline int32_t *pc_append(int32_t *end, pc_ints v, unsigned bits) {
#if defined(__AVX512F__)
  pc_storei(end, (pc_ints)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)v));
#elif defined(__AVX2__)
  int low = pc_places(bits), high = pc_places(bits >> 4);
  pc_floats packed =
      _mm256_permutevar_ps((pc_floats)v, (__m256i)(pc_splati(low | high << 8) >> 2 * pc_lane_numbers()));
  memcpy(end, &packed, sizeof packed / 2);
  memcpy(end + pc_count_bits(bits & 15), (float *)&packed + 4, sizeof packed / 2);
#elif defined(PC_NEON)
  pc_ints lanes = pc_splati(pc_places(bits)) >> 2 * pc_lane_numbers() & 3;
  pc_ints bytes = lanes * 0x04040404 + 0x03020100; // where each lane's four bytes are
  pc_storei(end, (pc_ints)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)bytes));
#else
  for (int i = 0, count = 0; bits && i < PC_LANES; count += (int)(bits >> i++ & 1))
    memcpy(end + count, (int32_t *)&v + i, sizeof *end);
#endif
  return end + pc_count_bits(bits);
}

// exp(-x) for x >= 0, to 3 parts in a million.
static inline pc_floats pc_decay(pc_floats x) {
  pc_floats octaves = pc_lower(x, pc_splat(50)) * 1.44269504F;
  pc_ints whole = __builtin_convertvector(octaves, pc_ints);
  pc_floats f = pc_to_floats(whole) + 1 - octaves;
  pc_floats power = 1.0000026F + f * (0.69300383F + f * (0.24144276F + f * (0.05201146F + f * 0.01353417F)));
  return power * (pc_floats)((126 - whole) << 23);
}

// A point or direction in each lane.
typedef struct {
  pc_floats x, y, z;
} pc_vectors;

static inline pc_vectors pc_splat3(pc_vec3 v) {
  return (pc_vectors){pc_splat(v.x), pc_splat(v.y), pc_splat(v.z)};
}
static inline pc_vectors pc_load3(float *const arrays[3], size_t i) {
  return (pc_vectors){pc_loadf(arrays[0] + i), pc_loadf(arrays[1] + i), pc_loadf(arrays[2] + i)};
}
static inline pc_vectors pc_minus(pc_vectors a, pc_vectors b) {
  return (pc_vectors){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline pc_vectors pc_times(pc_vectors a, pc_floats k) {
  return (pc_vectors){a.x * k, a.y * k, a.z * k};
}
static inline pc_floats pc_dots(pc_vectors a, pc_vectors b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline pc_vectors pc_crosses(pc_vectors a, pc_vectors b) {
  return (pc_vectors){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline pc_vectors pc_add_where3(pc_mask m, pc_vectors sum, pc_vectors v) {
  return (pc_vectors){pc_add_where(m, sum.x, v.x), pc_add_where(m, sum.y, v.y), pc_add_where(m, sum.z, v.z)};
}
