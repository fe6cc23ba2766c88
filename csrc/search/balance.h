#pragma once

#include "constraints/problem.h"

namespace odl {

// Makes neighbouring columns of boxes whose heights are given end level, by trading boxes between them.
// Which boxes add up to a column is a sum that the model cannot do. `page` is in the order it was drawn.
void balance_columns(const Problem& problem, Placements& page);

}  // namespace odl
