// Subscripts that gather elements of other tensors, and the code that tests their range.

#include "notation/Translator.h"

#include "algebra/Draft.h"
#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis::notation {

using namespace mlir;

namespace {

Val asIndex(Builder &b, const Number &integer) {
  return b(castNumber(b, integer.value, b.getI64Type(), integer.type.is(ElementClass::Unsigned)))
      .toIndex();
}

} // namespace

void Translator::requireSubscripts(const Expr &element) const {

  const Tensor &tensor = tensors[element.tensor];
  bool isSparse = sparse::encodingOf(tensor.value.getType()) != nullptr;
  if (!tensor.type.isInteger() || isSparse)
    program.refuseAt(element.place,
                     concat("'", tensor.name,
                            "' is a subscript, so it must be dense and hold integers, but it ",
                            isSparse ? "is sparse" : concat("holds ", nameOf(tensor.type.element))),
                     Error::Kind::Type);
}

/// A kernel takes subscripts from tensors, and takes them to have a sign. Others are copied.
Tensor Translator::asSubscripts(const Expr &element) {
  requireSubscripts(element);
  Tensor tensor = tensors[element.tensor];
  bool isNumber = element.subscripts.empty();
  if (!isNumber &&
      (tensor.type.is(ElementClass::Signed) || tensor.type.element == ElementType::U64))
    return tensor;
  std::vector<KernelIndex> indices(element.subscripts.size());
  for (size_t dimension = 0; dimension < indices.size(); ++dimension)
    indices[dimension] = {concat(tensor.name, ".", dimension), sizeOf(element.tensor, dimension)};
  Draft draft(b, indices, llvm::to_vector(llvm::seq<unsigned>(indices.size())),
              tensor.name + "_wide");
  Value narrow = isNumber ? tensor.value
                          : draft.read({tensor.name, tensor.value, tensor.fill, draft.parts.map});
  draft.parts.start = b.zero(b.getI64Type());
  unreturned.push_back(
      draft.finish(castNumber(b, narrow, b.getI64Type(), tensor.type.is(ElementClass::Unsigned))));
  return {tensor.name, unreturned.back(), b.zero(b.getI64Type()), {ElementType::I64}};
}

KernelInput Translator::subscriptsOf(Scope &scope, const Expr &access) {
  for (const Expr &element : access.arguments)
    addInput(scope, element, asSubscripts(element), subscriptsOf(scope, element));
  KernelInput input;
  SmallVector<AffineExpr> sums;
  for (const Subscript &subscript : access.subscripts) {
    AffineExpr &sum = sums.emplace_back(b.getAffineConstantExpr(subscript.constant));
    for (const auto &[index, coefficient] : subscript.terms)
      sum = b.getAffineDimExpr(loopOf(scope, index.number)) * coefficient + sum;
    for (auto [argument, coefficient] : subscript.gathers)
      sum = b.getAffineSymbolExpr(*scope.reads[&access.arguments[argument]].first) * coefficient +
            sum;
    if (!access.arguments.empty())
      input.bounds.push_back(subscript.dimension ? signature.indices[*subscript.dimension].bound
                                                 : dynamicSize);
    input.isGuarded |= subscript.isGuarded;
  }
  input.map = subscriptMap(scope.indices.size(), sums, b.getContext());
  return input;
}

Val Translator::sizeOf(unsigned tensor, size_t dimension) {
  if (tensor >= program.operandCount)
    return b(
        extents[plainIndices(program.statements[tensor - program.operandCount].target)[dimension]]);
  Value operand = tensors[tensor].value;
  return sparse::encodingOf(operand.getType()) ? b(shapeOf(b, operand)[dimension])
                                               : DenseView::of(b, operand).sizes[dimension];
}

/// Terms whose indices the scope lacks are left out.
Val Translator::valueOf(Scope &scope, const Expr &access, const Subscript &subscript) {
  Val sum = b.index(subscript.constant);
  for (const auto &[index, coefficient] : subscript.terms)
    if (scope.indices.contains(index.number))
      sum = sum +
            asIndex(b, evaluate(scope, {.kind = Kind::Index, .indices = {index}})) * coefficient;
  for (auto [argument, coefficient] : subscript.gathers)
    sum = sum + asIndex(b, evaluate(scope, access.arguments[argument])) * coefficient;
  return sum;
}

Number Translator::loadAtPoint(Scope &scope, const Expr &access) {
  const Tensor &tensor = tensors[access.tensor];
  if (access.subscripts.empty())
    return {tensor.value, tensor.type};
  DenseView view = DenseView::of(b, tensor.value);
  auto coordinates = llvm::map_to_vector(access.subscripts, [&](const Subscript &subscript) {
    return valueOf(scope, access, subscript);
  });
  return {b.load(view.buffer, view.position(coordinates)), tensor.type};
}

bool Translator::needsNoKernel(const Expr &expr) const {
  bool isSimple = true;
  walk(expr, [&](const Expr &part) {
    isSimple &=
        !part.isCallOf("keep") && !part.isCallOf("stored") &&
        llvm::none_of(part.subscripts, std::mem_fn(&Subscript::isGuarded)) &&
        (part.kind != Kind::Access || !sparse::encodingOf(tensors[part.tensor].value.getType()));
  });
  return isSimple;
}

/// The values that the terms outside the check's indices add up to, wherever the guards hold.
Span Translator::reachOfOtherTerms(const RangeCheck &check) {
  Val low = b.index(0), high = b.index(0), isEmpty = b.boolean(false);
  for (const auto &[index, coefficient] : check.subscript().terms) {
    if (llvm::is_contained(check.indices, index.number))
      continue;
    Val last = b(extents[index.number]) - 1, &end = coefficient < 0 ? low : high;
    // No tensor is long enough for more, and the sum must not wrap.
    end = end + last.min((int64_t{1} << 62) / std::abs(coefficient)) * coefficient;
    isEmpty = isEmpty | (last < 0);
  }
  for (auto [guard, factor] : check.restrictions) {
    const Expr &comparison = *guard.condition;
    if (!needsNoKernel(comparison))
      continue;
    Scope origin;
    Number left = evaluate(origin, comparison.arguments[0]),
           right = evaluate(origin, comparison.arguments[1]);
    if (!left.type.isInteger() || !right.type.isInteger())
      continue;
    // The terms are `factor` times the sides' difference, plus this.
    Val level = (asIndex(b, right) - asIndex(b, left)) * factor;
    StringRef name = comparison.name;
    bool allowsLess = (name.starts_with("less") || name == "not_equal") == guard.holds;
    bool allowsMore = (name.starts_with("greater") || name == "not_equal") == guard.holds;
    bool allowsEqual = (name.ends_with("equal") && name != "not_equal") == guard.holds;
    int64_t margin = allowsEqual ? 0 : std::abs(factor);
    if (factor < 0)
      std::swap(allowsLess, allowsMore);
    low = allowsLess ? b.select(low.equals(level), low + margin, low) : low.max(level + margin);
    high =
        allowsMore ? b.select(high.equals(level), high - margin, high) : high.min(level - margin);
  }
  return {low, b.select(isEmpty, low, high + 1)};
}

/// Its number in row-major order, or the greatest index if there is none.
Val Translator::firstPointOutside(const RangeCheck &check, function_ref<Val(Scope &)> isOutside) {
  Scope scope;
  scope.indices.insert_range(check.indices);
  addLoops(scope);
  for (Subscript::Gather gather : check.subscript().gathers) {
    const Expr &element = check.access->arguments[gather.argument];
    addInput(scope, element, asSubscripts(element), subscriptsOf(scope, element));
  }
  for (Guard guard : check.guards)
    addInputs(scope, *guard.condition);
  scope.parts.note = concat("tests the range of a subscript of ", check.access->name);
  startKernel(scope, check.access->name + "_check", {}, mapOf(scope, {}));

  Val isWrong = isOutside(scope), number = b.index(0);
  for (Guard guard : check.guards) {
    Val holds = b(arithmetic.convert(evaluate(scope, *guard.condition), {ElementType::Bool}).value);
    isWrong = isWrong & (guard.holds ? holds : ~holds);
  }
  for (auto [loop, index] : llvm::enumerate(check.indices))
    number = number * extents[index] + Value(b.make<ir::IndexOp>(b.getIndexType(), loop));
  Val none = b.constant(b.getI64IntegerAttr(INT64_MAX), b.getI64Type());
  endBody(scope, b.select(isWrong, number.to(b.getI64Type()), none));
  scope.kernel.getStartMutable().assign(none);
  setCombine(b, scope.kernel, [&](Value least, Value next) { return b(least).min(next); });
  Val first = b.load(DenseView::of(b, scope.kernel).buffer, b.index(0)).toIndex();
  b.make<bufferization::DeallocTensorOp>(scope.kernel);
  return first;
}

void Translator::checkRange(const RangeCheck &check) {
  const Subscript &subscript = check.subscript();
  Val size = sizeOf(check.access->tensor, check.dimension);
  Span others = reachOfOtherTerms(check);
  auto farthest = [&](Scope &scope) {
    Val rest = valueOf(scope, *check.access, subscript), low = rest + others.begin;
    return b.select((low < 0) | (low >= size), low, rest + (others.end - 1));
  };
  auto isOutside = [&](Scope &scope) {
    Val value = farthest(scope);
    return (others.length() > 0) & b.fold<arith::CmpIOp>(arith::CmpIPredicate::uge, value, size);
  };

  Scope at;
  Val first, isWrong = b.boolean(true);
  if (check.indices.empty()) {
    for (Subscript::Gather gather : subscript.gathers)
      requireSubscripts(check.access->arguments[gather.argument]);
    for (Guard guard : check.guards)
      if (needsNoKernel(*guard.condition))
        isWrong = isWrong &
                  b(arithmetic.convert(evaluate(at, *guard.condition), {ElementType::Bool}).value)
                      .equals(b.boolean(guard.holds));
    isWrong = b.guarded(isWrong, [&] { return isOutside(at); }, b.boolean(false));
  } else {
    first = firstPointOutside(check, isOutside);
    isWrong = first < INT64_MAX;
  }
  b.ifThen(isWrong, [&] {
    for (unsigned index : llvm::reverse(check.indices)) {
      at.indices.insert(index);
      at.point[index] = first % extents[index];
      first = first / extents[index];
    }
    refuseRange(check, at, farthest(at));
  });
}

void Translator::refuseRange(const RangeCheck &check, Scope &at, Val reached) {
  const Subscript &subscript = check.subscript();
  SmallVector<Value> numbers;
  std::vector<std::string> causes;
  for (Subscript::Gather gather : subscript.gathers) {
    const Expr &element = check.access->arguments[gather.argument];
    Number value = loadAtPoint(at, element);
    numbers.push_back(asIndex(b, value));
    for (const Subscript &inner : element.subscripts)
      numbers.push_back(valueOf(at, element, inner));
    causes.push_back(concat(
        "'", element.name, "' holds ", value.type.is(ElementClass::Signed) ? "{}" : "{u}", " at [",
        join(std::vector<std::string>(element.subscripts.size(), "{}"), ", "), "]"));
  }
  if (causes.size() != 1 || !subscript.terms.empty() || subscript.constant != 0 ||
      subscript.gathers.front().coefficient != 1) {
    causes.emplace_back("this subscript reaches {}");
    numbers.push_back(reached);
  }
  numbers.push_back(sizeOf(check.access->tensor, check.dimension));
  checks.refuse(b, subscript.place,
                concat(join(causes, " and "), ", which is out of range: dimension ",
                       check.dimension, " of '", check.access->name, "' has size {}"),
                numbers);
}

} // namespace tenuis::notation
