// Lanes need adjacent elements. Where a reduction goes through a dense tensor many times, but
// across its strides, it can pay to transpose the tensor first, or the result afterwards.

#include "algebra/Draft.h"
#include "algebra/Prices.h"
#include "algebra/Rules.h"
#include "plan/Estimates.h"
#include "plan/KernelTraits.h"
#include "plan/Schedule.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

class Transposer {
public:
  explicit Transposer(ir::KernelOp kernel)
      : kernel(kernel), model(Member::leading(kernel)), terms(Estimates(kernel).terms()) {}

  /// Kernels that replace this one, in which the index is adjacent in every dense tensor that is
  /// worth copying. None if nothing would change.
  SmallVector<ir::KernelOp> along(unsigned index) {
    Builder b(kernel);
    SmallVector<ir::KernelOp> kernels;
    SmallVector<std::tuple<Value, ir::KernelOp, SmallVector<unsigned>>> copies;
    for (auto [input, element] : llvm::enumerate(kernel.getBody().getArguments())) {
      const TensorUse &use = model.operands[*model.kernels.front().reads[input].operand];
      SmallVector<unsigned> order = orderFor(use, kernel.getMap(input), index);
      if (order.empty())
        continue;
      Extract copy(b, kernel, order, use.name + "_transposed");
      copy.draft.parts.start = b.zero(element.getType());
      kernels.push_back(copy.draft.finish(copy.draft.copy(copy.source, element)));
      copies.emplace_back(element, kernels.back(), order);
    }
    const TensorUse &result = model.kernels.front().result;
    SmallVector<unsigned> order;
    // A result far larger than the operands may never have to be stored.
    if (kernel.getStart() && canAffordTable(model, result.elements()))
      order = orderFor(result, kernel.getResultMap(), index);
    if (copies.empty() && order.empty())
      return {};

    KernelParts parts = KernelParts::of(kernel);
    std::optional<Draft> draft;
    if (order.empty())
      draft.emplace(b, parts);
    else
      draft.emplace(b, parts.indices, order, parts.name + "_transposed").parts.start = parts.start;
    Source source = Source::of(kernel);
    for (auto &[element, copy, own] : copies)
      source.copies.map(element, draft->read(copy, own));
    if (order.empty()) {
      kernels.push_back(finishLike(*draft, source));
      return kernels;
    }
    kernels.push_back(finishWithBodyOf(*draft, source));
    Epilogue back(b, kernel);
    kernels.push_back(back.draft.finish(back.read(kernels.back(), order)));
    return kernels;
  }

private:
  /// The tensor's indices with this one last, if that is not how it lies and it is used often.
  SmallVector<unsigned> orderFor(const TensorUse &use, AffineMap map, unsigned index) const {
    std::optional<unsigned> dimension =
        map.getResultPosition(getAffineDimExpr(index, map.getContext()));
    if (use.isEncoded || use.isGuarded || !map.isProjectedPermutation() || !dimension ||
        dimension == use.adjacentDimension || terms < 2 * use.elements())
      return {};
    SmallVector<unsigned> order;
    for (unsigned own : llvm::seq(map.getNumResults()))
      if (own != dimension)
        order.push_back(map.getDimPosition(own));
    order.push_back(index);
    return order;
  }

  ir::KernelOp kernel;
  NestModel model;
  double terms;
};

} // namespace

bool layOutAnew(ir::KernelOp kernel, const PlanOptions &options) {
  if (!options.vectorBits || !hasReduction(kernel) || !combiningOp(kernel) ||
      kernel.getAsStored() || !kernel.getResultMap().isProjectedPermutation() ||
      updatesPattern(kernel) || Estimates(kernel).terms() < thresholds.leastCostWorthTuning)
    return false;
  Transposer transposer(kernel);
  std::optional<double> cost;
  SmallVector<ir::KernelOp> best;
  for (unsigned index : llvm::seq<unsigned>(kernel.getExtents().size())) {
    SmallVector<ir::KernelOp> kernels = transposer.along(index);
    if (kernels.empty())
      continue;
    if (!cost)
      cost = plannedCost(kernel, options);
    if (!keepIfCheaper(kernels, *cost, options))
      continue;
    for (ir::KernelOp worse : llvm::reverse(best))
      worse.erase();
    best = kernels;
    cost = 0;
    for (ir::KernelOp each : best)
      *cost += plannedCost(each, options) * thresholds.marginToReorder;
  }
  if (best.empty())
    return false;
  notePath(Path::DenseTransposition);
  replaceKernel(kernel, best.back());
  return true;
}

} // namespace tenuis
