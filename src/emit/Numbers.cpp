#include "emit/Numbers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tenuis {

using namespace mlir;

namespace {

template <typename IntegerOp, typename RealOp, typename ComplexOp>
Value byClass(Builder &b, Value first, Value second) {
  if (isa<ComplexType>(first.getType()))
    return b.make<ComplexOp>(first, second);
  if (isa<FloatType>(first.getType()))
    return b.make<RealOp>(first, second);
  return b.make<IntegerOp>(first, second);
}

Value castInteger(Builder &b, Value number, Type type, bool fromUnsigned) {
  Type from = number.getType();
  if (fromUnsigned)
    return b(number).to(type);
  if (from.isIndex() || type.isIndex())
    return b.fold<arith::IndexCastOp>(type, number);
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return b.fold<arith::ExtSIOp>(type, number);
  return b.fold<arith::TruncIOp>(type, number);
}

Value castReal(Builder &b, Value number, Type type) {
  if (number.getType().getIntOrFloatBitWidth() == type.getIntOrFloatBitWidth())
    number = b.fold<arith::ExtFOp>(b.getF32Type(), number);
  if (number.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return b.fold<arith::ExtFOp>(type, number);
  return b.fold<arith::TruncFOp>(type, number);
}

} // namespace

Value castNumber(Builder &b, Value number, Type type, bool fromUnsigned, bool toUnsigned) {
  Type from = number.getType();
  if (from == type)
    return number;
  if (type.isInteger(1))
    return b.isNonzero(number);
  fromUnsigned |= from.isInteger(1);
  bool isComplex = isa<ComplexType>(from);
  Value real = isComplex ? b.fold<complex::ReOp>(number) : number;
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Value imaginary = isComplex ? castNumber(b, b.fold<complex::ImOp>(number), part) : b.zero(part);
    return b.make<complex::CreateOp>(type, castNumber(b, real, part, fromUnsigned), imaginary);
  }
  if (isComplex)
    return castNumber(b, real, type, false, toUnsigned);
  if (from.isIntOrIndex() && type.isIntOrIndex())
    return castInteger(b, number, type, fromUnsigned);
  if (from.isIndex() || type.isIndex())
    return castNumber(b, castNumber(b, number, b.getI64Type()), type);
  if (isa<IntegerType>(from))
    return fromUnsigned ? b.fold<arith::UIToFPOp>(type, number)
                        : b.fold<arith::SIToFPOp>(type, number);
  if (isa<IntegerType>(type))
    return toUnsigned ? b.fold<arith::FPToUIOp>(type, number)
                      : b.fold<arith::FPToSIOp>(type, number);
  return castReal(b, number, type);
}

Value addNumbers(Builder &b, Value first, Value second) {
  if (first.getType().isInteger(1))
    return b.make<arith::OrIOp>(first, second);
  return byClass<arith::AddIOp, arith::AddFOp, complex::AddOp>(b, first, second);
}

Value multiplyNumbers(Builder &b, Value first, Value second) {
  if (first.getType().isInteger(1))
    return b.make<arith::AndIOp>(first, second);
  return byClass<arith::MulIOp, arith::MulFOp, complex::MulOp>(b, first, second);
}

Value subtractNumbers(Builder &b, Value first, Value second) {
  return byClass<arith::SubIOp, arith::SubFOp, complex::SubOp>(b, first, second);
}

Value negateNumber(Builder &b, Value number) {
  if (isa<ComplexType>(number.getType()))
    return b.make<complex::NegOp>(number);
  if (isa<FloatType>(number.getType()))
    return b.make<arith::NegFOp>(number);
  return subtractNumbers(b, b.zero(number.getType()), number);
}

Value magnitudeOf(Builder &b, Value number) {
  if (isa<ComplexType>(number.getType()))
    return b.make<complex::AbsOp>(number);
  return b.make<math::AbsFOp>(number);
}

} // namespace tenuis
