// A nest such as `A[i,j] * 2` uses the values of A but never their coordinates. It needs no loop
// for each level, and becomes one loop over the array of values.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// If the nest goes through all of one pattern and uses no coordinate, replaces its kernels by
/// dense ones over the arrays of values, and returns their plan.
std::optional<Plan> flattened(const Plan &plan, const PlanOptions &options);

} // namespace tenuis
