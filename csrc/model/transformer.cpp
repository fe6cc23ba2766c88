#include "model/transformer.h"

#include <cmath>
#include <stdexcept>

#include "constraints/request.h"

namespace odl {
namespace {

constexpr int kMaxPositions = 2 * kMaxElements + kMaxKeepOuts + 1;
constexpr int kChunk = 32;  // entries that pass through the layers together, to stay in the fast caches

}  // namespace

Transformer::Transformer(const Weights& weights, Shape given) : shape(given) {
  const auto [width, depth, heads, kv_heads, wide] = shape;
  if (std::min({width, depth, heads, kv_heads, wide}) < 1 || width % kTile || width % heads ||
      heads % kv_heads || shape.head_size() % kPad || wide % kPad)
    throw std::invalid_argument(
        "its width must be a multiple of 64, and its head and feed-forward sizes of 16");
  const int size = shape.head_size(), kv = kv_heads * size;
  for (int i = 0; i < depth; ++i) {
    const std::string layer = "backbone.layers." + std::to_string(i) + ".";
    const std::string attention = layer + "self_attn.", mlp = layer + "mlp.";
    layers.push_back({
        weights(layer + "input_layernorm.weight", width),
        weights(layer + "post_attention_layernorm.weight", width),
        {weights,
         {{attention + "q_proj", width}, {attention + "k_proj", kv}, {attention + "v_proj", kv}},
         width,
         false},
        {weights, {{attention + "o_proj", width}}, width, false},
        {weights, {{mlp + "gate_proj", wide}, {mlp + "up_proj", wide}}, width, false},
        {weights, {{mlp + "down_proj", width}}, wide, false},
    });
  }
  gains = weights("backbone.norm.weight", width);
  rotations.resize(kMaxPositions * size);
  for (int d = 0; d < size / 2; ++d) {
    const double frequency = std::pow(10000.0, -2.0 * d / size);
    for (int position = 0; position < kMaxPositions; ++position) {
      rotations[position * size + d] = static_cast<float>(std::cos(position * frequency));
      rotations[position * size + size / 2 + d] = static_cast<float>(std::sin(position * frequency));
    }
  }
}

void CpuBackbone::attend(int layer, int row, int position, float* qkv, float* out) {
  const Shape& shape = model_.shape;
  const int size = shape.head_size(), half = size / 2, room = round_up(position + 1, kPad);
  const float *cosines = &model_.rotations.at(position * size), *sines = cosines + half;
  for (float* head = qkv; head < qkv + (shape.heads + shape.kv_heads) * size; head += size)
    for (int d = 0; d < half; ++d) {
      const float a = head[d], b = head[half + d];
      head[d] = a * cosines[d] - b * sines[d], head[half + d] = b * cosines[d] + a * sines[d];
    }
  caches_.resize(std::max<std::size_t>(caches_.size(), (row + 1) * shape.layers * shape.kv_heads));
  scores_.resize(3 * (kMaxPositions + kPad));
  const int sharing = shape.heads / shape.kv_heads;
  for (int kv = 0; kv < shape.kv_heads; ++kv) {
    auto& [keys, values] = caches_[(row * shape.layers + layer) * shape.kv_heads + kv];
    if (keys.size() < std::size_t(room) * size) keys.resize(room * size), values.resize(room * size);
    const float* key = qkv + (shape.heads + kv) * size;
    float* column = &keys[(room - kPad) * size + position % kPad];
    for (int d = 0; d < size; ++d) column[d * kPad] = key[d];
    std::copy_n(key + shape.kv_heads * size, size, &values[position * size]);
    const int first = kv * sharing * size;
    kernels().attend(qkv + first, sharing, keys.data(), values.data(), position + 1, size, scores_.data(),
                     out + first);
  }
}

void CpuBackbone::step(std::span<const int> rows, std::span<const int> positions, std::span<float> states) {
  const Kernels& k = kernels();
  const int width = model_.shape.width, wide = model_.shape.feed_forward;
  normed_.resize(kChunk * width), mixed_.resize(kChunk * width), gated_.resize(kChunk * wide);
  for (std::size_t first = 0; first < rows.size(); first += kChunk) {
    const int count = static_cast<int>(std::min<std::size_t>(kChunk, rows.size() - first));
    float* state = &states[first * width];
    const auto norm = [&](const std::vector<float>& gains, float* out) {
      for (int i = 0; i < count; ++i) k.rms_norm(state + i * width, gains.data(), width, out + i * width);
      return out;
    };
    for (int l = 0; l < model_.shape.layers; ++l) {
      const Transformer::Layer& layer = model_.layers[l];
      float* qkv = layer.qkv(norm(layer.attention_gains, normed_.data()), count, wide_);
      for (int i = 0; i < count; ++i)
        attend(l, rows[first + i], positions[first + i], qkv + i * layer.qkv.outputs(), &mixed_[i * width]);
      k.add(state, layer.output(mixed_.data(), count, update_), count * width);
      const float* both = layer.gate_up(norm(layer.mlp_gains, normed_.data()), count, wide_);
      for (int i = 0; i < count; ++i, both += layer.gate_up.outputs())
        k.silu(both, both + wide, wide, &gated_[i * wide]);
      k.add(state, layer.down(gated_.data(), count, update_), count * width);
    }
    norm(model_.gains, state);
  }
}

}  // namespace odl
