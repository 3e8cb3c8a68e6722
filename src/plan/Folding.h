// What a scalar op gives when only some of its operands are known.
#pragma once

#include "mlir/IR/Operation.h"

namespace tenuis {

/// A constant, one of the op's operands, or neither.
struct Folded {
  mlir::Attribute constant;
  std::optional<unsigned> operand;
};

/// Folds `op` as if its operands were the constants in `known`, where those are not null. This is
/// the op's own folder, plus the identities of zero and infinity that strict arithmetic denies.
Folded foldWith(mlir::Operation *op, llvm::ArrayRef<mlir::Attribute> known);

/// The value that `op` leaves its other operand unchanged by, if it is associative and commutative.
mlir::Attribute neutralElement(mlir::Operation *op);

bool isAddition(mlir::Operation *op);

/// Equal, taking the two zeros as one.
bool isSameConstant(mlir::Attribute first, mlir::Attribute second);
/// Null unless a constant op defines the value.
mlir::Attribute constantOf(mlir::Value value);

} // namespace tenuis
