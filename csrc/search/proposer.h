#pragma once

#include "search/draft.h"
#include "search/engine.h"
#include "search/random.h"
#include "search/sampling.h"

namespace odl {

// Draws the next element of a draft from an engine's logits, under the masks.
class Proposer {
 public:
  enum class Masks {
    kAll,
    kOwn,  // only the element's own domain: what the model wishes for, whatever is in the way
  };

  struct Proposal {
    Placement placement;
    double strain = 0;  // minus the log of the probability that the masks left to the model
  };

  Proposer(const Problem& problem, const Draft& draft, Engine& engine, int row, Random& random)
      : problem_(problem),
        request_(problem.request),
        draft_(draft),
        engine_(engine),
        row_(row),
        random_(random) {}

  // The background that comes next, if one does. The model has no say in those.
  std::optional<int> due_background() const;
  // A given element, kNone to add one, or kStop.
  int pick();

  // Drawing an element, in stages. Nothing comes of it if the element has no room.
  void begin(int element, Masks masks);
  // The element, if its next edge needs the engine's scores.
  const Placement* to_score() const { return edge_ < 4 && !mask_.forced() ? &proposal_->placement : nullptr; }
  void next_edge();
  std::optional<Proposal> finish();
  std::optional<Proposal> draw(int element, Masks masks) { return begin(element, masks), finish(); }

 private:
  void list_options();
  int sample_index(int count, double chill);
  int draw_category(int element);
  void mask_edge(int edge);
  double draw_edge(Proposal& proposal, int edge);
  double background_edge(const Placement& placement, int edge) const;
  double snapped(int token, int edge) const;

  const Problem& problem_;
  const Request& request_;
  const Draft& draft_;
  Engine& engine_;
  int row_;
  Random& random_;

  std::vector<int> options_;
  std::vector<Domain> parts_;
  Distribution distribution_;
  Mask mask_;
  std::optional<Proposal> proposal_;
  int edge_ = 4;  // the next to draw
};

}  // namespace odl
