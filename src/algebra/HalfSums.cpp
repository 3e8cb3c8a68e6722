// A sum of 16-bit floats stops growing after a few thousand terms, so it is taken in single
// precision, as NumPy's is.

#include "algebra/Algebra.h"
#include "algebra/Draft.h"
#include "algebra/Temporaries.h"
#include "emit/Numbers.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Products and brackets are widened too, so that they can still be regrouped.
Value copyWidened(Builder &b, Draft &draft, Source &source, Value value, IRMapping &widened) {
  if (Value known = widened.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (value.getParentBlock() == &source.kernel.getBody() &&
      isa_and_nonnull<arith::MulFOp, arith::DivFOp, arith::AddFOp, arith::SubFOp, arith::NegFOp>(
          op)) {
    for (Value operand : op->getOperands())
      copyWidened(b, draft, source, operand, widened);
    b.clone(*op, widened)->getResult(0).setType(b.getF32Type());
  } else {
    widened.map(value, castNumber(b, draft.copy(source, value), b.getF32Type()));
  }
  return widened.lookup(value);
}

void widen(ir::KernelOp kernel) {
  notePath(Path::WidenedHalfSum);
  Builder b(kernel);
  KernelParts narrow = KernelParts::of(kernel), wide = narrow;
  wide.name += "_single";
  wide.type = wide.type.clone(b.getF32Type());
  wide.destination = nullptr;
  wide.start = b.zero(b.getF32Type());
  Draft summing(b, wide);
  Source source = Source::of(kernel);
  IRMapping widened;
  ir::KernelOp sum =
      summing.finish(copyWidened(b, summing, source, kernel.getTermValue(), widened));
  addUpTerms(b, sum);

  narrow.indices.clear();
  for (unsigned dimension = 0; dimension < wide.map.getNumResults(); ++dimension)
    narrow.indices.push_back(wide.indices[wide.map.getDimPosition(dimension)]);
  narrow.map = b.getMultiDimIdentityMap(narrow.indices.size());
  Draft rounding(b, narrow);
  Value element = rounding.read(sum, llvm::to_vector(llvm::seq<unsigned>(narrow.indices.size())));
  ir::KernelOp rounded = rounding.finish(castNumber(b, element, narrow.type.getElementType()));
  b.make<bufferization::DeallocTensorOp>(sum);
  replaceKernel(kernel, rounded);
}

} // namespace

void widenHalfSums(Block &block) {
  for (ir::KernelOp kernel : kernelsOf(block)) {
    Type element = kernel.getType().getElementType();
    Operation *combining = combiningOp(kernel);
    if ((element.isF16() || element.isBF16()) && combining && isAddition(combining) &&
        kernel.getReassociate() && isPlain(kernel) && !kernel.getCondition() &&
        isSameConstant(constantOf(kernel.getStart()), neutralElement(combining)) &&
        kernel.getResultMap().isProjectedPermutation() && !updatesPattern(kernel))
      widen(kernel);
  }
}

} // namespace tenuis
