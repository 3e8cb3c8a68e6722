// An expression becomes the body of a kernel, after the reductions inside it have become theirs.

#include "notation/Translator.h"

#include "dialect/ElementTypes.h"
#include "format/Fail.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tenuis::notation {

using namespace mlir;

SmallVector<unsigned> Translator::plainIndices(const Expr &access) {
  return llvm::map_to_vector(access.subscripts, [](const Subscript &subscript) {
    return subscript.terms.front().index.number;
  });
}

unsigned Translator::loopOf(const Scope &scope, unsigned index) {
  return llvm::find(scope.indices, index) - scope.indices.begin();
}

AffineMap Translator::mapOf(const Scope &scope, Indices indices) {
  auto loops = llvm::map_to_vector(indices, [&](unsigned index) { return loopOf(scope, index); });
  return AffineMap::getMultiDimMapWithTargets(scope.indices.size(), loops, b.getContext());
}

std::string Translator::nextTemporary() { return concat("t", ++temporaries); }

/// Makes each access an input of the kernel, and computes each inner reduction first.
void Translator::addInputs(Scope &scope, const Expr &expr) {
  if (expr.kind == Kind::Update) {
    const Expr &whole = expr.arguments.front();
    addInputs(scope, whole);
    return addInput(scope, expr, scatter(expr), subscriptsOf(scope, whole));
  }
  if (isGradientFunction(expr))
    return addGradientInputs(scope, expr);
  if (expr.kind != Kind::Access && expr.kind != Kind::Reduction && expr.kind != Kind::Top) {
    for (const Expr &argument : expr.arguments)
      addInputs(scope, argument);
    return;
  }
  // The loops of a sweep are not rewritten, so what they could not walk is gathered before them.
  bool isGatheredFirst = recurring && expr.kind == Kind::Access && !expr.arguments.empty() &&
                         isSparse(tensors[expr.tensor].value.getType());
  if (expr.kind == Kind::Access && !isGatheredFirst)
    return addInput(scope, expr, tensors[expr.tensor], subscriptsOf(scope, expr));
  // In the order of this kernel's loops, so that it can walk the temporary as it is stored.
  std::vector<unsigned> free = freeIndicesOf(expr);
  auto own = llvm::filter_to_vector(scope.indices,
                                    [&](unsigned i) { return llvm::is_contained(free, i); });
  Tensor temporary;
  if (expr.kind == Kind::Top) {
    llvm::erase(own, expr.indices[0].number);
    own.push_back(expr.indices[0].number);
    temporary = select(expr, own);
  } else if (expr.findsPlace()) {
    temporary = findPlace(expr, own);
  } else {
    llvm::SaveAndRestore outside(recurring, isGatheredFirst ? Value() : recurring);
    temporary = compute(nextTemporary(), expr, own);
  }
  addInput(scope, expr, temporary, {.map = mapOf(scope, own)});
}

void Translator::addInput(Scope &scope, const Expr &expr, const Tensor &tensor, KernelInput input) {
  std::optional<unsigned> number;
  if (isa<TensorType>(tensor.value.getType())) {
    input = {tensor.name,    tensor.value, tensor.fill,    input.map,
             tensor.entries, input.bounds, input.isGuarded};
    std::vector<KernelInput> &inputs = scope.parts.inputs;
    auto isSame = [&](const KernelInput &other) {
      return other.tensor == input.tensor && other.map == input.map &&
             other.isGuarded == input.isGuarded;
    };
    number = llvm::find_if(inputs, isSame) - inputs.begin();
    if (number == inputs.size())
      inputs.push_back(input);
  }
  scope.reads[&expr] = {number, tensor};
}

Number Translator::evaluate(Scope &scope, const Expr &expr) {
  if (expr.kind == Kind::Literal)
    return arithmetic.literal(expr.literal);
  if (expr.kind == Kind::Index) {
    unsigned number = expr.indices[0].number;
    Value index = scope.kernel ? b.make<ir::IndexOp>(b.getIndexType(), loopOf(scope, number))
                               : scope.point.lookup_or(number, Value(b.index(0)));
    return {b(index).to(b.getI64Type()), {ElementType::I64}};
  }
  if (expr.kind == Kind::Update)
    return updated(scope, expr);
  if (expr.kind != Kind::Call) {
    if (!scope.kernel)
      return loadAtPoint(scope, expr);
    const auto &[input, tensor] = scope.reads[&expr];
    if (input)
      return {scope.kernel.getBody().getArgument(*input), tensor.type};
    bool isOperand = expr.kind == Kind::Access && expr.tensor < program.operandCount;
    return {tensor.value, tensor.type, {}, isOperand ? std::optional(expr.tensor) : std::nullopt};
  }
  if (isGradientFunction(expr))
    return evaluateForGradient(scope, expr);
  SmallVector<Number> arguments;
  for (const Expr &argument : expr.arguments)
    arguments.push_back(evaluate(scope, argument));
  if (expr.name == "stored")
    return stored(expr, arguments);
  if (expr.name == "keep" || expr.name == "only")
    return kept(scope, expr, arguments[0], arguments[1]);
  return call(expr, expr.name, arguments);
}

Number Translator::kept(Scope &scope, const Expr &expr, const Number &condition,
                        const Number &number) {
  // A number is as present as a dense operand's element.
  Presence presence = PresenceAnalysis(scope.kernel).of(number.value);
  bool isSparse = presence.fill != Presence::Fill::None && !presence.where.isNowhere();
  Value fill = isSparse ? fillOf(scope.kernel, number.value) : nullptr;
  isSparse = isSparse && !dependsOnData(fill);
  if (isSparse && expr.name == "only")
    isSparse = isZeroAttribute(presence.constant);
  if (isSparse)
    requireFixedFill(fill, expr);
  else
    fill = b.zero(number.value.getType());
  Val holds = b(arithmetic.convert(condition, {ElementType::Bool}).value);
  Number result{b.make<ir::KeepOp>(fill.getType(), holds, number.value, fill, /*follows=*/isSparse),
                number.type};
  result.operand = number.operand;
  result.hasNegativePower = condition.hasNegativePower;
  if (Value own = number.hasNegativePower)
    result.hasNegativePower =
        condition.hasNegativePower ? (holds & own) | condition.hasNegativePower : holds & own;
  return result;
}

Number Translator::call(const Expr &expr, std::string_view function, ArrayRef<Number> arguments) {
  try {
    return arithmetic.call(function, arguments);
  } catch (const Error &error) {
    program.refuseAt(expr.place, concat("'", function, "' ", error.what()), error.kind());
  }
}

Number Translator::stored(const Expr &expr, ArrayRef<Number> arguments) {
  if (arguments.size() != 1 || expr.arguments[0].kind != Kind::Access ||
      (expr.arguments[0].tensor >= program.operandCount && !isInDerived))
    program.refuseAt(expr.place,
                     "'stored' applies to an element of an input, as in stored(A[i,j])");
  Value element = arguments[0].value;
  return {isa<BlockArgument>(element) ? Value(b.make<ir::StoredOp>(b.getI1Type(), element))
                                      : b.boolean(true),
          {ElementType::Bool}};
}

/// Gives the kernel its `combine` and its start, and returns the term in the reduction's type.
Number Translator::reduce(Scope &scope, const Expr &expr, const Number &term) {
  ValueType type{term.type.element};
  if (expr.name == "sum" || expr.name == "prod")
    type = widened(type);
  if (expr.name == "any" || expr.name == "all")
    type = {ElementType::Bool};
  bool isBool = type.is(ElementClass::Bool);
  StringRef function = llvm::StringSwitch<StringRef>(expr.name)
                           .Cases({"prod", "all"}, "multiply")
                           .Case("min", isBool ? "multiply" : "minimum")
                           .Case("max", isBool ? "add" : "maximum")
                           .Default("add");
  Number converted = arithmetic.convert(term, type);
  ir::KernelOp kernel = scope.kernel;
  kernel.getResult().setType(kernel.getType().clone(converted.value.getType()));
  setCombine(b, kernel, [&](Value element, Value next) {
    return call(expr, function, {{element, type}, {next, type}}).value;
  });
  kernel.getStartMutable().assign(
      b.constant(neutralElement(combiningOp(kernel)), converted.value.getType()));
  kernel.setReassociate(true);
  return converted;
}

void Translator::addLoops(Scope &scope) {
  for (unsigned index : scope.indices)
    scope.parts.indices.push_back(
        {program.indices[index].name, extents[index], signature.indices[index].bound});
}

/// The result has the sizes of the indices in `dimensions`. The builder moves into the body.
void Translator::startKernel(Scope &scope, const std::string &name, ArrayRef<unsigned> dimensions,
                             AffineMap map) {
  Shape shape;
  for (unsigned index : dimensions) {
    shape.push_back(signature.indices[index].exact);
    scope.parts.shape.push_back(extents[index]);
  }
  scope.parts.name = name;
  scope.parts.map = map;
  scope.parts.type = RankedTensorType::get(shape, b.getI1Type());
  scope.kernel = createKernel(b, b.getLoc(), scope.parts);
  b.setInsertionPointToEnd(&scope.kernel.getBody());
}

void Translator::endBody(Scope &scope, Value term) {
  b.make<ir::YieldOp>(term);
  b.setInsertionPointAfter(scope.kernel);
  scope.kernel.getResult().setType(scope.kernel.getType().clone(term.getType()));
}

Number Translator::startTerm(Scope &scope, const std::string &name, const Expr &term,
                             Indices subscripts) {
  addLoops(scope);
  addInputs(scope, term);
  startKernel(scope, name, subscripts, mapOf(scope, subscripts));
  return evaluate(scope, term);
}

Tensor Translator::compute(const std::string &name, const Expr &expr, Indices subscripts,
                           std::optional<size_t> result) {
  Scope scope;
  scope.indices.insert_range(subscripts);
  bool isDiagonal = scope.indices.size() < subscripts.size();
  bool reduces = expr.kind == Kind::Reduction && !expr.findsPlace() && !isDiagonal;
  const Expr &term = reduces ? expr.arguments.front() : expr;
  if (reduces)
    for (const IndexUse &index : expr.indices)
      scope.indices.insert(index.number);
  Number written = startTerm(scope, name, term, subscripts);
  Number value = reduces ? reduce(scope, expr, written) : written;
  endBody(scope, value.value);

  ir::KernelOp kernel = scope.kernel;
  if (joinsSweep(scope, written, term.place))
    return {name, kernel, b.zero(value.value.getType()), {value.type.element}};
  // Off a diagonal the result is zero, whatever the term's own fill.
  if (isDiagonal)
    kernel.getStartMutable().assign(b.zero(value.value.getType()));
  else if (!reduces)
    deriveFill(kernel);
  Tensor tensor = complete(kernel, value.type.element, result);
  checks.forbidNegativePower(kernel, written.hasNegativePower, term.place);
  return tensor;
}

} // namespace tenuis::notation
