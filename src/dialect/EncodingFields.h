// An encoding as its text gives it, in either spelling, before it is checked.
#pragma once

#include "dialect/SparseTensor.h"

namespace tenuis::sparse {

struct EncodingFields {
  llvm::SmallVector<LevelType> levelTypes;
  mlir::AffineMap dimToLvl, lvlToDim;
  unsigned posWidth = 0, crdWidth = 0;
  mlir::Attribute explicitVal, implicitVal;
  llvm::SmallVector<SliceAttr> slices;
};

/// Reads the value of `map`: `[symbols] {level names} (dimensions) -> (levels)`.
mlir::ParseResult parseLevelMap(mlir::AsmParser &parser, EncodingFields &fields);

/// Reads the value of 2022's `dimLevelType`: `["dense", "compressed-nu"]`.
mlir::ParseResult parseLevelTypes2022(mlir::AsmParser &parser, EncodingFields &fields);

} // namespace tenuis::sparse
