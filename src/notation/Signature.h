// What a program is compiled for.
#pragma once

#include "format/Encoding.h"
#include "notation/Promotion.h"
#include "runtime/Scalar.h"

namespace tenuis::notation {

struct OperandType {
  ValueType type;
  /// None for a dense operand.
  std::optional<Encoding> encoding;
  /// `dynamicSize` where the code serves any size.
  Shape shape;
  /// A dense operand is row-major, or else has any strides, of which at most one is known to be 1.
  bool isRowMajor = true;
  std::optional<unsigned> adjacentDimension;
  /// None if it is passed with each call.
  std::optional<Scalar> fill;
  /// A rough upper bound, or -1.
  int64_t entries = -1;
  /// An earlier operand with the same positions and coordinates.
  std::optional<unsigned> patternOf;

  bool operator==(const OperandType &) const = default;
};

struct IndexSize {
  /// `dynamicSize` where the code serves any size.
  int64_t exact = dynamicSize;
  /// A rough upper bound, or -1.
  int64_t bound = -1;
  /// An earlier index of the same size.
  std::optional<unsigned> sameAs;

  bool operator==(const IndexSize &) const = default;
};

struct Signature {
  std::vector<OperandType> operands;
  std::vector<IndexSize> indices;
  /// For each result; none lets the compiler choose.
  std::vector<std::optional<Encoding>> resultEncodings;
  /// Positions whose width is not stated get 64 bits rather than 32.
  bool hasWidePositions = false;
  /// As in `PlanOptions`.
  bool refillsOutput = false, hasLongRows = false;

  bool operator==(const Signature &) const = default;
};

} // namespace tenuis::notation
