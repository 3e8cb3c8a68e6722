// A nest that never asks where an entry lies needs no loop for each level.

#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// If the nest goes through all of one pattern and uses no coordinate, replaces its kernels by
/// dense ones over the arrays of values, and returns their plan.
std::optional<Plan> flattened(const Plan &plan, const PlanOptions &options);

} // namespace tenuis
