// Copies a linalg op's body into a kernel's, turning the semiring ops into plain scalar code.
#pragma once

#include "dialect/SparseTensor.h"
#include "emit/Builder.h"
#include "plan/Presence.h"

#include "mlir/IR/IRMapping.h"

namespace tenuis {

/// A semiring op may give no value. It becomes zero there, with a condition that says where it
/// has one.
class SemiringCopier {
public:
  /// The builder must insert at the end of the kernel's body.
  SemiringCopier(Builder &b, ir::KernelOp kernel) : b(b), kernel(kernel), presence(kernel) {}

  void map(mlir::Value original, mlir::Value copy) { copies.map(original, copy); }
  /// The original has no value anywhere.
  void mapToMissing(mlir::Value original);
  void copy(mlir::Operation &op);

  mlir::Value operator[](mlir::Value original) const { return copies.lookupOrDefault(original); }
  /// Null unless the original is the result of a semiring op.
  [[nodiscard]] mlir::Value condition(mlir::Value original) const {
    return conditions.lookup(original);
  }
  /// Whether the original has a value, or comes from stored entries.
  Val isStored(mlir::Value original);

  /// Copies the ops of a region, and returns what it yields.
  mlir::Value inlineRegion(mlir::Region &region, mlir::ValueRange arguments);

private:
  /// One of the exclusive alternatives of a semiring op; an empty region gives no value.
  struct Case {
    mlir::Region &region;
    llvm::SmallVector<mlir::Value> arguments;
    Val applies;
    bool isIdentity = false;
  };

  void copyCases(mlir::Value result, llvm::ArrayRef<Case> cases);

  Builder &b;
  ir::KernelOp kernel;
  PresenceAnalysis presence;
  mlir::IRMapping copies;
  llvm::DenseMap<mlir::Value, mlir::Value> conditions;
};

} // namespace tenuis
