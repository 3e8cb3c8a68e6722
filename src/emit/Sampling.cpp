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
    b.ifThen(b.rarely(*hasSampled),
             [&] { callRuntime(b, "tenuis_try_put_sums_back", {scatteredSums, writer->sums()}); });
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
    int64_t stride = plan.loops[plan.accumulateFrom - 1].tailLanes;
    int64_t parts = isa<ComplexType>(kernel.getType().getElementType()) ? 2 : 1;
    sampler.wait->set(
        callRuntime(b, "tenuis_try_sample_sums",
                    {scatteredSums, b.sizeOf(writer->sums()), b.index(stride), b.index(parts),
                     b.index(plan.model->roundedSumBits / 8), b.index(plan.sampling->interval)},
                    b.getIndexType()));
    sampler.hasSampled->set(b.boolean(true));
    sampler.isShowing = true;
    innerLoops();
    sampler.isShowing = false;
  });
}

void LoopNest::show(const Point &point) {
  Val count = b.index(point.lanes.count);
  if (point.lanes.mask)
    count = b.fold<math::CtPopOp>(b.bitsOf(b(point.lanes.mask))).toIndex();
  writer->withSum(point, [&](Val position) {
    callRuntime(b, "tenuis_rt_show_sums", {scatteredSums, writer->sums(), position, count});
  });
}

} // namespace tenuis
