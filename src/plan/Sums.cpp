// Which floating-point sums may be so long that adding term by term would lose digits.

#include "plan/Schedule.h"

namespace tenuis {

namespace {

double mostSteps(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const LoopVariable &variable = plan.variableAt(depth);
  return options.trustsBounds || variable.extent != dynamicSize ? variable.estimate : INFINITY;
}

void chooseInRegisters(Plan &plan, const PlanOptions &options) {
  auto most = static_cast<double>(plan.plainTerms);
  unsigned last = plan.loops.size() - 1;
  double runs = 1, steps = mostSteps(plan, last, options);
  for (unsigned depth : llvm::seq(plan.accumulateFrom, last))
    runs *= mostSteps(plan, depth, options);
  LoopPlan &loop = plan.loops[last];
  bool isStrip = plan.accumulateFrom > 0 && plan.loops[plan.accumulateFrom - 1].lanes > 1;
  int64_t plainSteps =
      plan.plainTerms *
      (isStrip && plan.model->roundedSumBits == 32 ? thresholds.blocksInPlainStrip : 1);
  if (plan.countsTermsBySteps() && steps > static_cast<double>(plainSteps * loop.lanes))
    loop.mostPlainSteps = plainSteps;
  plan.addsApart = !plan.storesOnce && (runs > 1 || !loop.foldsApart);
  plan.compensates = runs * steps > most && (runs > 1 || !plan.countsTermsBySteps());
}

void chooseInMemory(Plan &plan, const PlanOptions &options) {
  auto isUnrolled = [&](unsigned depth) { return plan.variableAt(depth).isUnrolled(); };
  auto reducing = llvm::filter_to_vector(llvm::seq(plan.accumulateFrom), [&](unsigned depth) {
    return plan.variableAt(depth).reduces;
  });
  double terms = 1;
  for (unsigned depth : reducing)
    terms *= mostSteps(plan, depth, options);
  int64_t interval = plan.model->roundedSumBits == 32 ? thresholds.stepsPerSampleOfSingles
                                                      : thresholds.stepsPerSampleOfDoubles;
  if (terms <= static_cast<double>(interval))
    return;
  // A test in an unrolled loop would cost as much as its body.
  while (reducing.size() > 1 && isUnrolled(reducing.back()))
    interval = llvm::divideCeilSigned(interval, plan.variableAt(reducing.pop_back_val()).extent);
  // Without the samples' calls, LLVM keeps a block's few elements in registers.
  bool hasFewElements =
      reducing.size() == 1 &&
      llvm::all_of(llvm::seq(reducing[0] + 1, plan.accumulateFrom), [&](unsigned depth) {
        return isUnrolled(depth) && plan.loops[depth].drivers.empty();
      });
  plan.sampling = {reducing.front(), reducing.back(), interval, hasFewElements && reducing[0] > 0};
}

} // namespace

void chooseSums(Plan &plan, const PlanOptions &options) {
  if (!plan.model->roundedSumBits)
    return;
  plan.plainTerms = plan.model->roundedSumBits <= 32 ? thresholds.singlesAddedPlainly
                                                     : thresholds.doublesAddedPlainly;
  // Quadruple precision is there for its last digits, and is slow anyway.
  if (plan.model->roundedSumBits > 64)
    plan.plainTerms = std::min<int64_t>(plan.plainTerms, 8);
  if (plan.accumulateFrom < plan.loops.size())
    chooseInRegisters(plan, options);
  if (!plan.storesOnce && (plan.model->roundedSumBits == 32 || plan.model->roundedSumBits == 64))
    chooseInMemory(plan, options);
}

} // namespace tenuis
