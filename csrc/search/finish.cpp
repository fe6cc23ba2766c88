#include "search/finish.h"

#include <cmath>

#include "geometry/reading_order.h"

namespace odl {
namespace {

constexpr double kSnapDistance = 0.012;  // of the page

bool may_take(const Problem& problem, const Placements& page, const Placement& self, const Box& box) {
  const Placement changed{self.element, self.category, box};
  return problem.domain(self.element).admits(box, kTolerance) &&
         std::ranges::none_of(problem.request.keep_out, [&](const Box& zone) { return depth(box, zone) > 0; }) &&
         std::ranges::none_of(page, [&](const Placement& other) { return &other != &self && problem.breach(changed, other) > 0; });
}

}  // namespace

void snap(const Problem& problem, Placements& page) {
  for (Placement& self : page) {
    if (problem.pinned(self.element) || !problem.links_of(self.element).empty()) continue;
    for (int edge : {kLeft, kRight})
      for (const Placement* earlier = page.data(); earlier != &self; ++earlier) {
        const double shift = earlier->box[edge] - self.box[edge];
        if (std::abs(shift) > std::min(kSnapDistance * problem.request.page[0], self.box.size(0) / 4)) continue;
        Box stretched = self.box;
        stretched[edge] += shift;
        if (may_take(problem, page, self, stretched)) {
          self.box = stretched;
          break;
        }
        if (const Box slid = self.box.moved(0, self.box[kLeft] + shift); edge == kLeft && may_take(problem, page, self, slid)) {
          self.box = slid;
          break;
        }
      }
  }
}

void put_in_reading_order(const Request& request, Placements& page) {
  bool in_order = true;
  for (std::size_t j = 0; j < page.size() && in_order && !request.ordered; ++j)
    for (std::size_t i = 0; i < j; ++i) in_order &= order_breach(page[i].box, page[j].box) == 0;
  if (in_order) return;
  // Backgrounds stay first, under what lies over them.
  const auto body = std::ranges::stable_partition(page, [&](const Placement& p) { return request.background(p.element); });
  const Placements unsorted(body.begin(), body.end());
  std::vector<Box> boxes;
  std::vector<bool> furniture;
  for (const Placement& placement : unsorted) {
    boxes.push_back(placement.box);
    furniture.push_back(placement.box[kBottom] < 0.08 * request.page[1] || placement.box[kTop] > 0.92 * request.page[1]);
  }
  std::ranges::transform(reading_order(boxes, furniture), body.begin(), [&](int i) { return unsorted[i]; });
}

double appeal(const Request& request, const Placements& page) {
  const auto [width, height] = request.page;
  const Box frame = request.frame();
  double aligned = 0, slivers = 0, covered = 0;
  std::array<double, 2> moment{};
  for (const Placement& self : page) {
    if (request.background(self.element)) continue;
    const Box& box = self.box;
    for (int edge : {kLeft, kRight})
      aligned += std::ranges::any_of(page, [&](const Placement& other) {
        return &other != &self && std::abs(other.box[edge] - box[edge]) < 0.002 * width;
      });
    slivers += box.size(0) < 0.03 * width || box.size(1) < 0.008 * height;
    covered += box.area();
    for (int axis : {0, 1}) moment[axis] += box.area() * (box[axis] + box[axis + 2] - frame[axis] - frame[axis + 2]) / 2;
  }
  if (covered <= 0) return 0;
  const double lopsided = (std::abs(moment[0]) / width + std::abs(moment[1]) / height) / covered;
  const double fill = std::min(covered / frame.area(), request.margin ? 1.0 : 0.7);
  return (aligned / 2 - slivers) / static_cast<double>(page.size()) + 1.5 * fill - 2 * lopsided;
}

}  // namespace odl
