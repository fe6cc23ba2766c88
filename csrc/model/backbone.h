#pragma once

#include <span>

namespace odl {

// A causal transformer with a key/value cache per row. Each device has one.
class Backbone {
 public:
  virtual ~Backbone() = default;

  // Reads one embedding per entry of `rows` and `positions`, and replaces it with the output there.
  // A row's entries are adjacent and at consecutive positions. Each sees its row's cache up to itself,
  // so stepping at an earlier position rolls the row back, and at position 0 starts a new page.
  virtual void step(std::span<const int> rows, std::span<const int> positions, std::span<float> states) = 0;
};

}  // namespace odl
