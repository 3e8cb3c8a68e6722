// Element types and scalars, between the runtime's form and MLIR's.
#pragma once

#include "runtime/Scalar.h"

#include "mlir/IR/Attributes.h"
#include "mlir/IR/Types.h"

namespace tenuis {

/// Integers become signless: their operations say how they are read.
mlir::Type mlirTypeOf(mlir::MLIRContext *context, ElementType type);
/// The runtime's type of the same layout, if there is one. Integers are taken as signed.
std::optional<ElementType> elementTypeOf(mlir::Type type);
/// The type of a complex number's parts; any other type is its own.
mlir::Type realPartOf(mlir::Type type);
/// The attribute of the scalar's constant op.
mlir::Attribute attributeOf(mlir::MLIRContext *context, const Scalar &scalar);
/// The attribute for zero of a scalar, complex or vector type.
mlir::Attribute zeroAttribute(mlir::Type type);
/// Whether the attribute is a zero of either sign, of any element type.
bool isZeroAttribute(mlir::Attribute value);

} // namespace tenuis
