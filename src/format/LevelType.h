// How one level of a tensor is stored, and what that lets code do with it.
#pragma once

#include "format/LevelKinds.h"

#include <string>

namespace tenuis {

struct LevelType {
  LevelKind kind = LevelKind::Dense;
  bool unique = true;
  bool ordered = true;
  /// A singleton level with a coordinate buffer of its own, rather than an interleaved one.
  bool soa = false;
  /// A structured level stores `n` of every `m` coordinates.
  uint8_t n = 0, m = 0;

  /// Every coordinate is stored, so one is found by arithmetic.
  [[nodiscard]] bool isFull() const { return traits().isFull; }
  /// Each coordinate has its own equal share of every buffer, whose positions count from zero.
  [[nodiscard]] bool splitsBuffers() const { return traits().splitsBuffers; }
  /// Each parent has one child, at the parent's own position.
  [[nodiscard]] bool isBranchless() const { return traits().isBranchless; }
  /// The children of neighbouring parents need not be neighbours, nor in order. What lies between
  /// them means nothing, and its coordinates may be out of range.
  [[nodiscard]] bool mayHaveGaps() const { return traits().mayHaveGaps; }
  /// A parent has its children whether or not they hold entries. Those that do not hold the fill.
  [[nodiscard]] bool isPadded() const { return traits().isPadded; }
  [[nodiscard]] bool mustBeLast() const { return traits().mustBeLast; }

  /// The level has a buffer from which its coordinates come.
  [[nodiscard]] bool hasCoordinates() const { return !isFull(); }
  /// That buffer has an element for each node, rather than something to compute it from.
  [[nodiscard]] bool listsCoordinates() const { return traits().listsCoordinates; }
  /// That buffer is the one of the level above.
  [[nodiscard]] bool isInterleaved() const { return isBranchless() && !soa; }

  /// The level has a buffer that bounds each parent's children, so a parent may have any number.
  [[nodiscard]] bool hasPositions() const { return positionsPerParent() > 0; }
  /// That buffer has so many elements for each parent, and one more.
  [[nodiscard]] unsigned positionsPerParent() const { return traits().positionsPerParent; }
  /// Position `p` is the number of children that the parents before `p` have.
  [[nodiscard]] bool hasCumulativePositions() const { return positionsPerParent() == 1; }

  /// Entries can be added at the end of the level without moving others.
  [[nodiscard]] bool canAppend() const { return traits().canAppend; }
  /// A parent's children can be written into reserved room, and then be appended at once.
  [[nodiscard]] bool canAppendRows() const { return canAppend() && hasCumulativePositions(); }
  /// An entry can take the place of padding.
  [[nodiscard]] bool insertsInPlace() const { return traits().insertsInPlace; }

  /// As MLIR spells it: `compressed(nonunique)`, `structured[2, 4]`.
  [[nodiscard]] std::string str() const;

  /// The word that stands for this type in the C ABI.
  [[nodiscard]] uint64_t toBits() const;
  static LevelType fromBits(uint64_t bits);

  bool operator==(const LevelType &) const = default;

private:
  [[nodiscard]] const LevelTraits &traits() const { return levelTraits[static_cast<size_t>(kind)]; }
};

} // namespace tenuis
