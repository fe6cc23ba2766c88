#pragma once

#include <cstdio>
#include <cstdlib>

#include "model/element_engine.h"
#include "model/transformer.h"
#include "search/batch.h"

#define CHECK(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), std::abort()))

namespace odl {

// A tiny network of random weights. It knows nothing of pages, so the decoder must do all the work.
struct RandomModel {
  static std::vector<float> weights(const std::string& name, std::size_t size) {
    Random random(name.size() * 7919 + size);
    std::vector<float> values(size);
    for (float& value : values) value = static_cast<float>(0.4 * random.uniform() - 0.2);
    return values;
  }

  std::vector<Outcome> decode(std::vector<Request> requests, int rows) {
    Batch batch(std::move(requests));
    batch.work(engine, rows);
    return batch.outcomes;
  }

  Head head{weights, {4, 1}, 64};
  Transformer transformer{weights, {64, 1, 2, 1, 32}};
  CpuBackbone backbone{transformer};
  ElementEngine engine{head, backbone};
};

inline Request blank_request(int count) {
  Request request;
  request.page = {0.7, 0.9};
  request.min_count = request.max_count = count;
  request.categories = {0, 1, 2, 3};
  request.roles = {Role::kProse, Role::kFigure, Role::kLine, Role::kFurniture};
  return request;
}

}  // namespace odl
