// Expressions and memory accesses. ControlFlow.cpp has the variables, loops and branches.

#include "emit/Builder.h"

#include "dialect/ElementTypes.h"
#include "dialect/Tenuis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenuis {

using namespace mlir;
using Predicate = arith::CmpIPredicate;

int64_t elementsPerLine(Value buffer) {
  Type element = getElementTypeOrSelf(buffer.getType());
  return 64 / static_cast<int64_t>(DataLayout().getTypeSize(element).getFixedValue());
}

int64_t laneCount(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

template <typename Op, typename... Leading>
Val Val::apply(Operand other, Leading... leading) const {
  Builder &b = *builder_;
  Type scalar = getElementTypeOrSelf(getType());
  Value left = *this;
  Value right = other.value ? other.value
                            : Value(b.constant(b.getIntegerAttr(scalar, other.literal), scalar));
  if (left.getType() != right.getType()) {
    int64_t lanes = std::max(laneCount(left), laneCount(right));
    left = b.broadcast(left, lanes);
    right = b.broadcast(right, lanes);
  }
  return b.fold<Op>(leading..., left, right);
}

Val Val::operator+(Operand other) const { return apply<arith::AddIOp>(other); }
Val Val::operator-(Operand other) const { return apply<arith::SubIOp>(other); }
Val Val::operator*(Operand other) const { return apply<arith::MulIOp>(other); }
Val Val::operator/(Operand other) const { return apply<arith::DivUIOp>(other); }
Val Val::operator%(Operand other) const { return apply<arith::RemUIOp>(other); }
Val Val::operator&(Operand other) const { return apply<arith::AndIOp>(other); }
Val Val::operator|(Operand other) const { return apply<arith::OrIOp>(other); }
Val Val::operator~() const { return apply<arith::XOrIOp>(builder_->boolean(true)); }
Val Val::operator<(Operand other) const { return apply<arith::CmpIOp>(other, Predicate::slt); }
Val Val::operator<=(Operand other) const { return apply<arith::CmpIOp>(other, Predicate::sle); }
Val Val::operator>(Operand other) const { return apply<arith::CmpIOp>(other, Predicate::sgt); }
Val Val::operator>=(Operand other) const { return apply<arith::CmpIOp>(other, Predicate::sge); }
Val Val::operator<<(Operand other) const { return apply<arith::ShLIOp>(other); }
Val Val::operator>>(Operand other) const { return apply<arith::ShRUIOp>(other); }
Val Val::equals(Operand other) const { return apply<arith::CmpIOp>(other, Predicate::eq); }
Val Val::min(Operand other) const { return apply<arith::MinSIOp>(other); }
Val Val::max(Operand other) const { return apply<arith::MaxSIOp>(other); }

Val Val::to(Type scalarType) const {
  Type from = getElementTypeOrSelf(getType());
  if (from == scalarType)
    return *this;
  auto vector = dyn_cast<VectorType>(getType());
  Type type = vector ? Type(vector.clone(scalarType)) : scalarType;
  Value value = *this;
  if (from.isIndex() || scalarType.isIndex())
    return (*builder_)(builder_->make<arith::IndexCastUIOp>(type, value));
  if (from.getIntOrFloatBitWidth() < scalarType.getIntOrFloatBitWidth())
    return builder_->fold<arith::ExtUIOp>(type, value);
  return builder_->fold<arith::TruncIOp>(type, value);
}

Val Val::toIndex() const { return to(builder_->getIndexType()); }

std::optional<int64_t> Val::constant() const {
  APInt value;
  if (!matchPattern(Value(*this), m_ConstantInt(&value)))
    return std::nullopt;
  return value.getSExtValue();
}

Builder::Builder(Operation *anchor)
    : ImplicitLocOpBuilder(anchor->getLoc(), anchor), module_(anchor->getParentOfType<ModuleOp>()),
      constantBlock_(&anchor->getParentOfType<FunctionOpInterface>().front()) {
  auto worker = anchor->getParentOfType<ir::ParallelOp>();
  stackBlock_ = worker ? &worker.getBody().front() : constantBlock_;
}

Val Builder::constant(Attribute value, Type type) {
  Value &known = constants_[{value, type}];
  if (!known) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(constantBlock_);
    if (auto parts = dyn_cast<ArrayAttr>(value))
      known = make<complex::ConstantOp>(type, parts);
    else
      known = make<arith::ConstantOp>(cast<TypedAttr>(value));
  }
  return {*this, known};
}

Val Builder::zero(Type type) { return constant(zeroAttribute(type), type); }

Val Builder::select(Value condition, Value onTrue, Value onFalse) {
  if (condition.getType().isInteger(1) && onTrue.getType() == onFalse.getType())
    return fold<arith::SelectOp>(condition, onTrue, onFalse);
  int64_t lanes = std::max({laneCount(condition), laneCount(onTrue), laneCount(onFalse)});
  return fold<arith::SelectOp>(condition, broadcast(onTrue, lanes), broadcast(onFalse, lanes));
}

Val Builder::broadcast(Value value, int64_t lanes) {
  if (isa<VectorType>(value.getType()) || lanes == 1)
    return {*this, value};
  return fold<vector::BroadcastOp>(VectorType::get(lanes, value.getType()), value);
}

Val Builder::steps(int64_t lanes, Type type) {
  auto vector = VectorType::get(lanes, type);
  auto step = [&](int64_t lane) -> Attribute { return getIntegerAttr(type, lane); };
  return constant(DenseElementsAttr::get(vector, llvm::map_to_vector(llvm::seq(lanes), step)),
                  vector);
}

Val Builder::firstLanes(Val count, int64_t lanes) {
  return steps(lanes, getI32Type()) < count.min(lanes).to(getI32Type());
}

Val Builder::bitsOf(Val mask) {
  auto whole = VectorType::get(1, getIntegerType(laneCount(mask)));
  return fold<vector::ExtractOp>(Value(make<vector::BitCastOp>(whole, mask)), int64_t{0});
}

Val Builder::rarely(Val condition) {
  return condition.constant() ? condition
                              : Val(*this, make<LLVM::ExpectOp>(condition, boolean(false)));
}

Val Builder::isNonzero(Value number) {
  Value nought = zero(number.getType());
  if (isa<ComplexType>(number.getType()))
    return fold<complex::NotEqualOp>(number, nought);
  if (isa<FloatType>(number.getType()))
    return fold<arith::CmpFOp>(arith::CmpFPredicate::UNE, number, nought);
  return fold<arith::CmpIOp>(Predicate::ne, number, nought);
}

Val Builder::load(Value buffer, Value position) {
  return {*this, make<memref::LoadOp>(buffer, position)};
}

void Builder::store(Value value, Value buffer, Value position) {
  make<memref::StoreOp>(value, buffer, position);
}

void Builder::storeIndex(Val value, Value buffer, Value position) {
  store(value.to(getElementTypeOrSelf(buffer.getType())), buffer, position);
}

void Builder::prefetch(Value buffer, Value position) {
  make<memref::PrefetchOp>(buffer, position, /*isWrite=*/false, /*localityHint=*/3,
                           /*isDataCache=*/true);
}

Val Builder::sizeOf(Value buffer) { return fold<memref::DimOp>(buffer, Value(index(0))); }

Value Builder::stackSlots(Type type, int64_t count) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(stackBlock_);
  return make<memref::AllocaOp>(MemRefType::get(count, type));
}

} // namespace tenuis
