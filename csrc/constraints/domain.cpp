#include "constraints/domain.h"

#include <cmath>

namespace odl {

double Grid::nearest(double value, double origin) const {
  return pitch > 0 ? origin + std::nearbyint((value - origin) / pitch) * pitch : value;
}

void Grid::round_inward(Interval& range, double origin) const {
  if (pitch <= 0) return;
  range.narrow({origin + std::ceil((range.lo - origin - kTolerance) / pitch) * pitch,
                origin + std::floor((range.hi - origin + kTolerance) / pitch) * pitch});
}

Domain Domain::at(const Box& box) {
  Domain domain;
  for (int e = 0; e < 4; ++e) domain.edge[e] = Interval::at(box[e]);
  domain.size = {Interval::at(box.size(0)), Interval::at(box.size(1))};
  return domain;
}

bool Domain::tighten() {
  auto& [width, height] = size;
  const bool coupled = aspect > 0 || area.bounded();
  for (int round = 0; round < (coupled || grid.pitch > 0 ? 3 : 1); ++round) {
    for (int axis : {0, 1}) size[axis].narrow(edge[axis + 2] - edge[axis]);
    grid.round_inward(width, -grid.gutter);
    if (width.empty() || height.empty() || width.hi <= 0 || height.hi <= 0 || area.hi <= 0) return false;
    if (aspect > 0) {
      width.narrow({height.lo * aspect, height.hi * aspect});
      width.narrow({std::sqrt(std::max(area.lo, 0.0) * aspect), std::sqrt(area.hi * aspect)});
      height.narrow({width.lo / aspect, width.hi / aspect});
    } else if (coupled) {
      width.narrow({area.lo / height.hi, area.hi / height.lo});
      height.narrow({area.lo / width.hi, area.hi / width.lo});
    }
    for (int e = 0; e < 4; ++e) {
      edge[e].narrow(e < kRight ? edge[e + 2] - size[e] : edge[e - 2] + size[e - 2]);
      if (e % 2 == 0) grid.round_inward(edge[e], grid.origin(e));
      if (edge[e].empty() || size[e % 2].empty()) return false;
    }
  }
  return true;
}

bool Domain::confine(const Box& room) {
  for (int e = 0; e < 4; ++e) edge[e].narrow({room[e % 2], room[e % 2 + 2]});
  return tighten();
}

void Domain::prefer_at_least(int axis, double length) {
  Domain larger = *this;
  larger.size[axis].narrow(Interval::at_least(std::min(length, size[axis].hi)));
  if (larger.tighten()) *this = larger;
}

bool Domain::admits(const Box& box, double tolerance) const {
  const double width = box.size(0), height = box.size(1);
  if (!(width > 0 && height > 0)) return false;
  for (int e = 0; e < 4; ++e)
    if (edge[e].distance(box[e]) > tolerance) return false;
  for (int e : {kLeft, kRight})
    if (std::abs(box[e] - grid.nearest(box[e], grid.origin(e))) > tolerance) return false;
  return size[0].distance(width) <= tolerance && size[1].distance(height) <= tolerance &&
         area.distance(width * height) <= tolerance * (width + height) &&
         (aspect <= 0 || std::abs(width - aspect * height) <= tolerance * std::max(aspect, 1.0));
}

std::optional<Box> Domain::nearest(const Box& wanted) const {
  if (admits(wanted, kTolerance / 100)) return wanted;
  Domain rest = *this;
  const auto fix = [&](Interval& range, double value) {
    range = Interval::at(range.nearest(value));
    return rest.tighten();
  };
  if (!fix(rest.size[0], grid.nearest(wanted.size(0), -grid.gutter)) || !fix(rest.size[1], wanted.size(1)))
    return std::nullopt;
  const double left = rest.edge[kLeft].nearest(grid.nearest(wanted[kLeft], grid.start));
  const double top = rest.edge[kTop].nearest(wanted[kTop]);
  return Box{{left, top, left + rest.size[0].lo, top + rest.size[1].lo}};
}

}  // namespace odl
