#pragma once

#include "constraints/problem.h"

namespace odl {

// Lines up edges that are nearly equal, wherever that breaks no constraint.
void snap(const Problem& problem, Placements& page);

// Sorts a page into reading order, unless it is in one.
void put_in_reading_order(const Request& request, Placements& page);

// How designed a page looks, for choosing among candidates: aligned, filled, balanced, without slivers.
double appeal(const Request& request, const Placements& page);

}  // namespace odl
