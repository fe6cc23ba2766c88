#pragma once

#include <string>

#include "constraints/problem.h"
#include "geometry/free_space.h"

namespace odl {

struct Failure {
  std::string reason;
  std::vector<int> elements;
  bool proved = true;
};

// The room that is left beside the keep-outs and, unless elements may overlap, the pinned ones.
FreeSpace room_of(const Problem& problem, bool may_overlap, double least);

bool fits(const Domain& domain, const FreeSpace& space);

// Tries the cheap proofs that no layout exists. Without one, `domains` holds each given element's.
std::optional<Failure> refute(const Problem& problem, std::vector<Domain>& domains);

}  // namespace odl
