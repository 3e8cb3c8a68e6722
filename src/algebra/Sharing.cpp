// Equal kernels are computed once, unless the result is so large that each reader should rather
// compute the little of it that it needs.

#include "algebra/Rules.h"
#include "algebra/Temporaries.h"
#include "plan/Estimates.h"
#include "plan/Presence.h"
#include "plan/Schedule.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Equal but for names and estimates.
bool computeTheSame(ir::KernelOp first, ir::KernelOp second) {
  auto isSame = [](Value one, Value other) {
    Attribute left, right;
    return one == other || (matchPattern(one, m_Constant(&left)) &&
                            matchPattern(other, m_Constant(&right)) && left == right);
  };
  if (first.getType() != second.getType() || first.getMaps() != second.getMaps() ||
      first.getInputs() != second.getInputs() ||
      first.getGuardedAttr() != second.getGuardedAttr() ||
      !llvm::equal(first.getFills(), second.getFills(), isSame) ||
      !isSame(first.getStart(), second.getStart()))
    return false;
  for (auto [loop, one, other] : llvm::enumerate(first.getExtents(), second.getExtents())) {
    // An index that subscripts an input by itself has that input's size.
    auto isSizedBy = [&](unsigned input) {
      return first.getMap(input)
          .getResultPosition(getAffineDimExpr(loop, first.getContext()))
          .has_value();
    };
    if (!isSame(one, other) && llvm::none_of(llvm::seq(first.getInputCount()), isSizedBy))
      return false;
  }
  IRMapping twins;
  auto haveSameOps = [&](Region &one, Region &other) {
    twins.map(one.getArguments(), other.getArguments());
    return llvm::equal(one.getOps(), other.getOps(), [&](Operation &left, Operation &right) {
      twins.map(left.getResults(), right.getResults());
      return left.getName() == right.getName() &&
             left.getAttrDictionary() == right.getAttrDictionary() &&
             llvm::equal(left.getResultTypes(), right.getResultTypes()) &&
             llvm::equal(left.getOperands(), right.getOperands(),
                         [&](Value x, Value y) { return isSame(twins.lookupOrDefault(x), y); });
    });
  };
  return haveSameOps(first.getTerm(), second.getTerm()) &&
         haveSameOps(first.getCombine(), second.getCombine());
}

/// Whether it is dense and far larger than its operands, or a polynomial of such a temporary.
bool isHuge(ir::KernelOp kernel, int depth = 0) {
  constexpr int deepest = 4;
  if (!kernel || isSparse(kernel.getType()) || depth > deepest)
    return false;
  if (!hasReduction(kernel) &&
      !llvm::all_of(
          kernel.getBody(),
          llvm::IsaPred<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp, ir::YieldOp>))
    return false;
  if (!canAffordTable(NestModel(Member::leading(kernel)), Estimates(kernel).resultEntries()))
    return true;
  return !hasReduction(kernel) && llvm::any_of(kernel.getInputs(), [&](Value input) {
    return isHuge(input.getDefiningOp<ir::KernelOp>(), depth + 1);
  });
}

} // namespace

void shareRepeated(Block &block) {
  SmallVector<ir::KernelOp> seen;
  for (ir::KernelOp kernel : kernelsOf(block)) {
    if (!isPlain(kernel) || !readersOf(kernel))
      continue;
    auto *twin = llvm::find_if(seen, [&](ir::KernelOp earlier) {
      return computeTheSame(earlier, kernel) && canDelay(earlier, kernel);
    });
    if (twin == seen.end()) {
      seen.push_back(kernel);
      continue;
    }
    notePath(Path::Sharing);
    eraseFrees(kernel);
    kernel.replaceAllUsesWith(twin->getResult());
    kernel.erase();
  }
}

void unshareIfHuge(ir::KernelOp producer) {
  constexpr size_t mostPolynomialCopies = 16;
  auto readers = readersOf(producer);
  if (!readers || readers->size() < 2 ||
      (!hasReduction(producer) && readers->size() > mostPolynomialCopies) ||
      !llvm::all_of(*readers, [&](ir::KernelOp reader) { return canRunAt(producer, reader); }) ||
      !isHuge(producer))
    return;
  for (ir::KernelOp reader : llvm::drop_begin(*readers)) {
    Operation *copy = OpBuilder(reader).clone(*producer);
    reader->replaceUsesOfWith(producer, copy->getResult(0));
  }
}

} // namespace tenuis
