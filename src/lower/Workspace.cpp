#include "lower/Workspace.h"

#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "emit/RuntimeCalls.h"
#include "lower/Stages.h"

#include "emit/ResultWriter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

void lower(sparse::ExpandOp op) {
  Builder b(op);
  Level last = sparse::encodingOf(op.getTensor().getType()).getFormat().lastLevel();
  Val size = b.fold<sparse::LvlOp>(op.getTensor(), int64_t{last});
  auto [values, filled, added] =
      Workspace::allocate(b, op.getValues().getType().getElementType(), size);
  SmallVector<Value> buffers{values, filled, added};
  SmallVector<Value> results;
  for (auto [buffer, type] : llvm::zip(buffers, op.getResultTypes()))
    results.push_back(b.fold<memref::CastOp>(type, buffer));
  results.push_back(b.index(0));

  // Buffers that leave the block are the program's to free.
  Operation *user = lastUser(op.getResults().drop_back());
  b.setInsertionPointAfter(user);
  if (!user->hasTrait<OpTrait::IsTerminator>())
    for (Value buffer : buffers)
      freeBuffer(b, buffer);
  replaceOp(op, results);
}

void lower(sparse::CompressOp op, const CompileOptions &options) {
  Builder b(op);
  RankedTensorType type = op.getTensor().getType();
  sparse::EncodingAttr attribute = sparse::encodingOf(type);
  Encoding encoding = attribute.getFormat();
  const LevelType &last = encoding[encoding.lastLevel()];
  Val count = b(op.getCount());
  if (last.ordered)
    callRuntime(b, RUNTIME(tenuis_rt_sort_slots), op.getAdded(), count, op.getFilled(),
                b.sizeOf(op.getFilled()), b.index(options.plan.vectorBits));

  auto drain = [&](function_ref<void(Val number, Val slot, Value element)> take) {
    b.forRange(b.index(0), count, [&](Val number) {
      Val slot = b.load(op.getAdded(), number);
      take(number, slot, b.load(op.getValues(), slot));
      b.store(b.zero(type.getElementType()), op.getValues(), slot);
      b.store(b.boolean(false), op.getFilled(), slot);
    });
  };
  Variable tensor(b, op.getTensor());
  if (last.canAppendRows()) {
    auto flat = [](Type element) { return MemRefType::get(ShapedType::kDynamic, element); };
    auto room =
        b.make<ir::ReserveOp>(type, flat(attribute.getCoordinateType()),
                              flat(type.getElementType()), b.getIndexType(), *tensor, count);
    Variable largest(b, b.index(0));
    drain([&](Val number, Val slot, Value element) {
      largest.set((*largest).max(slot));
      b.storeIndex(slot, room.getCoordinates(), number + Value(room.getStart()));
      b.store(element, room.getValues(), number + Value(room.getStart()));
    });
    requireWidth(b, *largest, encoding.coordinateWidth, IndexKind::Coordinate);
    tensor.set(b.make<ir::AppendOp>(type, room.getResult(), op.getLvlCoords(), count));
  } else {
    drain([&](Val, Val slot, Value element) {
      auto levels = llvm::map_to_vector(op.getLvlCoords(), [&](Value value) { return b(value); });
      levels.push_back(slot);
      SmallVector<Value> point;
      for (Dimension dimension : encoding.map.dimensions())
        point.push_back(encoding.map.dimensionCoordinate(dimension, levels));
      tensor.set(b.make<tensor::InsertOp>(element, *tensor, point));
    });
  }
  replaceOp(op, Value(*tensor));
}

} // namespace

LogicalResult lowerWorkspaces(ModuleOp module, const CompileOptions &options) {
  return rewriteEach(module, isOneOf<sparse::ExpandOp, sparse::CompressOp>, [&](Operation *op) {
    if (auto expand = dyn_cast<sparse::ExpandOp>(op))
      lower(expand);
    else
      lower(cast<sparse::CompressOp>(op), options);
  });
}

void eraseUnusedEmptyTensors(ModuleOp module) {
  SmallVector<Operation *> unused;
  module.walk([&](Operation *op) {
    auto allocation = dyn_cast<bufferization::AllocTensorOp>(op);
    auto asksSize = [](Operation *user) {
      auto size = dyn_cast<tensor::DimOp>(user);
      return size && size.getConstantIndex();
    };
    if ((isa<tensor::EmptyOp>(op) || (allocation && !allocation.getCopy())) && touchesSparse(op) &&
        llvm::all_of(op->getUsers(), asksSize))
      unused.push_back(op);
  });
  for (Operation *op : unused) {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    Builder b(op);
    for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
      int64_t dimension =
          std::clamp<int64_t>(*cast<tensor::DimOp>(user).getConstantIndex(), 0, type.getRank() - 1);
      replaceOp(user, type.isDynamicDim(dimension)
                          ? op->getOperand(type.getDynamicDimIndex(dimension))
                          : Value(b.index(type.getDimSize(dimension))));
    }
    op->erase();
  }
}

} // namespace tenuis
