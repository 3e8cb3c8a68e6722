#include "plan/Presence.h"

#include "dialect/ElementTypes.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

namespace tenuis {

using namespace mlir;
using Fill = Presence::Fill;

namespace {

/// A value that is the same at every absent point.
Presence filledWith(Value fill, Formula where) {
  Attribute constant = constantOf(fill);
  return {std::move(where), constant ? Fill::Constant : Fill::Uniform, constant};
}

bool isTest(Operation *op) {
  auto keep = dyn_cast_or_null<ir::KeepOp>(op);
  return keep && !keep.getFollows() && isZeroAttribute(constantOf(keep.getFill())) &&
         constantOf(keep.getValue()) == BoolAttr::get(op->getContext(), true);
}

bool isLiteral(const Presence &value) { return value.where.isNowhere(); }

/// An operand whose fill decides the op's value alone, as zero does a product's, makes the op
/// absent wherever it is. Several such operands intersect.
std::optional<Presence> byAnnihilation(Operation *op, ArrayRef<Presence> operands) {
  // 0 / 0 is not zero, so an absent dividend decides nothing where the divisor may be absent too.
  if (isa<arith::DivFOp, complex::DivOp>(op) && operands[1].fill != Fill::None &&
      !isLiteral(operands[1]))
    return std::nullopt;
  // Nor does an absent infinity where the other side may be absent with the same one.
  if (auto fill =
          dyn_cast_or_null<FloatAttr>(isa<arith::SubFOp>(op) ? operands[1].constant : nullptr);
      fill && fill.getValue().isInfinity() && fill == operands[0].constant &&
      !isLiteral(operands[1]))
    return std::nullopt;
  std::optional<Presence> result;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (operand.fill != Fill::Constant || isLiteral(operand))
      continue;
    SmallVector<Attribute> known(operands.size());
    known[index] = operand.constant;
    Attribute value = foldWith(op, known).constant;
    if (value && !result)
      result = {operand.where, Fill::Constant, value};
    else if (value && isSameConstant(value, result->constant))
      result->where = result->where & operand.where;
    else if (value)
      return std::nullopt;
  }
  return result;
}

/// An operand whose fill makes the op pass another one through, as a select's condition does.
std::optional<Presence> byPassingThrough(Operation *op, ArrayRef<Presence> operands) {
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (operand.fill != Fill::Constant)
      continue;
    SmallVector<Attribute> known(operands.size());
    known[index] = operand.constant;
    std::optional<unsigned> passed = foldWith(op, known).operand;
    if (passed && operands[*passed].fill != Fill::None) {
      Presence result = operands[*passed];
      result.where = result.where | operand.where;
      return result;
    }
  }
  return std::nullopt;
}

/// Where no operand is present, the op is applied to their fills.
Presence byUnion(Operation *op, ArrayRef<Presence> operands) {
  if (isa<arith::SelectOp>(op) && operands[1].fill == Fill::Constant &&
      isSameConstant(operands[1].constant, operands[2].constant))
    return {operands[1].where | operands[2].where, Fill::Constant, operands[1].constant};
  Formula where = Formula::nowhere();
  SmallVector<Attribute> known;
  for (const Presence &operand : operands) {
    if (operand.fill == Fill::None || operand.fill == Fill::Previous)
      return {};
    where = where | operand.where;
    known.push_back(operand.constant);
  }
  Attribute value = llvm::is_contained(known, Attribute()) ? nullptr : foldWith(op, known).constant;
  return {where, value ? Fill::Constant : Fill::Uniform, value};
}

} // namespace

Presence PresenceAnalysis::of(Value value) {
  auto found = known_.find(value);
  if (found != known_.end())
    return found->second;
  Presence presence = derive(value);
  return known_[value] = presence;
}

Formula PresenceAnalysis::whereTrue(Value condition) {
  Operation *op = condition.getDefiningOp();
  if (condition.getParentBlock() == &kernel_.getBody() &&
      isa_and_nonnull<arith::AndIOp, arith::OrIOp>(op)) {
    Formula left = whereTrue(op->getOperand(0)), right = whereTrue(op->getOperand(1));
    return isa<arith::AndIOp>(op) ? left & right : left | right;
  }
  Presence presence = of(condition);
  Formula atMost = isZeroAttribute(presence.constant) ? presence.where : Formula::everywhere();
  if (presence.constant && isLiteral(presence))
    // A kernel that visits nothing has a dense result, and `keep(False, x)` is to be sparse.
    return atMost.isNowhere() ? Formula::passes(condition) : atMost;
  bool isExact = isa_and_nonnull<ir::StoredOp>(op);
  return isExact ? atMost : atMost & Formula::passes(condition);
}

Presence PresenceAnalysis::derive(Value value) {
  if (constantOf(value) || value.getParentBlock() != &kernel_.getBody())
    return filledWith(value, Formula::nowhere());
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return derive(value.getDefiningOp());
  unsigned input = argument.getArgNumber();
  if (input == kernel_.getInputCount())
    return {Formula::nowhere(), Fill::Previous};
  if (isSparse(kernel_.getInputs()[input].getType()))
    return filledWith(kernel_.getFills()[input], Formula::stored(input));
  return {};
}

Presence PresenceAnalysis::derive(Operation *op) {
  if (auto stored = dyn_cast<ir::StoredOp>(op)) {
    Formula where = of(stored.getElement()).where;
    bool isAlways = where.isEverywhere();
    return {isAlways ? Formula::nowhere() : where, Fill::Constant,
            BoolAttr::get(op->getContext(), isAlways)};
  }
  if (auto keep = dyn_cast<ir::KeepOp>(op)) {
    Formula where = whereTrue(keep.getCondition());
    return filledWith(keep.getFill(),
                      keep.getFollows() ? where & of(keep.getValue()).where : where);
  }
  if (op->getNumRegions() != 0 || op->getNumResults() != 1 || !isMemoryEffectFree(op))
    return {};
  SmallVector<Presence> operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return of(operand); });
  if (std::optional<Presence> result = byAnnihilation(op, operands))
    return *result;
  if (std::optional<Presence> result = byPassingThrough(op, operands))
    return *result;
  return byUnion(op, operands);
}

std::optional<Presence> PresenceAnalysis::annihilationOf(Operation *op) {
  auto isHarmless = [](Value operand) {
    auto literal = dyn_cast_or_null<FloatAttr>(constantOf(operand));
    return literal && literal.getValue().isFiniteNonZero();
  };
  if (op->getNumOperands() != 2 || op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      !isa<FloatType, ComplexType>(op->getResult(0).getType()) ||
      op->getOperand(0) == op->getOperand(1) || llvm::any_of(op->getOperands(), isHarmless))
    return std::nullopt;
  return byAnnihilation(op, {of(op->getOperand(0)), of(op->getOperand(1))});
}

Formula PresenceAnalysis::visited() {
  // A sparse destination has no room for more entries than it has.
  if (Value destination = kernel_.getDestination(); destination && isSparse(destination.getType()))
    for (auto [input, tensor] : llvm::enumerate(kernel_.getInputs()))
      if (tensor == destination && kernel_.getMap(input) == kernel_.getResultMap())
        return Formula::stored(input);
  if (Value condition = kernel_.getCondition()) {
    Presence holds = of(condition);
    return isZeroAttribute(holds.constant) ? holds.where : Formula::everywhere();
  }
  if (hasSideEffects(kernel_))
    return Formula::everywhere();
  Presence term = of(kernel_.getTermValue());
  Attribute harmless;
  if (Operation *combining = combiningOp(kernel_))
    harmless = neutralElement(combining);
  else if (!kernel_.combines() && !hasReduction(kernel_))
    harmless = constantOf(kernel_.getStart());
  bool canSkip = term.fill == Fill::Previous || isSameConstant(harmless, term.constant);
  return canSkip ? term.where : Formula::everywhere();
}

bool PresenceAnalysis::filters() {
  SmallVector<Value> pending;
  if (Value condition = kernel_.getCondition())
    pending.push_back(condition);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (isa_and_nonnull<arith::AndIOp, arith::OrIOp>(op))
      llvm::append_range(pending, op->getOperands());
    else if (!isa_and_nonnull<ir::StoredOp>(op) && !constantOf(value) && !isTest(op))
      return true;
  }
  return false;
}

Value buildTest(OpBuilder &b, Value truth) {
  auto literal = [&](bool value) -> Value {
    return arith::ConstantOp::create(b, truth.getLoc(), b.getBoolAttr(value));
  };
  Value yes = literal(true), no = literal(false);
  return ir::KeepOp::create(b, truth.getLoc(), yes.getType(), truth, yes, no, /*follows=*/false);
}

Value buildCondition(OpBuilder &b, ir::KernelOp kernel, const Formula &formula) {
  struct Condition {
    OpBuilder *b;
    Value value;
    Condition operator&(Condition other) const {
      return {b, b->createOrFold<arith::AndIOp>(value.getLoc(), value, other.value)};
    }
    Condition operator|(Condition other) const {
      return {b, b->createOrFold<arith::OrIOp>(value.getLoc(), value, other.value)};
    }
  };
  Location at = kernel.getLoc();
  auto literal = [&](bool value) {
    return Condition{&b, arith::ConstantOp::create(b, at, b.getBoolAttr(value))};
  };
  auto stored = [&](unsigned input) {
    Value element = kernel.getBody().getArgument(input);
    return Condition{&b, ir::StoredOp::create(b, at, b.getI1Type(), element)};
  };
  auto passes = [&](Value test) { return Condition{&b, buildTest(b, test)}; };
  return formula.evaluate(literal(false), literal(true), stored, passes).value;
}

} // namespace tenuis
