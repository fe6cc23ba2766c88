#pragma once

#include <numbers>
#include <span>

#include "constraints/request.h"
#include "model/tokens.h"

namespace odl {

// 1 for no distance, and a half at `scale`.
inline double closeness(double distance, double scale) {
  return 1 / (1 + distance * distance / (scale * scale));
}

// Fills a row of features from left to right; what is skipped stays zero.
class RowWriter {
 public:
  explicit RowWriter(std::span<float> row) : at_(row.data()) { std::ranges::fill(row, 0.0f); }

  template <class... Numbers>
  void put(Numbers... values) {
    ((*at_++ = static_cast<float>(values)), ...);
  }

  void skip(int size) { at_ += size; }

  void one_hot(int index, int size) {
    if (index >= 0 && index < size) at_[index] = 1;
    at_ += size;
  }

  // Sines and cosines of a token, with periods from two pages down to eight tokens.
  void waves(int token) {
    static const auto table = [] {
      std::vector<std::array<float, kWaves>> rows(kTokens);
      for (int t = 0; t < kTokens; ++t)
        for (int k = 0; k < kWaves / 2; ++k) {
          const double angle = std::numbers::pi * t / kBins * (1 << k);
          rows[t][2 * k] = static_cast<float>(std::sin(angle));
          rows[t][2 * k + 1] = static_cast<float>(std::cos(angle));
        }
      return rows;
    }();
    if (token >= 0) std::ranges::copy(table[std::min(token, kBins)], at_);
    at_ += kWaves;
  }

  // Edges, width and height; each may be kNone.
  void waves(const TokenBox& box, int width, int height) {
    for (int token : {box[0], box[1], box[2], box[3], width, height}) waves(token);
  }

 private:
  static constexpr int kWaves = 18;
  float* at_;
};

}  // namespace odl
