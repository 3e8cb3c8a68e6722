// Builds the result of an op that moves entries about, such as a reshape or a concatenation.
#pragma once

#include "emit/DenseView.h"

namespace tenuis {

using Coordinates = llvm::SmallVector<Val>;

/// A tensor that receives entries in any order. They go to a dense result directly, and otherwise
/// to an unordered list that the runtime sorts and assembles.
class Collector {
public:
  /// The tensor gets the type of `result`. With `keepsOrder`, one that is an unordered list has the
  /// entries just as they came.
  Collector(Builder &b, mlir::Value result, llvm::ArrayRef<mlir::Value> shape, bool keepsOrder);

  /// Runs `visit`, which may add entries, on each entry of `source`.
  void forEach(mlir::Value source, llvm::function_ref<void(Coordinates, mlir::Value)> visit);

  void add(llvm::ArrayRef<Val> point, mlir::Value entry);
  void addUnlessZero(llvm::ArrayRef<Val> point, mlir::Value entry);
  /// Adds a stored entry of `source`, or an element of it that is not zero if it is dense.
  void addFrom(mlir::Value source, llvm::ArrayRef<Val> point, mlir::Value entry);

  mlir::Value finish();

private:
  mlir::Value start(bool keepsOrder);

  Builder &b;
  mlir::RankedTensorType type;
  llvm::SmallVector<mlir::Value> shape;
  DenseView dense;
  bool isDirect = false;
  Variable tensor;
};

} // namespace tenuis
