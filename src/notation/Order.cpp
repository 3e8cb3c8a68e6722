// Suppose that an element is not finished. That decides some comparisons of indices, and folding
// the body with those must cut the element off from the term.

#include "notation/Order.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "plan/Folding.h"
#include "plan/Linear.h"

namespace tenuis::notation {

using namespace mlir;

namespace {

class Supposition {
public:
  /// `ahead` is zero, or else anything above zero.
  Supposition(ir::KernelOp kernel, Value element, Linear ahead, bool isZero)
      : kernel(kernel), ahead(std::move(ahead)), isZero(isZero) {
    known[element] = {nullptr, /*usesElement=*/true};
  }

  bool usesElement(Value value) { return of(value).usesElement; }

private:
  struct Fact {
    Attribute constant;
    bool usesElement = false;
  };

  std::optional<bool> truthOf(const Inequality &inequality) const {
    for (int64_t slope : {1, -1}) {
      Linear rest = inequality.form.plus(ahead, -slope);
      bool holdsAtFirst = rest.constant + (isZero ? 0 : slope) <= 0;
      if (rest.isConstant() && (isZero || holdsAtFirst == (slope < 0)))
        return holdsAtFirst;
    }
    return std::nullopt;
  }

  std::optional<bool> truthOf(Value comparison) const {
    for (bool truth : {true, false}) {
      auto parts = llvm::map_to_vector(inequalitiesOf(kernel, comparison, truth),
                                       [&](const Inequality &part) { return truthOf(part); });
      if (llvm::is_contained(parts, false))
        return !truth;
      if (!parts.empty() && !llvm::is_contained(parts, std::nullopt))
        return truth;
    }
    return std::nullopt;
  }

  Fact derive(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || op->getBlock() != &kernel.getBody() || constantOf(value))
      return {constantOf(value)};
    if (std::optional<bool> truth = truthOf(value))
      return {BoolAttr::get(value.getContext(), *truth)};
    if (isa<ir::StoredOp, ir::IndexOp>(op))
      return {};
    auto facts = llvm::map_to_vector(op->getOperands(), [&](Value operand) { return of(operand); });
    Folded folded;
    if (!isa<ir::KeepOp>(op))
      folded = foldWith(op, llvm::map_to_vector(facts, [](Fact fact) { return fact.constant; }));
    else if (facts[0].constant)
      folded.operand = cast<BoolAttr>(facts[0].constant).getValue() ? 1 : 2;
    if (folded.operand)
      return facts[*folded.operand];
    return {folded.constant,
            !folded.constant && llvm::any_of(facts, std::mem_fn(&Fact::usesElement))};
  }

  Fact of(Value value) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Fact fact = derive(value);
    return known[value] = fact;
  }

  ir::KernelOp kernel;
  Linear ahead;
  bool isZero;
  DenseMap<Value, Fact> known;
};

/// A subscript without a sign is read from a wider copy, but compared as it is.
Value beforeWidening(ir::KernelOp kernel, BlockArgument element) {
  unsigned wide = element.getArgNumber();
  auto copy = kernel.getInputs()[wide].getDefiningOp<ir::KernelOp>();
  auto extension = copy ? copy.getTermValue().getDefiningOp<arith::ExtUIOp>() : nullptr;
  if (!extension || copy.combines() || copy.getInputCount() != 1 ||
      !isa<BlockArgument>(extension.getIn()) || copy.getMap(0) != copy.getResultMap())
    return element;
  for (auto [narrow, tensor] : llvm::enumerate(kernel.getInputs()))
    if (tensor == copy.getInputs()[0] && kernel.getMap(narrow) == kernel.getMap(wide))
      return kernel.getBody().getArgument(narrow);
  return element;
}

} // namespace

bool readsOnlyBehind(ir::KernelOp kernel, unsigned input, unsigned dimension, unsigned index,
                     int direction) {
  Linear ahead = Linear{.indices = {{index, -direction}}}.plus(
      Linear::of(kernel, kernel.getMap(input).getResult(dimension)), direction);
  for (auto [element, coefficient] : std::exchange(ahead.others, {}))
    ahead.others[beforeWidening(kernel, cast<BlockArgument>(element))] += coefficient;
  // No index is negative.
  if (ahead.others.empty() && ahead.constant < 0 &&
      llvm::all_of(ahead.indices, [](const auto &term) { return term.second < 0; }))
    return true;
  if (ahead.isConstant())
    return false;
  return llvm::none_of(std::array{true, false}, [&](bool isZero) {
    return Supposition(kernel, kernel.getBody().getArgument(input), ahead, isZero)
        .usesElement(kernel.getTermValue());
  });
}

} // namespace tenuis::notation
