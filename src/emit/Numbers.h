// Arithmetic on values of any element type.
#pragma once

#include "emit/Builder.h"

namespace tenuis {

/// Converts as C does; a complex number loses its imaginary part, and booleans are 0 or 1.
mlir::Value castNumber(Builder &b, mlir::Value number, mlir::Type type, bool fromUnsigned = false,
                       bool toUnsigned = false);

// For booleans, a sum is `or` and a product is `and`.
mlir::Value addNumbers(Builder &b, mlir::Value first, mlir::Value second);
mlir::Value multiplyNumbers(Builder &b, mlir::Value first, mlir::Value second);
mlir::Value subtractNumbers(Builder &b, mlir::Value first, mlir::Value second);
mlir::Value negateNumber(Builder &b, mlir::Value number);
/// Of a real or complex floating-point number.
mlir::Value magnitudeOf(Builder &b, mlir::Value number);

} // namespace tenuis
