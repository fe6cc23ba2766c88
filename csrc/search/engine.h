#pragma once

#include <span>

#include "constraints/request.h"

namespace odl {

// Among the options for what comes next, beside the index of a given element and kNone for an added one.
inline constexpr int kStop = -2;

// Where the decoder gets its logits. One thread uses one engine, for several pages (rows) at a time.
class Engine {
 public:
  struct Step {
    int row;
    const Placements* placed;
  };

  struct Query {
    int row;
    const Placement* next;
  };

  virtual ~Engine() = default;

  // Gives a row to a new request, which stays alive until the row is opened again.
  virtual void open(int row, const Request& request) = 0;
  // Brings rows up to their pages so far. Since its last step, each page has either gained one element
  // that is not a background, or been cut back. The scores below then continue those pages.
  virtual void step(std::span<const Step> steps) = 0;

  virtual void score_options(int row, std::span<const int> options, float* logits) = 0;
  // One logit per entry of the request's `categories`.
  virtual void score_categories(int row, int element, float* logits) = 0;
  // kTokens logits. `next` has its category and its edges before `edge`.
  virtual void score_edge(int row, const Placement& next, int edge, float* logits) = 0;
  // Says that `score_edge` is about to be asked these, in this order, so that work may be shared among them.
  virtual void anticipate(std::span<const Query> /*queries*/, int /*edge*/) {}
};

}  // namespace odl
