#include "search/appeal.h"

#include <cmath>

namespace odl {
namespace {

// A sliver, a stamp of a picture, or a caption as tall as a column.
bool misshapen(const Request& request, const Placement& self) {
  const double width = self.box.size(0) / request.page[0], height = self.box.size(1) / request.page[1];
  switch (request.roles.at(self.category)) {
    case Role::kProse:
      return width < 0.08 || height < 0.011;
    case Role::kFigure:
      return width < 0.08 || height < 0.05;
    case Role::kLine:
      return width < 0.04 || height < 0.006 || height > 0.2;
    default:
      return height > 0.1;
  }
}

// The share of a page's body that lines up with nothing: by no side and by no centre.
double strays(const Request& request, const Placements& page) {
  const auto in_body = [&](const Placement& p) { return request.roles.at(p.category) != Role::kFurniture; };
  const auto close = [&](double a, double b) { return std::abs(a - b) < 0.003 * request.page[0]; };
  double body = 0, astray = 0;
  for (const Placement& self : page) {
    if (!in_body(self)) continue;
    const Box& box = self.box;
    ++body;
    astray += std::ranges::none_of(page, [&](const Placement& other) {
      const Box& guide = &other == &self ? request.frame() : other.box;
      return in_body(other) && (close(box[kLeft], guide[kLeft]) || close(box[kRight], guide[kRight]) ||
                                close((box[kLeft] + box[kRight]) / 2, (guide[kLeft] + guide[kRight]) / 2));
    });
  }
  return astray / std::max(body, 1.0);
}

// How far the body of a page runs into the right and bottom borders that its left and top ones call for.
double overrun(const Problem& problem, const Placements& page) {
  constexpr double kUsualBorder = 0.05;
  const Request& request = problem.request;
  Box body{{kInfinity, kInfinity, -kInfinity, -kInfinity}};
  for (const auto& [element, category, box] : page) {
    const bool led = element != kNone && (request.elements[element].near || problem.pinned(element) ||
                                          request.background(element));
    const Role role = request.roles.at(category);
    const bool may_bleed = role == Role::kFigure && problem.sized_freely(element) && !request.blank();
    if (!led && !may_bleed && role != Role::kFurniture) body = hull(body, box);
  }
  double amount = 0;
  for (int axis : {0, 1})
    amount += std::max(
        std::min(body[axis] / request.page[axis], kUsualBorder) - (1 - body[axis + 2] / request.page[axis]),
        0.0);
  return request.margin ? 0 : amount;
}

}  // namespace

Appeal judge(const Problem& problem, const Placements& page) {
  const Request& request = problem.request;
  const auto [width, height] = request.page;
  const Box frame = request.frame();
  double aligned = 0, misfits = 0, covered = 0, free_elements = 0;
  std::array<double, 2> moment{};
  for (const Placement& self : page) {
    if (request.background(self.element)) continue;
    const Box& box = self.box;
    for (int edge : {kLeft, kRight})
      aligned += std::ranges::any_of(page, [&](const Placement& other) {
        return &other != &self && std::abs(other.box[edge] - box[edge]) < 0.002 * width;
      });
    const bool shaped_freely =
        problem.sized_freely(self.element) || request.elements[self.element].only_aspect();
    free_elements += shaped_freely;
    misfits += shaped_freely && misshapen(request, self);
    covered += box.area();
    for (int axis : {0, 1})
      moment[axis] += box.area() * (box[axis] + box[axis + 2] - frame[axis] - frame[axis + 2]) / 2;
  }
  if (covered <= 0) return {0, false};
  for (const Box& zone : request.keep_out)
    if (depth(zone, frame) > 0) covered += intersection(zone, frame).area();
  const double count = static_cast<double>(page.size());
  const double lopsided = (std::abs(moment[0]) / width + std::abs(moment[1]) / height) / covered;
  const double fill =
      std::min(covered / frame.area(), request.margin ? 1.0 : std::max(0.65, request.usual_fill + 0.15));

  // Given only what is on a page, the model may leave it as empty as real pages with those elements are.
  const bool fills_margin = request.margin && free_elements > count / 2;
  const double least_fill = fills_margin ? 0.78 : request.min_count < request.max_count ? 0.33 : 0;
  const bool sparse = fill < least_fill || (free_elements > count / 2 && fill < request.usual_fill);
  const bool untidy = least_fill > 0 && (misfits > count / (fills_margin ? 10 : 4) || lopsided > 0.12);
  const double spill = overrun(problem, page);
  const double ragged = request.blank() ? strays(request, page) : 0;
  return {(aligned / 2 - 2 * misfits) / count + 1.5 * fill - 2 * lopsided - 10 * spill - ragged,
          sparse || untidy || spill > 0.025 || ragged > 0.24,
          sparse && fill < std::max(0.9 * request.usual_fill, 0.7 * least_fill)};
}

}  // namespace odl
