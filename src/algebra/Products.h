// A kernel's term as a sum of products, in the semiring of its reduction.
#pragma once

#include "algebra/Algebra.h"
#include "algebra/Draft.h"
#include "algebra/Elimination.h"

namespace tenuis {

/// A value that is not taken apart.
struct Factor {
  /// It is in this kernel's body, whose indices are these; or else it is the kernel's whole result.
  ir::KernelOp kernel;
  llvm::SmallVector<mlir::AffineExpr> indices;
  /// Null for a kernel's result, and for a factor of one, which has no kernel.
  mlir::Value value;
  FactorShape shape;
  bool divides = false;
};

struct Product {
  std::vector<Factor> factors;
  /// Beside those of the kernel that was expanded.
  uint64_t summed = 0;
  bool isNegated = false;
};

struct Expansion {
  /// Those of the kernel, and then the reduced ones of each producer that was taken in.
  std::vector<KernelIndex> indices;
  std::vector<double> sizes;
  std::vector<Product> products;
  /// An op that multiplies in the semiring; null if the term has none.
  mlir::Operation *times = nullptr;
};

enum class Depth : uint8_t {
  Factors,   ///< The term's own factors.
  Producers, ///< Also those of the sums that it alone reads.
  Addends,   ///< Also each addend of a factor that is not sparse.
};

/// Null if there would be too many products or indices.
std::optional<Expansion> expand(ir::KernelOp kernel, Depth depth, const AlgebraOptions &options);

} // namespace tenuis
