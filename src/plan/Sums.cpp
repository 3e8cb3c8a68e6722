// Which floating-point sums may be so long that adding term by term would lose digits.

#include "plan/Schedule.h"

namespace tenuis {

namespace {

double mostSteps(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const LoopVariable &variable = plan.variableAt(depth);
  return options.trustsBounds || variable.extent != dynamicSize ? variable.estimate : INFINITY;
}

bool isLong(double terms) { return terms > static_cast<double>(thresholds.termsAddedPlainly); }

void chooseInRegisters(Plan &plan, const PlanOptions &options) {
  double terms = 1;
  for (unsigned depth : llvm::seq<unsigned>(plan.accumulateFrom, plan.loops.size())) {
    LoopPlan &loop = plan.loops[depth];
    double steps = mostSteps(plan, depth, options);
    if (loop.lanes > 1) {
      loop.compensatesLanes = isLong(steps / static_cast<double>(loop.lanes));
      // The element gets the lanes' sum, and what is left over after the last whole step.
      steps = loop.drivers.empty() || loop.masksTail ? 2 : static_cast<double>(loop.lanes);
    }
    terms *= steps;
  }
  plan.compensates = isLong(terms);
}

void chooseInMemory(Plan &plan, const PlanOptions &options) {
  auto reducing = llvm::filter_to_vector(llvm::seq(plan.accumulateFrom), [&](unsigned depth) {
    return plan.variableAt(depth).reduces;
  });
  double terms = 1;
  for (unsigned depth : reducing)
    terms *= mostSteps(plan, depth, options);
  int64_t interval = plan.model->roundedSumBits == 32 ? thresholds.stepsPerSampleOfSingles
                                                      : thresholds.stepsPerSampleOfDoubles;
  if (!plan.storesOnce && terms > static_cast<double>(interval))
    plan.sampling = {reducing.front(), reducing.back(), interval};
}

} // namespace

void chooseSums(Plan &plan, const PlanOptions &options) {
  if (!plan.model->roundedSumBits)
    return;
  chooseInRegisters(plan, options);
  if (plan.model->roundedSumBits == 32 || plan.model->roundedSumBits == 64)
    chooseInMemory(plan, options);
}

} // namespace tenuis
