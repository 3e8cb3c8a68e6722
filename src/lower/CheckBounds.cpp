// Puts a test before each access to a buffer, so that one outside it is an error and not a fault.
//
// Expects: structured control flow, and vectors of one dimension. A prefetch may point anywhere.

#include "emit/RuntimeCalls.h"
#include "lower/Stages.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tenuis {

using namespace mlir;

namespace {

class AccessCheck {
public:
  AccessCheck(Operation *access, Value buffer, ValueRange indices)
      : b(access), buffer(buffer), indices(indices) {}
  template <typename Op>
  AccessCheck(Op access, Value buffer) : AccessCheck(access, buffer, access.getIndices()) {}

  /// Each lane reaches the element that lies `offsets` beyond the indices, in the last dimension.
  void require(Value mask = {}, Value offsets = {}) {
    // The builder takes one lane for a scalar.
    for (Value *lanes : {&mask, &offsets})
      if (*lanes && cast<VectorType>(lanes->getType()).getNumElements() == 1)
        *lanes = b.fold<vector::ExtractOp>(*lanes, int64_t{0});
    for (auto [dimension, start] : llvm::enumerate(indices)) {
      Val size = b.fold<memref::DimOp>(buffer, Value(b.index(static_cast<int64_t>(dimension))));
      Val index = b(start);
      if (offsets && dimension + 1 == indices.size())
        index = index + signedIndex(offsets);
      Val isOutside = (index < 0) | (index >= size);
      if (mask)
        isOutside = isOutside & mask;
      if (isa<VectorType>(isOutside.getType()))
        isOutside = b.isNonzero(b.bitsOf(isOutside));
      b.ifThen(isOutside, [&] { callRuntime(b, RUNTIME(tenuis_try_out_of_bounds), start, size); });
    }
  }

  void requireAdjacent(VectorType type, Value mask = {}) {
    require(mask, b.steps(type.getNumElements(), b.getI32Type()));
  }

  /// As many adjacent elements as the mask has lanes set.
  void requirePacked(VectorType type, Value mask) {
    if (type.getNumElements() == 1)
      return requireAdjacent(type, mask);
    Val count = b.fold<math::CtPopOp>(Value(b.bitsOf(b(mask))));
    requireAdjacent(type, b.firstLanes(count.toIndex(), type.getNumElements()));
  }

private:
  Value signedIndex(Value lanes) {
    auto vector = dyn_cast<VectorType>(lanes.getType());
    Type type = vector ? Type(vector.clone(b.getIndexType())) : b.getIndexType();
    return lanes.getType() == type ? lanes : Value(b.make<arith::IndexCastOp>(type, lanes));
  }

  Builder b;
  Value buffer;
  SmallVector<Value> indices;
};

void checkAccess(Operation *access) {
  llvm::TypeSwitch<Operation *>(access)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [](auto op) { AccessCheck(op, op.getMemref()).require(); })
      .Case<vector::LoadOp, vector::StoreOp>(
          [](auto op) { AccessCheck(op, op.getBase()).requireAdjacent(op.getVectorType()); })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([](auto op) {
        AccessCheck(op, op.getBase()).requireAdjacent(op.getVectorType(), op.getMask());
      })
      .Case<vector::ExpandLoadOp, vector::CompressStoreOp>([](auto op) {
        AccessCheck(op, op.getBase()).requirePacked(op.getVectorType(), op.getMask());
      })
      .Case<vector::GatherOp, vector::ScatterOp>([](auto op) {
        AccessCheck(op, op.getBase(), op.getOffsets()).require(op.getMask(), op.getIndices());
      });
}

} // namespace

LogicalResult checkBounds(ModuleOp module) {
  return rewriteEach(
      module,
      isOneOf<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, vector::LoadOp, vector::StoreOp,
              vector::MaskedLoadOp, vector::MaskedStoreOp, vector::ExpandLoadOp,
              vector::CompressStoreOp, vector::GatherOp, vector::ScatterOp>,
      checkAccess);
}

} // namespace tenuis
