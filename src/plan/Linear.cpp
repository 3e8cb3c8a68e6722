#include "plan/Linear.h"

#include "plan/Folding.h"

#include "dialect/ElementTypes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Larger numbers are left as values, so that no sum or product of these overflows.
bool isModest(int64_t number) { return number > -(1 << 30) && number < 1 << 30; }

bool isModest(const Linear &sum) {
  auto isModestTerm = [](const auto &term) { return isModest(term.second); };
  return isModest(sum.constant) && llvm::all_of(sum.indices, isModestTerm) &&
         llvm::all_of(sum.others, isModestTerm);
}

Linear opaque(Value value) {
  Linear sum;
  sum.others[value] = 1;
  return sum;
}

std::optional<Linear> takeApart(ir::KernelOp kernel, Value integer, int depth) {
  // Values that are used twice would make a deep search exponential.
  constexpr int deepest = 10;
  if (auto literal = dyn_cast_or_null<IntegerAttr>(constantOf(integer)))
    return Linear{.constant = literal.getValue().getSExtValue()};
  Operation *op = integer.getDefiningOp();
  if (!op || op->getBlock() != &kernel.getBody() || depth > deepest ||
      !(integer.getType().isInteger(64) || integer.getType().isIndex()))
    return std::nullopt;
  auto part = [&](unsigned number) {
    std::optional<Linear> sum = takeApart(kernel, op->getOperand(number), depth + 1);
    return sum && isModest(*sum) ? *sum : opaque(op->getOperand(number));
  };
  if (auto index = dyn_cast<ir::IndexOp>(op))
    return Linear{.indices = {{index.getLoop(), 1}}};
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op) ||
      (isa<arith::IndexCastUIOp>(op) && op->getOperand(0).getType().isIndex()))
    return part(0);
  // This is how an unsigned integer is compared with an index.
  if (auto most = dyn_cast_or_null<IntegerAttr>(
          isa<arith::MinUIOp>(op) ? constantOf(op->getOperand(1)) : nullptr);
      most && most.getValue().isMaxSignedValue())
    return part(0);
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return part(0).plus(part(1), isa<arith::AddIOp>(op) ? 1 : -1);
  if (!isa<arith::MulIOp>(op))
    return std::nullopt;
  std::array sides{part(0), part(1)};
  for (unsigned side : {0U, 1U})
    if (sides[side].isConstant())
      return Linear().plus(sides[1 - side], sides[side].constant);
  return std::nullopt;
}

} // namespace

Linear Linear::of(ir::KernelOp kernel, Value integer) {
  std::optional<Linear> sum = takeApart(kernel, integer, 0);
  return sum && isModest(*sum) ? *sum : opaque(integer);
}

Linear Linear::of(ir::KernelOp kernel, AffineExpr subscript) {
  if (auto index = dyn_cast<AffineDimExpr>(subscript))
    return {.indices = {{index.getPosition(), 1}}};
  if (auto input = dyn_cast<AffineSymbolExpr>(subscript))
    return opaque(kernel.getBody().getArgument(input.getPosition()));
  if (auto number = dyn_cast<AffineConstantExpr>(subscript))
    return {.constant = number.getValue()};
  auto binary = cast<AffineBinaryOpExpr>(subscript);
  Linear left = of(kernel, binary.getLHS()), right = of(kernel, binary.getRHS());
  return subscript.getKind() == AffineExprKind::Add ? left.plus(right)
                                                    : Linear().plus(left, right.constant);
}

Linear Linear::plus(const Linear &other, int64_t factor) const {
  Linear sum = *this;
  sum.constant += factor * other.constant;
  auto add = [&](auto &terms, const auto &added) {
    for (auto [key, coefficient] : added) {
      terms[key] += factor * coefficient;
      if (terms[key] == 0)
        terms.erase(key);
    }
  };
  add(sum.indices, other.indices);
  add(sum.others, other.others);
  return sum;
}

SmallVector<Inequality, 2> inequalitiesOf(ir::KernelOp kernel, Value comparison, bool truth) {
  using enum arith::CmpIPredicate;
  if (comparison.getParentBlock() != &kernel.getBody())
    return {};
  if (auto negation = comparison.getDefiningOp<arith::XOrIOp>())
    if (Attribute flag = constantOf(negation.getRhs()))
      return inequalitiesOf(kernel, negation.getLhs(), truth == isZeroAttribute(flag));
  auto op = comparison.getDefiningOp<arith::CmpIOp>();
  if (!op || !op.getLhs().getType().isInteger(64))
    return {};
  arith::CmpIPredicate predicate =
      truth ? op.getPredicate() : arith::invertPredicate(op.getPredicate());
  SmallVector<Inequality, 2> all;
  auto add = [&](Value small, int sign, Value large) {
    bool isStrict = predicate == slt || predicate == sgt;
    Linear form = Linear{.constant = isStrict}.plus(Linear::of(kernel, small), sign);
    all.push_back({small, large, sign, isStrict, form.plus(Linear::of(kernel, large), -1)});
  };
  Value small = op.getLhs(), large = op.getRhs();
  if (predicate == sgt || predicate == sge)
    std::swap(small, large);
  else if (predicate != slt && predicate != sle && predicate != eq)
    return {};
  auto magnitude = small.getDefiningOp<math::AbsIOp>();
  if (predicate == eq) {
    add(small, 1, large);
    add(large, 1, small); // NOLINT(readability-suspicious-call-argument): the other way round.
  } else if (magnitude && magnitude->getBlock() == &kernel.getBody()) {
    add(magnitude.getOperand(), 1, large);
    add(magnitude.getOperand(), -1, large);
  } else {
    add(small, 1, large);
  }
  return all;
}

} // namespace tenuis
