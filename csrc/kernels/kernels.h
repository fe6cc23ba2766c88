// The vector loops. kernels.cpp is compiled once per instruction set, and one is chosen at run time.
#pragma once

#include <cstdint>

namespace odl {

inline constexpr int kPad = 16;   // float arrays that kernels work on are a multiple of this long
inline constexpr int kTile = 64;  // outputs that are packed together

// int8 weights as [outputs / kTile][inputs / 4][kTile][4], with a scale, a sum and a bias per output.
struct PackedMatrix {
  const std::int8_t* weights;
  const float* scales;
  const std::int32_t* sums;
  const float* biases;  // or null
  int inputs, outputs;
  int stride;  // between the rows of the result
};

struct Kernels {
  const char* name;
  // Each row is quantised with a scale of its own and summed in integers, so a row's result does not
  // depend on its neighbours. `scratch` holds 4 * inputs bytes.
  void (*multiply)(const PackedMatrix& matrix, const float* in, int rows, float* out, std::int8_t* scratch);
  void (*add)(float* to, const float* from, int size);  // any size
  float (*sum)(const float* values, int size);          // any size
  float (*dot)(const float* a, const float* b, int size);
  void (*rms_norm)(const float* in, const float* gains, int size, float* out);
  // silu(values), times `gates` unless null.
  void (*silu)(const float* values, const float* gates, int size, float* out);
  // Replaces logits with exp((logit - max) * sharpness) and returns their sum.
  float (*exponentiate)(float* logits, int size, float sharpness);
  // Heads that share `length` cached positions: keys as [position / kPad][size][kPad], values as
  // [position][size]. `scores` has room for three times `length` rounded up to kPad.
  void (*attend)(const float* queries, int heads, const float* keys, const float* values, int length,
                 int size, float* scores, float* out);
};

// The fastest set that this processor runs, or the one that ODL_ISA names: avx512, avx2 or portable.
const Kernels& kernels();

}  // namespace odl
