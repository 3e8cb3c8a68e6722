#include "lower/Semiring.h"

#include "dialect/ElementTypes.h"
#include "format/Fail.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenuis {

using namespace mlir;

void SemiringCopier::mapToMissing(Value original) {
  copies.map(original, b.zero(original.getType()));
  conditions[original] = b.boolean(false);
}

Val SemiringCopier::isStored(Value original) {
  if (Value known = condition(original))
    return b(known);
  Presence found = presence.of((*this)[original]);
  if (!isZeroAttribute(found.constant) || found.where.isNowhere())
    return b.boolean(true);
  return b(buildCondition(b, kernel, found.where));
}

Value SemiringCopier::inlineRegion(Region &region, ValueRange arguments) {
  copies.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator())
    copy(op);
  return (*this)[region.front().getTerminator()->getOperand(0)];
}

void SemiringCopier::copyCases(Value result, ArrayRef<Case> cases) {
  Value zero = b.zero(result.getType()), value = zero;
  Val hasValue = b.boolean(false);
  for (const Case &choice : cases) {
    if (choice.region.empty() && !choice.isIdentity)
      continue;
    auto compute = [&] {
      return choice.isIdentity ? choice.arguments.front()
                               : inlineRegion(choice.region, choice.arguments);
    };
    // A region that could trap on an absent operand runs only where it applies.
    bool isSafe = llvm::all_of(choice.region.getOps(), [](Operation &op) { return isPure(&op); });
    value = b.select(choice.applies, isSafe ? compute() : b.guarded(choice.applies, compute, zero),
                     value);
    hasValue = hasValue | choice.applies;
  }
  copies.map(result, b.select(hasValue, value, zero));
  conditions[result] = hasValue;
}

void SemiringCopier::copy(Operation &op) {
  if (auto unary = dyn_cast<sparse::UnaryOp>(op)) {
    Val has = isStored(unary.getX());
    copyCases(unary, {{unary.getPresentRegion(), {(*this)[unary.getX()]}, has},
                      {unary.getAbsentRegion(), {}, ~has}});
  } else if (auto binary = dyn_cast<sparse::BinaryOp>(op)) {
    Val left = isStored(binary.getX()), right = isStored(binary.getY());
    Value x = (*this)[binary.getX()], y = (*this)[binary.getY()];
    copyCases(binary, {{binary.getOverlapRegion(), {x, y}, left & right},
                       {binary.getLeftRegion(), {x}, left & ~right, binary.getLeftIdentity()},
                       {binary.getRightRegion(), {y}, right & ~left, binary.getRightIdentity()}});
  } else if (auto select = dyn_cast<sparse::SelectOp>(op)) {
    Val has = isStored(select.getX());
    Value x = (*this)[select.getX()];
    Val holds =
        b.guarded(has, [&] { return inlineRegion(select.getRegion(), x); }, b.boolean(false));
    Region none;
    copyCases(select, {{none, {x}, has & holds, true}});
  } else if (auto index = dyn_cast<linalg::IndexOp>(op)) {
    copies.map(index.getResult(),
               b.make<ir::IndexOp>(b.getIndexType(), index.getDim()).getResult());
  } else if (isa<sparse::ReduceOp>(op)) {
    refuse("sparse_tensor.reduce must fold a value into the output element, and be yielded");
  } else if (op.getNumResults() == 1 && constantOf(op.getResult(0))) {
    Value result = op.getResult(0);
    copies.map(result, b.constant(constantOf(result), result.getType()));
  } else {
    b.clone(op, copies)->walk([&](linalg::IndexOp nested) {
      OpBuilder at(nested);
      nested.replaceAllUsesWith(
          ir::IndexOp::create(at, b.getLoc(), b.getIndexType(), nested.getDim()).getResult());
      nested.erase();
    });
  }
}

} // namespace tenuis
