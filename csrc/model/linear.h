#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/buffer.h"
#include "kernels/kernels.h"

namespace odl {

// Looks up a tensor by its name in the checkpoint, and throws unless it has that many values.
using Weights = std::function<std::vector<float>(const std::string& name, std::size_t size)>;

inline constexpr int round_up(int size, int step) { return (size + step - 1) / step * step; }

// A linear layer with int8 weights. Its rows in and out are padded to `inputs()` and `outputs()`.
class Linear {
 public:
  struct Part {
    std::string name;
    int outputs;
  };

  // Layers that read the same input are stacked into one.
  Linear(const Weights& weights, std::initializer_list<Part> parts, int inputs, bool bias);

  int inputs() const { return inputs_; }
  int outputs() const { return static_cast<int>(scales_.size()); }

  // `out` grows to fit, and its data is returned.
  float* operator()(const float* in, int rows, Buffer<>& out) const {
    return part(in, rows, 0, outputs(), out);
  }
  // The same, but only the outputs in [first, last) are computed.
  float* part(const float* in, int rows, int first, int last, Buffer<>& out) const;

 private:
  static constexpr int kMaxInputs = 8192;
  struct alignas(64) Line {
    std::int8_t bytes[kTile][4];
  };

  bool bias_;
  int inputs_;
  std::vector<Line> lines_;
  Buffer<> scales_, biases_;
  Buffer<std::int32_t> sums_;
};

}  // namespace odl
