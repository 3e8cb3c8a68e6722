// A recurrence: one loop, each step of which runs every kernel's nest for one coordinate.

#include "emit/EmitNest.h"
#include "emit/LoopNest.h"
#include "emit/RuntimeCalls.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include <list>

namespace tenuis {

using namespace mlir;

namespace {

/// Each step is done with a temporary before the next begins, so all steps share its elements.
Value allocateForOneStep(Builder &b, const Plan &plan) {
  ir::KernelOp kernel = plan.model->kernels.front().op;
  SmallVector<Value> strides(kernel.getShape().size());
  Val count = b.index(1);
  for (size_t dimension = strides.size(); dimension-- > 0;) {
    bool isSwept = plan.results.front().use().subscripts[dimension].is(*plan.model->swept);
    strides[dimension] = isSwept ? b.index(0) : count;
    if (!isSwept)
      count = checkedProduct(b, count, b(kernel.getShape()[dimension]));
  }
  return tensorOver(b, allocateBuffer(b, kernel.getType().getElementType(), count),
                    kernel.getType(), kernel.getShape(), strides);
}

struct SweptKernel {
  SweptKernel(Builder &b, const Plan &plan)
      : plan(plan), kernel(plan.model->kernels.front().op),
        tensor(kernel.getDestination() ? Value(kernel.getDestination())
                                       : allocateForOneStep(b, plan)),
        target(DenseView::of(b, tensor)), operands(b, plan), nest(b, plan, operands) {
    kernel.replaceAllUsesWith(tensor);
  }

  void step(Builder &b, Val coordinate) {
    const ResultPlan &result = plan.results.front();
    Val count = b.sizeOf(target.buffer);
    for (Val size : target.sizes)
      count = b.select(size > 0, count, b.index(0));
    if (result.as<assembly::InPlace>()->fillsFirst)
      b.forRange(b.index(0), count,
                 [&](Val position) { b.store(kernel.getStart(), target.buffer, position); });
    Value start = result.storesOnce ? kernel.getStart() : Value();
    nest.emit(inPlaceWriter(b, plan, result, target, start).get(),
              {b.index(0), Span::at(coordinate)});
  }

  const Plan &plan;
  ir::KernelOp kernel;
  Value tensor;
  DenseView target;
  Operands operands;
  LoopNest nest;
};

} // namespace

void emitSweep(ir::SweepOp sweep, ArrayRef<Plan> plans) {
  Builder b(sweep);
  Val extent = b(sweep.getExtent());
  sweep.getSteps().getArgument(0).replaceAllUsesWith(extent);
  std::list<SweptKernel> kernels;
  for (const Plan &plan : plans)
    kernels.emplace_back(b, plan);
  b.forRange(b.index(0), extent, [&](Val step) {
    for (SweptKernel &kernel : kernels)
      kernel.step(b, sweep.getDescending() ? extent - 1 - step : step);
  });
  for (SweptKernel &kernel : kernels) {
    kernel.nest.release();
    if (!kernel.kernel.getDestination())
      b.make<bufferization::DeallocTensorOp>(kernel.tensor);
  }
  sweep.replaceAllUsesWith(sweep.getDestination());
  sweep.erase();
}

} // namespace tenuis
