// Nothing here may use the standard library's templates: the linker could keep this file's copy of one,
// with instructions that the processor lacks.
#include "kernels/kernels.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace odl {
namespace {

#if defined(__AVX512VNNI__)
constexpr int kLanes = 16, kRows = 4, kOffset = 128;  // VNNI multiplies unsigned by signed bytes
#elif defined(__AVX2__)
constexpr int kLanes = 8, kRows = 1, kOffset = 0;
#else
constexpr int kLanes = 4, kRows = 1, kOffset = 0;
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));
using Bytes = std::int8_t __attribute__((vector_size(kLanes)));

template <class Vector = Floats>
Vector load(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

void store(float* to, Floats vector) { __builtin_memcpy(to, &vector, sizeof vector); }

// a * b + c. The compiler may not fuse on its own: it would round a row in a batch unlike a row alone.
template <class Factor, class Term>
Floats fused(Floats a, Factor factor, Term term) {
  const Floats b = factor - Floats{}, c = term - Floats{};
#if defined(__AVX512VNNI__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#else
  return a * b + c;
#endif
}

Floats larger(Floats a, Floats b) { return a > b ? a : b; }

template <class Combine>
float reduce(Floats vector, Combine combine) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &vector, sizeof vector);
  for (int i = 1; i < kLanes / 4; ++i) quads[0] = combine(quads[0], quads[i]);
  return combine(combine(quads[0][0], quads[0][1]), combine(quads[0][2], quads[0][3]));
}

float total(Floats vector) {
  return reduce(vector, [](auto a, auto b) { return a + b; });
}

float peak(Floats vector) {
  return reduce(vector, [](auto a, auto b) { return a > b ? a : b; });
}

// Adding this leaves a float's nearest integer in the low bits of its mantissa.
constexpr float kRounder = 12582912.0f;

// 2^n times a Taylor series for the rest, to about six digits. For x up to 60; never subnormal.
Floats exp(Floats x) {
  x = larger(Floats{} - 60.0f, x);
  const Floats rounded = fused(x, 1.44269504f, kRounder), r = fused(rounded - kRounder, -0.69314718f, x);
  Floats series = fused(r, 0.00833333f, 0.04166667f);
  series = fused(r, fused(r, series, 0.16666667f), 0.5f);
  series = fused(r, fused(r, series, 1.0f), 1.0f);
  return series * Floats((Ints(rounded) - Ints(Floats{} + kRounder) + 127) << 23);
}

// To each lane, the dot product of its four weights with the four inputs in `four`.
Ints accumulate(Ints sums, Ints weights, std::int32_t four) {
#if defined(__AVX512VNNI__)
  return Ints(_mm512_dpbusd_epi32(__m512i(sums), _mm512_set1_epi32(four), __m512i(weights)));
#elif defined(__AVX2__)
  // With the sign moved to the weights both factors are at most 127, so the 16-bit pair cannot saturate.
  const __m256i inputs = _mm256_set1_epi32(four);
  const __m256i pairs =
      _mm256_maddubs_epi16(_mm256_abs_epi8(inputs), _mm256_sign_epi8(__m256i(weights), inputs));
  return sums + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
#else
  for (int shift = 0; shift < 32; shift += 8) sums += (weights << shift >> 24) * (four << shift >> 24);
  return sums;
#endif
}

float quantise(const float* __restrict in, int size, std::int8_t* __restrict out) {
  Floats top = Floats{} + 1e-20f;
  for (int i = 0; i < size; i += kLanes) top = larger(top, larger(load(in + i), -load(in + i)));
  const float most = peak(top), scale = most * (1.0f / 127), inverse = 127 / most;
  for (int i = 0; i < size; i += kLanes) {
    const Ints rounded = Ints(fused(load(in + i), inverse, kRounder)) + kOffset;
    const Bytes bytes = __builtin_convertvector(rounded, Bytes);
    __builtin_memcpy(out + i, &bytes, sizeof bytes);
  }
  return scale;
}

template <int Rows>
void multiply_rows(const PackedMatrix& matrix, const float* in, float* out, std::int8_t* bytes) {
  constexpr int kVectors = kTile / kLanes;
  const int inputs = matrix.inputs;
  float scales[Rows];
  for (int r = 0; r < Rows; ++r) scales[r] = quantise(in + r * inputs, inputs, bytes + r * inputs);
  const std::int8_t* weights = matrix.weights;
  for (int first = 0; first < matrix.outputs; first += kTile) {
    Ints sums[Rows][kVectors] = {};
    for (int k = 0; k < inputs; k += 4, weights += 4 * kTile)
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) {
        const auto four = load<std::int32_t>(bytes + r * inputs + k);
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v)
          sums[r][v] = accumulate(sums[r][v], load<Ints>(weights + 4 * kLanes * v), four);
      }
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r)
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        const int at = first + v * kLanes;
        const Floats sum =
            __builtin_convertvector(sums[r][v] - kOffset * load<Ints>(matrix.sums + at), Floats);
        store(out + r * matrix.stride + at, fused(sum, load(matrix.scales + at) * scales[r],
                                                  matrix.biases ? load(matrix.biases + at) : Floats{}));
      }
  }
}

void multiply(const PackedMatrix& matrix, const float* in, int rows, float* out, std::int8_t* scratch) {
  int r = 0;
  for (; r + kRows <= rows; r += kRows)
    multiply_rows<kRows>(matrix, in + r * matrix.inputs, out + r * matrix.stride, scratch);
  if constexpr (kRows > 2)
    for (; r + 2 <= rows; r += 2)
      multiply_rows<2>(matrix, in + r * matrix.inputs, out + r * matrix.stride, scratch);
  for (; r < rows; ++r) multiply_rows<1>(matrix, in + r * matrix.inputs, out + r * matrix.stride, scratch);
}

void add(float* __restrict to, const float* __restrict from, int size) {
  int i = 0;
  for (; i + kLanes <= size; i += kLanes) store(to + i, load(to + i) + load(from + i));
  for (; i < size; ++i) to[i] += from[i];
}

float sum(const float* values, int size) {
  Floats sums{};
  int i = 0;
  for (; i + kLanes <= size; i += kLanes) sums += load(values + i);
  float result = total(sums);
  for (; i < size; ++i) result += values[i];
  return result;
}

float dot(const float* a, const float* b, int size) {
  Floats sums{};
  for (int i = 0; i < size; i += kLanes) sums = fused(load(a + i), load(b + i), sums);
  return total(sums);
}

void rms_norm(const float* in, const float* gains, int size, float* out) {
  const float scale = 1 / __builtin_sqrtf(dot(in, in, size) / static_cast<float>(size) + 1e-6f);
  for (int i = 0; i < size; i += kLanes) store(out + i, load(in + i) * scale * load(gains + i));
}

void silu(const float* values, const float* gates, int size, float* out) {
  for (int i = 0; i < size; i += kLanes) {
    const Floats value = load(values + i), active = value / (1.0f + exp(-larger(Floats{} - 60.0f, value)));
    store(out + i, gates ? active * load(gates + i) : active);
  }
}

float exponentiate(float* logits, int size, float sharpness) {
  Floats top = load(logits), sums{};
  for (int i = kLanes; i < size; i += kLanes) top = larger(top, load(logits + i));
  const float most = peak(top);
  for (int i = 0; i < size; i += kLanes) {
    const Floats weight = exp((load(logits + i) - most) * sharpness);
    store(logits + i, weight);
    sums += weight;
  }
  return total(sums);
}

// For each head, the sum of `count` vectors that lie `stride` apart, each times that head's weight.
template <int Heads>
void blend(const float* vectors, int stride, int count, const float* weights, int weights_stride,
           Floats* sums) {
  Floats even[Heads] = {}, odd[Heads] = {};
  int i = 0;
  for (; i + 2 <= count; i += 2)
    for (int h = 0; h < Heads; ++h) {
      even[h] = fused(load(vectors + i * stride), weights[h * weights_stride + i], even[h]);
      odd[h] = fused(load(vectors + (i + 1) * stride), weights[h * weights_stride + i + 1], odd[h]);
    }
  for (int h = 0; h < Heads; ++h)
    sums[h] = i < count ? even[h] + odd[h] + load(vectors + i * stride) * weights[h * weights_stride + i]
                        : even[h] + odd[h];
}

// Heads go together because each alone is one long chain of dependent instructions.
template <int Heads>
void attend_together(const float* queries, const float* keys, const float* values, int length, int size,
                     float* scores, float* out) {
  const int padded = (length + kPad - 1) / kPad * kPad;
  Floats lanes, sums[Heads];
  for (int i = 0; i < kLanes; ++i) lanes[i] = static_cast<float>(i);
  for (int p = 0; p < padded; p += kLanes) {
    blend<Heads>(keys + p / kPad * kPad * size + p % kPad, kPad, size, queries, size, sums);
    for (int h = 0; h < Heads; ++h)
      store(scores + h * padded + p, lanes < static_cast<float>(length - p) ? sums[h] : Floats{} - 1e30f);
  }
  float shares[Heads];
  for (int h = 0; h < Heads; ++h)
    shares[h] = 1 / exponentiate(scores + h * padded, padded, 1 / __builtin_sqrtf(static_cast<float>(size)));
  for (int d = 0; d < size; d += kLanes) {
    blend<Heads>(values + d, size, length, scores, padded, sums);
    for (int h = 0; h < Heads; ++h) store(out + h * size + d, sums[h] * shares[h]);
  }
}

void attend(const float* queries, int heads, const float* keys, const float* values, int length, int size,
            float* scores, float* out) {
  int h = 0;
  for (; h + 3 <= heads; h += 3)
    attend_together<3>(queries + h * size, keys, values, length, size, scores, out + h * size);
  for (; h < heads; ++h)
    attend_together<1>(queries + h * size, keys, values, length, size, scores, out + h * size);
}

}  // namespace

extern const Kernels ODL_KERNELS;
const Kernels ODL_KERNELS{ODL_NAME, multiply, add, sum, dot, rms_norm, silu, exponentiate, attend};

}  // namespace odl
