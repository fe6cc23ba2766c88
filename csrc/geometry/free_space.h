#pragma once

#include <vector>

#include "geometry/box.h"

namespace odl {

// The maximal empty rectangles of a page. A box is clear of all obstacles exactly when one of them holds it.
class FreeSpace {
 public:
  // Rectangles thinner than `least` are forgotten.
  FreeSpace(const Box& frame, double least) : rectangles_{frame}, least_(least) {}

  void remove(const Box& obstacle);
  const std::vector<Box>& rectangles() const { return rectangles_; }

 private:
  std::vector<Box> rectangles_;
  double least_;
};

// The area of `frame` that none of `obstacles` covers.
double free_area(const Box& frame, std::vector<Box> obstacles);

}  // namespace odl
