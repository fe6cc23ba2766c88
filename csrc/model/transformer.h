// The CPU backbone: transformers' Llama, stepped in int8.
#pragma once

#include "model/backbone.h"
#include "model/linear.h"

namespace odl {

struct Shape {
  int width, layers, heads, kv_heads, feed_forward;

  int head_size() const { return width / heads; }
};

// Immutable, so that threads share it.
struct Transformer {
  Transformer(const Weights& weights, Shape shape);

  struct Layer {
    std::vector<float> attention_gains, mlp_gains;
    Linear qkv, output, gate_up, down;
  };

  Shape shape;
  std::vector<Layer> layers;
  std::vector<float> gains;
  std::vector<float> rotations;  // per position: half a head of cosines, then of sines
};

class CpuBackbone final : public Backbone {
 public:
  explicit CpuBackbone(const Transformer& model) : model_(model) {}

  void step(std::span<const int> rows, std::span<const int> positions, std::span<float> states) override;

 private:
  struct Cache {
    Buffer<> keys, values;
  };

  void attend(int layer, int row, int position, float* qkv, float* out);

  const Transformer& model_;
  std::vector<Cache> caches_;  // by row, layer and key/value head
  Buffer<> normed_, wide_, mixed_, gated_, update_, scores_;
};

}  // namespace odl
