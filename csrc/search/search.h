#pragma once

#include <variant>

#include "search/appeal.h"
#include "search/proposer.h"

namespace odl {

using Outcome = std::variant<Placements, Failure>;

// The search for one request's layout, paused wherever it needs the engine to step.
// Its budgets count steps, never time, so the seed alone decides the outcome.
class Search {
 public:
  // `masked` false gives the model's own pages, with no masks, repair or check: a baseline for evaluation.
  Search(const Request& request, Engine& engine, int row, bool masked);

  // Runs until the engine must step to `placed()`, which is true, or until there is an `outcome`.
  bool advance();
  // After that step: `choose`, then `next_edge` up to four times, then `advance` again. The stages let a
  // batch draw the same edge of all its pages together.
  void choose();
  const Placement* to_score() const { return proposer_->to_score(); }
  void next_edge() { proposer_->next_edge(); }

  const Placements& placed() const { return draft_->placed(); }

  Outcome outcome;

 private:
  void begin_attempt();
  bool extend();
  bool settle(const std::optional<Proposer::Proposal>& best, int wished);
  bool has_room() const { return draft_->size() < request_.max_count; }
  bool roll_back();
  std::optional<Placements> subdivided() const;
  void force(int element);
  void mend(Placements& page);
  bool end_attempt();

  const Request& request_;
  const bool masked_;
  Problem problem_;
  std::vector<Domain> domains_;
  Random random_;
  std::optional<Draft> draft_;
  std::optional<Proposer> proposer_;
  std::optional<int> chosen_;

  // This attempt.
  std::vector<double> strains_;
  std::optional<Placements> completed_;  // without the model, because its page was full
  int spare_steps_ = 0, deepest_ = 0, retreat_ = 0;

  // All attempts.
  int attempts_ = 0, found_ = 0, drawn_ = 0;
  std::int64_t work_ = 0;
  Appeal best_{-kInfinity, true};
};

}  // namespace odl
