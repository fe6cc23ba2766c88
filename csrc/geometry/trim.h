#pragma once

#include <vector>

#include "geometry/box.h"

namespace odl {

// Shrinks `boxes` until each two are `gap` apart, and returns the indices of those that survive.
// A box that lies mostly inside a larger one does not.
std::vector<int> trim_overlaps(std::vector<Box>& boxes, double gap);

}  // namespace odl
