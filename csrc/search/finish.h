// The last touches to a page. Each change is made only where it breaks no constraint.
#pragma once

#include "constraints/problem.h"

namespace odl {

// Lines up edges that are nearly equal.
void snap(const Problem& problem, Placements& page);

// Gives a legal page, in the order it was drawn, level columns, shared edges and no needless holes.
void finish(const Problem& problem, Placements& page);

// Makes room on a full page for `missing` elements whose size is free, by dividing its largest blocks.
// An element without a category takes that of its block. False if the blocks do not suffice.
bool subdivide(const Problem& problem, const Placements& missing, Placements& page);

// Sorts a page into reading order, unless it is in one.
void put_in_reading_order(const Request& request, Placements& page);

}  // namespace odl
