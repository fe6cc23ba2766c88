#pragma once

#include "constraints/problem.h"
#include "search/random.h"

namespace odl {

// Moves and resizes the boxes of `page` until they meet every constraint, keeping them as close to where
// they were as it can. `domains` are the given elements'. It spends from `work`, counted in box
// comparisons, and is false when that runs out first.
bool repair(const Problem& problem, const std::vector<Domain>& domains, Placements& page, Random& random,
            std::int64_t& work);

}  // namespace odl
