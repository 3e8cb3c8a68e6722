// The kinds of level, and what each can do. Other code asks a `LevelType`, and names no kind.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenuis {

/// With `p` the parent's position, the level's own positions are as follows. The numbers are part
/// of the C ABI, so a new kind comes last.
enum class LevelKind : uint8_t {
  Dense,           ///< p * size + coordinate
  Batch,           ///< 0, in the coordinate's own equal share of every buffer
  Compressed,      ///< positions[p] up to positions[p + 1]
  Singleton,       ///< p
  LooseCompressed, ///< positions[2p] up to positions[2p + 1]
  Structured,      ///< p * n up to (p + 1) * n
  Diagonal,        ///< positions[2p] up to positions[2p + 2]
};

/// `LevelType` says what each means.
struct LevelTraits {
  std::string_view name;
  unsigned positionsPerParent = 0;
  bool isFull = false, splitsBuffers = false, isBranchless = false, listsCoordinates = false,
       mayHaveGaps = false, isPadded = false, mustBeLast = false, canAppend = false,
       insertsInPlace = false;
};

/// In the order of `LevelKind`.
inline constexpr auto levelTraits = std::to_array<LevelTraits>({
    {.name = "dense", .isFull = true, .isPadded = true, .canAppend = true},
    {.name = "batch", .isFull = true, .splitsBuffers = true, .isPadded = true},
    {.name = "compressed", .positionsPerParent = 1, .listsCoordinates = true, .canAppend = true},
    {.name = "singleton", .isBranchless = true, .listsCoordinates = true, .canAppend = true},
    {.name = "loose_compressed",
     .positionsPerParent = 2,
     .listsCoordinates = true,
     .mayHaveGaps = true,
     .canAppend = true},
    {.name = "structured",
     .listsCoordinates = true,
     .isPadded = true,
     .mustBeLast = true,
     .insertsInPlace = true},
    {.name = "diagonal", .positionsPerParent = 2, .mustBeLast = true},
});

/// What a parser says that it expected.
inline constexpr const char *levelKindChoices =
    "dense, batch, compressed, loose_compressed, singleton, structured[n, m] or diagonal";

std::optional<LevelKind> parseLevelKind(std::string_view name);

} // namespace tenuis
