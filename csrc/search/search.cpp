#include "search/search.h"

#include <numeric>

#include "search/finish.h"
#include "search/repair.h"

namespace odl {
namespace {

using Masks = Proposer::Masks;

// Strain is in nats. Up to the first an element is taken at once; past the second, the page is at a dead end.
constexpr double kEasy = 1.5, kTolerable = 4.5;
constexpr int kDraws = 4;         // of one element, before looking further back
constexpr int kMoreAttempts = 7;  // than candidates, while nothing has been found

std::int64_t repair_budget(int elements) { return 60'000'000 + 2'000'000 * std::int64_t{elements}; }

}  // namespace

Search::Search(const Request& request, Engine& engine, int row, bool masked)
    : request_(request), masked_(masked), problem_(request), random_(request.seed) {
  if (auto failure = refute(problem_, domains_)) {
    outcome = *failure;
    return;
  }
  outcome = Failure{"the search found no layout within its budget; these elements were still in conflict", {}, false};
  draft_.emplace(problem_, domains_);
  proposer_.emplace(problem_, *draft_, engine, row, random_);
  work_ = repair_budget(request.min_count);
  engine.open(row, request);
  begin_attempt();
}

void Search::begin_attempt() {
  draft_->cut_back(0);
  spare_steps_ = 8 + std::min(request_.min_count, 40), deepest_ = retreat_ = 0;
}

bool Search::advance() {
  if (!draft_) return false;
  if (stepped_ && !extend()) {
    if (end_attempt()) return false;
    begin_attempt();
  }
  while (const auto background = proposer_->due_background()) {
    const auto proposal = proposer_->draw(*background, Masks::kAll, true);
    proposal ? void(draft_->push(proposal->placement)) : force(*background);
  }
  strains_.resize(draft_->size());
  return stepped_ = true;
}

// Adds an element or rolls back. False when the page is complete.
bool Search::extend() {
  const int size = draft_->size();
  const auto more = [&] { return draft_->size() < request_.max_count; };
  std::optional<Proposer::Proposal> best;
  int element = kStop, wished = kStop;
  for (int draw = 0; draw < kDraws; ++draw) {
    if ((element = proposer_->pick()) == kStop) return false;
    if (draw == 0) wished = element;
    if (!masked_) return force(element), more();
    const auto proposal = proposer_->draw(element, Masks::kAll, draw == 0);
    if (!proposal || (best && best->strain <= proposal->strain)) continue;
    if (draft_->push(proposal->placement)) {
      if (proposal->strain <= kEasy) return strains_.push_back(proposal->strain), more();
      best = proposal;
    }
    draft_->cut_back(size);
  }
  if (best && best->strain <= kTolerable) {
    draft_->push(best->placement);
    return strains_.push_back(best->strain), more();
  }
  bool all_placed = size >= request_.min_count;
  for (int i = 0; i < request_.given(); ++i) all_placed &= !draft_->waiting(i);
  if (all_placed) return false;  // the page is full
  if (roll_back()) return true;
  force(wished);
  return strains_.push_back(kTolerable), more();
}

// Goes back further each time that the search fails to get past the same point.
bool Search::roll_back() {
  const int size = draft_->size();
  retreat_ = size > deepest_ ? 2 : 2 * retreat_;
  deepest_ = std::max(deepest_, size);
  const int back = std::min(retreat_, size);
  if (back == 0 || back >= spare_steps_) return retreat_ = 0, false;
  spare_steps_ -= back + 1;
  draft_->cut_back(size - back);
  return true;
}

// Places an element where the model wants it, whatever is there. The repair makes room afterwards.
void Search::force(int element) {
  const auto proposal = proposer_->draw(element, Masks::kOwn, true);
  const int asked = element == kNone ? kNone : request_.elements[element].category;
  const Placement anywhere{element, asked == kNone ? request_.categories[0] : asked, request_.frame()};
  draft_->push(proposal ? proposal->placement : anywhere);
}

// True when the search is over.
bool Search::end_attempt() {
  Placements page = draft_->placed();
  if (!masked_) return outcome = page, true;
  ++attempts_;
  double strain = std::accumulate(strains_.begin(), strains_.end(), 0.0) / static_cast<double>(page.size());
  std::vector<int> faults = problem_.faults(page);
  if (!faults.empty()) {
    // A fresh page often repairs more easily than more work on this one would, most of all a small page.
    const std::int64_t allowed = std::min(work_, repair_budget(request_.min_count) / (page.size() > 40 ? 3 : 8));
    std::int64_t left = found_ > 0 ? allowed / 8 : allowed;
    work_ -= left;
    if (repair(problem_, domains_, page, random_, left)) snap(problem_, page);
    work_ += left;
    faults = problem_.faults(page);
    for (std::size_t i = 0; i < page.size(); ++i)
      for (int e = 0; e < 4; ++e) strain += 5 * std::abs(page[i].box[e] - placed()[i].box[e]) / static_cast<double>(page.size());
  }
  if (faults.empty()) {
    ++found_;
    if (const double score = appeal(request_, page) - strain; score > best_) {
      put_in_reading_order(request_, page);
      best_ = score, outcome = std::move(page);
    }
  } else if (auto* failure = std::get_if<Failure>(&outcome)) {
    std::erase(faults, kNone);
    if (failure->elements.empty() || faults.size() < failure->elements.size()) failure->elements = faults;
  }
  if (found_ > 0) return attempts_ >= request_.candidates;
  return work_ <= 0 || attempts_ >= request_.candidates + kMoreAttempts;
}

}  // namespace odl
