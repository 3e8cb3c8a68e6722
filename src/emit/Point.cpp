#include "emit/Point.h"

#include "emit/Operands.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

Value Lanes::load(Builder &b, Value buffer, Val position) const {
  if (count == 1)
    return b.load(buffer, position);
  auto type = VectorType::get(count, getElementTypeOrSelf(buffer.getType()));
  if (mask) {
    // A walk masks its tail for a costly function, which may be slower still on a made-up zero.
    Value spare = coordinates.empty() ? b.zero(type) : b.broadcast(b.load(buffer, position), count);
    return b.make<vector::MaskedLoadOp>(type, buffer, ValueRange(position), mask, spare);
  }
  return b.make<vector::LoadOp>(type, buffer, ValueRange(position));
}

void Lanes::store(Builder &b, Value value, Value buffer, Val position) const {
  if (count == 1)
    b.store(value, buffer, position);
  else if (mask)
    b.make<vector::MaskedStoreOp>(buffer, ValueRange(position), mask, b.broadcast(value, count));
  else
    b.make<vector::StoreOp>(b.broadcast(value, count), buffer, ValueRange(position));
}

Val Point::evaluate(Builder &b, AffineExpr expr) const {
  if (auto variable = dyn_cast<AffineDimExpr>(expr))
    return variables[variable.getPosition()];
  if (auto input = dyn_cast<AffineSymbolExpr>(expr))
    return b.fold<arith::IndexCastOp>(b.getIndexType(),
                                      operands->loadDense(*this, input.getPosition()));
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return b.index(constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Val left = evaluate(b, binary.getLHS()), right = evaluate(b, binary.getRHS());
  auto floorOf = [&](Val dividend) {
    Val flip = b.select(dividend < 0, b.index(-1), b.index(1));
    Val bias = flip.min(0);
    return (dividend * flip + bias) / right * flip + bias;
  };
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return left + right;
  case AffineExprKind::Mul:
    return left * right;
  case AffineExprKind::FloorDiv:
    return floorOf(left);
  case AffineExprKind::CeilDiv:
    return floorOf(left + right - 1);
  default:
    return left - floorOf(left) * right;
  }
}

Val Point::evaluateInLanes(Builder &b, AffineExpr expr) const {
  if (lanes.count == 1 || !expr.isFunctionOfDim(lanes.variable))
    return evaluate(b, expr);
  auto type = VectorType::get(lanes.count, b.getIndexType());
  Point wide{variables};
  if (lanes.united)
    wide.variables[lanes.variable] = lanes.united.toIndex();
  else if (lanes.coordinates.empty())
    wide.variables[lanes.variable] =
        b.steps(lanes.count, b.getIndexType()) + variables[lanes.variable];
  else
    wide.variables[lanes.variable] =
        b(b.make<vector::FromElementsOp>(type, llvm::to_vector_of<Value>(lanes.coordinates)));
  return wide.evaluate(b, expr);
}

} // namespace tenuis
