#pragma once

#include <optional>

#include "constraints/request.h"

namespace odl {

// Equal columns. Left edges, right edges and widths each lie on a lattice of the same pitch.
struct Grid {
  double start = 0, pitch = 0, gutter = 0;  // no grid when the pitch is 0

  double origin(int edge) const { return edge == kLeft ? start : start - gutter; }
  double nearest(double value, double origin) const;
  void round_inward(Interval& range, double origin) const;
};

// The boxes that one element may still take.
struct Domain {
  std::array<Interval, 4> edge;
  std::array<Interval, 2> size;
  Interval area;
  double aspect = 0;
  Grid grid;

  static Domain at(const Box& box);

  // Narrows every interval to what the others allow. False if nothing is left.
  bool tighten();
  // The same, for the part of the domain that lies in `room`.
  bool confine(const Box& room);
  // A quick test that is true whenever `confine` would be.
  bool might_fit(const Box& room) const {
    for (int axis : {0, 1})
      if (std::min(room[axis + 2], edge[axis + 2].hi) - std::max(room[axis], edge[axis].lo) <
              size[axis].lo - kTolerance ||
          room[axis] > edge[axis].hi + kTolerance || room[axis + 2] < edge[axis + 2].lo - kTolerance)
        return false;
    return true;
  }
  // Demands at least this size along an axis, or as much of it as the domain allows.
  void prefer_at_least(int axis, double length);

  bool admits(const Box& box, double tolerance) const;
  // A box of the domain with about the size, and then about the position, of `wanted`.
  std::optional<Box> nearest(const Box& wanted) const;
};

}  // namespace odl
