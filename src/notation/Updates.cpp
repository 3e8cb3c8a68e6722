// An update of some elements, such as P[i,i] += d[i], first scatters its terms into a sparse tensor
// of P's shape. But terms that go where an operand says are added to a copy of P, if that has room.

#include "notation/Translator.h"

#include "algebra/Draft.h"
#include "dialect/SparseTensor.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "runtime/Paths.h"

namespace tenuis::notation {

using namespace mlir;

namespace {

/// The kernel again, with its sparse destination among its inputs so that the loops find the
/// places.
ir::KernelOp withinPattern(Builder &b, ir::KernelOp kernel, ir::KernelOp copy, int64_t entries) {
  KernelParts parts = KernelParts::of(kernel);
  parts.type = copy.getType();
  b.setInsertionPoint(kernel);
  Draft draft(b, parts);
  Source source = Source::of(kernel);
  draft.read(
      {parts.name, copy, copy.getStart(), draft.mapOf(source, parts.map), entries, parts.bounds});
  ir::KernelOp finding = finishLike(draft, source);
  finding.setMustFind(true);
  kernel.erase();
  return finding;
}

} // namespace

/// An element that no term reached is passed on untouched, down to the sign of a zero.
Number Translator::updated(Scope &scope, const Expr &update) {
  const auto &[input, terms] = scope.reads[&update];
  Number old = evaluate(scope, update.arguments.front());
  Number term{scope.kernel.getBody().getArgument(*input), terms.type};
  Number isReached{b.make<ir::StoredOp>(b.getI1Type(), term.value), {ElementType::Bool}};
  return call(update, "where", {isReached, call(update, update.name, {old, term}), old});
}

Number Translator::startScatter(Scope &scope, const Expr &update, const std::string &name) {
  const Expr &whole = update.arguments[0], &left = update.arguments[1],
             &right = update.arguments[2];
  scope.indices.insert_range(freeIndicesOf(left));
  addLoops(scope);
  addInputs(scope, right);
  KernelInput places = subscriptsOf(scope, left);
  scope.parts.bounds = places.bounds;
  startKernel(scope, name, plainIndices(whole), places.map);

  Number term = evaluate(scope, right);
  // Adding a zero promotes the term, and refuses a number that does not fit, as the update would.
  Number zero = arithmetic.literal(Scalar(tensors[whole.tensor].type.element), /*isWeak=*/false);
  Number promoted = arithmetic.convert(term, call(update, update.name, {zero, term}).type);
  promoted.hasNegativePower = term.hasNegativePower;
  return promoted;
}

/// The terms of an update, each where the left side puts it. Those that meet add up.
Tensor Translator::scatter(const Expr &update) {
  const Expr &whole = update.arguments[0];
  Scope scope;
  Number term = startScatter(scope, update, concat(whole.name, "_change"));
  endBody(scope, term.value);

  ir::KernelOp kernel = scope.kernel;
  kernel.getStartMutable().assign(b.zero(term.value.getType()));
  addUpTerms(b, kernel);
  kernel.getResult().setType(kernel.getType().cloneWithEncoding(sparse::EncodingAttr::get(
      b.getContext(), encodingOfChange(tensors[whole.tensor], plainIndices(whole)))));
  checks.forbidNegativePower(kernel, term.hasNegativePower, update.arguments[2].place);
  unreturned.push_back(kernel);
  return {scope.parts.name, kernel, kernel.getStart(), term.type};
}

bool Translator::mayScatterInPlace(const Expr &update, bool isResult) const {
  if (update.kind != Kind::Update || update.arguments[1].arguments.empty())
    return false;
  const Tensor &old = tensors[update.arguments[0].tensor];
  // A long sum of 16-bit floats in memory would stop growing.
  if (old.type.is(ElementClass::Float) && byteSize(old.type.element) == 2)
    return false;
  sparse::EncodingAttr encoding = sparse::encodingOf(old.value.getType());
  if (!encoding)
    return true;
  // A sparse output suggests that every place exists, and the call is repeated if one does not. But
  // only a place that is looked up is missed.
  bool readsOnlyDense = true;
  walk(update.arguments[2], [&](const Expr &part) {
    readsOnlyDense &= part.kind != Kind::Top && part.kind != Kind::Reduction && needsNoKernel(part);
  });
  return signature.refillsOutput && isResult && readsOnlyDense && isSparse(old.value.getType()) &&
         llvm::all_of(update.arguments[1].subscripts,
                      [](const Subscript &subscript) { return subscript.terms.empty(); });
}

std::optional<Tensor> Translator::scatterInPlace(const Expr &update, std::optional<size_t> result) {
  if (!mayScatterInPlace(update, result.has_value()))
    return std::nullopt;
  const Expr &whole = update.arguments[0];
  bool isSparse = tenuis::isSparse(tensors[whole.tensor].value.getType());
  Scope adding;
  Number term = startScatter(adding, update, whole.name);
  endBody(adding, update.name == "subtract" ? negateNumber(b, term.value) : term.value);
  ir::KernelOp kernel = adding.kernel;
  addUpTerms(b, kernel);

  OpBuilder::InsertionGuard afterBoth(b);
  b.setInsertionPoint(kernel);
  Scope copying;
  copying.indices.insert_range(plainIndices(whole));
  Number old = startTerm(copying, whole.name, whole, plainIndices(whole));
  endBody(copying, arithmetic.convert(old, term.type).value);
  ir::KernelOp copy = copying.kernel;
  deriveFill(copy);
  setResultEncoding(copy, chooseResultEncoding(copy), signature.hasWidePositions);
  kernel.getDestinationMutable().assign(copy);
  checks.forbidNegativePower(kernel, term.hasNegativePower, update.arguments[2].place);
  notePath(isSparse ? Path::ScatterIntoPattern : Path::ScatterInPlace);
  return completeInPlace(
      copy, isSparse ? withinPattern(b, kernel, copy, tensors[whole.tensor].entries) : kernel,
      term.type.element, result);
}

/// The tensor's own, so that the two merge as they are stored and the result keeps that format.
Encoding Translator::encodingOfChange(const Tensor &tensor, ArrayRef<unsigned> dimensions) const {
  Encoding encoding =
      Encoding::compressed(DimLevelMap::identity(dimensions.size()), /*denseTop=*/false);
  if (isSparse(tensor.value.getType())) {
    Encoding own = sparse::encodingOf(tensor.value.getType()).getFormat();
    own.positionWidth = own.coordinateWidth = 0;
    if (own.isCanonical() && llvm::all_of(own.levelTypes, std::mem_fn(&LevelType::canAppend)))
      encoding = own;
  }
  Shape bounds;
  for (unsigned index : dimensions) {
    int64_t bound = signature.indices[index].bound;
    bounds.push_back(bound < 0 ? INT64_MAX : bound - 1);
  }
  return encoding.withFittingWidths(bounds, signature.hasWidePositions ? INT64_MAX : 0);
}

} // namespace tenuis::notation
