// The runtime lowering: each sparse tensor becomes a handle to a `Storage` that the runtime owns.
//
// Ops that make, change or free a tensor become calls. An op that only reads one borrows its
// buffers on the spot and is lowered as in direct code generation, so loops read memory directly
// and both lowerings share one meaning. A slice is such a borrowed view throughout.
//
// Expects and ensures what direct code generation does.

#include "dialect/Tenuis.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "lower/Fields.h"
#include "lower/Stages.h"
#include "lower/StructuralConversion.h"
#include "lower/Workspace.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

using Results = SmallVector<Value>;

bool becomesHandle(Type type) {
  sparse::EncodingAttr encoding = sparse::encodingOf(type);
  return encoding && !encoding.isSlice();
}

/// Null for a tensor that is a view.
Value handleOf(Value tensor) {
  auto cast = tensor.getDefiningOp<UnrealizedConversionCastOp>();
  return cast && becomesHandle(tensor.getType()) ? cast.getOperand(0) : nullptr;
}

/// Each method gives the values that replace the op's results, or nothing to leave the op alone.
class OpConversion {
public:
  using Outcome = std::optional<Results>;

  OpConversion(Operation *op, const CompileOptions &options) : b(op), options(options) {}

  Outcome convert(tensor::EmptyOp op) { return empty(op.getType(), op.getDynamicSizes(), {}); }

  Outcome convert(bufferization::AllocTensorOp op) {
    if (op.getCopy())
      return copy(op.getType(), op.getCopy());
    return empty(op.getType(), op.getDynamicSizes(), op.getSizeHint());
  }

  Outcome convert(sparse::AssembleOp op) { return copy(op.getType(), b.clone(*op)->getResult(0)); }

  Outcome convert(bufferization::DeallocTensorOp op) {
    if (Value handle = handleOf(op.getTensor()); handle && options.freeSparseTensors)
      callRuntime(b, RUNTIME(tenuis_rt_release), handle);
    return Results();
  }

  Outcome convert(ir::OpenOp op) { return as(op.getType(), op.getHandle()); }
  Outcome convert(sparse::ReinterpretMapOp op) { return retyped(op.getSource(), op.getType()); }
  Outcome convert(ir::RetypeOp op) { return retyped(op.getSource(), op.getType()); }

  Outcome convert(tensor::CastOp op) {
    if (sparse::encodingOf(op.getType()) != sparse::encodingOf(op.getSource().getType()))
      return std::nullopt;
    return retyped(op.getSource(), op.getType());
  }

  Outcome convert(arith::SelectOp op) {
    Value first = handleOf(op.getTrueValue()), second = handleOf(op.getFalseValue());
    if (!first || !second)
      return std::nullopt;
    return as(op.getType(), b.make<LLVM::SelectOp>(op.getCondition(), first, second));
  }

  Outcome convert(ir::CallOp op) {
    if (!op.getGives())
      return std::nullopt;
    auto arguments = llvm::map_to_vector(op.getArguments(), [](Value argument) {
      return handleOf(argument) ? handleOf(argument) : argument;
    });
    Value result = callSymbol(b, op.getCallee(), arguments,
                              op.getNumResults() ? op.getResult(0).getType() : Type());
    return result ? Results{result} : Results();
  }

  Outcome convert(tensor::InsertOp op) {
    DimLevelMap map = sparse::encodingOf(op.getType()).getFormat().map;
    auto coordinates = llvm::to_vector_of<Value>(levelCoordinates(b, map, op.getIndices()));
    callRuntime(b, RUNTIME(tenuis_try_insert), built(op.getDest()), onStack(b, coordinates),
                onStack(b, op.getScalar()));
    return Results{op.getDest()};
  }

  Outcome convert(ir::ReserveOp op) {
    Value room = b.stackSlots(b.getIndexType(), 3);
    callRuntime(b, RUNTIME(tenuis_try_reserve_row), built(op.getTensor()), op.getCount(), room);
    Val start = b.load(room, b.index(2));
    auto view = [&](Type type, int64_t word) -> Value {
      Value data =
          b.make<LLVM::IntToPtrOp>(pointerType(b), b.load(room, b.index(word)).to(b.getI64Type()));
      return b.make<ir::ViewOp>(type, nullPointer(b), data, start + Value(op.getCount()));
    };
    return Results{op.getTensor(), view(op.getCoordinates().getType(), 0),
                   view(op.getValues().getType(), 1), start};
  }

  Outcome convert(ir::AppendOp op) {
    callRuntime(b, RUNTIME(tenuis_try_append_row), built(op.getTensor()),
                onStack(b, op.getPrefix()), op.getCount());
    return Results{op.getTensor()};
  }

  Outcome convert(sparse::LoadOp op) {
    if (op.getHasInserts())
      callRuntime(b, RUNTIME(tenuis_rt_finish_insertions), built(op.getTensor()));
    return Results{op.getTensor()};
  }

  Outcome convert(sparse::HasRuntimeLibraryOp) { return Results{b.boolean(true)}; }

private:
  Results as(Type type, Value handle) {
    return {b.make<UnrealizedConversionCastOp>(type, handle).getResult(0)};
  }

  Outcome retyped(Value source, Type type) {
    return handleOf(source) && becomesHandle(type) ? Outcome(as(type, handleOf(source)))
                                                   : std::nullopt;
  }

  static Value built(Value tensor) {
    if (!handleOf(tensor))
      refuse("entries cannot be inserted into a slice");
    return handleOf(tensor);
  }

  template <typename... Values>
  Results create(RuntimeFunction<sizeof...(Values) + 2> callee, RankedTensorType type,
                 ValueRange shape, Values... arguments) {
    if (!becomesHandle(type))
      refuse("a slice views another tensor, so it cannot be allocated");
    auto open =
        createInRuntime(b, callee, type, shape, arguments...).template getDefiningOp<ir::OpenOp>();
    Results tensor = as(type, open.getHandle());
    open.erase();
    return tensor;
  }

  Results copy(RankedTensorType type, Value source) {
    return create(RUNTIME(tenuis_try_copy), type, shapeOf(b, source), source);
  }

  Results empty(RankedTensorType type, ValueRange dynamicSizes, Value expected) {
    Results tensor = create(RUNTIME(tenuis_try_empty), type, shapeFrom(b, type, dynamicSizes));
    if (expected && sparse::encodingOf(type).getFormat().levelTypes.back().canAppendRows())
      callRuntime(b, RUNTIME(tenuis_try_reserve_row), handleOf(tensor.front()), expected,
                  b.stackSlots(b.getIndexType(), 3));
    return tensor;
  }

  Builder b;
  const CompileOptions &options;
};

template <typename... Ops>
LogicalResult convertAll(ModuleOp module, const CompileOptions &options) {
  auto isWanted = [](Operation *op) {
    return isa<Ops...>(op) && (touchesSparse(op) || isa<sparse::HasRuntimeLibraryOp>(op));
  };
  return rewriteEach(module, isWanted, [&](Operation *op) {
    OpConversion conversion(op, options);
    OpConversion::Outcome results;
    TypeSwitch<Operation *>(op).Case<Ops...>(
        [&](auto typed) { results = conversion.convert(typed); });
    if (results)
      replaceOp(op, *results);
  });
}

/// Each reader opens the handle for itself, since an insertion may have moved the buffers.
LogicalResult borrowForReaders(ModuleOp module) {
  return rewriteEach(module, touchesSparse, [](Operation *op) {
    Builder b(op);
    auto cast = dyn_cast<UnrealizedConversionCastOp>(op);
    for (OpOperand &operand : op->getOpOperands()) {
      Value tensor = operand.get(), handle = handleOf(tensor);
      if (cast && handle)
        return replaceOp(op, handle);
      if (cast && becomesHandle(tensor.getType()))
        refuse("a view of a slice cannot leave its function or loop");
      if (handle)
        operand.set(b.make<ir::OpenOp>(tensor.getType(), handle));
    }
  });
}

} // namespace

LogicalResult convertToHandles(ModuleOp module, const CompileOptions &options) {
  if (failed(lowerWorkspaces(module, options)))
    return failure();
  eraseUnusedEmptyTensors(module);
  auto toHandle = [](Type type) {
    return SmallVector<Type>{becomesHandle(type) ? LLVM::LLVMPointerType::get(type.getContext())
                                                 : type};
  };
  if (failed(convertStructure(module, toHandle, /*othersAreLowered=*/false)) ||
      failed(convertAll<tensor::EmptyOp, tensor::CastOp, tensor::InsertOp, arith::SelectOp,
                        bufferization::AllocTensorOp, bufferization::DeallocTensorOp, ir::OpenOp,
                        ir::CallOp, ir::RetypeOp, ir::ReserveOp, ir::AppendOp, sparse::AssembleOp,
                        sparse::ReinterpretMapOp, sparse::LoadOp, sparse::HasRuntimeLibraryOp>(
          module, options)) ||
      failed(borrowForReaders(module)))
    return failure();
  eraseDeadOps(module);
  return generateStorage(module, options);
}

} // namespace tenuis
