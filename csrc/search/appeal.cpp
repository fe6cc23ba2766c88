#include "search/appeal.h"

#include <cmath>

namespace odl {

Appeal judge(const Problem& problem, const Placements& page) {
  const Request& request = problem.request;
  const auto [width, height] = request.page;
  const Box frame = request.frame();
  double aligned = 0, slivers = 0, covered = 0, free_elements = 0;
  std::array<double, 2> moment{};
  for (const Placement& self : page) {
    if (request.background(self.element)) continue;
    const Box& box = self.box;
    for (int edge : {kLeft, kRight})
      aligned += std::ranges::any_of(page, [&](const Placement& other) {
        return &other != &self && std::abs(other.box[edge] - box[edge]) < 0.002 * width;
      });
    free_elements += problem.sized_freely(self.element);
    if (problem.sized_freely(self.element) && request.roles.at(self.category) != Role::kFurniture) {
      const bool upright = box.size(1) > 2 * box.size(0);
      slivers += box.size(0) < (upright ? 0.1 : 0.04) * width ||
                 box.size(1) < (request.roles[self.category] == Role::kFigure ? 0.04 : 0.008) * height;
    }
    covered += box.area();
    for (int axis : {0, 1})
      moment[axis] += box.area() * (box[axis] + box[axis + 2] - frame[axis] - frame[axis + 2]) / 2;
  }
  if (covered <= 0) return {0, false};
  for (const Box& zone : request.keep_out)
    if (depth(zone, frame) > 0) covered += intersection(zone, frame).area();
  const double count = static_cast<double>(page.size());
  const double lopsided = (std::abs(moment[0]) / width + std::abs(moment[1]) / height) / covered;
  const double fill = std::min(covered / frame.area(), request.margin ? 1.0 : 0.65);

  // Given only what is on a page, the model may leave it as empty as real pages with those elements are.
  const bool fills_margin = request.margin && free_elements > count / 2;
  const double least_fill = fills_margin ? 0.7 : request.min_count < request.max_count ? 0.33 : 0;
  return {(aligned / 2 - 2 * slivers) / count + 1.5 * fill - 2 * lopsided,
          fill < least_fill || (fills_margin && slivers > count / 10) || (least_fill > 0 && lopsided > 0.12)};
}

}  // namespace odl
