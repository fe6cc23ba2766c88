#include "geometry/trim.h"

#include <numeric>

namespace odl {
namespace {

constexpr double kLeastKept = 0.3;  // of a box's area

// Parts two boxes along the line that costs them least. False if the smaller one cannot afford any.
bool part(Box& large, Box& small, double gap) {
  double best = kLeastKept;
  std::array<Box, 2> result{};
  for (int axis : {0, 1})
    for (int first : {0, 1}) {
      std::array pair{large, small};
      Box &before = pair[first], &after = pair[1 - first];
      const double excess = before[axis + 2] + gap - after[axis];
      before[axis + 2] -= excess * before.size(axis) / (before.size(axis) + after.size(axis));
      after[axis] = before[axis + 2] + gap;
      const double kept = std::min(pair[0].area() / large.area(), pair[1].area() / small.area());
      if (kept > best) best = kept, result = pair;
    }
  const Box common = intersection(large, small);
  const bool nested = depth(large, small) > 0 && common.area() > (1 - kLeastKept) * small.area();
  if (nested || best == kLeastKept) return false;
  large = result[0], small = result[1];
  return true;
}

}  // namespace

std::vector<int> trim_overlaps(std::vector<Box>& boxes, double gap) {
  std::vector<int> by_area(boxes.size()), kept;
  std::iota(by_area.begin(), by_area.end(), 0);
  std::ranges::stable_sort(by_area, {}, [&](int i) { return -boxes[i].area(); });
  for (int i : by_area) {
    const auto clears = [&](int j) {
      return depth(boxes[j], boxes[i]) + gap <= 0 || part(boxes[j], boxes[i], gap);
    };
    if (boxes[i].size(0) > 0 && boxes[i].size(1) > 0 && std::ranges::all_of(kept, clears)) kept.push_back(i);
  }
  std::ranges::sort(kept);
  return kept;
}

}  // namespace odl
