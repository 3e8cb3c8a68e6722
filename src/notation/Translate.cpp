// Each statement is a kernel, and so is each reduction inside an expression. An update of some
// elements, such as P[i,i] += d[i], first scatters its terms into a sparse tensor of P's shape.

#include "notation/Translate.h"

#include "dialect/ElementTypes.h"
#include "dialect/KernelBuilder.h"
#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "notation/Checks.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "plan/Result.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tenuis::notation {

using namespace mlir;
using Kind = Expr::Kind;

namespace {

/// An operand or a result. One of rank 0 is a number, which every kernel may use as it is.
struct Tensor {
  std::string name;
  Value value, fill;
  ValueType type;
  int64_t entries = -1;
};

/// The indices of an expression that no reduction inside it binds, in order of first use.
void findFree(const Expr &expr, llvm::SetVector<unsigned> &free) {
  for (const Subscript &subscript : expr.subscripts)
    for (const Subscript::Term &term : subscript.terms)
      free.insert(term.index.number);
  for (const Expr &argument : expr.arguments)
    findFree(argument, free);
  for (const IndexUse &index : expr.indices) {
    if (expr.kind == Kind::Index)
      free.insert(index.number);
    else
      free.remove(index.number);
  }
}

SmallVector<unsigned> plainIndices(const Expr &access) {
  return llvm::map_to_vector(access.subscripts, [](const Subscript &subscript) {
    return subscript.terms.front().index.number;
  });
}

class Translator {
public:
  Translator(const Program &program, const Signature &signature, func::ReturnOp end)
      : program(program), signature(signature), b(end), arithmetic(b), checks(program),
        results(program.results.size()) {
    Value argument = end->getBlock()->getArgument(0);
    words = view(argument, b.getIndexType(), b.index(std::numeric_limits<int32_t>::max()));
  }

  Interface run() {
    for (auto [name, type] : llvm::zip(program.tensors, signature.operands))
      tensors.push_back(openOperand(name.name, type));
    for (const IndexSize &size : signature.indices) {
      Value own = known(size.exact, nextWord());
      extents.push_back(size.sameAs ? extents[*size.sameAs] : own);
    }
    Operation *lastOfPrologue = b.getInsertionPoint()->getPrevNode();
    for (const Statement &statement : program.statements)
      tensors.push_back(compute(statement.target.name, statement.value,
                                plainIndices(statement.target),
                                program.resultNumber(statement.target.tensor)));
    checks.report(b);
    return finish(lastOfPrologue);
  }

private:
  struct Result {
    ir::KernelOp kernel;
    ElementType type;
  };

  /// The kernel whose body is being built.
  struct Scope {
    llvm::SetVector<unsigned> indices;
    KernelParts parts;
    /// What each access and inner reduction reads: an input's number, or a number.
    DenseMap<const Expr *, std::pair<std::optional<unsigned>, Tensor>> reads;
    ir::KernelOp kernel;
  };

  Type typeOf(ElementType type) { return mlirTypeOf(b.getContext(), type); }
  Val nextWord() { return b.load(words, b.index(wordsRead++)); }
  Val known(int64_t size, Val otherwise) { return size == dynamicSize ? otherwise : b.index(size); }
  Value nextPointer() {
    return b.make<LLVM::IntToPtrOp>(pointerType(b), nextWord().to(b.getI64Type()));
  }
  Value view(Value address, Type element, Val count) {
    return b.make<ir::ViewOp>(MemRefType::get(ShapedType::kDynamic, element), nullPointer(b),
                              address, count);
  }
  Value loadFrom(Value address, Type element) {
    return b.load(view(address, element, b.index(1)), b.index(0));
  }

  Tensor openOperand(const std::string &name, const OperandType &operand) {
    Type element = typeOf(operand.type.element);
    auto type = RankedTensorType::get(operand.shape, element);
    Tensor tensor{name, nullptr, b.zero(element), operand.type, operand.entries};
    Value address = nextPointer();
    if (operand.encoding) {
      tensor.value = b.make<ir::OpenOp>(
          type.cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), *operand.encoding)),
          address, operand.patternOf ? tensors[*operand.patternOf].value : Value());
      Value fill = nextPointer();
      tensor.fill =
          operand.fill ? arithmetic.literal(*operand.fill).value : loadFrom(fill, element);
      return tensor;
    }
    SmallVector<Value> sizes, strides;
    for (int64_t size : operand.shape)
      sizes.push_back(known(size, nextWord()));
    for (unsigned dimension = 0; dimension < sizes.size(); ++dimension)
      strides.push_back(
          known(dimension == operand.adjacentDimension ? 1 : dynamicSize, nextWord()));
    tensor.value = sizes.empty()
                       ? loadFrom(address, element)
                       : tensorOver(b, view(address, element, b.index(0)), type, sizes,
                                    operand.isRowMajor ? ValueRange() : ValueRange(strides));
    return tensor;
  }

  AffineMap mapOf(const Scope &scope, ArrayRef<Subscript> subscripts) {
    SmallVector<AffineExpr> results;
    for (const Subscript &subscript : subscripts) {
      AffineExpr &sum = results.emplace_back(b.getAffineConstantExpr(subscript.constant));
      for (const auto &[index, coefficient] : subscript.terms)
        sum = b.getAffineDimExpr(loopOf(scope, index.number)) * coefficient + sum;
    }
    return AffineMap::get(scope.indices.size(), 0, results, b.getContext());
  }

  AffineMap mapOf(const Scope &scope, ArrayRef<unsigned> indices) {
    auto loops = llvm::map_to_vector(indices, [&](unsigned index) { return loopOf(scope, index); });
    return AffineMap::getMultiDimMapWithTargets(scope.indices.size(), loops, b.getContext());
  }

  static unsigned loopOf(const Scope &scope, unsigned index) {
    return llvm::find(scope.indices, index) - scope.indices.begin();
  }

  /// Makes each access an input of the kernel, and computes each inner reduction first.
  void addInputs(Scope &scope, const Expr &expr) {
    if (expr.kind == Kind::Update) {
      const Expr &whole = expr.arguments.front();
      addInputs(scope, whole);
      return addInput(scope, expr, scatter(expr), mapOf(scope, whole.subscripts));
    }
    if (expr.kind != Kind::Access && expr.kind != Kind::Reduction) {
      for (const Expr &argument : expr.arguments)
        addInputs(scope, argument);
      return;
    }
    llvm::SetVector<unsigned> free;
    findFree(expr, free);
    // In the order of this kernel's loops, so that it can walk the temporary as it is stored.
    auto kept = llvm::filter_to_vector(scope.indices, [&](unsigned i) { return free.contains(i); });
    if (expr.kind == Kind::Access)
      addInput(scope, expr, tensors[expr.tensor], mapOf(scope, expr.subscripts));
    else
      addInput(scope, expr, compute(concat("t", ++temporaries), expr, kept), mapOf(scope, kept));
  }

  static void addInput(Scope &scope, const Expr &expr, const Tensor &tensor, AffineMap map) {
    std::optional<unsigned> number;
    if (isa<TensorType>(tensor.value.getType())) {
      std::vector<KernelInput> &inputs = scope.parts.inputs;
      number = llvm::find_if(inputs,
                             [&](const KernelInput &input) {
                               return input.tensor == tensor.value && input.map == map;
                             }) -
               inputs.begin();
      if (number == inputs.size())
        inputs.push_back({tensor.name, tensor.value, tensor.fill, map, tensor.entries});
    }
    scope.reads[&expr] = {number, tensor};
  }

  Number evaluate(Scope &scope, const Expr &expr) {
    if (expr.kind == Kind::Literal)
      return arithmetic.literal(expr.literal);
    if (expr.kind == Kind::Index) {
      Value index = b.make<ir::IndexOp>(b.getIndexType(), loopOf(scope, expr.indices[0].number));
      return {b(index).to(b.getI64Type()), {ElementType::I64}};
    }
    if (expr.kind == Kind::Update)
      return updated(scope, expr);
    if (expr.kind != Kind::Call) {
      const auto &[input, tensor] = scope.reads.at(&expr);
      if (input)
        return {scope.kernel.getBody().getArgument(*input), tensor.type};
      bool isOperand = expr.kind == Kind::Access && expr.tensor < program.operandCount;
      return {tensor.value, tensor.type, {}, isOperand ? std::optional(expr.tensor) : std::nullopt};
    }
    SmallVector<Number> arguments;
    for (const Expr &argument : expr.arguments)
      arguments.push_back(evaluate(scope, argument));
    if (expr.name == "stored")
      return stored(expr, arguments);
    return call(expr, expr.name, arguments);
  }

  Number call(const Expr &expr, std::string_view function, ArrayRef<Number> arguments) {
    try {
      return arithmetic.call(function, arguments);
    } catch (const Error &error) {
      program.refuseAt(expr.place, concat("'", function, "' ", error.what()), error.kind());
    }
  }

  /// An element that no term reached is passed on untouched, down to the sign of a zero.
  Number updated(Scope &scope, const Expr &update) {
    const auto &[input, terms] = scope.reads.at(&update);
    Number old = evaluate(scope, update.arguments.front());
    Number term{scope.kernel.getBody().getArgument(*input), terms.type};
    Number isReached{b.make<ir::StoredOp>(b.getI1Type(), term.value), {ElementType::Bool}};
    return call(update, "where", {isReached, call(update, update.name, {old, term}), old});
  }

  /// The terms of an update, each where the left side puts it. Those that meet add up.
  Tensor scatter(const Expr &update) {
    const Expr &whole = update.arguments[0], &left = update.arguments[1];
    const Expr &right = update.arguments[2];
    Scope scope;
    findFree(left, scope.indices);
    addLoops(scope);
    addInputs(scope, right);
    SmallVector<unsigned> dimensions = plainIndices(whole);
    startKernel(scope, concat(whole.name, "_change"), dimensions, mapOf(scope, left.subscripts));

    Number term = evaluate(scope, right);
    const Tensor &old = tensors[whole.tensor];
    // Adding a zero promotes the term, and refuses a number that does not fit, as the update would.
    Number zero = arithmetic.literal(Scalar(old.type.element), /*isWeak=*/false);
    ValueType type = call(update, update.name, {zero, term}).type;
    endBody(scope, arithmetic.convert(term, type).value);
    ir::KernelOp kernel = scope.kernel;
    kernel.getStartMutable().assign(b.zero(typeOf(type.element)));
    setCombine(b, kernel, [&](Value sum, Value next) { return addNumbers(b, sum, next); });
    kernel.setReassociate(true);
    kernel.getResult().setType(kernel.getType().cloneWithEncoding(
        sparse::EncodingAttr::get(b.getContext(), encodingOfChange(old, dimensions))));
    checks.forbidNegativePower(kernel, term.hasNegativePower, right.place);
    unreturned.push_back(kernel);
    return {scope.parts.name, kernel, kernel.getStart(), type};
  }

  /// The tensor's own, so that the two merge as they are stored and the result keeps that format.
  Encoding encodingOfChange(const Tensor &tensor, ArrayRef<unsigned> dimensions) const {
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

  Number stored(const Expr &expr, ArrayRef<Number> arguments) {
    if (arguments.size() != 1 || expr.arguments[0].kind != Kind::Access ||
        expr.arguments[0].tensor >= program.operandCount)
      program.refuseAt(expr.place,
                       "'stored' applies to an element of an input, as in stored(A[i,j])");
    Value element = arguments[0].value;
    return {isa<BlockArgument>(element) ? Value(b.make<ir::StoredOp>(b.getI1Type(), element))
                                        : b.boolean(true),
            {ElementType::Bool}};
  }

  /// Gives the kernel its `combine` and its start, and returns the term in the reduction's type.
  Number reduce(Scope &scope, const Expr &expr, const Number &term) {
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

  void addLoops(Scope &scope) {
    for (unsigned index : scope.indices)
      scope.parts.indices.push_back(
          {program.indices[index].name, extents[index], signature.indices[index].bound});
  }

  /// The result has the sizes of the indices in `dimensions`. The builder moves into the body.
  void startKernel(Scope &scope, const std::string &name, ArrayRef<unsigned> dimensions,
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

  void endBody(Scope &scope, Value term) {
    b.make<ir::YieldOp>(term);
    b.setInsertionPointAfter(scope.kernel);
    scope.kernel.getResult().setType(scope.kernel.getType().clone(term.getType()));
  }

  /// `result` is its place among the program's results, if it is one.
  Tensor compute(const std::string &name, const Expr &expr, ArrayRef<unsigned> subscripts,
                 std::optional<size_t> result = {}) {
    bool isDiagonal =
        llvm::SetVector<unsigned>(llvm::from_range, subscripts).size() < subscripts.size();
    bool reduces = expr.kind == Kind::Reduction && !isDiagonal;
    const Expr &term = reduces ? expr.arguments.front() : expr;
    Scope scope;
    scope.indices.insert_range(subscripts);
    if (reduces)
      for (const IndexUse &index : expr.indices)
        scope.indices.insert(index.number);
    addLoops(scope);
    addInputs(scope, term);
    startKernel(scope, name, subscripts, mapOf(scope, subscripts));

    ir::KernelOp kernel = scope.kernel;
    Number value = evaluate(scope, term);
    Value hasNegativePower = value.hasNegativePower;
    if (reduces)
      value = reduce(scope, expr, value);
    endBody(scope, value.value);
    // Off a diagonal the result is zero, whatever the term's own fill.
    if (isDiagonal)
      kernel.getStartMutable().assign(b.zero(value.value.getType()));
    else if (!reduces)
      deriveFill(kernel);
    ir::KernelOp returned = result ? kernelToReturn(kernel, *result) : nullptr;
    if (result)
      results[*result] = {returned, value.type.element};
    if (kernel != returned) {
      setResultEncoding(kernel, chooseResultEncoding(kernel), signature.hasWidePositions);
      unreturned.push_back(kernel);
    }
    checks.forbidNegativePower(kernel, hasNegativePower, term.place);

    Tensor tensor{name, kernel, kernel.getStart(), {value.type.element}};
    if (!isSparse(kernel.getType()))
      tensor.fill = b.zero(value.value.getType());
    if (subscripts.empty() && (!result || isReadLater(*result)))
      computedNumbers.insert(tensor.value = b.load(DenseView::of(b, kernel).buffer, b.index(0)));
    return tensor;
  }

  bool isReadLater(size_t result) const {
    bool isRead = false;
    for (const Statement &statement : program.statements)
      walk(statement.value, [&](const Expr &expr) {
        isRead |= expr.kind == Kind::Access && expr.tensor == program.results[result];
      });
    return isRead;
  }

  /// Gives the kernel the form that the caller is to get. Returning a tensor must not change what
  /// later statements make of it, so if they need another form, a copy of the kernel is returned.
  ir::KernelOp kernelToReturn(ir::KernelOp kernel, size_t result) {
    const std::optional<Encoding> &requested = signature.resultEncodings[result];
    bool storesAll = dependsOnData(kernel.getStart());
    auto hasOtherFormat = [&] {
      return encodingFor(kernel, requested) != chooseResultEncoding(kernel);
    };
    if (isReadLater(result) && (storesAll || hasOtherFormat()))
      kernel = cast<ir::KernelOp>(b.clone(*kernel));
    if (storesAll) {
      Value term = kernel.getTermValue();
      kernel.getBody().getTerminator()->setOperands(term);
      kernel.getStartMutable().assign(b.zero(term.getType()));
    }
    setResultEncoding(kernel, encodingFor(kernel, requested), signature.hasWidePositions);
    return kernel;
  }

  /// A temporary may have such a fill, but a result then stores every entry.
  bool dependsOnData(Value fill) const {
    llvm::SetVector<Value> sources;
    sources.insert(fill);
    for (size_t next = 0; next < sources.size(); ++next)
      if (Operation *op = sources[next].getDefiningOp())
        sources.insert_range(op->getOperands());
    return llvm::any_of(sources, [&](Value source) { return computedNumbers.contains(source); });
  }

  /// A request that states no widths leaves them free, so that an operand's pattern can be shared.
  static Encoding encodingFor(ir::KernelOp kernel, const std::optional<Encoding> &requested) {
    Encoding natural = chooseResultEncoding(kernel);
    if (!requested)
      return natural;
    bool isNatural = requested->map == natural.map && requested->levelTypes == natural.levelTypes &&
                     !requested->positionWidth && !requested->coordinateWidth;
    return isNatural ? natural : *requested;
  }

  void handOver(ir::KernelOp sparse) {
    Value handle = giveToRuntime(b, RUNTIME(tenuis_try_keep), sparse.getResult());
    b.store(b.make<LLVM::PtrToIntOp>(b.getI64Type(), handle),
            view(nextPointer(), b.getI64Type(), b.index(1)), b.index(0));
    b.store(sparse.getStart(), view(nextPointer(), sparse.getType().getElementType(), b.index(1)),
            b.index(0));
  }

  /// The caller's buffer is opened before all kernels, so that they can be moved.
  void giveDestination(ir::KernelOp dense, Operation *lastOfPrologue) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfter(lastOfPrologue);
    Value buffer = view(nextPointer(), dense.getType().getElementType(), b.index(0));
    dense.getDestinationMutable().assign(tensorOver(b, buffer, dense.getType(), dense.getShape()));
  }

  Interface finish(Operation *lastOfPrologue) {
    Interface interface{.narrowings = arithmetic.narrowings};
    for (auto [kernel, type] : results) {
      sparse::EncodingAttr encoding = sparse::encodingOf(kernel.getType());
      interface.results.push_back({type, /*isSparse=*/bool(encoding)});
      interface.encodings.push_back(encoding ? encoding.getFormat()
                                             : Encoding::dense(kernel.getType().getRank()));
      if (encoding)
        handOver(kernel);
      else
        giveDestination(kernel, lastOfPrologue);
    }
    for (ir::KernelOp temporary : unreturned)
      b.make<bufferization::DeallocTensorOp>(temporary);
    return interface;
  }

  const Program &program;
  const Signature &signature;
  Builder b;
  Arithmetic arithmetic;
  Checks checks;
  std::vector<Result> results;
  Value words;
  int64_t wordsRead = 0;
  int temporaries = 0;
  std::vector<Tensor> tensors;
  SmallVector<Value> extents;
  SmallVector<ir::KernelOp> unreturned;
  DenseSet<Value> computedNumbers;
};

} // namespace

Interface translate(const Program &program, const Signature &signature, ModuleOp module,
                    StringRef name) {
  OpBuilder b = OpBuilder::atBlockEnd(module.getBody());
  Type words = LLVM::LLVMPointerType::get(b.getContext());
  auto function = func::FuncOp::create(b, module.getLoc(), name, b.getFunctionType(words, {}));
  b.setInsertionPointToEnd(function.addEntryBlock());
  return Translator(program, signature, func::ReturnOp::create(b, module.getLoc())).run();
}

} // namespace tenuis::notation
