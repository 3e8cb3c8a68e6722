// A kernel's term as a sum of products. "Sum" and "product" are those of the kernel's semiring: for
// `min(j: A[i,j] + x[j])` they are the minimum and the addition.
#pragma once

#include "algebra/Algebra.h"
#include "algebra/Background.h"
#include "algebra/Draft.h"
#include "algebra/Elimination.h"

namespace tenuis {

/// One factor of a product: a value in some kernel's body, or the result of an earlier contraction.
struct Factor {
  /// That kernel, and each of its indices in terms of the expansion's.
  ir::KernelOp kernel;
  llvm::SmallVector<mlir::AffineExpr> indices;
  /// Null if the factor is the kernel's result. The constant 1 has neither a value nor a kernel.
  mlir::Value value;
  FactorShape shape;
  bool divides = false;
  /// It can make an infinity or NaN out of finite operands, as a division by zero does.
  bool mayBeInfinite = false;
  /// For a temporary that may meet such a factor, how many terms reach each element, which depends
  /// on these of its indices.
  ir::KernelOp termCounts;
  uint64_t countedIndices = 0;
  /// Where the value is present, if it may be absent.
  Formula present = Formula::everywhere();
  /// With a background, the factor is either that or else what the value differs from it by.
  std::optional<Background> background{};
  bool isBackground = false;
};

struct Product {
  std::vector<Factor> factors;
  /// The indices of inner sums that were taken in. The kernel's own reduced ones are not listed.
  uint64_t summed = 0;
  bool isNegated = false;
  /// How many of its brackets or inner sums were opened.
  unsigned degree = 0;
  /// It takes different addends from the two sides of a square.
  bool isMixed = false;
};

struct Expansion {
  /// Those of the kernel, and then the reduced ones of each producer that was taken in.
  std::vector<KernelIndex> indices;
  std::vector<double> sizes;
  std::vector<Product> products;
  /// An op that multiplies in the semiring; null if the term has none.
  mlir::Operation *times = nullptr;
  /// The greatest of the products'.
  unsigned degree = 0;
  /// 1 if the term is never negative, -1 if it is never positive, and otherwise 0.
  int sign = 0;
  /// Some factor is split into its background and the rest, which are wrong if it is not finite.
  bool hasBackgrounds = false;

  /// Whether the products can be far greater than the written terms, and cancel each other.
  [[nodiscard]] bool isDistributed() const { return products.size() > 1 || degree > 1; }
};

/// How far a term is taken apart.
enum class Depth : uint8_t {
  Factors,     ///< The term's own factors.
  Producers,   ///< Also those of the sums that it alone reads.
  Unions,      ///< Those, and each addend of a sparse factor whose operands would be merged.
  Addends,     ///< Those, and each addend of a factor that is not sparse.
  Backgrounds, ///< The same, and also the background of a factor whose fill is not zero.
};

/// Null if there would be too many products or indices.
std::optional<Expansion> expand(ir::KernelOp kernel, Depth depth, const AlgebraOptions &options);

} // namespace tenuis
