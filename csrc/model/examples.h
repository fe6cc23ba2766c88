#pragma once

#include "model/features.h"

namespace odl {

// A training batch: for each page, what decoding would show the network and the answers it should give.
// A page of n elements has n + 1 steps, the last of which stops.
struct Examples {
  Vocabulary vocabulary;

  std::vector<float> specs{}, steps{};
  std::vector<float> fits{};   // per option
  std::vector<int> prompts{};  // spec rows
  std::vector<int> lengths{};  // per page: prompt positions, steps
  std::vector<int> options{};  // per choice open at a step: step, spec row, elements that share it
  std::vector<int> picks{};    // per step: spec row, category or kNone, whether the model chose the category
  std::vector<int> allowed{};  // per step and category

  // Per edge that the request leaves open.
  struct Edges {
    std::vector<float> features;
    std::vector<int> rows;    // step, token, origin, landmarks
    std::vector<int> echoes;  // row, kind, token
  };
  std::array<Edges, 4> edges{};

  void add(const Request& request, const Placements& page);
};

}  // namespace odl
