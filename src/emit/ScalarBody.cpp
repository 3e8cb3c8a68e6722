#include "emit/ScalarBody.h"

#include "plan/Folding.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

namespace tenuis {

using namespace mlir;

namespace {

/// An op with a vector among its operands becomes the same op on vectors.
void copyOp(Builder &b, Operation &op, IRMapping &copies) {
  int64_t lanes = 1;
  for (Value operand : op.getOperands())
    if (copies.lookupOrDefault(operand).getType() != operand.getType())
      lanes = laneCount(copies.lookup(operand));
  Operation *copy = b.clone(op, copies);
  if (lanes == 1)
    return;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(copy);
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(b.broadcast(operand.get(), lanes));
  copy->getResult(0).setType(VectorType::get(lanes, op.getResult(0).getType()));
}

} // namespace

Term emitTerm(Builder &b, const KernelModel &model, const Point &point, Value previous) {
  ir::KernelOp kernel = model.op;
  Block &body = kernel.getBody();
  IRMapping copies;
  auto isStored = [&](Value element) {
    std::optional<unsigned> operand =
        model.reads[cast<BlockArgument>(element).getArgNumber()].operand;
    return operand ? point.cursors[*operand].isAlive : b.boolean(true);
  };
  for (auto [argument, read] : llvm::zip(body.getArguments(), model.reads))
    copies.map(argument, (read.isPassedOn ? point.results : point.elements)[read.number]);
  if (kernel.readsResult())
    copies.map(body.getArguments().back(), previous);
  for (Operation &op : body.without_terminator()) {
    if (auto stored = dyn_cast<ir::StoredOp>(op))
      copies.map(stored.getResult(), isStored(stored.getElement()));
    else if (auto index = dyn_cast<ir::IndexOp>(op))
      copies.map(index.getResult(), point.evaluateInLanes(b, model.indices[index.getLoop()]));
    else
      copyOp(b, op, copies);
    auto absent = model.annihilated.find(&op);
    if (absent == model.annihilated.end())
      continue;
    Value result = op.getResult(0);
    Val isPresent =
        absent->second.where.evaluate(b.boolean(false), b.boolean(true), [&](unsigned operand) {
          return point.cursors[operand].isAlive;
        });
    copies.map(result, b.select(isPresent, copies.lookup(result),
                                b.constant(absent->second.constant, result.getType())));
  }
  return {copies.lookupOrDefault(kernel.getTermValue()),
          model.filters ? b(copies.lookupOrDefault(kernel.getCondition())) : b.boolean(true)};
}

Value emitCombine(Builder &b, ir::KernelOp kernel, Value element, Value term) {
  if (!kernel.combines())
    return b.broadcast(term, laneCount(element));
  Block &block = kernel.getCombine().front();
  IRMapping copies;
  copies.map(block.getArguments(), ArrayRef{element, term});
  for (Operation &op : block.without_terminator())
    copyOp(b, op, copies);
  Value result = copies.lookupOrDefault(block.getTerminator()->getOperand(0));
  // Where the order of a sum is free, so is fusing it with a product.
  auto sum = result.getDefiningOp<arith::AddFOp>();
  auto product = term.getDefiningOp<arith::MulFOp>();
  if (kernel.getReassociate() && sum && product) {
    sum.setFastmath(sum.getFastmath() | arith::FastMathFlags::contract);
    product.setFastmath(product.getFastmath() | arith::FastMathFlags::contract);
  }
  return b.broadcast(result, laneCount(element));
}

Value combineLanes(Builder &b, ir::KernelOp kernel, Value vector, int64_t lanes) {
  auto part = [&](int64_t first, int64_t count) -> Value {
    if (count == 1)
      return b.make<vector::ExtractOp>(vector, first);
    return b.make<vector::ShuffleOp>(vector, vector,
                                     llvm::to_vector(llvm::seq(first, first + count)));
  };
  while (laneCount(vector) % (2 * lanes) == 0) {
    int64_t half = laneCount(vector) / 2;
    vector = emitCombine(b, kernel, part(0, half), part(half, half));
  }
  if (laneCount(vector) == lanes)
    return vector;
  Value result = part(0, lanes);
  for (int64_t first = lanes; first < laneCount(vector); first += lanes)
    result = emitCombine(b, kernel, result, part(first, lanes));
  return result;
}

Value neutralOf(Builder &b, ir::KernelOp kernel) {
  return b.constant(neutralElement(combiningOp(kernel)), kernel.getType().getElementType());
}

} // namespace tenuis
