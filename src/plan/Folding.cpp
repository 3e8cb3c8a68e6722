#include "plan/Folding.h"

#include "dialect/ElementTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Ops that give zero when every operand is zero, but do not fold for every element type.
bool preservesZero(Operation *op) {
  return isa<complex::AddOp, complex::SubOp, complex::NegOp, complex::ConjOp, complex::AbsOp,
             complex::ReOp, complex::ImOp, complex::CreateOp, complex::SqrtOp, complex::SinOp,
             complex::TanOp, complex::TanhOp, complex::Expm1Op, complex::Log1pOp, complex::SignOp,
             complex::AngleOp, complex::NotEqualOp, complex::BitcastOp, math::AbsFOp, math::SqrtOp,
             math::CbrtOp, math::SinOp, math::TanOp, math::SinhOp, math::TanhOp, math::AsinOp,
             math::AtanOp, math::AsinhOp, math::AtanhOp, math::ExpM1Op, math::Log1pOp, math::ErfOp,
             math::CeilOp, math::FloorOp, math::RoundOp, math::RoundEvenOp, math::TruncOp,
             math::FmaOp, arith::ExtFOp, arith::TruncFOp, arith::BitcastOp>(op);
}

bool isInfinite(Attribute value) {
  auto real = dyn_cast_or_null<FloatAttr>(value);
  return real && real.getValue().isInfinity();
}

bool isFinite(Attribute value) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return llvm::all_of(parts, isFinite);
  return cast<FloatAttr>(value).getValue().isFinite();
}

Folded foldByRule(Operation *op, ArrayRef<Attribute> known) {
  Attribute zero = zeroAttribute(op->getResult(0).getType());
  if (preservesZero(op) && llvm::all_of(known, isZeroAttribute))
    return {zero};
  if (known.size() != 2)
    return {};
  for (unsigned side : {0U, 1U}) {
    Attribute value = known[side];
    bool isAlone = !known[1 - side];
    if (isZeroAttribute(value)) {
      // With both sides known the zero may be a plain one, and that times infinity is NaN.
      if (isa<arith::MulFOp, complex::MulOp>(op) && (isAlone || isFinite(known[1 - side])))
        return {zero};
      if (side == 0 && isAlone &&
          isa<arith::DivFOp, complex::DivOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
              arith::RemUIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
        return {zero};
      if (isAlone && (isa<arith::AddFOp, complex::AddOp>(op) ||
                      (side == 1 && isa<arith::SubFOp, complex::SubOp>(op))))
        return {.operand = 1 - side};
    }
    // The infinite fill is the zero of min-plus and max-plus algebra.
    if (isInfinite(value) && isAlone &&
        (isa<arith::AddFOp>(op) || (side == 0 && isa<arith::SubFOp>(op))))
      return {value};
  }
  return {};
}

Folded foldByFolder(Operation *op, ArrayRef<Attribute> known) {
  Block scratch;
  OpBuilder b(op->getContext());
  b.setInsertionPointToEnd(&scratch);
  SmallVector<Value> operands;
  for (auto [operand, value] : llvm::zip_equal(op->getOperands(), known)) {
    if (auto parts = dyn_cast_or_null<ArrayAttr>(value))
      operands.push_back(complex::ConstantOp::create(b, op->getLoc(), operand.getType(), parts));
    else if (value)
      operands.push_back(arith::ConstantOp::create(b, op->getLoc(), cast<TypedAttr>(value)));
    else
      operands.push_back(scratch.addArgument(operand.getType(), op->getLoc()));
  }
  Operation *copy = b.cloneWithoutRegions(*op);
  copy->setOperands(operands);

  // A folder that only reorders its operands reports success without a result.
  SmallVector<OpFoldResult> results;
  for (int round = 0; round < 3 && results.empty(); ++round)
    if (failed(copy->fold(results)))
      return {};
  if (results.empty())
    return {};
  if (auto value = dyn_cast<Attribute>(results.front()))
    return {isa<IntegerAttr, FloatAttr, ArrayAttr>(value) ? value : nullptr};
  auto *found = llvm::find(operands, cast<Value>(results.front()));
  if (found == operands.end())
    return {};
  auto operand = static_cast<unsigned>(found - operands.begin());
  return known[operand] ? Folded{known[operand]} : Folded{.operand = operand};
}

} // namespace

Folded foldWith(Operation *op, ArrayRef<Attribute> known) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0)
    return {};
  Folded folded = foldByRule(op, known);
  return folded.constant || folded.operand ? folded : foldByFolder(op, known);
}

Attribute neutralElement(Operation *op) {
  if (isa<complex::AddOp, complex::MulOp>(op)) {
    Type part = cast<ComplexType>(op->getResult(0).getType()).getElementType();
    return ArrayAttr::get(op->getContext(), {FloatAttr::get(part, isa<complex::MulOp>(op) ? 1 : 0),
                                             FloatAttr::get(part, 0)});
  }
  if (!isa<arith::AddFOp, arith::MulFOp, arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
           arith::MinNumFOp, arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
           arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(op))
    return nullptr;
  if (op->getResult(0).getType().isIndex())
    return isa<arith::AddIOp>(op) ? zeroAttribute(op->getResult(0).getType()) : nullptr;
  return arith::getNeutralElement(op).value_or(nullptr);
}

bool isAddition(Operation *op) { return isa<arith::AddFOp, arith::AddIOp, complex::AddOp>(op); }

bool isSameConstant(Attribute first, Attribute second) {
  return first && (first == second || (isZeroAttribute(first) && isZeroAttribute(second)));
}

Attribute constantOf(Value value) {
  Attribute constant;
  return value && matchPattern(value, m_Constant(&constant)) &&
                 isa<IntegerAttr, FloatAttr, ArrayAttr>(constant)
             ? constant
             : nullptr;
}

} // namespace tenuis
