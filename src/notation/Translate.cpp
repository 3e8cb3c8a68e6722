// The function around the kernels: how it opens its operands, and hands over its results.

#include "notation/Translator.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "plan/Presence.h"
#include "plan/Result.h"

namespace tenuis::notation {

using namespace mlir;

Translator::Translator(const Program &program, const Signature &signature, AssumedTypes &assumed,
                       func::ReturnOp end)
    : program(program), signature(signature), assumed(assumed), b(end), arithmetic(b),
      checks(program), results(program.results.size()),
      requestedEncodings(signature.resultEncodings) {
  Value argument = end->getBlock()->getArgument(0);
  words = view(argument, b.getIndexType(), b.index(std::numeric_limits<int32_t>::max()));
}

std::optional<Interface> Translator::run() {
  for (auto [name, type] : llvm::zip(program.tensors, signature.operands))
    tensors.push_back(openOperand(name.name, type));
  noteVariedOperands();
  for (const IndexSize &size : signature.indices) {
    Value own = known(size.exact, nextWord());
    extents.push_back(size.sameAs ? extents[*size.sameAs] : own);
  }
  Operation *lastOfPrologue = b.getInsertionPoint()->getPrevNode();
  // What the operands alone can show to be wrong is found before anything is written.
  auto check = [&](const Statement &statement, bool isLate) {
    for (const RangeCheck &range : rangeChecksOf(program, statement))
      if (range.isLate == isLate)
        checkRange(range);
    walk(statement.value, [&](const Expr &expr) {
      if (expr.kind == Kind::Top && (expr.arguments[1].tensor >= program.operandCount) == isLate)
        checkCount(expr);
    });
  };
  for (const Statement &statement : program.statements)
    check(statement, /*isLate=*/false);
  for (const Statement &statement : program.statements) {
    check(statement, /*isLate=*/true);
    std::optional<Tensor> tensor = translate(statement);
    if (!tensor)
      return std::nullopt;
    tensors.push_back(*tensor);
  }
  checks.report(b);
  return finish(lastOfPrologue);
}

std::optional<Tensor> Translator::translate(const Statement &statement) {
  std::optional<size_t> result = program.resultNumber(statement.target.tensor);
  isInDerived = statement.isDerived;
  if (statement.recurs)
    return recur(statement);
  if (statement.isDerived)
    return computeDerived(statement, result);
  if (std::optional<Tensor> updated = scatterInPlace(statement.value, result))
    return updated;
  return compute(statement.target.name, statement.value, plainIndices(statement.target), result);
}

Type Translator::typeOf(ElementType type) { return mlirTypeOf(b.getContext(), type); }

Val Translator::nextWord() { return b.load(words, b.index(wordsRead++)); }

Val Translator::known(int64_t size, Val otherwise) {
  return size == dynamicSize ? otherwise : b.index(size);
}

Value Translator::nextPointer() {
  return b.make<LLVM::IntToPtrOp>(pointerType(b), nextWord().to(b.getI64Type()));
}

Value Translator::view(Value address, Type element, Val count) {
  return b.make<ir::ViewOp>(MemRefType::get(ShapedType::kDynamic, element), nullPointer(b), address,
                            count);
}

Value Translator::loadFrom(Value address, Type element) {
  return b.load(view(address, element, b.index(1)), b.index(0));
}

Tensor Translator::openOperand(const std::string &name, const OperandType &operand) {
  Type element = typeOf(operand.type.element);
  auto type = RankedTensorType::get(operand.shape, element);
  Tensor tensor{name, nullptr, b.zero(element), operand.type, operand.entries};
  Value address = nextPointer();
  if (operand.encoding) {
    tensor.value = b.make<ir::OpenOp>(
        type.cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), *operand.encoding)),
        address, operand.patternOf ? tensors[*operand.patternOf].value : Value());
    Value fill = nextPointer();
    tensor.fill = operand.fill ? arithmetic.literal(*operand.fill).value : loadFrom(fill, element);
    return tensor;
  }
  SmallVector<Value> sizes, strides;
  for (int64_t size : operand.shape)
    sizes.push_back(known(size, nextWord()));
  for (unsigned dimension = 0; dimension < sizes.size(); ++dimension)
    strides.push_back(known(dimension == operand.adjacentDimension ? 1 : dynamicSize, nextWord()));
  tensor.value = sizes.empty()
                     ? loadFrom(address, element)
                     : tensorOver(b, view(address, element, b.index(0)), type, sizes,
                                  operand.isRowMajor ? ValueRange() : ValueRange(strides));
  return tensor;
}

Tensor Translator::complete(ir::KernelOp kernel, ElementType type, std::optional<size_t> result) {
  ir::KernelOp returned = result ? kernelToReturn(kernel, *result) : nullptr;
  if (result)
    results[*result] = {returned, returned, type};
  if (kernel != returned) {
    setResultEncoding(kernel, chooseResultEncoding(kernel), signature.hasWidePositions);
    unreturned.push_back(kernel);
  }
  Tensor tensor{KernelParts::of(kernel).name, kernel, kernel.getStart(), {type}};
  if (!isSparse(kernel.getType()))
    tensor.fill = b.zero(typeOf(type));
  if (kernel.getType().getRank() == 0 && (!result || isReadLater(*result)))
    computedNumbers.insert(tensor.value = b.load(DenseView::of(b, kernel).buffer, b.index(0)));
  return tensor;
}

Tensor Translator::completeInPlace(ir::KernelOp first, Value last, ElementType type,
                                   std::optional<size_t> result) {
  if (result)
    results[*result] = {first, last, type};
  else
    unreturned.push_back(last);
  return {KernelParts::of(first).name, last, first.getStart(), {type}};
}

bool Translator::isReadLater(size_t result) const {
  bool isRead = false;
  for (const Statement &statement : program.statements)
    walk(statement.value, [&](const Expr &expr) {
      isRead |= expr.kind == Kind::Access && expr.tensor == program.results[result];
    });
  return isRead;
}

/// Gives the kernel the form that the caller is to get. Returning a tensor must not change what
/// later statements make of it, so if they need another form, a copy of the kernel is returned.
ir::KernelOp Translator::kernelToReturn(ir::KernelOp kernel, size_t result) {
  const std::optional<Encoding> &requested = requestedEncodings[result];
  bool storesAll = dependsOnData(kernel.getStart()) || dependsOn(kernel.getStart(), variedNumbers);
  auto hasOtherFormat = [&] {
    return encodingFor(kernel, requested) != chooseResultEncoding(kernel);
  };
  if (isReadLater(result) && (storesAll || hasOtherFormat()))
    kernel = cast<ir::KernelOp>(b.clone(*kernel));
  if (storesAll)
    storeEverywhere(kernel);
  setResultEncoding(kernel, encodingFor(kernel, requested), signature.hasWidePositions);
  return kernel;
}

void Translator::storeEverywhere(ir::KernelOp kernel) {
  Value term = kernel.getTermValue();
  kernel.getBody().getTerminator()->setOperands(term);
  kernel.getStartMutable().assign(b.zero(term.getType()));
}

bool Translator::dependsOn(Value fill, const llvm::DenseSet<Value> &numbers) {
  llvm::SetVector<Value> sources;
  sources.insert(fill);
  for (size_t next = 0; next < sources.size(); ++next)
    if (Operation *op = sources[next].getDefiningOp())
      sources.insert_range(op->getOperands());
  return llvm::any_of(sources, [&](Value source) { return numbers.contains(source); });
}

/// A request that states no widths leaves them free, so that an operand's pattern can be shared.
Encoding Translator::encodingFor(ir::KernelOp kernel, const std::optional<Encoding> &requested) {
  Encoding natural = chooseResultEncoding(kernel);
  if (!requested)
    return natural;
  bool isNatural = requested->map == natural.map && requested->levelTypes == natural.levelTypes &&
                   !requested->positionWidth && !requested->coordinateWidth;
  return isNatural ? natural : *requested;
}

void Translator::handOver(Value sparse, Value fill) {
  Value handle = giveToRuntime(b, RUNTIME(tenuis_try_keep), sparse);
  b.store(b.make<LLVM::PtrToIntOp>(b.getI64Type(), handle),
          view(nextPointer(), b.getI64Type(), b.index(1)), b.index(0));
  b.store(fill, view(nextPointer(), fill.getType(), b.index(1)), b.index(0));
}

/// The caller's buffer is opened before all kernels, so that they can be moved.
void Translator::giveDestination(ir::KernelOp dense, Operation *lastOfPrologue) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfter(lastOfPrologue);
  Value buffer = view(nextPointer(), dense.getType().getElementType(), b.index(0));
  dense.getDestinationMutable().assign(tensorOver(b, buffer, dense.getType(), dense.getShape()));
}

Interface Translator::finish(Operation *lastOfPrologue) {
  Interface interface{.narrowings = arithmetic.narrowings};
  for (auto [kernel, tensor, type] : results) {
    sparse::EncodingAttr encoding = sparse::encodingOf(kernel.getType());
    interface.results.push_back({type, /*isSparse=*/bool(encoding)});
    interface.encodings.push_back(encoding ? encoding.getFormat()
                                           : Encoding::dense(kernel.getType().getRank()));
    if (encoding)
      handOver(tensor, kernel.getStart());
    else
      giveDestination(kernel, lastOfPrologue);
  }
  for (Value temporary : unreturned)
    b.make<bufferization::DeallocTensorOp>(temporary);
  return interface;
}

Interface translate(const Program &program, const Signature &signature, ModuleOp module,
                    StringRef name) {
  for (AssumedTypes assumed;; module.getBody()->clear()) {
    OpBuilder b = OpBuilder::atBlockEnd(module.getBody());
    Type words = LLVM::LLVMPointerType::get(b.getContext());
    auto function = func::FuncOp::create(b, module.getLoc(), name, b.getFunctionType(words, {}));
    b.setInsertionPointToEnd(function.addEntryBlock());
    Translator translator(program, signature, assumed, func::ReturnOp::create(b, module.getLoc()));
    if (std::optional<Interface> interface = translator.run())
      return *interface;
  }
}

} // namespace tenuis::notation
