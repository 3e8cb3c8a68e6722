#include "lower/Exchange.h"

#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "emit/RuntimeCalls.h"
#include "format/Descriptor.h"
#include "format/Fail.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

Val batchCount(const Fields &fields) {
  Val count = fields.b.index(1);
  for (Level level : Level::range(0, fields.encoding.batchRank()))
    count = count * fields.levelSize(level);
  return count;
}

/// The distance between two batches' shares of a field.
Val shareOf(const Fields &fields, unsigned field) {
  return fields.used(field) / batchCount(fields).max(1);
}

/// The used size of each field in one batch, as the positions imply it.
SmallVector<Val> impliedSizes(const Fields &fields, Val batch) {
  Builder &b = fields.b;
  SmallVector<Val> sizes(fields.layout.size());
  Val nodes = b.index(1);
  for (Level level : Level::range(fields.encoding.batchRank(), fields.encoding.levelRank())) {
    LevelBuffers buffers = fields.buffersOf(level);
    const LevelEmitter &emitter = emitterOf(buffers.type);
    if (buffers.type.hasPositions()) {
      unsigned field = fields.layout.positions(level);
      sizes[field] = emitter.positions() ? emitter.positions()->usedPositions(nodes)
                                         : nodes * buffers.type.positionsPerParent() + 1;
      callRuntime(b, RUNTIME(tenuis_try_require_length), shareOf(fields, field), sizes[field]);
      buffers.positions =
          subBuffer(b, buffers.positions, batch * shareOf(fields, field), sizes[field]);
    }
    LevelEmitter::Extent extent = emitter.extent(b, buffers, nodes);
    if (buffers.type.hasCoordinates())
      sizes[fields.layout.coordinates(level).field] = extent.coordinates;
    nodes = extent.nodes;
  }
  sizes.back() = nodes;
  return sizes;
}

Val wordOf(Builder &b, Value pointer) {
  return b(b.make<LLVM::PtrToIntOp>(b.getI64Type(), pointer)).toIndex();
}

Value wrap(Builder &b, Value tensor, bool gives) {
  Fields fields(b, tensor);
  auto words = llvm::to_vector_of<Value>(fields.levelSizes());
  for (unsigned field = 0; field < fields.layout.size(); ++field) {
    auto pointers = b.make<ir::PointersOp>(fields.buffer(field));
    words.append({gives ? wordOf(b, pointers.getOwner()) : b.index(0),
                  wordOf(b, pointers.getData()), fields.used(field),
                  b.sizeOf(fields.buffer(field))});
  }
  return callRuntime(b, RUNTIME(tenuis_try_wrap), descriptorOf(b, fields.type), onStack(b, words));
}

} // namespace

Val usedPerBatch(const Fields &fields, unsigned field) {
  if (fields.encoding.batchRank() == 0)
    return fields.used(field);
  Builder &b = fields.b;
  return b.guarded(
      batchCount(fields) > 0, [&] { return impliedSizes(fields, b.index(0))[field]; }, b.index(0));
}

Value usedView(const Fields &fields, unsigned field, MemRefType type, unsigned offset,
               unsigned stride) {
  Builder &b = fields.b;
  unsigned batchRank = fields.encoding.batchRank();
  SmallVector<Val> sizes = fields.levelSizes(), strides(batchRank + 1, b.index(stride));
  sizes.resize(batchRank);
  Val share = shareOf(fields, field);
  // A plain memref's rows are as long as the distance between them.
  sizes.push_back(
      (batchRank && type.getLayout().isIdentity() ? share : usedPerBatch(fields, field)) / stride);
  for (unsigned level = batchRank; level-- > 0;) {
    strides[level] = share;
    share = share * sizes[level];
  }
  auto mixed = [&](ArrayRef<int64_t> known, ArrayRef<Val> values) {
    SmallVector<OpFoldResult> result;
    for (auto [number, value] : llvm::zip_equal(known, values))
      result.push_back(number == ShapedType::kDynamic ? OpFoldResult(Value(value))
                                                      : b.getIndexAttr(number));
    return result;
  };
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  return b.make<memref::ReinterpretCastOp>(
      type, fields.buffer(field), mixed(knownOffset, b.index(offset)).front(),
      mixed(type.getShape(), sizes), mixed(knownStrides, strides));
}

Value assemble(Builder &b, sparse::AssembleOp op) {
  RankedTensorType type = op.getType();
  if (sparse::encodingOf(type).isSlice())
    refuse("a slice views another tensor, so it cannot be assembled");
  SmallVector<Value> arrays(op.getLevels());
  arrays.push_back(op.getValues());
  SmallVector<Value> buffers;
  for (auto [array, memory] : llvm::zip(arrays, storageTypes(type))) {
    Value flat = DenseView::of(b, array).buffer;
    buffers.push_back(b.make<ir::ViewOp>(memory, nullPointer(b),
                                         b.make<ir::PointersOp>(flat).getData(), b.sizeOf(flat)));
  }
  SmallVector<Val> sizes;
  for (int64_t size : sparse::encodingOf(type).getFormat().map.levelShape(type.getShape()))
    sizes.push_back(b.index(size));
  Fields fields(b, type, sizes, buffers);
  if (batchCount(fields).isFalse())
    return fields.tensor();
  for (auto [field, size] : llvm::enumerate(impliedSizes(fields, b.index(0)))) {
    callRuntime(b, RUNTIME(tenuis_try_require_length), shareOf(fields, field), size);
    if (fields.encoding.batchRank() == 0)
      fields.setUsed(field, size);
  }
  return fields.tensor();
}

SmallVector<Value> disassemble(Builder &b, sparse::DisassembleOp op) {
  Fields fields(b, op.getTensor());
  SmallVector<Value> arrays(op.getOutLevels()), lengths;
  arrays.push_back(op.getOutValues());
  Val batches = batchCount(fields);
  for (auto [field, array] : llvm::enumerate(arrays)) {
    array = b.make<ir::WritableOp>(array.getType(), array);
    Value target = DenseView::of(b, array).buffer;
    Val room = b.sizeOf(target) / batches.max(1);
    b.forRange(b.index(0), batches, [&](Val batch) {
      Val count = impliedSizes(fields, batch)[field];
      callRuntime(b, RUNTIME(tenuis_try_require_length), room, count);
      b.forRange(b.index(0), count, [&](Val position) {
        b.store(b.load(fields.buffer(field), batch * shareOf(fields, field) + position), target,
                batch * room + position);
      });
    });
    Type type = op.getResultTypes()[arrays.size() + field];
    Value length = usedPerBatch(fields, field).to(getElementTypeOrSelf(type));
    lengths.push_back(isa<TensorType>(type) ? b.make<tensor::FromElementsOp>(type, length)
                                            : length);
    array = b.fold<tensor::CastOp>(op.getResultTypes()[field], array);
  }
  arrays.append(lengths);
  return arrays;
}

SmallVector<Value> callWithHandles(Builder &b, ir::CallOp op) {
  SmallVector<Value> arguments, handles;
  for (Value argument : op.getArguments()) {
    if (sparse::encodingOf(argument.getType()))
      argument = handles.emplace_back(wrap(b, argument, op.getGives()));
    arguments.push_back(argument);
  }
  Value result = callSymbol(b, op.getCallee(), arguments,
                            op.getNumResults() ? op.getResult(0).getType() : Type());
  if (!op.getGives())
    for (Value handle : handles)
      callRuntime(b, RUNTIME(tenuis_rt_release), handle);
  return result ? SmallVector<Value>{result} : SmallVector<Value>();
}

Value openHandle(Builder &b, ir::OpenOp op) {
  RankedTensorType type = op.getType();
  Encoding encoding = sparse::encodingOf(type).getFormat();
  unsigned fieldCount = StorageLayout(encoding).size();
  Value words = b.stackSlots(b.getIndexType(), encoding.levelRank() + wordsPerField * fieldCount);
  callRuntime(b, op.getTakes() ? RUNTIME(tenuis_try_unwrap) : RUNTIME(tenuis_rt_borrow),
              op.getHandle(), words);

  int64_t next = 0;
  auto word = [&] { return b.load(words, b.index(next++)); };
  auto pointer = [&]() -> Value {
    return b.make<LLVM::IntToPtrOp>(pointerType(b), word().to(b.getI64Type()));
  };
  SmallVector<Val> sizes, used;
  for (unsigned level = 0; level < encoding.levelRank(); ++level)
    sizes.push_back(word());
  SmallVector<Value> buffers;
  for (Type memory : llvm::to_vector(ArrayRef(storageTypes(type)).take_front(fieldCount))) {
    Value owner = pointer(), data = pointer();
    used.push_back(word());
    buffers.push_back(b.make<ir::ViewOp>(memory, owner, data, word()));
  }
  Fields fields(b, type, sizes, buffers);
  for (auto [field, size] : llvm::enumerate(used))
    fields.setUsed(field, size);
  return fields.tensor();
}

} // namespace tenuis
