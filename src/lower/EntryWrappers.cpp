// Lets callers outside MLIR pass and receive a sparse tensor as its arrays.
//
// Ensures: each public function with a sparse argument or result is private and has the prefix
// `_internal_`. A wrapper has its name, and takes the arrays of each argument, followed by the
// arrays to fill for each result unless the result's own buffers are returned.

#include "dialect/SparseTensor.h"
#include "format/StorageLayout.h"
#include "lower/Stages.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tenuis {

using namespace mlir;

namespace {

bool hasEncoding(Type type) { return sparse::encodingOf(type) != nullptr; }

/// Adds a block argument for each of the type's arrays, in the order of `assemble`.
SmallVector<Value> addArrays(Block &block, Type type, Location at) {
  auto tensor = cast<RankedTensorType>(type);
  sparse::EncodingAttr attribute = sparse::encodingOf(type);
  Encoding encoding = attribute.getFormat();
  StorageLayout layout(encoding);
  SmallVector<Value> arrays;
  for (const Field &field : layout.fields()) {
    Shape shape = encoding.map.levelShape(tensor.getShape());
    shape.resize(encoding.batchRank());
    shape.push_back(dynamicSize);
    if (field.interleaved > 1)
      shape.push_back(field.interleaved);
    Type element = field.kind == FieldKind::Positions     ? attribute.getPositionType()
                   : field.kind == FieldKind::Coordinates ? attribute.getCoordinateType()
                                                          : tensor.getElementType();
    arrays.push_back(block.addArgument(RankedTensorType::get(shape, element), at));
  }
  return arrays;
}

Value receive(ImplicitLocOpBuilder &b, Type type) {
  if (!hasEncoding(type))
    return b.getBlock()->addArgument(type, b.getLoc());
  SmallVector<Value> levels = addArrays(*b.getBlock(), type, b.getLoc());
  Value values = levels.pop_back_val();
  return sparse::AssembleOp::create(b, type, levels, values);
}

SmallVector<Value> copiedArrays(ImplicitLocOpBuilder &b, Value tensor) {
  SmallVector<Value> operands = addArrays(*b.getBlock(), tensor.getType(), b.getLoc());
  size_t count = operands.size();
  auto types = llvm::to_vector(ValueRange(operands).getTypes());
  types.append(count, b.getIndexType());
  operands.insert(operands.begin(), tensor);
  return llvm::to_vector_of<Value>(
      sparse::DisassembleOp::create(b, types, operands)->getResults().take_front(count));
}

SmallVector<Value> ownBuffers(ImplicitLocOpBuilder &b, Value tensor) {
  StorageLayout layout(sparse::encodingOf(tensor.getType()).getFormat());
  return llvm::map_to_vector(layout.fields(), [&](const Field &field) -> Value {
    if (field.kind == FieldKind::Values)
      return sparse::ValuesOp::create(b, tensor);
    if (field.kind == FieldKind::Positions)
      return sparse::PositionsOp::create(b, tensor, field.level);
    if (field.interleaved > 1)
      return sparse::CoordinatesBufferOp::create(b, tensor);
    return sparse::CoordinatesOp::create(b, tensor, field.level);
  });
}

void wrap(func::FuncOp function, bool directOut) {
  for (Type type : function.getArgumentTypes())
    if (hasEncoding(type) && !cast<ShapedType>(type).hasStaticShape())
      refuse("a sparse argument needs a static shape, since its arrays do not give one");
  Operation *scope = function->getParentOp();
  ImplicitLocOpBuilder b(function.getLoc(), function);
  StringAttr name = function.getSymNameAttr();
  StringAttr inner = b.getStringAttr("_internal_" + name.getValue());
  if (SymbolTable::lookupSymbolIn(scope, inner))
    refuse("the name '", inner.str(), "' is needed for the wrapped function, but is taken");
  if (failed(SymbolTable::replaceAllSymbolUses(function, inner, scope)))
    refuse("the function's callers cannot all be found");
  function.setSymNameAttr(inner);
  function.setPrivate();

  auto wrapper = func::FuncOp::create(b, name.getValue(), b.getFunctionType({}, {}));
  StringRef cInterface = LLVM::LLVMDialect::getEmitCWrapperAttrName();
  if (Attribute request = function->removeAttr(cInterface))
    wrapper->setAttr(cInterface, request);
  b.setInsertionPointToEnd(wrapper.addEntryBlock());
  SmallVector<Value> arguments, results;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(receive(b, type));
  for (Value result : func::CallOp::create(b, function, arguments).getResults()) {
    if (hasEncoding(result.getType()))
      results.append(directOut ? ownBuffers(b, result) : copiedArrays(b, result));
    else
      results.push_back(result);
  }
  func::ReturnOp::create(b, results);
  wrapper.setType(b.getFunctionType(b.getBlock()->getArgumentTypes(), ValueRange(results)));
}

} // namespace

LogicalResult wrapEntryPoints(ModuleOp module, const CompileOptions &options) {
  auto needsWrapper = [](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    return function && !function.isPrivate() &&
           (llvm::any_of(function.getArgumentTypes(), hasEncoding) ||
            llvm::any_of(function.getResultTypes(), hasEncoding));
  };
  return rewriteEach(module, needsWrapper,
                     [&](Operation *op) { wrap(cast<func::FuncOp>(op), options.directOut); });
}

} // namespace tenuis
