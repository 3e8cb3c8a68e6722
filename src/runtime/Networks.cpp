// For a union, a bitonic network merges a vector from each run; its upper half then meets the next
// vector of the run that is behind. Runs are padded with the greatest key.
//
// Vectors go by reference, since the shared code is compiled for no particular instruction set
// until it is inlined.

#include "runtime/Networks.h"

#if defined(__x86_64__)
#include <algorithm>
#include <array>
#include <bit>
#include <immintrin.h>
#include <utility>

#define TENUIS_INLINE __attribute__((always_inline))
#define TENUIS_AVX2 __attribute__((target("avx2,popcnt")))
#define TENUIS_AVX512 __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,bmi2,popcnt")))

namespace tenuis {
namespace {

constexpr uint32_t padding = ~uint32_t{0};

struct Avx512 {
  static constexpr int lanes = 16;
  using Keys = uint32_t __attribute__((vector_size(64)));

  TENUIS_AVX512 static void load(Keys &keys, const TaggedRun &run, int64_t at) {
    auto mask = static_cast<__mmask16>(_bzhi_u32(~0U, std::clamp<int64_t>(run.count - at, 0, 16)));
    if (run.isWide) {
      const uint64_t *data = static_cast<const uint64_t *>(run.data) + at;
      __m512i low = _mm512_maskz_loadu_epi64(mask, data);
      __m512i high = _mm512_maskz_loadu_epi64(mask >> 8, data + 8);
      keys = __builtin_shufflevector(Keys(low), Keys(high), 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20,
                                     22, 24, 26, 28, 30);
    } else {
      keys = Keys(_mm512_maskz_loadu_epi32(mask, static_cast<const uint32_t *>(run.data) + at));
    }
    keys = keys << (run.tag ? keyTagBits : 0) | run.tag;
    keys = Keys(_mm512_mask_mov_epi32(_mm512_set1_epi32(-1), mask, __m512i(keys)));
  }

  /// A bit for each lane in which the two have different coordinates.
  TENUIS_AVX512 static unsigned differ(const Keys &one, const Keys &other) {
    return _mm512_test_epi32_mask(__m512i(one ^ other), _mm512_set1_epi32(-1 << keyTagBits));
  }

  TENUIS_AVX512 static uint32_t *store(uint32_t *out, const Keys &keys, unsigned kept) {
    // Compressing straight to memory is very slow on some CPUs.
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(__m512i(keys), kept, __m512i(keys)));
    return out + __builtin_popcount(kept);
  }
};

/// For each set of lanes, their numbers, a byte each.
constexpr auto packings = [] {
  std::array<uint64_t, 256> table{};
  for (unsigned kept = 0; kept < table.size(); ++kept)
    for (unsigned lane = 8; lane-- > 0;)
      if (kept >> lane & 1)
        table[kept] = table[kept] << 8 | lane;
  return table;
}();

struct Avx2 {
  static constexpr int lanes = 8;
  using Keys = uint32_t __attribute__((vector_size(32)));

  TENUIS_AVX2 static void load(Keys &keys, const TaggedRun &run, int64_t at) {
    auto count = static_cast<uint32_t>(std::clamp<int64_t>(run.count - at, 0, 8));
    auto mask = Keys(Keys{0, 1, 2, 3, 4, 5, 6, 7} < count);
    if (run.isWide) {
      const int *data = static_cast<const int *>(run.data) + 2 * at;
      auto low = __builtin_shufflevector(mask, mask, 0, 0, 1, 1, 2, 2, 3, 3);
      auto high = __builtin_shufflevector(mask, mask, 4, 4, 5, 5, 6, 6, 7, 7);
      keys = __builtin_shufflevector(Keys(_mm256_maskload_epi32(data, __m256i(low))),
                                     Keys(_mm256_maskload_epi32(data + 8, __m256i(high))), 0, 2, 4,
                                     6, 8, 10, 12, 14);
    } else {
      keys = Keys(_mm256_maskload_epi32(static_cast<const int *>(run.data) + at, __m256i(mask)));
    }
    keys = keys << (run.tag ? keyTagBits : 0) | run.tag | ~mask;
  }

  TENUIS_AVX2 static unsigned differ(const Keys &one, const Keys &other) {
    return _mm256_movemask_ps(__m256((one ^ other) >> keyTagBits == 0)) ^ 0xFF;
  }

  TENUIS_AVX2 static uint32_t *store(uint32_t *out, const Keys &keys, unsigned kept) {
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<int64_t>(packings[kept])));
    _mm256_storeu_si256(reinterpret_cast<__m256i *>(out),
                        _mm256_permutevar8x32_epi32(__m256i(keys), order));
    return out + __builtin_popcount(kept);
  }
};

template <typename Isa, typename = std::make_integer_sequence<int, Isa::lanes>>
struct Network;

template <typename Isa, int... Lane>
struct Network<Isa, std::integer_sequence<int, Lane...>> {
  using Keys = typename Isa::Keys;
  static constexpr int lanes = Isa::lanes;

  /// Orders each pair of lanes whose numbers differ in the bits of `Flip`.
  template <unsigned Flip>
  TENUIS_INLINE static void exchange(Keys &keys) {
    Keys other = __builtin_shufflevector(keys, keys, (Lane ^ Flip)...);
    keys = __builtin_shufflevector(keys < other ? keys : other, keys < other ? other : keys,
                                   (Lane & std::bit_floor(Flip) ? Lane + lanes : Lane)...);
  }

  template <unsigned Distance>
  TENUIS_INLINE static void sortBitonic(Keys &keys) {
    if constexpr (Distance > 0) {
      exchange<Distance>(keys);
      sortBitonic<Distance / 2>(keys);
    }
  }

  template <unsigned Size>
  TENUIS_INLINE static void sortGroups(Keys &keys) {
    if constexpr (Size > 2)
      sortGroups<Size / 2>(keys);
    exchange<Size - 1>(keys);
    sortBitonic<Size / 4>(keys);
  }

  TENUIS_INLINE static void merge(Keys &low, Keys &high) {
    Keys reversed = __builtin_shufflevector(low, low, (lanes - 1 - Lane)...);
    low = reversed < high ? reversed : high;
    high = reversed < high ? high : reversed;
    sortBitonic<lanes / 2>(low);
    sortBitonic<lanes / 2>(high);
  }

  /// Of two keys with one coordinate the second is kept, with both tags. `carried` holds in its
  /// last lane the key before these.
  TENUIS_INLINE static uint32_t *emit(uint32_t *out, const Keys &carried, const Keys &keys,
                                      const Keys &later) {
    Keys before = __builtin_shufflevector(carried, keys, (Lane + lanes - 1)...);
    Keys after = __builtin_shufflevector(keys, later, (Lane + 1)...);
    Keys joined = (before ^ keys) >> keyTagBits == 0 ? before | keys : keys;
    return Isa::store(out, joined, Isa::differ(keys, after));
  }

  TENUIS_INLINE static void sortFew(int64_t *numbers, int64_t count) {
    Keys halves[2];
    Isa::load(halves[0], {numbers, count, true, 0}, 0);
    sortGroups<lanes>(halves[0]);
    if (count > lanes) {
      Isa::load(halves[1], {numbers, count, true, 0}, lanes);
      sortGroups<lanes>(halves[1]);
      merge(halves[0], halves[1]);
    }
    for (int64_t place = 0; place < count; ++place)
      numbers[place] = halves[place / lanes][place % lanes];
  }

  TENUIS_INLINE static uint32_t head(const TaggedRun &run, int64_t at) {
    if (at >= run.count)
      return padding;
    // The low half of a wide coordinate comes first.
    uint32_t word = static_cast<const uint32_t *>(run.data)[run.isWide ? 2 * at : at];
    return run.tag ? word : word >> keyTagBits;
  }

  TENUIS_INLINE static int64_t unite(const TaggedRun &left, const TaggedRun &right,
                                     uint32_t *start) {
    const Keys none = ~Keys{};
    uint32_t *out = start;
    Keys low, high;
    int64_t at = 0;
    // Operands often have one pattern.
    for (;; at += lanes) {
      Isa::load(low, left, at);
      Isa::load(high, right, at);
      if (Isa::differ(low, high))
        break;
      out = Isa::store(out, low | high, Isa::differ(low, none));
      if (at + lanes >= std::max(left.count, right.count))
        return out - start;
    }
    int64_t rest = std::max(left.count, at) + std::max(right.count, at) - 2 * at;
    int64_t inLeft = at + lanes, inRight = inLeft;
    merge(low, high);
    Keys carried = none;
    for (rest -= lanes; rest > 0; rest -= lanes) {
      Keys next = high;
      if (inLeft < left.count || inRight < right.count) {
        bool takesLeft = head(left, inLeft) < head(right, inRight);
        Isa::load(next, takesLeft ? left : right, takesLeft ? inLeft : inRight);
        inLeft += takesLeft ? lanes : 0;
        inRight += takesLeft ? 0 : lanes;
        merge(next, high);
      }
      out = emit(out, carried, low, next);
      carried = low;
      low = next;
    }
    return emit(out, carried, low, none) - start;
  }
};

TENUIS_AVX512 int64_t uniteAvx512(const TaggedRun &left, const TaggedRun &right, uint32_t *keys) {
  return Network<Avx512>::unite(left, right, keys);
}

TENUIS_AVX2 int64_t uniteAvx2(const TaggedRun &left, const TaggedRun &right, uint32_t *keys) {
  return Network<Avx2>::unite(left, right, keys);
}

TENUIS_AVX512 void sortFewAvx512(int64_t *numbers, int64_t count) {
  Network<Avx512>::sortFew(numbers, count);
}

TENUIS_AVX2 void sortFewAvx2(int64_t *numbers, int64_t count) {
  Network<Avx2>::sortFew(numbers, count);
}

} // namespace

void sortFew(int64_t *numbers, int64_t count, int64_t vectorBits) {
  (vectorBits == 512 ? sortFewAvx512 : sortFewAvx2)(numbers, count);
}

int64_t unite(const TaggedRun &left, const TaggedRun &right, uint32_t *keys, int64_t vectorBits) {
  return vectorBits == 512 ? uniteAvx512(left, right, keys) : uniteAvx2(left, right, keys);
}

} // namespace tenuis
#endif
