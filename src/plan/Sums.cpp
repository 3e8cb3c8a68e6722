// Which floating-point sums may be so long that adding term by term would lose digits.

#include "plan/Schedule.h"

namespace tenuis {

namespace {

double mostSteps(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const LoopVariable &variable = plan.variableAt(depth);
  return options.trustsBounds || variable.extent != dynamicSize ? variable.estimate : INFINITY;
}

int64_t plainTermsOf(unsigned bits) {
  // Quadruple precision is there for its last digits, and is slow anyway.
  if (bits > 64)
    return std::min<int64_t>(thresholds.doublesAddedPlainly, 8);
  return bits <= 32 ? thresholds.singlesAddedPlainly : thresholds.doublesAddedPlainly;
}

void chooseInRegisters(Plan &plan, ResultPlan &result, const PlanOptions &options) {
  RegisterSum &sum = result.sum;
  unsigned last = result.depth - 1;
  double runs = 1, steps = mostSteps(plan, last, options);
  for (unsigned depth : llvm::seq(result.accumulateFrom, last))
    runs *= mostSteps(plan, depth, options);
  LoopPlan &loop = plan.loops[last];
  // A second form of an outer loop would double all the code inside it.
  bool sumsInBlocks = result.depth == plan.loops.size() && loop.hasKnownLength();
  bool isStrip = result.accumulateFrom > 0 && plan.loops[result.accumulateFrom - 1].lanes() > 1;
  int64_t plainSteps =
      sum.plainTerms *
      (isStrip && result.kernel->roundedSumBits == 32 ? thresholds.blocksInPlainStrip : 1);
  if (sumsInBlocks && steps > static_cast<double>(plainSteps * loop.lanes())) {
    SumBlocks others = loop.sumBlocks.value_or(SumBlocks{INT64_MAX, INT64_MAX});
    loop.sumBlocks = {std::min(plainSteps, others.mostPlainSteps),
                      std::min(sum.plainTerms, others.blockSteps)};
  }
  const auto *counting = loop.as<loops::Counting>();
  sum.addsApart = !result.storesOnce && (runs > 1 || !counting || !counting->foldsApart);
  if (runs * steps > static_cast<double>(sum.plainTerms) && (runs > 1 || !sumsInBlocks))
    sum.counting = sumsInBlocks ? RegisterSum::Counting::EachRun : RegisterSum::Counting::EachTerm;
}

void chooseInMemory(Plan &plan, std::vector<unsigned> results, const PlanOptions &options) {
  const ResultPlan &first = plan.results[results.front()];
  auto isUnrolled = [&](unsigned depth) { return plan.variableAt(depth).isUnrolled(); };
  auto reducing = llvm::filter_to_vector(llvm::seq(first.accumulateFrom), [&](unsigned depth) {
    return first.kernel->reduces(plan.loops[depth].variable);
  });
  double terms = 1;
  for (unsigned depth : reducing)
    terms *= mostSteps(plan, depth, options);
  int64_t interval = INT64_MAX;
  for (unsigned number : results)
    interval = std::min(interval, plan.results[number].kernel->roundedSumBits == 32
                                      ? thresholds.stepsPerSampleOfSingles
                                      : thresholds.stepsPerSampleOfDoubles);
  if (terms <= static_cast<double>(interval))
    return;
  // A test in an unrolled loop would cost as much as its body.
  while (reducing.size() > 1 && isUnrolled(reducing.back()))
    interval = llvm::divideCeilSigned(
        interval, std::max<int64_t>(plan.variableAt(reducing.pop_back_val()).extent, 1));
  // Without the samples' calls, LLVM keeps a block's few elements in registers.
  bool hasFewElements =
      reducing.size() == 1 &&
      llvm::all_of(llvm::seq(reducing[0] + 1, first.accumulateFrom),
                   [&](unsigned depth) { return isUnrolled(depth) && plan.loops[depth].counts(); });
  const LoopPlan &storing = plan.loops[first.accumulateFrom - 1];
  const auto *counting = storing.as<loops::Counting>();
  plan.sampling = {.results = std::move(results),
                   .outermost = reducing.front(),
                   .innermost = reducing.back(),
                   .interval = interval,
                   .stride = counting ? counting->tailLanes : storing.lanes(),
                   .hasPlainForm = hasFewElements && reducing[0] > 0};
}

} // namespace

void chooseSums(Plan &plan, const PlanOptions &options) {
  std::vector<unsigned> inMemory;
  for (auto [number, result] : llvm::enumerate(plan.results)) {
    unsigned bits = result.kernel->roundedSumBits;
    if (!bits)
      continue;
    result.sum.plainTerms = plainTermsOf(bits);
    if (result.accumulateFrom < result.depth)
      chooseInRegisters(plan, result, options);
    if (!result.storesOnce && (bits == 32 || bits == 64))
      inMemory.push_back(number);
  }
  if (!inMemory.empty())
    chooseInMemory(plan, std::move(inMemory), options);
}

} // namespace tenuis
