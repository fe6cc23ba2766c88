#include "constraints/proofs.h"

#include <numeric>

#include "geometry/reading_order.h"

namespace odl {
namespace {

std::vector<Box> obstacles_of(const Problem& problem, bool may_overlap, double clearance) {
  std::vector<Box> obstacles = problem.request.keep_out;
  for (const Element& element : problem.request.elements)
    if (!may_overlap && element.pinned() && !element.background)
      obstacles.push_back(element.pinned_box().grown(clearance));
  return obstacles;
}

// Looks for a measure that the relations make smaller than itself. An element's measures are its four
// edges, and its area twice, so that every strict step leads from a measure m to m + 2.
std::optional<Failure> find_cycle(const Request& request) {
  constexpr int kMeasures = 7, kArea = 4;
  std::vector<std::vector<int>> above(kMeasures * request.given());  // measures that are at least as large
  const auto order = [&](int a, int low, int b, int high) {
    above[a * kMeasures + low].push_back(b * kMeasures + high);
  };
  for (int i = 0; i < request.given(); ++i)
    for (int m : {0, 1, kArea}) order(i, m, i, m + 2);
  for (const auto& [a, relation, b] : request.links) {
    int same = static_cast<int>(relation) - static_cast<int>(Relation::kSameLeft);
    if (relation == Relation::kLeftOf) order(a, kRight, b, kLeft);
    if (relation == Relation::kAbove) order(a, kBottom, b, kTop);
    if (relation == Relation::kDirectlyBelow) order(b, kBottom, a, kTop), same = kLeft;
    if (relation == Relation::kLargerThan) order(b, kArea + 2, a, kArea);
    if (same >= 0 && same < 4) order(a, same, b, same), order(b, same, a, same);
  }
  for (int i = 0; i < request.given(); ++i)
    for (int m : {0, 1, kArea}) {
      const int goal = i * kMeasures + m, start = goal + 2;
      if (above[start].empty()) continue;
      std::vector<int> from(above.size(), kNone), queue{start};
      for (std::size_t next = 0; next < queue.size(); ++next)
        for (int to : above[queue[next]])
          if (from[to] == kNone) from[to] = queue[next], queue.push_back(to);
      if (from[goal] == kNone) continue;
      Failure failure{"relations: they form a cycle", {}};
      for (int at = goal; at != start; at = from[at]) failure.elements.push_back(at / kMeasures);
      return failure;
    }
  return std::nullopt;
}

bool can_precede(const Domain& a, const Domain& b, int axis, double gap) {
  return a.edge[axis + 2].lo + gap <= b.edge[axis].hi + kSlack;
}

std::optional<Failure> find_clash(const Problem& problem, const std::vector<Domain>& domains) {
  const Request& request = problem.request;
  for (int j = 0; j < request.given(); ++j) {
    if (!request.ordered && !request.elements[j].has_geometry() && problem.links_of(j).empty()) continue;
    for (int i = 0; i < j; ++i) {
      const Domain &a = domains[i], &b = domains[j];
      const bool both_pinned = problem.pinned(i) && problem.pinned(j);
      if (both_pinned && request.ordered &&
          order_breach(request.elements[i].pinned_box(), request.elements[j].pinned_box()) > kSlack)
        return Failure{"ordered: the later element lies directly over or left of the earlier one", {i, j}};
      if (both_pinned || request.overlap || request.background(i) || request.background(j)) continue;
      const auto parted = [&](int axis) {
        return can_precede(a, b, axis, request.gap) || can_precede(b, a, axis, request.gap);
      };
      if (!parted(0) && !parted(1))
        return Failure{"elements: these cannot both be placed without overlap, gap included", {i, j}};
    }
  }
  return std::nullopt;
}

// With half the gap added around each, elements must not need more area than is free. Those that take
// over half the frame along one axis must also fit in single file along the other.
std::optional<Failure> find_crowding(const Problem& problem, const std::vector<Domain>& domains) {
  const Request& request = problem.request;
  const double gap = request.gap;
  const Box frame = request.frame().grown(gap / 2);
  std::vector<Box> obstacles = obstacles_of(problem, false, gap / 2);
  for (std::size_t i = 0; i < request.keep_out.size(); ++i) obstacles[i] = obstacles[i].grown(-gap / 2);
  Failure all{"elements: they need more area than the page has inside its margin, keep_out and pinned boxes",
              {}};
  std::array<Failure, 2> files{
      Failure{"elements: too wide to stand side by side, and too tall to stack", {}},
      Failure{"elements: too tall to stack, and too wide to stand side by side", {}}};
  double area = (request.min_count - request.given()) * gap * gap;
  std::array<double, 2> lengths{};
  for (int i = 0; i < request.given(); ++i) {
    if (problem.pinned(i) || request.background(i)) continue;
    const std::array size{domains[i].size[0].lo, domains[i].size[1].lo};
    area += std::max(domains[i].area.lo, size[0] * size[1]) + gap * (size[0] + size[1] + gap);
    if (gap > 0 || request.elements[i].has_geometry()) all.elements.push_back(i);
    for (int axis : {0, 1})
      if (size[axis] + gap > frame.size(axis) / 2 + kSlack)
        lengths[axis] += size[1 - axis] + gap, files[axis].elements.push_back(i);
  }
  for (int axis : {0, 1})
    if (lengths[axis] > frame.size(1 - axis) + kSlack) return files[axis];
  if (all.elements.empty()) all.reason = "count: that many elements do not fit this gap apart";
  if (area > free_area(frame, obstacles) + kSlack) return all;
  return std::nullopt;
}

}  // namespace

FreeSpace room_of(const Problem& problem, bool may_overlap, double least) {
  FreeSpace space(problem.request.frame(), least);
  for (const Box& obstacle : obstacles_of(problem, may_overlap, problem.request.gap)) space.remove(obstacle);
  return space;
}

bool fits(const Domain& domain, const FreeSpace& space) {
  // The newest rectangles lie where the page is still being filled, and are the likeliest.
  return std::any_of(space.rectangles().rbegin(), space.rectangles().rend(),
                     [&](const Box& room) { return domain.might_fit(room) && Domain(domain).confine(room); });
}

std::optional<Failure> refute(const Problem& problem, std::vector<Domain>& domains) {
  const Request& request = problem.request;
  for (int i = 0; i < request.given(); ++i) {
    domains.push_back(problem.domain(i));
    if (!domains[i].tighten())
      return Failure{
          "elements: its position, size, area and aspect conflict with each other, or with the page, margin "
          "or columns",
          {i}};
  }
  if (!request.links.empty()) {
    if (auto cycle = find_cycle(request)) return cycle;
    std::vector<int> all(request.given());
    std::iota(all.begin(), all.end(), 0);
    if (const int link = problem.propagate(domains, all, 1); link != kNone)
      return Failure{"relations: they cannot hold at the sizes and positions allowed",
                     {request.links[link].subject, request.links[link].object}};
  }
  const std::array rooms{room_of(problem, request.overlap, 2 * kTolerance),
                         room_of(problem, true, 2 * kTolerance)};
  for (int i = 0; i < request.given(); ++i)
    if (!problem.pinned(i) && !fits(domains[i], rooms[request.background(i)]))
      return Failure{"elements: no room for it beside the keep_out and pinned boxes", {i}};
  if (request.min_count > request.given() && !fits(problem.domain(kNone), rooms[0]))
    return Failure{"count: no room for another element beside the keep_out and pinned boxes", {}};
  if (auto clash = find_clash(problem, domains)) return clash;
  return request.overlap ? std::nullopt : find_crowding(problem, domains);
}

}  // namespace odl
