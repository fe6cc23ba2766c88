#pragma once

#include "constraints/problem.h"

namespace odl {

struct Appeal {
  double score;  // for choosing among candidates: aligned, filled, balanced and without slivers is best
  bool flawed;   // in a way that is worth another attempt, even if one candidate was asked for
  bool gaping = false;  // far emptier than its type or its margin calls for
};

Appeal judge(const Problem& problem, const Placements& page);

}  // namespace odl
