// Writes the kernels that compute an expansion's products, one contraction at a time.
#pragma once

#include "algebra/Products.h"

namespace tenuis {

/// An expansion, with the order of contraction for each of its products.
struct Candidate {
  Expansion expansion;
  std::vector<Elimination> eliminations;
  double cost = 0;
};

class ProductWriter {
public:
  /// The loops of one new kernel, and where each of the expansion's indices is among them.
  struct Loops {
    std::vector<KernelIndex> indices;
    llvm::SmallVector<mlir::AffineExpr> places;

    [[nodiscard]] llvm::SmallVector<unsigned> of(uint64_t wanted) const;
  };

  /// Factors are cast to `element`, which may be wider than the root's. Each kernel gets the note.
  ProductWriter(Builder &b, ir::KernelOp root, const Expansion &expansion, mlir::Type element,
                std::string note = {});

  /// Takes the steps, and returns the factors that are left. From the first step that sums one of
  /// the indices in `absoluteFrom`, magnitudes take the place of values.
  std::vector<Factor> contract(const Product &product, const Elimination &elimination,
                               uint64_t absoluteFrom = 0);
  /// The same, and then sums whatever other indices the result lacks.
  std::vector<Factor> contractFully(const Product &product, const Elimination &elimination,
                                    uint64_t absoluteFrom = 0);

  [[nodiscard]] Loops loopsOver(uint64_t indices) const;
  mlir::Value multiplyOut(Draft &draft, const Loops &loops, llvm::ArrayRef<Factor> factors,
                          bool isAbsolute = false);
  /// The root's parts, for a kernel with these loops, which include the result's indices.
  [[nodiscard]] KernelParts partsOver(const Loops &loops) const;
  /// Makes the kernel fold its terms as the root does.
  void reduce(ir::KernelOp kernel);

  [[nodiscard]] bool hasSparseTemporary() const { return hasSparseTemporary_; }

private:
  void step(std::vector<Factor> &factors, const Contraction &contraction, bool isAbsolute);
  void trackPresence(Factor &temporary, llvm::ArrayRef<Factor> taken);
  mlir::Value times(mlir::Value left, mlir::Value right);
  mlir::Value valueOf(Draft &draft, const Loops &loops, const Factor &factor);
  mlir::Value identity(mlir::Operation *op, int64_t ofNumbers, mlir::Type type);
  Val areReached(Draft &draft, const Loops &loops, llvm::ArrayRef<Factor> factors);
  std::string nextName();

  Builder &b;
  ir::KernelOp root;
  KernelParts whole;
  const Expansion &expansion;
  mlir::Type element;
  std::string note;
  /// Whether the root adds numbers, and so in any type. Other semirings keep the root's.
  bool adds;
  int temporaries = 0;
  bool hasSparseTemporary_ = false;
};

uint64_t indicesIn(llvm::ArrayRef<Factor> factors);

} // namespace tenuis
