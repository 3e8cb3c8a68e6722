// A convenient way to create a kernel op.
#pragma once

#include "dialect/Tenuis.h"

namespace tenuis {

struct KernelIndex {
  std::string name;
  mlir::Value extent;
  /// A rough upper bound, or -1.
  int64_t size = -1;
};

struct KernelInput {
  std::string name;
  mlir::Value tensor, fill;
  mlir::AffineMap map;
  /// A rough upper bound, or -1.
  int64_t entries = -1;
  /// If the map has symbols, the same for the size of each dimension.
  llvm::SmallVector<int64_t, 2> bounds{};
  bool isGuarded = false;
};

struct KernelParts {
  std::vector<KernelIndex> indices;
  std::vector<KernelInput> inputs;
  std::string name;
  mlir::RankedTensorType type;
  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value> shape;
  mlir::Value destination, start;
  std::string note;
  /// As an input's.
  llvm::SmallVector<int64_t, 2> bounds{};

  static KernelParts of(ir::KernelOp kernel);
};

/// A map with no more symbols than it uses, so that one without any can be a permutation.
mlir::AffineMap subscriptMap(unsigned indices, llvm::ArrayRef<mlir::AffineExpr> subscripts,
                             mlir::MLIRContext *context);

/// The body has an argument for each input, and no op yet.
ir::KernelOp createKernel(mlir::OpBuilder &b, mlir::Location location, const KernelParts &parts);

/// Gives the kernel a `combine` region that yields `combine(element, term)`.
void setCombine(mlir::OpBuilder &b, ir::KernelOp kernel,
                llvm::function_ref<mlir::Value(mlir::Value element, mlir::Value term)> combine);

} // namespace tenuis
