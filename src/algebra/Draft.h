// Builds a new kernel out of parts of other kernels' bodies. A rule opens a `Draft`, copies values
// of an old kernel into it through a `Source`, and finishes it. A copy brings along the ops and the
// inputs that the value needs.
#pragma once

#include "dialect/KernelBuilder.h"
#include "emit/Builder.h"
#include "plan/Formula.h"

#include "mlir/IR/IRMapping.h"

namespace tenuis {

/// An old kernel that a draft copies from, and how its indices relate to the draft's.
struct Source {
  ir::KernelOp kernel;
  /// Each of its indices in terms of the draft's; any value for one that is not needed.
  llvm::SmallVector<mlir::AffineExpr> indices;
  /// What has been copied, or is to be taken in place of a copy.
  mlir::IRMapping copies{};

  /// With the same indices as the draft.
  static Source of(ir::KernelOp kernel);
};

/// While a draft lives, the builder inserts into its body.
class Draft {
public:
  /// The inputs of `parts` are dropped: only those that the new body reads are added again.
  Draft(Builder &b, KernelParts parts);
  /// A temporary over the indices in `kept`, in that order.
  Draft(Builder &b, std::vector<KernelIndex> indices, llvm::ArrayRef<unsigned> kept,
        std::string name);
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  ~Draft();

  /// The element of an input, which is added unless the draft has it already.
  mlir::Value read(const KernelInput &input);
  /// An element of a temporary.
  mlir::Value read(ir::KernelOp producer, llvm::ArrayRef<unsigned> indices);
  mlir::Value copy(Source &source, mlir::Value value);
  /// One of the source's maps, for the draft. The elements that it gathers are read too.
  mlir::AffineMap mapOf(Source &source, mlir::AffineMap map);
  /// One of its inputs, with such a map.
  KernelInput inputOf(Source &source, unsigned input);
  /// A subscript of the draft's, which must be a sum, as a 64-bit integer.
  Val valueOf(mlir::AffineExpr subscript);
  /// The formula over the source's inputs, as a condition.
  Val holds(Source &source, const Formula &formula);

  /// Creates the kernel where the builder was. A temporary is dense for now.
  ir::KernelOp finish(mlir::Value term, mlir::Value condition = {});

  KernelParts parts;

private:
  Builder &b;
  mlir::OpBuilder::InsertPoint place;
  mlir::Block body;
};

/// The draft of a temporary that loops over some of a kernel's indices, in the given order, with
/// that kernel as its source. The last `reduced` of them are reduced, and the result has the
/// others.
struct Extract {
  Extract(Builder &b, ir::KernelOp kernel, llvm::ArrayRef<unsigned> indices,
          const std::string &name, size_t reduced = 0);

  Source source;
  Draft draft;
};

/// The draft of a last, elementwise step that puts a kernel's result together from temporaries. It
/// loops over the result's indices alone.
struct Epilogue {
  Epilogue(Builder &b, ir::KernelOp kernel);
  /// An element of a temporary over these of the other kernel's indices.
  mlir::Value read(ir::KernelOp producer, llvm::ArrayRef<unsigned> indices);

  Source source;
  Draft draft;
};

/// The index of each of the result's dimensions. Its map must be a projected permutation.
llvm::SmallVector<unsigned> keptIndices(ir::KernelOp kernel);

/// Finishes the draft with copies of the source's term, its condition and its way to reduce.
ir::KernelOp finishWithBodyOf(Draft &draft, Source &source);
/// The same for a draft that began with the source's parts, and is to replace it. It also takes the
/// source's subscripts for its result. A `condition` stands in for the source's own.
ir::KernelOp finishLike(Draft &draft, Source &source, mlir::Value condition = {});

/// Gives the kernel the other's `combine` region and its freedom to regroup.
void reduceLike(ir::KernelOp kernel, ir::KernelOp other);
/// Makes the kernel add its terms, in any order.
void addUpTerms(Builder &b, ir::KernelOp kernel);
/// Gives a temporary its format. If `isExact`, it stores no element that no term reaches.
void chooseTemporaryFormat(ir::KernelOp kernel, bool isExact);
/// Erases the old kernel. If the result's type changes, its readers are told the new fill.
void replaceKernel(ir::KernelOp old, ir::KernelOp replacement);

/// A source for a producer whose result is read at these subscripts. Its reduced indices are
/// numbered from `firstFresh` on.
Source seenThrough(ir::KernelOp producer, llvm::ArrayRef<mlir::AffineExpr> subscripts,
                   unsigned firstFresh);

} // namespace tenuis
