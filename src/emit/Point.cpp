#include "emit/Point.h"

#include "dialect/Tenuis.h"
#include "emit/Operands.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

namespace {

/// A vector of booleans is packed, but a buffer of them is not. So lanes read and write its bytes.
Value asLanesSeeIt(Builder &b, Value buffer) {
  if (!getElementTypeOrSelf(buffer).isInteger(1))
    return buffer;
  auto pointers = b.make<ir::PointersOp>(buffer);
  return b.make<ir::ViewOp>(MemRefType::get(ShapedType::kDynamic, b.getI8Type()),
                            pointers.getOwner(), pointers.getData(), b.sizeOf(buffer));
}

Value toMemory(Builder &b, Value value, int64_t lanes) {
  Val wide = b.broadcast(value, lanes);
  return getElementTypeOrSelf(value).isInteger(1) ? wide.to(b.getI8Type()) : wide;
}

Value fromMemory(Builder &b, Value loaded, Value buffer) {
  return getElementTypeOrSelf(buffer).isInteger(1) ? Value(b.isNonzero(loaded)) : loaded;
}

} // namespace

Value Lanes::load(Builder &b, Value buffer, Val position) const {
  if (count == 1)
    return b.load(buffer, position);
  Value memory = asLanesSeeIt(b, buffer);
  auto type = VectorType::get(count, getElementTypeOrSelf(memory));
  if (!mask)
    return fromMemory(b, b.make<vector::LoadOp>(type, memory, ValueRange(position)), buffer);
  // A walk masks its tail for a costly function, which may be slower still on a made-up zero.
  Value spare = coordinates.empty() ? b.zero(type) : b.broadcast(b.load(memory, position), count);
  return fromMemory(
      b, b.make<vector::MaskedLoadOp>(type, memory, ValueRange(position), mask, spare), buffer);
}

void Lanes::store(Builder &b, Value value, Value buffer, Val position) const {
  if (count == 1)
    b.store(value, buffer, position);
  else if (mask)
    b.make<vector::MaskedStoreOp>(asLanesSeeIt(b, buffer), ValueRange(position), mask,
                                  toMemory(b, value, count));
  else
    b.make<vector::StoreOp>(toMemory(b, value, count), asLanesSeeIt(b, buffer),
                            ValueRange(position));
}

Value Lanes::loadSpread(Builder &b, Value buffer, Val position, Value chosen, Value others) const {
  Value spare = toMemory(b, others, count);
  return fromMemory(b,
                    b.make<vector::ExpandLoadOp>(cast<VectorType>(spare.getType()),
                                                 asLanesSeeIt(b, buffer), ValueRange(position),
                                                 chosen, spare),
                    buffer);
}

void Lanes::storePacked(Builder &b, Value value, Value buffer, Val position, Value chosen) const {
  b.make<vector::CompressStoreOp>(asLanesSeeIt(b, buffer), ValueRange(position),
                                  toMemory(b, value, count), chosen);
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
  if (lanes.vectorOfCoordinates)
    wide.variables[lanes.variable] = lanes.vectorOfCoordinates.toIndex();
  else if (lanes.coordinates.empty())
    wide.variables[lanes.variable] =
        b.steps(lanes.count, b.getIndexType()) + variables[lanes.variable];
  else
    wide.variables[lanes.variable] =
        b(b.make<vector::FromElementsOp>(type, llvm::to_vector_of<Value>(lanes.coordinates)));
  return wide.evaluate(b, expr);
}

} // namespace tenuis
