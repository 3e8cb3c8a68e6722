// Dense tensors as flat buffers.
#pragma once

#include "emit/Builder.h"

namespace tenuis {

/// Element `c` is at `origin + sum of c[d] * strides[d]` in `buffer`.
struct DenseView {
  /// Views the buffer of a dense tensor, of any strides.
  static DenseView of(Builder &b, mlir::Value tensor);

  [[nodiscard]] Val position(llvm::ArrayRef<Val> coordinates) const;

  mlir::Value buffer;
  Val origin;
  llvm::SmallVector<Val> strides, sizes;
};

/// The tensor of that shape whose elements are a flat buffer's. Without strides it is row-major;
/// of those given, constant ones become part of its buffer's type.
mlir::Value tensorOver(Builder &b, mlir::Value buffer, mlir::RankedTensorType type,
                       mlir::ValueRange shape, mlir::ValueRange strides = {});
/// A new row-major tensor with unset elements.
mlir::Value allocateDense(Builder &b, mlir::RankedTensorType type, mlir::ValueRange shape);

/// The size of each dimension of a dense or sparse tensor.
llvm::SmallVector<mlir::Value> shapeOf(Builder &b, mlir::Value tensor);
/// The size of each dimension of a type, given those that are dynamic.
llvm::SmallVector<mlir::Value> shapeFrom(Builder &b, mlir::RankedTensorType type,
                                         mlir::ValueRange dynamicSizes);
/// A sparse tensor with the positions and coordinates of `source`, and unset values.
mlir::Value likePattern(Builder &b, mlir::RankedTensorType type, mlir::ValueRange shape,
                        mlir::Value source, bool mayBeOutput);
/// A sparse tensor without entries, with room for about `expected` if that is given.
mlir::Value emptySparse(Builder &b, mlir::RankedTensorType type, mlir::ValueRange shape,
                        mlir::Value expected = {});

} // namespace tenuis
