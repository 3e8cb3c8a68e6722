// Expresses the ops that move entries without computing on them by `foreach`, and the ops on files
// by calls of the runtime.
//
// The conversions that reach here are those that no kernel can do: of slices, of sparse constants,
// from unordered or batched formats, and to unordered lists. They only list the entries. Whatever
// must be sorted and assembled goes to `runtime/Convert.cpp`.

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "lower/Collector.h"
#include "lower/Stages.h"
#include "lower/ToKernel.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace tenuis {

using namespace mlir;

namespace {

Value lower(Builder &b, sparse::ConvertOp op) {
  Value source = op.getSource();
  if (isAliasing(op))
    return b.fold<tensor::CastOp>(op.getType(), source);
  sparse::EncodingAttr from = sparse::encodingOf(source.getType()),
                       to = sparse::encodingOf(op.getType());
  if (from && to && !from.isSlice() && !to.isSlice() && isUnorderedList(from.getFormat()) &&
      to.getFormat().isCanonical() && to.getFormat().levelTypes.back().unique &&
      to.getFormat().batchRank() == 0 &&
      getElementTypeOrSelf(source.getType()) == op.getType().getElementType())
    return createInRuntime(b, RUNTIME(tenuis_try_convert), op.getType(), shapeOf(b, source),
                           source);
  // Duplicates must add up before a cast, and before a unique format gets them.
  bool mayRepeat = from && !from.getFormat().levelTypes.back().unique;
  Collector result(b, op, shapeOf(b, source),
                   !mayRepeat || (to && !to.getFormat().levelTypes.back().unique));
  result.forEach(
      source, [&](const Coordinates &point, Value entry) { result.addFrom(source, point, entry); });
  return result.finish();
}

Value concatenate(Builder &b, Value op, ValueRange inputs, uint64_t dimension) {
  SmallVector<Value> shape = shapeOf(b, inputs.front());
  SmallVector<Val> offsets{b.index(0)};
  for (Value input : inputs)
    offsets.push_back(offsets.back() + shapeOf(b, input)[dimension]);
  shape[dimension] = offsets.back();
  Collector result(b, op, shape, /*keepsOrder=*/true);
  for (auto [input, offset] : llvm::zip(inputs, offsets)) {
    result.forEach(input, [&](Coordinates point, Value entry) {
      point[dimension] = point[dimension] + offset;
      result.addUnlessZero(point, entry);
    });
  }
  return result.finish();
}

Value lower(Builder &b, sparse::ConcatenateOp op) {
  return concatenate(b, op, op.getInputs(), op.getDimension());
}

Value lower(Builder &b, tensor::ConcatOp op) {
  return concatenate(b, op, op.getInputs(), op.getDim());
}

/// Runs of dimensions that hold the same elements before and after a reshape.
struct Groups {
  SmallVector<ReassociationIndices> from, to;
};

Value reshape(Builder &b, Value op, Value source, ArrayRef<Value> shape, const Groups &groups) {
  SmallVector<Value> sourceShape = shapeOf(b, source);
  Collector result(b, op, shape, /*keepsOrder=*/true);
  result.forEach(source, [&](const Coordinates &point, Value entry) {
    Coordinates moved(shape.size(), b.index(0));
    for (auto [from, to] : llvm::zip_equal(groups.from, groups.to)) {
      Val linear = b.index(0);
      for (int64_t dimension : from)
        linear = linear * sourceShape[dimension] + point[dimension];
      for (int64_t dimension : llvm::reverse(to)) {
        moved[dimension] = dimension == to.front() ? linear : linear % shape[dimension];
        linear = linear / shape[dimension];
      }
    }
    result.addFrom(source, moved, entry);
  });
  return result.finish();
}

SmallVector<ReassociationIndices> singletons(size_t count) {
  return llvm::map_to_vector(llvm::seq<int64_t>(count),
                             [](int64_t dimension) { return ReassociationIndices{dimension}; });
}

SmallVector<Value> valuesOf(Builder &b, ArrayRef<OpFoldResult> mixed) {
  return llvm::map_to_vector(mixed, [&](OpFoldResult number) -> Value {
    std::optional<int64_t> known = getConstantIntValue(number);
    return known ? b.index(*known) : cast<Value>(number);
  });
}

Value lower(Builder &b, tensor::ExpandShapeOp op) {
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  return reshape(b, op, op.getSrc(), valuesOf(b, op.getMixedOutputShape()),
                 {singletons(groups.size()), groups});
}

Value lower(Builder &b, tensor::CollapseShapeOp op) {
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  SmallVector<Value> sourceShape = shapeOf(b, op.getSrc()), shape;
  for (const ReassociationIndices &group : groups) {
    Val size = b.index(1);
    for (int64_t dimension : group)
      size = checkedProduct(b, size, b(sourceShape[dimension]));
    shape.push_back(size);
  }
  return reshape(b, op, op.getSrc(), shape, {groups, singletons(groups.size())});
}

Value lower(Builder &b, tensor::ReshapeOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  auto sourceType = dyn_cast<RankedTensorType>(op.getSource().getType());
  if (!type || !sourceType)
    refuse("a reshape with a sparse side needs ranked tensors");
  SmallVector<Value> shape;
  for (auto [dimension, size] : llvm::enumerate(type.getShape())) {
    Value place = b.index(static_cast<int64_t>(dimension));
    shape.push_back(size == ShapedType::kDynamic
                        ? b(b.make<tensor::ExtractOp>(op.getShape(), place)).toIndex()
                        : b.index(size));
  }
  auto all = [](int64_t rank) { return ReassociationIndices(llvm::to_vector(llvm::seq(rank))); };
  return reshape(b, op, op.getSource(), shape,
                 {{all(sourceType.getRank())}, {all(type.getRank())}});
}

/// Frees a result that programs treat as a view, unless this one frees it or hands it on.
Value freeAfterUse(Builder &b, Value view, Value copy) {
  auto keepsIt = [](Operation *user) {
    return isa<bufferization::DeallocTensorOp>(user) || user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResultTypes(), [&](Type type) {
             return sparse::encodingOf(type) &&
                    !isa<sparse::ConvertOp, ir::CallOp, func::CallOp>(user);
           });
  };
  if (llvm::any_of(view.getUsers(), keepsIt))
    return copy;
  // The buffers of the tensor, and tensors derived from it, may be read until the block ends.
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(view.getParentBlock()->getTerminator());
  if (view.getParentRegion()->hasOneBlock())
    b.make<bufferization::DeallocTensorOp>(copy);
  return copy;
}

Value lower(Builder &b, tensor::ExtractSliceOp op) {
  sparse::EncodingAttr encoding = sparse::encodingOf(op.getType());
  if (encoding && encoding.isSlice())
    return op;
  SmallVector<Value> offsets = valuesOf(b, op.getMixedOffsets()),
                     sizes = valuesOf(b, op.getMixedSizes()),
                     strides = valuesOf(b, op.getMixedStrides()), shape;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dimension, size] : llvm::enumerate(sizes))
    if (!dropped[dimension])
      shape.push_back(size);
  Collector result(b, op, shape, /*keepsOrder=*/true);
  result.forEach(op.getSource(), [&](const Coordinates &point, Value entry) {
    Coordinates moved;
    Val isInside = b.boolean(true);
    for (auto [dimension, coordinate] : llvm::enumerate(point)) {
      Val distance = coordinate - offsets[dimension], steps = distance / strides[dimension];
      isInside = isInside & (distance >= 0) & (distance % strides[dimension]).equals(0) &
                 (steps < sizes[dimension]);
      if (!dropped[dimension])
        moved.push_back(steps);
    }
    b.ifThen(isInside, [&] { result.addFrom(op.getSource(), moved, entry); });
  });
  return freeAfterUse(b, op, result.finish());
}

Value lower(Builder &b, tensor::PadOp op) {
  SmallVector<Value> low = valuesOf(b, op.getMixedLowPad()),
                     high = valuesOf(b, op.getMixedHighPad());
  SmallVector<Value> inner = shapeOf(b, op.getSource()), shape;
  for (auto [before, size, after] : llvm::zip_equal(low, inner, high))
    shape.push_back(b(before) + size + after);
  Collector result(b, op, shape, /*keepsOrder=*/true);
  result.forEach(op.getSource(), [&](Coordinates point, Value entry) {
    for (auto [coordinate, before] : llvm::zip_equal(point, low))
      coordinate = coordinate + before;
    result.addFrom(op.getSource(), point, entry);
  });

  Block &body = op.getRegion().front();
  Value padding = body.getTerminator()->getOperand(0);
  Coordinates point;
  std::function<void(Val)> fillBorder = [&](Val isInner) {
    size_t dimension = point.size();
    if (dimension == shape.size())
      return b.ifThen(~isInner, [&] {
        IRMapping copies;
        copies.map(body.getArguments(), point);
        for (Operation &scalar : body.without_terminator())
          b.clone(scalar, copies);
        result.addUnlessZero(point, copies.lookupOrDefault(padding));
      });
    b.forRange(b.index(0), shape[dimension], [&](Val coordinate) {
      point.push_back(coordinate);
      fillBorder(isInner & (coordinate >= low[dimension]) &
                 (coordinate - low[dimension] < inner[dimension]));
      point.pop_back();
    });
  };
  if (!isZeroAttribute(constantOf(padding)))
    fillBorder(b.boolean(true));
  return freeAfterUse(b, op, result.finish());
}

/// Adds up the entries at one point; a format without duplicates has at most one.
Value lower(Builder &b, tensor::ExtractOp op) {
  Type element = op.getType();
  Value slot = onStack(b, b.zero(element));
  callRuntime(b, RUNTIME(tenuis_try_extract), op.getTensor(), onStack(b, op.getIndices()), slot);
  return b.load(slot, b.index(0));
}

Value requirePointer(Value value, StringRef what) {
  if (!isa<LLVM::LLVMPointerType>(value.getType()))
    refuse(what.str(), " must be an !llvm.ptr to a file name");
  return value;
}

Value lower(Builder &b, sparse::NewOp op) {
  SmallVector<Value> shape = llvm::map_to_vector(
      op.getType().getShape(), [&](int64_t size) -> Value { return b.index(size); });
  return createInRuntime(b, RUNTIME(tenuis_try_read), op.getType(), shape,
                         requirePointer(op.getSource(), "the source of sparse_tensor.new"));
}

/// Calls the runtime on a tensor; a slice is copied out of its base first.
template <typename... Values>
void callOnTensor(Builder &b, RuntimeFunction<sizeof...(Values) + 1> callee, Value tensor,
                  Values... more) {
  sparse::EncodingAttr encoding = sparse::encodingOf(tensor.getType());
  Value whole = tensor;
  if (encoding.isSlice()) {
    auto type =
        cast<RankedTensorType>(tensor.getType()).cloneWithEncoding(encoding.withoutSlices());
    auto copy = b.make<sparse::ConvertOp>(type, tensor);
    whole = lower(b, copy);
    copy.erase();
  }
  callRuntime(b, callee, whole, more...);
  if (whole != tensor)
    b.make<bufferization::DeallocTensorOp>(whole);
}

Value lower(Builder &b, sparse::OutOp op) {
  callOnTensor(b, RUNTIME(tenuis_try_write), op.getTensor(),
               requirePointer(op.getDest(), "the destination of sparse_tensor.out"));
  return nullptr;
}

Value lower(Builder &b, sparse::PrintOp op) {
  callOnTensor(b, RUNTIME(tenuis_try_print), op.getTensor());
  return nullptr;
}

Value lower(Builder &b, sparse::ReorderCooOp op) {
  callRuntime(b, RUNTIME(tenuis_try_sort_in_place), op.getInputCoo());
  return b.make<ir::RetypeOp>(op.getType(), op.getInputCoo());
}

template <typename... Ops>
LogicalResult lowerAll(ModuleOp module) {
  auto isWanted = [](Operation *op) {
    return isa<Ops...>(op) &&
           (touchesSparse(op) || isa<sparse::ConvertOp, sparse::ConcatenateOp>(op));
  };
  return rewriteEach(module, isWanted, [](Operation *op) {
    Builder b(op);
    Value result = TypeSwitch<Operation *, Value>(op).Case<Ops...>(
        [&](auto typed) { return lower(b, typed); });
    if (!result)
      op->erase();
    else if (result.getDefiningOp() != op)
      replaceOp(op, result);
  });
}

} // namespace

LogicalResult lowerToForeach(ModuleOp module, const CompileOptions &) {
  return lowerAll<sparse::ConvertOp, sparse::ConcatenateOp, sparse::NewOp, sparse::OutOp,
                  sparse::PrintOp, sparse::ReorderCooOp, tensor::ConcatOp, tensor::ExpandShapeOp,
                  tensor::CollapseShapeOp, tensor::ReshapeOp, tensor::ExtractSliceOp, tensor::PadOp,
                  tensor::ExtractOp>(module);
}

} // namespace tenuis
