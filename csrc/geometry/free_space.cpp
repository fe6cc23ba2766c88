#include "geometry/free_space.h"

namespace odl {

void FreeSpace::remove(const Box& obstacle) {
  thread_local std::vector<Box> pieces, touching;  // kept, to spare the allocator
  pieces.clear(), touching.clear();
  std::erase_if(rectangles_, [&](const Box& free) {
    const double overlap = depth(free, obstacle);
    if (overlap <= kTolerance) {
      if (overlap >= -kTolerance) touching.push_back(free);
      return false;
    }
    for (int edge = 0; edge < 4; ++edge) {
      Box piece = free;
      piece[edge ^ 2] = obstacle[edge];
      if (piece.size(edge % 2) >= least_ - kTolerance) pieces.push_back(piece);
    }
    return true;
  });
  // Each piece borders the obstacle, so only a rectangle that does too can hold it.
  std::ranges::sort(pieces, {}, [](const Box& piece) { return -piece.area(); });
  for (const Box& piece : pieces)
    if (std::ranges::none_of(touching, [&](const Box& other) { return other.holds(piece); }))
      touching.push_back(piece), rectangles_.push_back(piece);
}

double free_area(const Box& frame, std::vector<Box> obstacles) {
  std::vector<double> cuts{frame[kLeft], frame[kRight]};
  for (Box& box : obstacles) box = intersection(box, frame);
  std::erase_if(obstacles, [](const Box& box) { return box.size(0) <= 0 || box.size(1) <= 0; });
  for (const Box& box : obstacles) cuts.insert(cuts.end(), {box[kLeft], box[kRight]});
  std::ranges::sort(cuts);
  std::ranges::sort(obstacles, {}, [](const Box& box) { return box[kTop]; });
  double area = frame.area();
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    double reach = frame[kTop];
    for (const Box& box : obstacles)
      if (box[kLeft] <= cuts[i - 1] && box[kRight] >= cuts[i] && box[kBottom] > reach) {
        area -= (cuts[i] - cuts[i - 1]) * (box[kBottom] - std::max(reach, box[kTop]));
        reach = box[kBottom];
      }
  }
  return area;
}

}  // namespace odl
