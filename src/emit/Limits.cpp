// The tests that loops make: by their range, or before they enter the loops inside.

#include "emit/LoopNest.h"
#include "emit/ScalarBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tenuis {

using namespace mlir;

/// The loop's variable is still zero in the point, so the sides of an inequality give its rest.
Span LoopNest::limited(unsigned depth, const Point &point, Span range) {
  if (plan.loops[depth].limits.empty())
    return range;
  BodyCopy body(b, plan.model->kernels.front(), point);
  // The difference of the sides may not fit 64 bits.
  Type wide = b.getIntegerType(128);
  auto side = [&](Value value) { return b.fold<arith::ExtSIOp>(wide, body.of(value)); };
  auto within = [&](Val number, int64_t most) {
    return number.max(0).min(most).to(b.getI64Type()).toIndex();
  };
  for (const PointTest *test : plan.loops[depth].limits) {
    for (const Inequality &inequality : test->inequalities) {
      int64_t coefficient = coefficientIn(inequality, plan.variableAt(depth));
      int64_t step = std::abs(coefficient);
      Val zero = b.zero(wide), left = side(inequality.left);
      Val rest = (inequality.sign > 0 ? left : zero - left) + int{inequality.isStrict} -
                 side(inequality.right);
      if (coefficient > 0)
        range.end = range.end.min(within(zero - rest + step, INT64_MAX) / step);
      else
        range.begin = range.begin.max(within(rest + (step - 1), INT64_MAX) / step);
    }
  }
  if (!range.begin.isFalse())
    range.begin = range.begin.min(range.end);
  return range;
}

Val LoopNest::passesGates(int depth, const Point &point) {
  Val passes = b.boolean(true);
  if (depth < 0 || plan.loops[depth].gates.empty())
    return passes;
  BodyCopy body(b, plan.model->kernels.front(), point);
  for (const PointTest *test : plan.loops[depth].gates)
    passes = passes & body.of(test->value);
  return passes;
}

} // namespace tenuis
