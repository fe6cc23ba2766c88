#include "search/draft.h"

#include <cmath>
#include <numeric>

namespace odl {
namespace {

// Shares of the page. Real pages have nothing smaller than the first, so the masks allow nothing smaller.
// An element with relations holds more in reserve, because others are placed around it before it is drawn.
constexpr std::array kDecentSize{0.006, 0.005}, kReservedSize{0.05, 0.011};
constexpr double kFigureSide = 0.24, kFigureShare = 0.6;
constexpr double kVisiblyLarger = 1.15, kBarelyLarger = 1 + 1e-6;

// The box, and the strip from it to the page's edge that reading order closes to others.
Box shadow(Box box, int edge) {
  box[edge] = edge < kRight ? -kInfinity : kInfinity;
  return box;
}

// A label per element, shared by those that links of these kinds join.
std::vector<int> groups(const Request& request, std::initializer_list<Relation> kinds) {
  std::vector<int> labels(request.given());
  std::iota(labels.begin(), labels.end(), 0);
  for (const Link& link : request.links)
    if (std::ranges::count(kinds, link.relation) > 0)
      std::ranges::replace(labels, int{labels[link.subject]}, int{labels[link.object]});
  return labels;
}

// Elements of one size that stand in a row or a column must share its length.
void share_rows(const Request& request, std::vector<Domain>& domains) {
  using enum Relation;
  for (int axis : {0, 1}) {
    const auto line =
        axis == 0 ? groups(request, {kSameTop, kSameBottom}) : groups(request, {kSameLeft, kSameRight});
    const auto size = groups(request, {axis == 0 ? kSameWidth : kSameHeight});
    for (int i = 0; i < request.given(); ++i) {
      int sharing = 0;
      for (int j = 0; j < request.given(); ++j)
        sharing += line[j] == line[i] && size[j] == size[i] && !request.background(j);
      if (sharing < 2) continue;
      Domain shorter = domains[i];
      shorter.size[axis].narrow(
          Interval::at_most((request.frame().size(axis) + request.gap) / sharing - request.gap));
      if (shorter.tighten()) domains[i] = shorter;
    }
  }
}

}  // namespace

Draft::Draft(const Problem& problem, const std::vector<Domain>& domains)
    : problem_(problem),
      request_(problem.request),
      extra_(problem.domain(kNone)),
      ratio_(kBarelyLarger),
      background_room_(room_of(problem, true, 2 * kTolerance)),
      done_(request_.given()),
      domains_{domains} {
  const auto enlarge = [&](Domain& domain, std::array<double, 2> size) {
    for (int axis : {0, 1}) domain.prefer_at_least(axis, size[axis] * request_.page[axis]);
  };
  extra_.tighten();
  enlarge(extra_, kDecentSize);
  std::vector<int> all(request_.given());
  std::iota(all.begin(), all.end(), 0);
  for (const auto& [linked_size, ratio] :
       {std::pair(kReservedSize, kVisiblyLarger), std::pair(kDecentSize, kBarelyLarger)}) {
    std::vector<Domain> roomy = domains;
    if (!request_.links.empty() && !request_.overlap) share_rows(request_, roomy);
    for (int i : all) {
      const Element& element = request_.elements[i];
      const bool linked = !problem.links_of(i).empty();
      // A picture that the request has something to say about is no icon.
      const bool featured = element.category != kNone &&
                            request_.roles.at(element.category) == Role::kFigure && !element.near &&
                            (linked || element.aspect > 0 || request_.margin);
      const double side = std::min(kFigureSide, 0.55 / std::sqrt(request_.min_count));
      if (featured && ratio == kVisiblyLarger) enlarge(roomy[i], {side, side / 2.5});
      // At full width, an upright picture would leave the rest of the page a strip.
      if (element.only_aspect() && request_.min_count > 3 && ratio == kVisiblyLarger) {
        Domain modest = roomy[i];
        modest.area.narrow(Interval::at_most(kFigureShare * request_.frame().area()));
        if (modest.tighten()) roomy[i] = modest;
      }
      enlarge(roomy[i], linked ? linked_size : kDecentSize);
    }
    if (problem.propagate(roomy, all, ratio) != kNone) continue;
    domains_[0] = std::move(roomy), ratio_ = ratio;
    break;
  }
  double least = std::min(extra_.size[0].lo, extra_.size[1].lo);
  for (const Domain& domain : domains_[0]) least = std::min({least, domain.size[0].lo, domain.size[1].lo});
  spaces_.reserve(request_.min_count + 1), placed_.reserve(request_.min_count);
  spaces_.push_back(room_of(problem, request_.overlap, least));
}

void Draft::find_room(int element, std::vector<Domain>& parts) const {
  parts.clear();
  const Domain& whole = domain(element);
  if (problem_.pinned(element)) return parts.push_back(problem_.domain(element));
  const FreeSpace* space = request_.background(element) ? &background_room_ : &spaces_.back();
  std::optional<FreeSpace> narrowed;
  for (int later = element + 1; request_.ordered && element != kNone && later < request_.given(); ++later) {
    if (!problem_.pinned(later) || !occupies(later) || !occupies(element)) continue;
    if (!narrowed) space = &narrowed.emplace(*space);
    for (int edge : {kRight, kBottom}) narrowed->remove(shadow(request_.elements[later].pinned_box(), edge));
  }
  for (const Box& room : space->rectangles())
    if (whole.might_fit(room) && !parts.emplace_back(whole).confine(room)) parts.pop_back();
}

bool Draft::push(const Placement& next) {
  const int element = next.element;
  bool sound =
      std::ranges::none_of(placed_, [&](const Placement& other) { return problem_.breach(next, other) > 0; });
  placed_.push_back(next);
  if (element != kNone) done_[element] = true;

  spaces_.push_back(spaces_.back());
  if (occupies(element)) {
    spaces_.back().remove(next.box.grown(request_.gap));
    if (request_.ordered && element != kNone)
      for (int edge : {kLeft, kTop}) spaces_.back().remove(shadow(next.box, edge));
  }
  if (!problem_.links_of(element).empty()) {
    std::vector<Domain> narrowed = domains_.back();
    narrowed[element] = Domain::at(next.box);
    const bool consistent = problem_.propagate(narrowed, {element}, ratio_) == kNone;
    if (!consistent) narrowed = domains_.back(), sound = false;
    domains_.push_back(std::move(narrowed));
  }
  return sound && leaves_room();
}

// Each element still to come must fit somewhere, and all of them in the area that is left.
bool Draft::leaves_room() {
  if (request_.overlap) return true;
  double area = request_.frame().area();
  for (const Placement& placement : placed_)
    if (occupies(placement.element) && !problem_.pinned(placement.element)) area -= placement.box.area();
  bool plain_to_come = size() + std::ranges::count(done_, 0) < request_.min_count;
  for (int i = 0; i < request_.given(); ++i) {
    if (done_[i] || problem_.pinned(i) || !occupies(i)) continue;
    if (problem_.plain(i)) {
      plain_to_come = true;
      continue;
    }
    const Domain& later = domain(i);
    area -= std::max(later.area.lo, later.size[0].lo * later.size[1].lo);
    if (!fits(later, spaces_.back())) return false;
  }
  return area >= -kSlack && (!plain_to_come || fits(extra_, spaces_.back()));
}

double Draft::fair_share() const {
  constexpr int kStrips = 32, kCrowd = 30, kLastFew = 8;
  const int to_come = request_.min_count - size() - 1;
  if (request_.min_count <= kCrowd || to_come < kLastFew) return kInfinity;
  const Box frame = request_.margin.value_or(request_.frame().grown(-0.05 * std::ranges::min(request_.page)));
  const double strip = frame.size(0) / kStrips;
  double unread = 0;  // the area under all that is placed
  for (int s = 0; s < kStrips; ++s) {
    const double x = frame[kLeft] + (s + 0.5) * strip;
    double reach = frame[kTop];
    for (const auto& [element, category, box] : placed_)
      if (box[kLeft] - strip / 2 <= x && x <= box[kRight] + strip / 2 && occupies(element))
        reach = std::max(reach, box[kBottom]);
    unread += strip * std::max(frame[kBottom] - reach, 0.0);
  }
  const double modest = 0.6 * frame.area() / request_.min_count;
  return modest + 0.3 * std::max(unread - to_come * modest, 0.0);
}

void Draft::cut_back(int size) {
  for (; this->size() > size; placed_.pop_back(), spaces_.pop_back()) {
    const int element = placed_.back().element;
    if (element != kNone) done_[element] = false;
    if (!problem_.links_of(element).empty()) domains_.pop_back();
  }
}

}  // namespace odl
