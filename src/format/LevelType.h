// How one level of a tensor is stored, and what that lets code do with it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenuis {

/// With `p` the parent's position, the level's own positions are:
enum class LevelKind : uint8_t {
  Dense,           ///< p * size + coordinate
  Batch,           ///< 0, in the coordinate's own equal share of every buffer
  Compressed,      ///< positions[p] up to positions[p + 1]
  Singleton,       ///< p
  LooseCompressed, ///< positions[2p] up to positions[2p + 1]
  Structured,      ///< p * n up to (p + 1) * n
};

struct LevelType {
  LevelKind kind = LevelKind::Dense;
  bool unique = true;
  bool ordered = true;
  /// A singleton level with a coordinate buffer of its own, rather than an interleaved one.
  bool soa = false;
  /// A structured level stores `n` of every `m` coordinates.
  uint8_t n = 0, m = 0;

  /// Every coordinate is stored, so one is found by arithmetic.
  [[nodiscard]] bool isFull() const { return kind == LevelKind::Dense || kind == LevelKind::Batch; }
  [[nodiscard]] bool hasCoordinates() const { return !isFull(); }
  [[nodiscard]] bool hasPositions() const {
    return kind == LevelKind::Compressed || kind == LevelKind::LooseCompressed;
  }
  /// Entries can be added at the end of the level without moving others.
  [[nodiscard]] bool canAppend() const {
    return kind != LevelKind::Batch && kind != LevelKind::Structured;
  }

  /// As MLIR spells it: `compressed(nonunique)`, `structured[2, 4]`.
  [[nodiscard]] std::string str() const;

  /// The word that stands for this type in the C ABI.
  [[nodiscard]] uint64_t toBits() const;
  static LevelType fromBits(uint64_t bits);

  bool operator==(const LevelType &) const = default;
};

std::optional<LevelKind> parseLevelKind(std::string_view name);

} // namespace tenuis
