// Mistakes that only the operands' values reveal.
#pragma once

#include "dialect/Tenuis.h"
#include "emit/Builder.h"
#include "syntax/Syntax.h"

namespace tenuis::notation {

/// A body that could fail would have to be run at every point, on one thread. So a kernel of its
/// own looks for the mistake, and reads only the operands that decide it.
class Checks {
public:
  explicit Checks(const Program &program) : program(program) {}

  /// `holds`, a value of the finished kernel's body, must be false for the fills and wherever the
  /// kernel computes. It may be null.
  void forbidNegativePower(ir::KernelOp kernel, mlir::Value holds, Place place);
  /// Emits code that fails the call if a check did.
  void report(Builder &b);
  /// Emits code that fails the call. Each `{}` of the message stands for the next number.
  void refuse(Builder &b, Place place, const std::string &message, mlir::ValueRange numbers = {});

private:
  struct Check {
    mlir::Value hasFailed;
    Place place;
  };

  const Program &program;
  std::vector<Check> checks;
  int messages = 0;
};

} // namespace tenuis::notation
