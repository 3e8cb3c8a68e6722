// Lowers the two ops on plain buffers: `push_back` to a store after a check of the capacity, and
// `sort` to a call of the runtime, whose one stable sort serves every algorithm's contract.

#include "dialect/Tenuis.h"
#include "emit/RuntimeCalls.h"
#include "lower/Fields.h"
#include "lower/Stages.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenuis {

using namespace mlir;

namespace {

void lower(sparse::PushBackOp op, const CompileOptions &options) {
  Builder b(op);
  Value buffer = op.getInBuffer();
  Val size = b(op.getCurSize()), newSize = op.getN() ? size + Value(op.getN()) : size + 1;
  if (!op.getInbounds()) {
    if (buffer.getType() != MemRefType::get(ShapedType::kDynamic, op.getValue().getType()))
      refuse("a buffer that may grow must have a dynamic size and no layout; or write 'inbounds'");
    buffer = withCapacity(b, buffer, newSize, options.initializeBuffers);
  }
  if (op.getN())
    b.forRange(size, newSize, [&](Val position) { b.store(op.getValue(), buffer, position); });
  else
    b.store(op.getValue(), buffer, size);
  replaceOp(op, {buffer, newSize});
}

void lower(sparse::SortOp op) {
  Builder b(op);
  // Each column is an address, the bytes of an element and the bytes between elements.
  SmallVector<Value> columns;
  auto addColumn = [&](Value buffer, int64_t first, int64_t step) {
    Val bytes = elementBytes(b, getElementTypeOrSelf(buffer.getType()));
    Val stride = b(b.make<memref::ExtractStridedMetadataOp>(buffer).getStrides().front()) * bytes;
    Val address =
        b(b.make<LLVM::PtrToIntOp>(b.getI64Type(), b.make<ir::PointersOp>(buffer).getData()))
            .toIndex();
    callRuntime(b, RUNTIME(tenuis_try_require_length), b.sizeOf(buffer), b(op.getN()) * step);
    columns.append({address + stride * first, bytes, stride * step});
  };
  AffineMap order = op.getPermMap();
  int64_t keys = order.getNumResults(), width = keys + static_cast<int64_t>(op.getNy().value_or(0));
  for (int64_t column = 0; column < width; ++column)
    addColumn(op.getXy(), column < keys ? order.getDimPosition(column) : column, width);
  for (Value payload : op.getYs())
    addColumn(payload, 0, 1);
  callRuntime(b, RUNTIME(tenuis_try_sort), op.getN(), onStack(b, columns), b.index(keys),
              b.index(width - keys + static_cast<int64_t>(op.getYs().size())));
  op.erase();
}

} // namespace

LogicalResult rewriteBuffers(ModuleOp module, const CompileOptions &options) {
  return rewriteEach(module, isOneOf<sparse::PushBackOp, sparse::SortOp>, [&](Operation *op) {
    if (auto push = dyn_cast<sparse::PushBackOp>(op))
      lower(push, options);
    else
      lower(cast<sparse::SortOp>(op));
  });
}

} // namespace tenuis
