#include "emit/ScalarBody.h"

#include "plan/Folding.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "plan/Dependence.h"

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

BodyCopy::BodyCopy(Builder &b, const KernelModel &model, const Point &point,
                   function_ref<bool(Value)> passed)
    : b(b), model(model), kernel(model.op), point(point) {
  for (auto [argument, read] : llvm::zip(kernel.getBody().getArguments(), model.reads))
    if (Value element = (read.isPassedOn ? point.results : point.elements)[read.number])
      copies.map(argument, element);
  for (Value test : model.visited.tests())
    if (passed && passed(test))
      copies.map(test, b.boolean(true));
}

Val BodyCopy::holds(const Formula &formula) {
  return formula.evaluate(
      b.boolean(false), b.boolean(true),
      [&](unsigned operand) { return point.cursors[operand].isAlive; },
      [&](Value test) { return b(copies.lookupOrDefault(test)); });
}

void BodyCopy::copy(Operation &op) {
  if (op.getNumResults() > 0 && copies.contains(op.getResult(0)))
    return;
  if (auto stored = dyn_cast<ir::StoredOp>(op)) {
    std::optional<unsigned> operand =
        model.reads[cast<BlockArgument>(stored.getElement()).getArgNumber()].operand;
    copies.map(stored.getResult(), operand ? point.cursors[*operand].isAlive : b.boolean(true));
  } else if (auto index = dyn_cast<ir::IndexOp>(op)) {
    copies.map(index.getResult(), point.evaluateInLanes(b, model.indices[index.getLoop()]));
  } else if (auto keep = dyn_cast<ir::KeepOp>(op)) {
    copies.map(keep.getResult(), b.select(copies.lookupOrDefault(keep.getCondition()),
                                          copies.lookupOrDefault(keep.getValue()),
                                          copies.lookupOrDefault(keep.getFill())));
  } else {
    copyOp(b, op, copies);
  }
  if (auto absent = model.annihilated.find(&op); absent != model.annihilated.end()) {
    Value result = op.getResult(0);
    copies.map(result, b.select(holds(absent->second.where), copies.lookup(result),
                                b.constant(absent->second.constant, result.getType())));
  }
}

Value BodyCopy::of(Value value) {
  llvm::SetVector<Value> ancestors = ancestorsOf(kernel, value);
  for (Operation &op : kernel.getBody().without_terminator())
    if (ancestors.contains(op.getResult(0)))
      copy(op);
  return copies.lookupOrDefault(value);
}

Term BodyCopy::term(Value previous, bool filters) {
  if (kernel.readsResult())
    copies.map(kernel.getBody().getArguments().back(), previous);
  for (Operation &op : kernel.getBody().without_terminator())
    copy(op);
  Val counts = b.boolean(true);
  if (filters)
    counts =
        model.filters ? b(copies.lookupOrDefault(kernel.getCondition())) : holds(model.visited);
  return {copies.lookupOrDefault(kernel.getTermValue()), counts};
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
