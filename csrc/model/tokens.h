#pragma once

#include <cmath>

#include "geometry/box.h"

namespace odl {

// A coordinate token counts thousandths of the page along its axis, from 0 to kBins inclusive.
inline constexpr int kBins = 1000;
inline constexpr int kTokens = kBins + 1;

using TokenBox = std::array<int, 4>;

inline int to_token(double length, double page) {
  return static_cast<int>(std::clamp(length / page, 0.0, 1.0) * kBins + 0.5);
}

inline TokenBox to_tokens(const Box& box, const std::array<double, 2>& page) {
  return {to_token(box[0], page[0]), to_token(box[1], page[1]), to_token(box[2], page[0]),
          to_token(box[3], page[1])};
}

}  // namespace odl
