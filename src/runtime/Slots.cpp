#include "runtime/Slots.h"

#include "runtime/Networks.h"
#include "runtime/Paths.h"
#include "runtime/Thresholds.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace tenuis {

namespace {

constexpr int64_t wordBits = 64;

/// Bit `n` is set if `flags[n]` is.
struct PortableFlags {
  static uint64_t pack(const uint8_t *flags) {
    uint64_t word = 0;
    for (int byte = 0; byte < 8; ++byte) {
      uint64_t eight = 0;
      __builtin_memcpy(&eight, flags + 8 * byte, sizeof eight);
      word |= (eight * 0x0102040810204080 >> 56) << (8 * byte);
    }
    return word;
  }
};

#if defined(__x86_64__)
struct Avx2Flags {
  __attribute__((target("avx2"))) static uint64_t pack(const uint8_t *flags) {
    const auto *halves = reinterpret_cast<const __m256i *>(flags);
    uint32_t low = _mm256_movemask_epi8(_mm256_slli_epi16(_mm256_loadu_si256(halves), 7));
    uint32_t high = _mm256_movemask_epi8(_mm256_slli_epi16(_mm256_loadu_si256(halves + 1), 7));
    return uint64_t{high} << 32 | low;
  }
};
#endif

inline int64_t *listBits(uint64_t word, int64_t first, int64_t *out) {
  for (; word; word &= word - 1)
    *out++ = first + std::countr_zero(word);
  return out;
}

/// For slots that lie close together: reads the flags from `first` on until all are found.
template <typename Flags>
__attribute__((always_inline)) inline void
scanFlags(std::span<int64_t> slots, std::span<const uint8_t> filled, int64_t first) {
  int64_t *out = slots.data(), *end = out + slots.size();
  for (; out != end && first + wordBits <= std::ssize(filled); first += wordBits)
    out = listBits(Flags::pack(&filled[first]), first, out);
  for (; out != end; ++first)
    if (filled[first])
      *out++ = first;
}

#if defined(__x86_64__)
__attribute__((target("avx2,bmi"))) void
scanFlagsAvx2(std::span<int64_t> slots, std::span<const uint8_t> filled, int64_t first) {
  scanFlags<Avx2Flags>(slots, filled, first);
}
#endif

/// For scattered slots: a bitmap with a summary bit for each of its words. False without the
/// memory.
bool scanBitmap(std::span<int64_t> slots, int64_t least, int64_t greatest) {
  thread_local std::vector<uint64_t> storage;
  int64_t words = (greatest - least) / wordBits + 1, summaries = words / wordBits + 1;
  try {
    if (std::ssize(storage) < words + summaries)
      storage.resize(words + summaries);
  } catch (const std::bad_alloc &) {
    return false;
  }
  uint64_t *bitmap = storage.data(), *summary = bitmap + words;
  for (int64_t slot : slots) {
    auto bit = static_cast<uint64_t>(slot - least);
    bitmap[bit / wordBits] |= uint64_t{1} << bit % wordBits;
    summary[bit / wordBits / wordBits] |= uint64_t{1} << bit / wordBits % wordBits;
  }
  int64_t *out = slots.data();
  for (int64_t group = 0; group < summaries; ++group) {
    for (uint64_t used = std::exchange(summary[group], 0); used; used &= used - 1) {
      int64_t word = group * wordBits + std::countr_zero(used);
      out = listBits(std::exchange(bitmap[word], 0), least + word * wordBits, out);
    }
  }
  return true;
}

} // namespace

int64_t sortWithPlaces(std::span<int64_t> slots, int64_t size, int64_t vectorBits) {
  int64_t bits = std::bit_width(slots.size()), last = -1;
  bool isSorted = true;
  for (int64_t place = 0; int64_t &slot : slots) {
    isSorted &= slot > std::exchange(last, slot);
    slot = slot << bits | place++;
  }
  if (isSorted)
    return bits;
#if defined(__x86_64__)
  if (vectorBits >= 256 && std::ssize(slots) <= vectorBits / 16 && size < INT32_MAX >> bits) {
    sortFew(slots.data(), std::ssize(slots), vectorBits);
    return bits;
  }
#endif
  std::ranges::sort(slots);
  return bits;
}

void sortSlots(std::span<int64_t> slots, std::span<const uint8_t> filled, int64_t vectorBits) {
  if (slots.size() < 2)
    return;
#if defined(__x86_64__)
  if (vectorBits >= 256 && std::ssize(slots) <= vectorBits / 16 && filled.size() <= INT32_MAX) {
    notePath(Path::SlotsByNetwork);
    return sortFew(slots.data(), std::ssize(slots), vectorBits);
  }
#endif
  auto [least, greatest] = std::ranges::minmax(slots);
  int64_t flags = greatest - least, count = std::ssize(slots),
          mostScanned = count * thresholds.flagsScannedPerSlot;
  if (flags <= mostScanned) {
    notePath(Path::SlotsByFlags);
#if defined(__x86_64__)
    if (vectorBits >= 256)
      return scanFlagsAvx2(slots, filled, least);
#endif
    return scanFlags<PortableFlags>(slots, filled, least);
  }
  if (count > thresholds.mostSlotsCompared && flags / wordBits <= 4 * mostScanned &&
      scanBitmap(slots, least, greatest))
    return notePath(Path::SlotsByBitmap);
  notePath(Path::SlotsByComparing);
  std::ranges::sort(slots);
}

} // namespace tenuis
