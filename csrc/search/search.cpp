#include "search/search.h"

#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "search/finish.h"
#include "search/repair.h"

namespace odl {
namespace {

using Masks = Proposer::Masks;

// Strain is in nats. Up to the first an element is taken at once; past the second, the page is at a dead end.
constexpr double kEasy = 1.5, kTolerable = 4.5;
constexpr double kStrained = 0.4;      // a page's mean strain that makes it flawed
constexpr int kRetries = 3;            // attempts in all, while the best page is flawed
constexpr int kBlankElements = 80;     // or, for a blank request, until this many elements are drawn
constexpr int kCrowdedElements = 400;  // and no more than this many for a crowded one
constexpr int kDraws = 4;              // of one element, before looking further back
constexpr int kMoreAttempts = 7;       // than candidates, while nothing has been found

std::int64_t repair_budget(int elements) { return 60'000'000 + 2'000'000 * std::int64_t{elements}; }

}  // namespace

Search::Search(const Request& request, Engine& engine, int row, bool masked)
    : request_(request), masked_(masked), problem_(request), random_(request.seed) {
  if (auto failure = refute(problem_, domains_)) {
    outcome = *failure;
    return;
  }
  outcome = Failure{
      "the search found no layout within its budget; these elements were still in conflict", {}, false};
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
  if (chosen_ && !extend()) {
    if (end_attempt()) return false;
    begin_attempt();
  }
  while (const auto background = proposer_->due_background()) {
    const auto proposal = proposer_->draw(*background, Masks::kAll);
    proposal ? void(draft_->push(proposal->placement)) : force(*background);
  }
  strains_.resize(draft_->size());
  return true;
}

void Search::choose() {
  chosen_ = proposer_->pick();
  if (chosen_ != kStop && masked_) proposer_->begin(*chosen_, Masks::kAll);
}

// Adds an element or rolls back. False when the page is complete.
bool Search::extend() {
  const int size = draft_->size();
  std::optional<Proposer::Proposal> best;
  const int wished = *chosen_;
  for (int draw = 0; draw < kDraws; ++draw) {
    if (draw > 0) choose();
    if (chosen_ == kStop) return false;
    if (!masked_) return force(*chosen_), has_room();
    const auto proposal = proposer_->finish();
    if (!proposal || (best && best->strain <= proposal->strain)) continue;
    if (draft_->push(proposal->placement)) {
      if (proposal->strain <= kEasy) return strains_.push_back(proposal->strain), has_room();
      best = proposal;
    }
    draft_->cut_back(size);
  }
  return settle(best, wished);
}

// When no draw was easy: takes the `best` one, stops, rolls back, or forces in the `wished` element.
bool Search::settle(const std::optional<Proposer::Proposal>& best, int wished) {
  bool all_placed = draft_->size() >= request_.min_count;
  for (int i = 0; i < request_.given(); ++i) all_placed &= !draft_->waiting(i);
  const auto recent = std::span(strains_).last(std::min<std::size_t>(strains_.size(), 4));
  const bool weary = std::accumulate(recent.begin(), recent.end(), 0.0) > kTolerable;
  const auto accept = [&] {
    return draft_->push(best->placement), strains_.push_back(best->strain), has_room();
  };
  const bool tolerable = best && best->strain <= kTolerable;
  if (tolerable && !weary) return accept();
  if (all_placed) return false;  // the page is full
  if (roll_back()) return true;
  if ((completed_ = subdivided())) return false;
  if (tolerable) return accept();
  // Plain elements can wait, because blocks can be divided for them once the others are in.
  for (int i = 0; i < request_.given() && !request_.ordered && problem_.plain(wished); ++i)
    if (draft_->waiting(i)) wished = problem_.plain(i) ? wished : i;
  force(wished);
  return strains_.push_back(kTolerable), has_room();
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

// The draft with all that it lacks cut out of its blocks, if all that it lacks is plain.
std::optional<Placements> Search::subdivided() const {
  Placements missing, page = placed();
  for (int i = 0; i < request_.given(); ++i) {
    if (!draft_->waiting(i)) continue;
    if (!problem_.plain(i)) return std::nullopt;
    missing.push_back({i, request_.elements[i].category, {}});
  }
  missing.resize(std::max(static_cast<int>(missing.size()), request_.min_count - draft_->size()));
  double covered = 0;
  for (const Placement& placement : page) covered += placement.box.area();
  // A few more elements are better pushed in by the repair, unless the page is full and has no order to keep.
  const bool many = missing.size() > 6, full = covered > 0.4 * request_.frame().area() && !request_.ordered;
  if (!(many || full) || !subdivide(problem_, missing, page)) return std::nullopt;
  if (request_.ordered) {
    std::vector<Placement*> slots;
    std::vector<std::pair<int, int>> identities;
    for (Placement& slot : page)
      if (slot.element != kNone && problem_.plain(slot.element))
        slots.push_back(&slot), identities.emplace_back(slot.element, slot.category);
    std::ranges::sort(identities);
    for (std::size_t k = 0; k < slots.size(); ++k)
      std::tie(slots[k]->element, slots[k]->category) = identities[k];
    const auto given = [](const Placement& p) { return p.element != kNone; };
    if (!std::ranges::is_sorted(page | std::views::filter(given), {}, &Placement::element))
      return std::nullopt;
  }
  return page;
}

// Places an element where the model wants it, whatever is there. The repair makes room afterwards.
void Search::force(int element) {
  const auto proposal = proposer_->draw(element, Masks::kOwn);
  const int asked = element == kNone ? kNone : request_.elements[element].category;
  const Placement anywhere{element, asked == kNone ? request_.categories[0] : asked, request_.frame()};
  draft_->push(proposal ? proposal->placement : anywhere);
}

void Search::mend(Placements& page) {
  // A fresh page often repairs more easily than more work on this one would, most of all a small page.
  const std::int64_t allowed =
      std::min(work_, repair_budget(request_.min_count) / (page.size() > 40 ? 3 : 8));
  std::int64_t left = found_ > 0 ? allowed / 8 : allowed;
  work_ -= left;
  // Boxes that are tied together cannot shrink one at a time, so after each failure all start smaller.
  const double scale = found_ > 0 ? 1 : std::pow(0.65, attempts_ - 1);
  for (auto& [element, category, box] : page)
    for (int axis : {0, 1})
      if (!problem_.pinned(element) && scale < 1) box[axis + 2] = box[axis] + scale * box.size(axis);
  if (repair(problem_, domains_, page, random_, left)) snap(problem_, page);
  work_ += left;
}

// True when the search is over.
bool Search::end_attempt() {
  const Placements proposed = std::exchange(completed_, std::nullopt).value_or(placed());
  Placements page = proposed;
  if (!masked_) return outcome = page, true;
  ++attempts_, drawn_ += static_cast<int>(page.size());
  double strain = std::accumulate(strains_.begin(), strains_.end(), 0.0) / static_cast<double>(page.size());
  std::vector<int> faults = problem_.faults(page);
  if (!faults.empty()) {
    mend(page);
    faults = problem_.faults(page);
    for (std::size_t i = 0; i < page.size(); ++i)
      for (int e = 0; e < 4; ++e)
        strain += 5 * std::abs(page[i].box[e] - proposed[i].box[e]) / static_cast<double>(page.size());
  }
  if (faults.empty()) {
    ++found_;
    finish(problem_, page);
    Appeal appeal = judge(problem_, page);
    appeal.score -= strain, appeal.flawed |= strain > kStrained;
    // A title over one box has no way to be flawed, so most pages that are drawn again would end as that.
    appeal.flawed |= request_.blank() && attempts_ > 1 && page.size() <= 2;
    if (std::pair(!appeal.flawed, appeal.score) > std::pair(!best_.flawed, best_.score)) {
      put_in_reading_order(request_, page);
      best_ = appeal, outcome = std::move(page);
    }
  } else if (auto* failure = std::get_if<Failure>(&outcome)) {
    std::erase(faults, kNone);
    if (failure->elements.empty() || faults.size() < failure->elements.size()) failure->elements = faults;
  }
  if (found_ == 0) return work_ <= 0 || attempts_ >= request_.candidates + kMoreAttempts;
  const bool affordable = attempts_ < kRetries || (request_.blank() && drawn_ < kBlankElements);
  // A crowded page takes long to draw, and is seldom without some flaw.
  const bool wanting =
      request_.crowded() ? best_.gaping && drawn_ + request_.min_count <= kCrowdedElements : best_.flawed;
  return attempts_ >= request_.candidates && !(wanting && affordable);
}

}  // namespace odl
