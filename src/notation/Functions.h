// NumPy's scalar functions, as MLIR's ops.
#pragma once

#include "emit/Builder.h"
#include "notation/Promotion.h"
#include "runtime/Scalar.h"

namespace tenuis::notation {

struct Number {
  mlir::Value value;
  ValueType type;
  /// If it is a literal.
  std::optional<Scalar> literal;
  /// If it is a plain number among the operands.
  std::optional<unsigned> operand;
  /// Whether it rests on an integer raised to a negative power; null if it cannot.
  mlir::Value hasNegativePower;
};

inline constexpr std::string_view negativePowerError =
    "cannot raise an integer to a negative power";

/// An integer operand that the code narrows, so that each call must check its range.
struct Narrowing {
  unsigned operand;
  ElementType type;
};

/// A type's name, used as a function, casts to it.
std::optional<ElementType> castNamed(std::string_view name);

class Arithmetic {
public:
  explicit Arithmetic(Builder &b) : b(b) {}

  Number literal(const Scalar &value, bool isWeak = true);
  /// Throws if a weak integer does not fit.
  Number convert(const Number &number, ValueType type);
  /// The function must exist. Throws, without a place, if it does not take these arguments.
  Number call(std::string_view function, llvm::ArrayRef<Number> arguments);

  Builder &b;
  std::vector<Narrowing> narrowings;

private:
  Number apply(std::string_view function, llvm::ArrayRef<Number> arguments);
};

} // namespace tenuis::notation
