#include "search/finish.h"

#include <cmath>
#include <map>

#include "geometry/reading_order.h"
#include "search/balance.h"

namespace odl {
namespace {

// Shares of the page.
constexpr double kSnapDistance = 0.012, kBlockHeight = 0.04, kHole = 0.03, kSpacing = 0.012;
constexpr double kMostStretch = 2.5;

// Gives `self`, an element of `page`, another box if that breaks nothing.
bool take(const Problem& problem, Placements& page, Placement& self, const Box& box) {
  const Placement changed{self.element, self.category, box};
  const auto clashes = [&](const Placement& other) {
    if (&other == &self) return false;
    for (int index : problem.links_of(self.element)) {
      const Link& link = problem.request.links[index];
      if (link.object == other.element && problem.breach(link, box, other.box) > 0) return true;
      if (link.subject == other.element && problem.breach(link, other.box, box) > 0) return true;
    }
    return problem.breach(changed, other) > 0;
  };
  const auto enters = [&](const Box& zone) { return depth(box, zone) > kTolerance; };
  if (!problem.domain(self.element).admits(box, kTolerance) ||
      std::ranges::any_of(problem.request.keep_out, enters) || std::ranges::any_of(page, clashes))
    return false;
  self.box = box;
  return true;
}

// Lines of text keep their height; blocks may take up slack.
bool elastic(const Problem& problem, const Placement& self, int axis) {
  if (self.element != kNone) {
    const Element& element = problem.request.elements[self.element];
    if (element.near || element.aspect > 0 || element.area.hi < kInfinity ||
        element.size[axis].hi < kInfinity)
      return false;
  }
  return axis == 0 || (problem.request.roles.at(self.category) <= Role::kFigure &&
                       self.box.size(1) >= kBlockHeight * problem.request.page[1]);
}

// Lengthens the stretches of an axis that only elastic boxes cross, so gaps and alignments stay as they are.
void stretch(const Problem& problem, Placements& page, int axis) {
  const Box frame = problem.request.frame();
  std::map<double, double> levels;  // each edge, and the elastic length before it
  for (const Placement& self : page)
    if (!problem.request.background(self.element)) levels[self.box[axis]] = levels[self.box[axis + 2]] = 0;
  if (levels.empty()) return;
  double length = 0, last = levels.begin()->first;
  for (auto& [level, before] : levels) {
    bool crossed = false, rigid = false;
    for (const Placement& self : page)
      if (!problem.request.background(self.element) && self.box[axis] <= last && self.box[axis + 2] >= level)
        crossed = true, rigid |= !elastic(problem, self, axis);
    before = length += crossed && !rigid ? level - last : 0;
    last = level;
  }
  const double lead = levels.begin()->first - frame[axis], slack = lead + frame[axis + 2] - last;
  if (length < kTolerance || slack < kTolerance || lead < -kTolerance) return;
  const double growth = std::min(slack / length, kMostStretch - 1);
  Placements stretched = page;
  for (Placement& self : stretched)
    for (int edge : {axis, axis + 2})
      if (!problem.request.background(self.element)) self.box[edge] += growth * levels[self.box[edge]] - lead;
  if (problem.faults(stretched).empty()) page = std::move(stretched);
}

void grow(const Problem& problem, Placements& page, Placement& self, int edge, const Box& frame) {
  const Request& request = problem.request;
  const int axis = edge % 2;
  const double sign = edge < kRight ? -1 : 1;
  const double spacing =
      axis == 0 && request.columns > 0 ? request.gutter : std::max(request.gap, kSpacing * request.page[1]);
  const double open = sign * (frame[edge] - self.box[edge]);
  double room = open;
  const auto meet = [&](const Box& other) {
    const double distance = sign * (other[edge ^ 2] - self.box[edge]);
    if (distance >= -kTolerance && shared(self.box, other, 1 - axis) > -request.gap + kTolerance)
      room = std::min(room, distance - spacing);
  };
  for (const Placement& other : page) meet(other.box);
  std::ranges::for_each(request.keep_out, meet);
  const bool flush = request.margin && room == open;
  if (room <= 0 || (!flush && room < kHole * request.page[axis]) ||
      room > (kMostStretch - 1) * 2 * self.box.size(axis))
    return;
  Box grown = self.box;
  grown[edge] += sign * room;
  take(problem, page, self, grown);
}

// What the body of a page spans, if three blocks of prose stand side by side in it.
std::optional<Box> columned_area(const Request& request, const Placements& page) {
  const auto block = [&](const Placement& p) {
    return request.roles.at(p.category) == Role::kProse && p.box.size(1) >= kBlockHeight * request.page[1];
  };
  Box body{{kInfinity, kInfinity, -kInfinity, -kInfinity}};
  bool columned = false;
  for (const Placement& self : page) {
    if (request.roles.at(self.category) != Role::kFurniture && !request.background(self.element))
      body = hull(body, self.box);
    if (columned || !block(self)) continue;
    std::array<bool, 2> flanked{};
    for (const Placement& other : page)
      if (block(other) && shared(self.box, other.box, 1) > 0 && shared(self.box, other.box, 0) <= 0)
        flanked[other.box[kLeft] > self.box[kLeft]] = true;
    columned = flanked[0] && flanked[1];
  }
  return columned && page.size() > 10 ? std::optional(body) : std::nullopt;
}

// Fills a page that has a margin, or is set in three or more columns: blocks whose size is free stretch
// up to the margin, and grow into the holes beside them.
void justify(const Problem& problem, Placements& page) {
  const Request& request = problem.request;
  const std::optional<Box> frame = request.margin ? request.margin : columned_area(request, page);
  if (!frame) return;
  if (request.margin) snap(problem, page), stretch(problem, page, 0), stretch(problem, page, 1);
  for (int edge : {kBottom, kTop, kRight, kLeft})
    for (Placement& self : page)
      if (elastic(problem, self, 1) && elastic(problem, self, edge % 2))
        grow(problem, page, self, edge, *frame);
}

}  // namespace

void snap(const Problem& problem, Placements& page) {
  for (Placement& self : page)
    for (int edge : {kLeft, kRight})
      for (const Placement* earlier = page.data(); earlier != &self && !problem.pinned(self.element);
           ++earlier) {
        const double shift = earlier->box[edge] - self.box[edge];
        if (std::abs(shift) > std::min(kSnapDistance * problem.request.page[0], self.box.size(0) / 4))
          continue;
        Box stretched = self.box;
        stretched[edge] += shift;
        if (shift == 0 || take(problem, page, self, stretched)) break;
        if (edge == kLeft && take(problem, page, self, self.box.moved(0, stretched[kLeft]))) break;
      }
}

void finish(const Problem& problem, Placements& page) {
  balance_columns(problem, page);
  Placements finished = page;
  // With the count left open there is no page to imitate, only one to design.
  if (problem.request.min_count < problem.request.max_count) snap(problem, finished);
  justify(problem, finished);
  if (finished != page && problem.faults(finished).empty()) page = std::move(finished);
}

bool subdivide(const Problem& problem, const Placements& missing, Placements& page) {
  const Request& request = problem.request;
  const double spacing = std::max(request.gap, 0.004 * request.page[1]);
  for (Placement next : missing) {
    std::map<int, std::vector<double>> heights;
    for (const Placement& other : page) heights[other.category].push_back(other.box.size(1));
    const auto host = std::ranges::max_element(page, {}, [&](const Placement& other) {
      const double weight = request.roles.at(other.category) == Role::kProse ? 1 : 0.08;
      return problem.plain(other.element) ? other.box.size(1) * std::sqrt(other.box.size(0)) * weight : 0;
    });
    if (host == page.end() || !problem.plain(host->element)) return false;
    if (next.category == kNone)
      next.category =
          std::ranges::count(request.categories, host->category) > 0 ? host->category : request.categories[0];
    const int axis = host->box.size(1) < spacing + 0.018 * request.page[1] && request.columns == 0 ? 0 : 1;
    double size = (host->box.size(axis) - spacing) / 2;
    if (size < 0.005 * request.page[axis]) return false;
    if (auto& kin = heights[next.category]; axis == 1 && next.category != host->category && !kin.empty())
      std::ranges::sort(kin), size = std::min(size, kin[kin.size() / 2]);
    next.box = host->box;
    next.box[axis] = host->box[axis + 2] - size;
    host->box[axis + 2] = next.box[axis] - spacing;
    page.insert(host + 1, next);
  }
  return true;
}

void put_in_reading_order(const Request& request, Placements& page) {
  bool in_order = true;
  for (std::size_t j = 0; j < page.size() && in_order && !request.ordered; ++j)
    for (std::size_t i = 0; i < j; ++i) in_order &= order_breach(page[i].box, page[j].box) == 0;
  if (in_order) return;
  // Backgrounds stay first, under what lies over them.
  const auto body =
      std::ranges::stable_partition(page, [&](const Placement& p) { return request.background(p.element); });
  const Placements unsorted(body.begin(), body.end());
  std::vector<Box> boxes;
  std::vector<bool> furniture;
  for (const Placement& placement : unsorted) {
    boxes.push_back(placement.box);
    furniture.push_back(request.roles.at(placement.category) == Role::kFurniture);
  }
  std::ranges::transform(reading_order(boxes, furniture), body.begin(), [&](int i) { return unsorted[i]; });
}

}  // namespace odl
