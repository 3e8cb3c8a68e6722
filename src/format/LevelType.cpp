#include "format/LevelType.h"

#include "format/Fail.h"

#include <bit>
#include <vector>

namespace tenuis {
namespace {

// The C ABI keeps the properties in the lowest bits, then one bit for each kind, then n and m.
constexpr unsigned kindShift = 16, nShift = 32, mShift = 40;
constexpr uint64_t nonuniqueBit = 1, nonorderedBit = 2, soaBit = 4;

} // namespace

std::string LevelType::str() const {
  std::string text(traits().name);
  if (kind == LevelKind::Structured)
    text += concat("[", unsigned{n}, ", ", unsigned{m}, "]");
  std::vector<std::string_view> properties;
  if (!unique)
    properties.emplace_back("nonunique");
  if (!ordered)
    properties.emplace_back("nonordered");
  if (soa)
    properties.emplace_back("soa");
  return properties.empty() ? text : concat(text, "(", join(properties, ", "), ")");
}

uint64_t LevelType::toBits() const {
  return (unique ? 0 : nonuniqueBit) | (ordered ? 0 : nonorderedBit) | (soa ? soaBit : 0) |
         uint64_t{1} << (kindShift + static_cast<unsigned>(kind)) | uint64_t{n} << nShift |
         uint64_t{m} << mShift;
}

LevelType LevelType::fromBits(uint64_t bits) {
  auto kindBits = static_cast<uint16_t>(bits >> kindShift);
  if (!std::has_single_bit(kindBits) || kindBits >> levelTraits.size())
    refuse(bits, " is not a level type");
  return {.kind = static_cast<LevelKind>(std::countr_zero(kindBits)),
          .unique = !(bits & nonuniqueBit),
          .ordered = !(bits & nonorderedBit),
          .soa = (bits & soaBit) != 0,
          .n = static_cast<uint8_t>(bits >> nShift),
          .m = static_cast<uint8_t>(bits >> mShift)};
}

} // namespace tenuis
