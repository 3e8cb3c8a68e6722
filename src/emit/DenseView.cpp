#include "emit/DenseView.h"

#include "emit/RuntimeCalls.h"
#include "plan/TensorUse.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

DenseView DenseView::of(Builder &b, Value tensor) {
  auto tensorType = cast<RankedTensorType>(tensor.getType());
  Value behind = bufferBehind(tensor);
  auto type = behind ? cast<MemRefType>(behind.getType())
                     : MemRefType::get(tensorType.getShape(), tensorType.getElementType());
  // Writes are declared apart, by `tenuis.writable`.
  Value memory = b.make<bufferization::ToBufferOp>(type, tensor, /*read_only=*/true);
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(memory);
  auto known = [&](int64_t number, Value otherwise) {
    return number == ShapedType::kDynamic ? b(otherwise) : b.index(number);
  };

  DenseView view{.origin = b.index(0)};
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  Val count = b.index(1), reach = b.index(1);
  for (auto [dimension, stride] : llvm::enumerate(strides)) {
    Val size = known(type.getDimSize(dimension), metadata.getSizes()[dimension]);
    view.strides.push_back(known(stride, metadata.getStrides()[dimension]));
    view.sizes.push_back(size);
    count = count * size;
    if (type.getLayout().isIdentity())
      continue;
    // Positions are never negative, so with a negative stride the buffer starts before element 0.
    Val distance = (size - 1) * view.strides.back();
    view.origin = view.origin - distance.min(0);
    reach = reach + distance.max(0);
  }
  view.buffer = subBuffer(b, memory, b.index(0) - view.origin,
                          type.getLayout().isIdentity() ? count : view.origin + reach);
  return view;
}

Val DenseView::position(ArrayRef<Val> coordinates) const {
  Val sum = origin;
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides))
    sum = sum + coordinate * stride;
  return sum;
}

Value tensorOver(Builder &b, Value buffer, RankedTensorType type, ValueRange shape,
                 ValueRange strides) {
  auto entry = [&](int64_t known, Value value) {
    return known == ShapedType::kDynamic ? OpFoldResult(value) : b.getIndexAttr(known);
  };
  MemRefLayoutAttrInterface layout;
  if (!strides.empty()) {
    auto known = [&](Value stride) { return b(stride).constant().value_or(ShapedType::kDynamic); };
    layout = StridedLayoutAttr::get(b.getContext(), 0, llvm::map_to_vector(strides, known));
  }
  auto memoryType = MemRefType::get(type.getShape(), type.getElementType(), layout);
  SmallVector<int64_t> knownStrides = memoryType.getStridesAndOffset().first;
  SmallVector<OpFoldResult> sizes(shape.size()), steps(shape.size());
  Val rowMajor = b.index(1);
  for (size_t dimension = shape.size(); dimension-- > 0;) {
    sizes[dimension] = entry(type.getDimSize(dimension), shape[dimension]);
    steps[dimension] = entry(knownStrides[dimension], layout ? strides[dimension] : rowMajor);
    rowMajor = rowMajor * shape[dimension];
  }
  Value memory =
      b.make<memref::ReinterpretCastOp>(memoryType, buffer, b.getIndexAttr(0), sizes, steps);
  return b.make<bufferization::ToTensorOp>(type, memory, /*restrict=*/true, /*writable=*/true);
}

Value allocateDense(Builder &b, RankedTensorType type, ValueRange shape) {
  Val count = b.index(1);
  for (Value size : shape)
    count = checkedProduct(b, count, b(size));
  return tensorOver(b, allocateBuffer(b, type.getElementType(), count), type, shape);
}

SmallVector<Value> shapeOf(Builder &b, Value tensor) {
  SmallVector<Value> shape;
  for (auto [dimension, size] : llvm::enumerate(cast<ShapedType>(tensor.getType()).getShape()))
    shape.push_back(size == ShapedType::kDynamic
                        ? b.make<tensor::DimOp>(tensor, b.index(static_cast<int64_t>(dimension)))
                        : Value(b.index(size)));
  return shape;
}

SmallVector<Value> shapeFrom(Builder &b, RankedTensorType type, ValueRange dynamicSizes) {
  SmallVector<Value> shape;
  auto given = dynamicSizes.begin();
  for (int64_t size : type.getShape())
    shape.push_back(size == ShapedType::kDynamic ? *given++ : b.index(size));
  return shape;
}

Value likePattern(Builder &b, RankedTensorType type, ValueRange shape, Value source,
                  bool mayBeOutput) {
  Value like =
      createInRuntime(b, RUNTIME(tenuis_try_like), type, shape, source, b.index(mayBeOutput));
  like.getDefiningOp<ir::OpenOp>().getLikeMutable().assign(source);
  return like;
}

Value emptySparse(Builder &b, RankedTensorType type, ValueRange shape, Value expected) {
  SmallVector<Value> dynamicSizes;
  for (auto [size, value] : llvm::zip_equal(type.getShape(), shape))
    if (size == ShapedType::kDynamic)
      dynamicSizes.push_back(value);
  return b.make<bufferization::AllocTensorOp>(type, dynamicSizes, /*copy=*/Value(), expected,
                                              /*memory_space=*/IntegerAttr());
}

} // namespace tenuis
