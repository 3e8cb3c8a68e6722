// Translates between affine maps and `DimLevelMap`.
#pragma once

#include "format/DimLevelMap.h"

#include "mlir/IR/AffineMap.h"

namespace tenuis::sparse {

mlir::AffineMap dimToLvlOf(mlir::MLIRContext *context, const DimLevelMap &map);
mlir::AffineMap lvlToDimOf(mlir::MLIRContext *context, const DimLevelMap &map);

/// Nothing unless the map only permutes dimensions and splits them into blocks. In that case
/// `reason`, if given, receives the cause.
std::optional<DimLevelMap> toDimLevelMap(mlir::AffineMap dimToLvl, std::string *reason = nullptr);

/// Null where `toDimLevelMap` gives nothing.
mlir::AffineMap inverseOf(mlir::AffineMap dimToLvl);

} // namespace tenuis::sparse
