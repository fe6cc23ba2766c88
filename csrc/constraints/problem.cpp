#include "constraints/problem.h"

#include <cmath>

#include "geometry/reading_order.h"

namespace odl {
namespace {

// A box thinner than the promised tolerance is no box, unless it was asked for.
constexpr double kThinnest = 4e-6;
constexpr double kRoundedBy =
    2e-7;  // two elements' positions and sizes must together stay within a millionth

Domain domain_of(const Element& element, const Request& request) {
  Domain domain;
  domain.size = element.size, domain.area = element.area, domain.aspect = element.aspect;
  const Box frame = request.frame();
  for (int axis : {0, 1}) {
    domain.edge[axis] = element.position[axis];
    domain.size[axis].narrow(Interval::at_least(std::min(kThinnest, element.size[axis].hi)));
    if (element.pinned()) continue;
    for (int e : {axis, axis + 2}) domain.edge[e].narrow({frame[axis], frame[axis + 2]});
  }
  if (request.columns > 0 && !element.pinned())
    domain.grid = {frame[kLeft], (frame.size(0) + request.gutter) / request.columns, request.gutter};

  // An exact length that was typed with a few digits may just miss the frame or the grid.
  const auto forgive = [&](Interval& range, double asked, double meant) {
    if (std::abs(asked - meant) <= kRoundedBy * std::ranges::max(request.page)) range = Interval::at(meant);
  };
  for (int axis : {0, 1}) {
    const Grid grid = axis == 0 ? domain.grid : Grid{};
    const Interval position = element.position[axis], size = element.size[axis];
    if (size.lo == size.hi && size.lo > kThinnest && !element.pinned())
      forgive(domain.size[axis], size.lo, std::min(grid.nearest(size.lo, -grid.gutter), frame.size(axis)));
    const Interval starts{frame[axis], frame[axis + 2] - domain.size[axis].lo};
    if (position.lo == position.hi && !element.pinned())
      forgive(domain.edge[axis], position.lo, starts.nearest(grid.nearest(position.lo, grid.start)));
  }

  // An exact size may repeat its area or aspect, rounded.
  const Domain shape{{}, {}, element.area, element.aspect, {}};
  if (element.size[0].point() && element.size[1].point() &&
      shape.admits({{0, 0, element.size[0].lo, element.size[1].lo}}, kSlack))
    domain.area = {}, domain.aspect = 0;
  return domain;
}

// The measure that an equality is about: an edge, or 4 + an axis for a size.
int measure_of(Relation relation) {
  return static_cast<int>(relation) - static_cast<int>(Relation::kSameLeft);
}

bool moved(const Domain& before, const Domain& after) {
  const auto differ = [](Interval a, Interval b) {
    return b.lo > a.lo + kTolerance || b.hi < a.hi - kTolerance;
  };
  for (int e = 0; e < 4; ++e)
    if (differ(before.edge[e], after.edge[e]) || differ(before.size[e % 2], after.size[e % 2])) return true;
  return differ(before.area, after.area);
}

}  // namespace

Problem::Problem(const Request& asked) : request(asked), links_(asked.given() + 1) {
  domains_.push_back(domain_of({}, request)), pinned_.push_back(false);
  for (const Element& element : request.elements)
    domains_.push_back(domain_of(element, request)), pinned_.push_back(element.pinned());
  for (int i = 0; i < static_cast<int>(request.links.size()); ++i)
    for (int element : {request.links[i].subject, request.links[i].object}) links_[element + 1].push_back(i);
}

double Problem::breach(const Placement& a, const Placement& b) const {
  double amount = 0;
  if (const double overlap = depth(a.box, b.box); overlap + request.gap > kSlack) {
    const bool layered = request.overlap && (request.gap == 0 || overlap > kThinnest);
    if (!layered && !may_touch(a.element, b.element)) amount = overlap + request.gap;
  }
  if (request.ordered && a.element != kNone && b.element != kNone)
    amount += a.element < b.element ? order_breach(a.box, b.box) : order_breach(b.box, a.box);
  return amount > kSlack ? amount : 0;
}

double Problem::breach(const Link& link, const Box& a, const Box& b) const {
  double amount;
  switch (link.relation) {
    case Relation::kLeftOf:
      amount = a[kRight] - b[kLeft];
      break;
    case Relation::kAbove:
      amount = a[kBottom] - b[kTop];
      break;
    case Relation::kDirectlyBelow:
      amount = std::abs(a[kLeft] - b[kLeft]) + Interval{0, caption_reach()}.distance(a[kTop] - b[kBottom]);
      break;
    case Relation::kLargerThan:
      return a.area() > b.area() * (1 + 1e-10) ? 0
                                               : kSlack + std::abs(std::sqrt(b.area()) - std::sqrt(a.area()));
    default:
      const int measure = measure_of(link.relation);
      amount = std::abs(measure < 4 ? a[measure] - b[measure] : a.size(measure - 4) - b.size(measure - 4));
  }
  return amount > kSlack ? amount : 0;
}

void Problem::narrow(const Link& link, Domain& a, Domain& b, double ratio) const {
  const auto apart = [](Interval& first, Interval& second, Interval distance) {
    second.narrow(first + distance), first.narrow(second - distance);
  };
  switch (link.relation) {
    case Relation::kLeftOf:
      return apart(a.edge[kRight], b.edge[kLeft], Interval::at_least(0));
    case Relation::kAbove:
      return apart(a.edge[kBottom], b.edge[kTop], Interval::at_least(0));
    case Relation::kDirectlyBelow:
      apart(a.edge[kLeft], b.edge[kLeft], Interval::at(0));
      return apart(b.edge[kBottom], a.edge[kTop],
                   {may_touch(link.subject, link.object) ? 0 : request.gap, caption_reach()});
    case Relation::kLargerThan:
      a.area.narrow(Interval::at_least(std::max(b.area.lo, b.size[0].lo * b.size[1].lo) * ratio));
      return b.area.narrow(Interval::at_most(std::min(a.area.hi, a.size[0].hi * a.size[1].hi) / ratio));
    default:
      const int measure = measure_of(link.relation);
      if (measure < 4) return apart(a.edge[measure], b.edge[measure], Interval::at(0));
      return apart(a.size[measure - 4], b.size[measure - 4], Interval::at(0));
  }
}

int Problem::propagate(std::vector<Domain>& domains, std::vector<int> changed, double ratio) const {
  std::array<bool, kMaxElements> queued{};
  for (int element : changed) queued[element] = true;
  // Bounds can creep for ever; stopping early only leaves them looser.
  int budget = 64 * static_cast<int>(request.links.size());
  for (std::size_t next = 0; next < changed.size() && budget > 0; ++next) {
    queued[changed[next]] = false;
    for (int index : links_of(changed[next])) {
      const Link& link = request.links[index];
      if (pinned(link.subject) && pinned(link.object)) {
        const auto& elements = request.elements;
        if (breach(link, elements[link.subject].pinned_box(), elements[link.object].pinned_box()) > 0)
          return index;
        continue;
      }
      const std::array before{domains[link.subject], domains[link.object]};
      narrow(link, domains[link.subject], domains[link.object], ratio);
      --budget;
      for (int side : {0, 1}) {
        const int element = side == 0 ? link.subject : link.object;
        if (!domains[element].tighten()) return index;
        if (!queued[element] && moved(before[side], domains[element]))
          queued[element] = true, changed.push_back(element);
      }
    }
  }
  return kNone;
}

std::vector<int> Problem::faults(const Placements& page) const {
  std::vector<int> at_fault;
  std::vector<const Box*> boxes(request.given());
  const int count = static_cast<int>(page.size());
  if (count < request.min_count || count > request.max_count) at_fault.push_back(kNone);
  int last = kNone;
  for (int i = 0; i < count; ++i) {
    const auto& [element, category, box] = page[i];
    const int asked = element == kNone ? kNone : request.elements[element].category;
    bool sound = asked == kNone ? std::ranges::count(request.categories, category) > 0 : category == asked;
    sound &= domain(element).admits(box, kSlack);
    for (const Box& zone : request.keep_out) sound &= pinned(element) || depth(box, zone) <= kSlack;
    if (element != kNone) {
      sound &= !boxes[element] && (!request.ordered || element > last);
      boxes[element] = &box, last = element;
    }
    if (!sound) at_fault.push_back(element);
    for (int j = 0; j < i; ++j)
      if (breach(page[i], page[j]) > 0) at_fault.insert(at_fault.end(), {element, page[j].element});
  }
  for (int i = 0; i < request.given(); ++i)
    if (!boxes[i]) at_fault.push_back(i);
  for (const Link& link : request.links)
    if (boxes[link.subject] && boxes[link.object] &&
        breach(link, *boxes[link.subject], *boxes[link.object]) > 0)
      at_fault.insert(at_fault.end(), {link.subject, link.object});
  std::ranges::sort(at_fault);
  at_fault.erase(std::unique(at_fault.begin(), at_fault.end()), at_fault.end());
  return at_fault;
}

}  // namespace odl
