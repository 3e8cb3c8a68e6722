// Shows the runtime a sample of the elements that terms are scattered into, so that it can keep
// their sums accurate: see `runtime/ScatteredSums.h`.

#include "emit/LoopNest.h"
#include "emit/RuntimeCalls.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace tenuis {

using namespace mlir;

void LoopNest::whileSampling(Val mostSteps, Builder::Body loop) {
  auto sampled = [&] {
    Variable wait(b, b.index(plan.sampling->interval)), hasSampled(b, b.boolean(false));
    sampler = {&wait, &hasSampled};
    loop();
    sampler = {};
    b.ifThen(b.rarely(*hasSampled), [&] {
      for (const Output &output : outputs)
        if (output.scatteredSums)
          callRuntime(b, RUNTIME(tenuis_try_put_sums_back), output.scatteredSums,
                      output.writer->sums());
    });
  };
  if (plan.sampling->hasPlainForm)
    b.ifThen(b.rarely(mostSteps > plan.sampling->interval), sampled, loop);
  else
    sampled();
}

/// The inner loops run a second time without their body, which keeps the first run free of tests.
void LoopNest::sampleNowAndThen(Builder::Body innerLoops) {
  sampler.wait->set(**sampler.wait - 1);
  b.ifThen(b.rarely((**sampler.wait).equals(0)), [&] {
    for (unsigned result : plan.sampling->results) {
      Output &output = outputs[result];
      int64_t parts = isa<ComplexType>(output.kernel.getType().getElementType()) ? 2 : 1;
      sampler.wait->set(callRuntime(b, RUNTIME(tenuis_try_sample_sums), output.scatteredSums,
                                    b.sizeOf(output.writer->sums()), b.index(plan.sampling->stride),
                                    b.index(parts), b.index(output.plan.kernel->roundedSumBits / 8),
                                    b.index(plan.sampling->interval)));
    }
    sampler.hasSampled->set(b.boolean(true));
    sampler.isShowing = true;
    innerLoops();
    sampler.isShowing = false;
  });
}

void LoopNest::show(unsigned depth, const Point &point) {
  if (depth < plan.results[plan.sampling->results.front()].accumulateFrom)
    return loop(depth, point);
  Val count = b.index(point.lanes.count);
  if (point.lanes.mask)
    count = b.fold<math::CtPopOp>(b.bitsOf(b(point.lanes.mask))).toIndex();
  for (unsigned result : plan.sampling->results) {
    const Output &output = outputs[result];
    output.writer->withSum(point, [&](Val position) {
      callRuntime(b, RUNTIME(tenuis_rt_show_sums), output.scatteredSums, output.writer->sums(),
                  position, count);
    });
  }
}

} // namespace tenuis
