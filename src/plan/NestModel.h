// What the planner needs to know of the kernels that share one loop nest, as plain data.
#pragma once

#include "plan/KernelModel.h"

namespace tenuis {

/// A kernel of a nest. The first has every index, and the others some or all of them.
struct Member {
  ir::KernelOp kernel;
  /// For each of its indices, the first kernel's that it runs with.
  llvm::SmallVector<unsigned> indices;

  static Member leading(ir::KernelOp kernel);
};

/// A tensor that the loops read, under one list of subscripts.
struct Input {
  std::string name;
  /// The places at which the kernels name it.
  llvm::SmallVector<mlir::OpOperand *, 1> uses;
  mlir::Value fill;
  unsigned operand;

  [[nodiscard]] mlir::Value tensor() const { return uses.front()->get(); }
};

struct NestModel {
  /// A kernel that reads an earlier one's result must do so with that result's own subscripts.
  /// Throws if there are too many indices.
  explicit NestModel(llvm::ArrayRef<Member> members);

  std::vector<LoopVariable> variables;
  std::vector<Input> inputs;
  /// An operand is what one cursor moves through: an input, or several sparse ones that are known
  /// to have one pattern.
  std::vector<TensorUse> operands;
  std::vector<KernelModel> kernels;

  /// The points that the innermost loop visits.
  Formula visited = Formula::everywhere();
  /// Only a kernel that is alone may have side effects, or stop once its value is decided.
  bool hasSideEffects;
  std::optional<bool> decidedBy;
  bool mayConvert;

  /// Whether the kernel runs in the innermost loop. The others follow it, in an outer one.
  [[nodiscard]] bool isInnermost(const KernelModel &kernel) const {
    return kernel.variables == kernels.front().variables;
  }
  [[nodiscard]] bool isReadInnermost(unsigned operand) const;
  [[nodiscard]] unsigned inputCount(unsigned operand) const;
};

} // namespace tenuis
