#include "constraints/request.h"

#include <cmath>

namespace odl {

void Request::normalise() {
  as_given = elements;
  unit = std::ldexp(1.0, std::ilogb(std::max(page[0], page[1])) + 1);
  const auto scale = [&](auto&... lengths) { ((lengths /= unit), ...); };
  const auto scale_box = [&](Box& box) { scale(box[0], box[1], box[2], box[3]); };
  scale(page[0], page[1], gap, gutter);
  if (margin) scale_box(*margin);
  std::ranges::for_each(keep_out, scale_box);
  for (Element& element : elements) {
    for (int axis : {0, 1}) {
      scale(element.position[axis].lo, element.position[axis].hi, element.size[axis].lo,
            element.size[axis].hi);
      scale(element.area.lo, element.area.hi);
    }
    if (element.near) scale_box(*element.near);
  }
}

}  // namespace odl
