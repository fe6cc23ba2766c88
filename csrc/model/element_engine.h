// The one-position-per-element model around any backbone: training/network.py defines what this computes.
#pragma once

#include <memory>

#include "model/backbone.h"
#include "model/features.h"
#include "model/linear.h"
#include "search/engine.h"

namespace odl {

// The weights before and after the backbone. Immutable, so that threads share it.
struct Head {
  Head(const Weights& weights, Vocabulary vocabulary, int width);

  struct EdgeLayers {
    Linear first, second, code, table;
  };

  Vocabulary vocabulary;
  int width;
  Linear spec_in, spec_out, step_in, query, key, category_out;
  std::vector<float> category_in;
  std::vector<EdgeLayers> edges;
};

class ElementEngine final : public Engine {
 public:
  ElementEngine(const Head& head, Backbone& backbone) : head_(head), backbone_(backbone) {}

  void open(int row, const Request& request) override;
  void step(std::span<const Step> steps) override;
  void score_options(int row, std::span<const int> options, float* logits) override;
  void score_categories(int row, int element, float* logits) override;
  void score_edge(int row, const Placement& next, int edge, float* logits) override;
  void anticipate(std::span<const Query> queries, int edge) override;

 private:
  struct Row {
    const Request& request;
    Features features;
    Buffer<> specs{}, keys{}, hidden{};
    bool prompted = false;
    Cue cue{};
  };

  void fill_scores(int edge);
  void write_context(const Row& row, int element, float* out) const;

  const Head& head_;
  Backbone& backbone_;
  std::vector<std::unique_ptr<Row>> rows_;
  std::vector<int> entry_rows_, entry_positions_;
  Buffer<> in_, a_, b_, codes_, scores_, states_;
  std::vector<const Row*> anticipated_;
  std::size_t scored_ = 0;  // of those
};

}  // namespace odl
