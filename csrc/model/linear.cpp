#include "model/linear.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace odl {

Linear::Linear(const Weights& weights, std::initializer_list<Part> parts, int inputs, bool bias)
    : bias_(bias), inputs_(round_up(inputs, kPad)) {
  if (inputs < 1 || inputs > kMaxInputs) throw std::invalid_argument("a layer's size is out of range");
  for (const Part& part : parts) {
    const std::vector<float> matrix = weights(part.name + ".weight", std::size_t(part.outputs) * inputs);
    const std::vector<float> biases =
        bias ? weights(part.name + ".bias", part.outputs) : std::vector<float>(part.outputs);
    biases_.insert(biases_.end(), biases.begin(), biases.end());
    lines_.resize(round_up(outputs() + part.outputs, kTile) / kTile * inputs_ / 4);
    for (int row = 0; row < part.outputs; ++row) {
      const std::span values = std::span(matrix).subspan(std::size_t(row) * inputs, inputs);
      float top = 1e-20f;
      for (float value : values) top = std::max(top, std::abs(value));
      const int output = outputs();
      Line* tile = &lines_[output / kTile * inputs_ / 4];
      const float inverse = 127 / top;
      std::int32_t sum = 0;
      for (int k = 0; k < inputs; ++k) {
        const auto byte = static_cast<std::int8_t>(values[k] * inverse + std::copysign(0.5f, values[k]));
        tile[k / 4].bytes[output % kTile][k % 4] = byte;
        sum += byte;
      }
      scales_.push_back(top / 127), sums_.push_back(sum);
    }
  }
  const int padded = round_up(outputs(), kTile);
  scales_.resize(padded), biases_.resize(padded), sums_.resize(padded);
}

float* Linear::part(const float* in, int rows, int first, int last, Buffer<>& out) const {
  first = first / kTile * kTile, last = round_up(last, kTile);
  make_room(out, std::size_t(rows) * outputs());
  alignas(64) std::int8_t scratch[4 * kMaxInputs];
  const auto* bytes = reinterpret_cast<const std::int8_t*>(lines_.data()) + first * inputs_;
  kernels().multiply({bytes, &scales_[first], &sums_[first], bias_ ? &biases_[first] : nullptr, inputs_,
                      last - first, outputs()},
                     in, rows, out.data() + first, scratch);
  return out.data();
}

}  // namespace odl
