// What the planner needs to know of the kernels that share one loop nest, as plain data.
#pragma once

#include "plan/KernelModel.h"
#include "plan/PointTest.h"

namespace tenuis {

/// A `tenuis.top` that takes a kernel's rows as they are finished.
struct Selection {
  ir::TopOp op;
  /// The elementwise kernel between the two, if there is one. It is computed as the rows are read.
  ir::KernelOp epilogue;
  /// Each element of a row competes, whether or not a term reached it.
  bool takesAll = false;
};

/// The `tenuis.top` that takes the kernel's result, or null.
ir::TopOp topOf(ir::KernelOp kernel);

/// A kernel of a nest. The first has every index, and the others some or all of them.
struct Member {
  ir::KernelOp kernel;
  /// For each of its indices, the first kernel's that it runs with.
  llvm::SmallVector<unsigned> indices;
  /// Only for a kernel that is alone.
  std::optional<Selection> selection{};

  static Member leading(ir::KernelOp kernel);
  /// The same, with the `tenuis.top` that takes its result if there is one.
  static Member alone(ir::KernelOp kernel);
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
  explicit NestModel(llvm::ArrayRef<Member> members, bool splitsBlocks = true);

  std::vector<LoopVariable> variables;
  std::vector<Input> inputs;
  /// An operand is what one cursor moves through: an input, or several sparse ones that are known
  /// to have one pattern.
  std::vector<TensorUse> operands;
  std::vector<KernelModel> kernels;

  /// The points that the innermost loop visits.
  Formula visited = Formula::everywhere();
  /// Those that `visited` names.
  std::vector<PointTest> tests;
  std::optional<Selection> selection;
  /// In a `tenuis.sweep`, the variable that it counts through.
  std::optional<unsigned> swept;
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
