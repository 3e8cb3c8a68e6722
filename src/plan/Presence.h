// Where a kernel's values can differ from a fill, found by pushing the fills through its body.
#pragma once

#include "plan/Formula.h"
#include "plan/KernelTraits.h"

namespace tenuis {

struct Presence {
  /// What the value is wherever `where` is false.
  enum class Fill : uint8_t {
    None,     ///< It is present everywhere.
    Constant, ///< `constant`.
    Uniform,  ///< One value, known only at run time.
    Previous, ///< The result's current element.
  };

  Formula where = Formula::everywhere();
  Fill fill = Fill::None;
  mlir::Attribute constant;
};

class PresenceAnalysis {
public:
  /// The body need not be finished.
  explicit PresenceAnalysis(ir::KernelOp kernel) : kernel_(kernel) {}

  Presence of(mlir::Value value);
  /// Exactly where a truth value is true.
  Formula whereTrue(mlir::Value condition);

  /// If the op is absent wherever one of its operands is, but computing it there on that operand's
  /// fill could give another value, as 0 * inf does: where it is present, and its value elsewhere.
  std::optional<Presence> annihilationOf(mlir::Operation *op);

  /// The points that must be visited: elsewhere a term leaves the result as it is.
  Formula visited();
  /// Whether the body's condition says more than the formula of the visited points.
  bool filters();

private:
  Presence derive(mlir::Value value);
  Presence derive(mlir::Operation *op);

  ir::KernelOp kernel_;
  llvm::DenseMap<mlir::Value, Presence> known_;
};

/// A condition that the analysis takes for a test, built at the builder's insertion point.
mlir::Value buildTest(mlir::OpBuilder &b, mlir::Value truth);
/// Builds the formula as a condition in the kernel's body, at the builder's insertion point.
mlir::Value buildCondition(mlir::OpBuilder &b, ir::KernelOp kernel, const Formula &formula);

} // namespace tenuis
