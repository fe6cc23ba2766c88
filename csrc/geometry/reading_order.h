#pragma once

#include <vector>

#include "geometry/box.h"

namespace odl {

// How badly `later` breaks reading order by lying directly over, or directly left of, `earlier`; 0 if not.
inline double order_breach(const Box& earlier, const Box& later) {
  for (int axis : {0, 1})
    if (later[axis + 2] <= earlier[axis] + kTolerance && shared(earlier, later, 1 - axis) > kTolerance)
      return std::min(depth(earlier, later, 1 - axis), earlier[axis + 2] - later[axis]);
  return 0;
}

// The indices of `boxes` in the order of a left-to-right reader: columns before rows, with the
// `furniture` (running heads and feet) above and below the body read first and last.
std::vector<int> reading_order(const std::vector<Box>& boxes, const std::vector<bool>& furniture);

}  // namespace odl
