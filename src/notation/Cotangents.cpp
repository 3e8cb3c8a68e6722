// The functions that only a gradient's statements call; `gradient/Terms.h` defines them. They
// depend on types, formats and fills, which are not known before this point.

#include "notation/Translator.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "format/Fail.h"
#include "plan/Folding.h"
#include "plan/Patterns.h"
#include "plan/Presence.h"

namespace tenuis::notation {

using namespace mlir;

namespace {

KernelInput patternOf(const Tensor &tensor, AffineMap subscripts) {
  return sourceOfPattern({tensor.name, tensor.value, tensor.fill, subscripts, tensor.entries});
}

/// The operand's own, unless its entries may be out of order.
Encoding encodingOfGradient(const Tensor &operand) {
  auto type = dyn_cast<RankedTensorType>(operand.value.getType());
  if (!type || !isSparse(type))
    return Encoding::dense(type ? type.getRank() : 0);
  Encoding own = sparse::encodingOf(type).getFormat();
  own.positionWidth = own.coordinateWidth = 0;
  if (own.isCanonical() && own.batchRank() == 0)
    return own;
  return Encoding::compressed(DimLevelMap::identity(type.getRank()), /*denseTop=*/false);
}

} // namespace

bool Translator::isGradientFunction(const Expr &call) {
  return call.isCallOf("typed") || call.isCallOf("within") || call.isCallOf("like") ||
         call.isCallOf("scaled");
}

void Translator::noteVariedOperands() {
  for (const Derivation &derivation : program.derivations) {
    for (auto [name, tensor] : llvm::zip(program.tensors, tensors)) {
      if (!llvm::is_contained(derivation.operands, name.name))
        continue;
      if (!tensor.type.is(ElementClass::Float))
        program.refuseAt(name.place,
                         concat("'", name.name, "' holds ", nameOf(tensor.type.element),
                                ", and only real floating-point operands have a gradient"),
                         Error::Kind::Type);
      if (name.rank == 0)
        variedNumbers.insert(tensor.value);
    }
  }
}

void Translator::requireReal(ValueType type, Place place) const {
  if (!type.is(ElementClass::Complex))
    return;
  auto operands = ArrayRef(tensors).take_front(program.operandCount);
  const Tensor *cause = llvm::find_if(
      operands, [](const Tensor &operand) { return operand.type.is(ElementClass::Complex); });
  program.refuseAt(place,
                   concat("a gradient cannot pass through complex numbers",
                          cause == operands.end() ? "" : concat(", as in '", cause->name, "'")),
                   Error::Kind::Type);
}

void Translator::requireFixedFill(Value fill, const Expr &call) const {
  if (dependsOn(fill, variedNumbers))
    program.refuseAt(call.place,
                     concat("what '", call.name, "' drops takes a fill that depends on ",
                            "a scalar whose gradient is asked for; apply the scalar ", "outside '",
                            call.name, "'"));
}

bool Translator::isWorthMasking(const Expr &within) const {
  const Tensor &tensor = tensors[within.arguments[0].tensor];
  const Expr &term = within.arguments[1],
             &given = term.isCallOf("typed") ? term.arguments[1] : term;
  bool isNarrowAlready = given.kind == Kind::Access &&
                         given.subscripts.size() == within.arguments[0].subscripts.size() &&
                         isSparse(tensors[given.tensor].value.getType());
  return isSparse(tensor.value.getType()) && !isNarrowAlready && !dependsOnData(tensor.fill) &&
         !dependsOn(tensor.fill, variedNumbers);
}

void Translator::addGradientInputs(Scope &scope, const Expr &call) {
  const Expr &first = call.arguments[0];
  if (call.name == "scaled" ||
      (call.name == "like" && isSparse(tensors[first.tensor].value.getType())))
    addInputs(scope, first);
  if (call.name == "within" && isWorthMasking(call)) {
    // Asking a temporary for its pattern would keep it from being fused or masked.
    KernelInput mask = patternOf(tensors[first.tensor], subscriptsOf(scope, first).map);
    addInput(scope, first, {mask.name, mask.tensor, mask.fill, {}, mask.entries}, mask);
  }
  addInputs(scope, call.arguments[1]);
}

ValueType Translator::typeOfValue(const Expr &expr) {
  if (expr.kind == Kind::Access)
    return tensors[expr.tensor].type;
  if (expr.kind == Kind::Index || expr.findsPlace())
    return {ElementType::I64};
  if (expr.kind == Kind::Literal)
    return {expr.literal.type(), /*isWeak=*/true};
  if (expr.name == "stored" || expr.name == "any" || expr.name == "all")
    return {ElementType::Bool};
  if (expr.name == "keep" || expr.name == "only" || expr.name == "within")
    return typeOfValue(expr.arguments[1]);
  if (expr.kind != Kind::Call || isGradientFunction(expr)) {
    ValueType type{typeOfValue(expr.arguments[0]).element};
    return expr.name == "sum" || expr.name == "prod" ? widened(type) : type;
  }
  Block scratch;
  SmallVector<Number> arguments;
  for (const Expr &argument : expr.arguments) {
    ValueType type = typeOfValue(argument);
    arguments.push_back({scratch.addArgument(typeOf(type.element), b.getLoc()), type});
  }
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(&scratch);
  return call(expr, expr.name, arguments).type;
}

Number Translator::evaluateForGradient(Scope &scope, const Expr &expr) {
  const Expr &first = expr.arguments[0];
  Number value = evaluate(scope, expr.arguments[1]);
  auto isStored = [&] {
    return Number{b.make<ir::StoredOp>(b.getI1Type(), evaluate(scope, first).value),
                  {ElementType::Bool}};
  };
  if (expr.name == "within")
    return scope.reads.contains(&first) ? call(expr, "multiply", {isStored(), value}) : value;

  ValueType type{typeOfValue(first).element};
  requireReal(type, expr.place);
  requireReal(value.type, expr.place);
  value = arithmetic.convert(value, type);
  Number zero = arithmetic.literal(Scalar(type.element), /*isWeak=*/false);
  if (expr.name == "like" && scope.reads.contains(&first))
    return {b.make<ir::KeepOp>(zero.value.getType(), isStored().value, value.value, zero.value,
                               /*follows=*/false),
            type};
  if (expr.name != "scaled")
    return value;
  // Asked in this way, the outcome is present exactly where the product is.
  Number cotangent = evaluate(scope, first), product = call(expr, "multiply", {cotangent, value});
  Number isSpoilt =
      call(expr, "bitwise_and",
           {call(expr, "not_equal", {product, product}), call(expr, "equal", {cotangent, zero})});
  return call(expr, "where", {isSpoilt, zero, product});
}

Tensor Translator::computeDerived(const Statement &statement, std::optional<size_t> result) {
  const Expr &value = statement.value;
  bool isGradient = result && value.isCallOf("like");
  if (isGradient && !requestedEncodings[*result])
    requestedEncodings[*result] = encodingOfGradient(tensors[value.arguments[0].tensor]);
  Tensor tensor = compute(statement.target.name, value, plainIndices(statement.target), result);
  if (isGradient)
    returnWithoutCopy(value, *result);

  auto kernel = tensor.value.getDefiningOp<ir::KernelOp>();
  // A dense operand's gradient will be dense, and so its sums may as well be.
  if (const Expr *sum = value.kind == Kind::Reduction ? &value.arguments.front() : nullptr;
      kernel && !result && sum && sum->isCallOf("within") &&
      sum->arguments[0].tensor < program.operandCount &&
      !isSparse(tensors[sum->arguments[0].tensor].value.getType()))
    kernel.getResult().setType(kernel.getType().dropEncoding());
  // A plain copy is left unread.
  if (kernel && !kernel.combines() && kernel.getInputCount() == 1 &&
      kernel.getTermValue() == kernel.getBody().getArgument(0) &&
      kernel.getMap(0) == kernel.getResultMap() && kernel.getMap(0).isPermutation()) {
    KernelInput input = KernelParts::of(kernel).inputs.front();
    tensor = {tensor.name, input.tensor, input.fill, tensor.type, input.entries};
  }
  if (statement.isPinned && tensor.value.getDefiningOp<ir::KernelOp>())
    b.make<ir::PinOp>(tensor.value);
  return tensor;
}

/// The cotangent is itself the result, if it has the operand's form already.
void Translator::returnWithoutCopy(const Expr &like, size_t result) {
  if (like.arguments[1].kind != Kind::Access ||
      like.arguments[1].subscripts.size() < like.arguments[0].subscripts.size())
    return;
  const Tensor &operand = tensors[like.arguments[0].tensor],
               &cotangent = tensors[like.arguments[1].tensor];
  auto kernel = cotangent.value.getDefiningOp<ir::KernelOp>();
  Value *temporary = llvm::find(unreturned, cotangent.value);
  RankedTensorType wanted = results[result].kernel.getType();
  if (!kernel || kernel.getDestination() || temporary == unreturned.end() ||
      kernel.getType().getElementType() != wanted.getElementType() ||
      kernel.getType().getEncoding() != wanted.getEncoding())
    return;
  if (wanted.getEncoding()) {
    AffineMap whole = b.getMultiDimIdentityMap(wanted.getRank());
    KernelInput own = patternOf(cotangent, whole);
    if (!isZeroAttribute(constantOf(kernel.getStart())) || own.map != whole ||
        own.tensor != patternOf(operand, whole).tensor)
      return;
  }
  *temporary = results[result].kernel;
  results[result] = {kernel, kernel, cotangent.type.element};
}

} // namespace tenuis::notation
