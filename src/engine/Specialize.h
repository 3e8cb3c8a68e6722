// What of a call's operands the compiled code depends on.
#pragma once

#include "notation/Signature.h"
#include "runtime/Storage.h"
#include "syntax/Sizes.h"

namespace tenuis {

struct Operand {
  const Storage *tensor;
  /// A plain number, whose type gives way to the other operands'.
  bool isWeak = false;
};

/// All of an operand that sizes and code may depend on. Nothing else of it reaches the compiler, so
/// calls with equal facts can share what was prepared for one of them.
struct OperandFacts {
  Encoding encoding;
  Shape shape, strides;
  int64_t entries = 0;
  /// Its type is the operand's.
  Scalar fill;
  bool isDense = false, isWeak = false;
  /// Whether it is a large matrix with a row so long that threads should share it.
  bool hasLongRow = false;
  /// An earlier operand with the same positions and coordinates.
  std::optional<unsigned> patternOf;

  /// Allocates nothing if the last operand was of the same rank.
  void read(const Operand &operand);

  bool operator==(const OperandFacts &) const = default;
};

/// Sizes and entry counts enter in coarse buckets, so that similar calls share their code.
notation::Signature specialize(const notation::Program &program,
                               std::span<const OperandFacts> operands,
                               const notation::Sizes &sizes);

} // namespace tenuis
