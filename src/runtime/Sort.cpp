// A radix sort in two stages. One pass through memory deals the entries into buckets by their
// leading key bits; then each bucket is sorted within the cache, least significant digit first.
// Both stages are stable, so the result does not depend on how the work was split.

#include "runtime/Sort.h"

#include "runtime/Chunks.h"
#include "runtime/Columns.h"

#include <atomic>
#include <bit>
#include <numeric>
#include <vector>

namespace tenuis {
namespace {

/// Dealing into more buckets than this writes to more lines than the cache keeps.
constexpr int64_t mostBuckets = 1024;
/// Buckets are runs of bins, so that they come out even when the keys are skewed.
constexpr unsigned mostBinBits = 14;
constexpr unsigned mostDigitBits = 11;

uint64_t lowBits(unsigned count) { return count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0}; }

/// How many leading keys a stable sort must look at: the entries are in order by the others.
size_t keysOutOfOrder(std::span<const Buffer> keys) {
  std::vector<std::atomic<bool>> isDisorderedFrom(keys.size());
  auto firstOrdered = [&]() -> size_t {
    return std::find(isDisorderedFrom.begin(), isDisorderedFrom.end(), false) -
           isDisorderedFrom.begin();
  };
  Chunks(keys.front().size() - 1).run([&](int64_t, int64_t first, int64_t end) {
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      uint8_t falls[stripLength] = {};
      size_t undecided = firstOrdered();
      for (size_t key = keys.size(); key-- > undecided;) {
        uint8_t anyFalls = withIndexType(keys[key].elementBytes(), [&]<typename Index>(Index) {
          const Index *column = keys[key].as<Index>().data() + at;
          uint8_t any = 0;
          for (int64_t i = 0; i < length; ++i)
            any |= falls[i] =
                (column[i + 1] < column[i]) | ((column[i + 1] == column[i]) & falls[i]);
          return any;
        });
        if (anyFalls && !isDisorderedFrom[key])
          isDisorderedFrom[key] = true;
      }
    });
  });
  return firstOrdered();
}

/// The used bits of all the keys, read as one long number.
class KeyBits {
public:
  explicit KeyBits(std::span<const Buffer> keys) {
    for (const Buffer &key : keys)
      total_ += widths_.emplace_back(std::bit_width(largestIndex(key)));
  }

  [[nodiscard]] unsigned total() const { return total_; }
  [[nodiscard]] size_t keyCount() const { return widths_.size(); }

  /// Extracts the bits `[low, high)`, at most 64, of `count` entries.
  void extract(std::span<const Buffer> columns, int64_t first, int64_t count, unsigned low,
               unsigned high, uint64_t *words) const {
    std::fill_n(words, count, 0);
    unsigned keyLow = total_;
    for (size_t key = 0; key < widths_.size(); ++key) {
      keyLow -= widths_[key];
      unsigned from = std::max(low, keyLow), to = std::min(high, keyLow + widths_[key]);
      if (from >= to)
        continue;
      withIndexType(columns[key].elementBytes(), [&]<typename Index>(Index) {
        const Index *column = columns[key].as<Index>().data() + first;
        auto mask = static_cast<Index>(lowBits(to - from));
        for (int64_t i = 0, n = count, down = from - keyLow, up = from - low; i < n; ++i)
          words[i] |= static_cast<uint64_t>(column[i] >> down & mask) << up;
      });
    }
  }

private:
  std::vector<unsigned> widths_;
  unsigned total_ = 0;
};

/// Sorts ranges of the columns in place. It sorts words that hold key bits above an entry's place
/// in the range, and then moves each column once.
class BucketSorter {
public:
  BucketSorter(std::span<const Buffer> columns, const KeyBits &bits)
      : columns_(columns), bits_(bits) {}

  void sort(int64_t first, int64_t count) {
    if (count < 2)
      return;
    words_.resize(count);
    spare_.resize(2 * count); // Room for a column of the widest elements.
    unsigned placeBits = std::bit_width(static_cast<uint64_t>(count - 1));
    for (unsigned low = 0; low < bits_.total(); low += 64 - placeBits) {
      uint64_t *words = words_.as<uint64_t>().data();
      forEachStep(0, count, [&](int64_t at, int64_t end) {
        bits_.extract(columns_, first + at, end - at, low, low + 64 - placeBits, words + at);
      });
      if (std::is_sorted(words, words + count))
        continue;
      sortWords(count, placeBits);
      for (const Buffer &column : columns_)
        permute(column, first, count, lowBits(placeBits));
    }
  }

private:
  void sortWords(int64_t count, unsigned placeBits) {
    uint64_t *words = words_.as<uint64_t>().data(), *spare = spare_.as<uint64_t>().data();
    uint64_t varying = 0;
    for (int64_t i = 0; i < count; ++i)
      varying |= words[i] ^ words[0];
    unsigned keyBits = std::bit_width(varying), widest = std::min(mostDigitBits, placeBits);
    unsigned passes = (keyBits + widest - 1) / widest;
    if (count <= thresholds.mostEntriesCompared) {
      notePath(Path::SortByComparing);
      for (int64_t i = 0; i < count; ++i)
        words[i] = words[i] << placeBits | i;
      return std::sort(words, words + count);
    }

    notePath(Path::SortByDigits);
    unsigned digitBits = (keyBits + passes - 1) / passes;
    uint64_t mask = lowBits(digitBits);
    // Each pass counts the digits of the next. Starting in the right array, the last ends in
    // `words`.
    int64_t sizes[1 << mostDigitBits], next[1 << mostDigitBits];
    uint64_t *from = passes % 2 ? spare : words, *to = passes % 2 ? words : spare;
    std::fill_n(sizes, mask + 1, 0);
    forEachStep(0, count, [&](int64_t first, int64_t end) {
      for (int64_t i = first; i < end; ++i) {
        uint64_t word = words[i];
        ++sizes[word & mask];
        from[i] = word << placeBits | i;
      }
    });
    for (unsigned pass = 1; pass <= passes; ++pass, std::swap(from, to)) {
      std::exclusive_scan(sizes, sizes + mask + 1, next, int64_t{0});
      std::fill_n(sizes, mask + 1, 0);
      unsigned shift = placeBits + (pass - 1) * digitBits;
      auto deal = [&, places = &next[0], counts = &sizes[0]](auto countsNext) {
        forEachStep(0, count, [=](int64_t first, int64_t end) {
          for (int64_t i = first; i < end; ++i) {
            uint64_t word = from[i], digits = word >> shift;
            to[places[digits & mask]++] = word;
            if constexpr (countsNext)
              ++counts[digits >> digitBits & mask];
          }
        });
      };
      if (pass < passes)
        deal(std::true_type());
      else
        deal(std::false_type());
    }
  }

  void permute(const Buffer &column, int64_t first, int64_t count, uint64_t placeMask) {
    const uint64_t *words = words_.as<uint64_t>().data();
    std::byte *data = column.data(first), *copy = spare_.data();
    forEachStep(0, count * column.elementBytes(),
                [=](int64_t at, int64_t end) { std::memcpy(copy + at, data + at, end - at); });
    withWordType(column.elementBytes(), [=]<typename Word>(Word) {
      forEachStep(0, count, [=](int64_t at, int64_t end) {
        for (int64_t i = at; i < end; ++i)
          std::memcpy(data + i * sizeof(Word), copy + (words[i] & placeMask) * sizeof(Word),
                      sizeof(Word));
      });
    });
  }

  std::span<const Buffer> columns_;
  const KeyBits &bits_;
  Buffer words_{sizeof(uint64_t)}, spare_{sizeof(uint64_t)};
};

/// Replaces the columns by copies grouped into buckets, and returns where these start and end.
std::vector<int64_t> dealIntoBuckets(std::span<Buffer> columns, const KeyBits &bits) {
  int64_t count = columns.front().size();
  unsigned binBits = std::min(bits.total(), mostBinBits);
  Chunks chunks(count);
  auto forEachStripOfBins = [&](int64_t first, int64_t end, auto visit) {
    uint64_t bins[stripLength];
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      bits.extract(columns, at, length, bits.total() - binBits, bits.total(), bins);
      visit(at, std::span(bins, length));
    });
  };

  std::vector<std::vector<int64_t>> binSizes(chunks.count());
  chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
    binSizes[chunk].resize(size_t{1} << binBits);
    forEachStripOfBins(first, end, [sizes = binSizes[chunk].data()](int64_t, auto bins) {
      for (uint64_t bin : bins)
        ++sizes[bin];
    });
  });

  int64_t fullBucket = std::max(thresholds.bucketEntries, count / mostBuckets);
  std::vector<uint16_t> bucketOfBin(size_t{1} << binBits);
  std::vector<int64_t> bounds{0};
  // For each chunk, where its next entry for each bucket goes.
  std::vector<std::vector<int64_t>> next(chunks.count());
  for (size_t bin = 0; bin < bucketOfBin.size();) {
    size_t firstBin = bin;
    for (int64_t size = 0; bin < bucketOfBin.size() && size < fullBucket; ++bin) {
      bucketOfBin[bin] = static_cast<uint16_t>(bounds.size() - 1);
      for (const std::vector<int64_t> &sizes : binSizes)
        size += sizes[bin];
    }
    int64_t place = bounds.back();
    for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
      next[chunk].push_back(place);
      place = std::reduce(binSizes[chunk].data() + firstBin, binSizes[chunk].data() + bin, place);
    }
    bounds.push_back(place);
  }

  auto deal = [&](std::span<Buffer> some, std::vector<std::vector<int64_t>> cursors) {
    std::vector<Buffer> dealt;
    for (const Buffer &column : some)
      dealt.emplace_back(column.elementBytes(), count);
    // Or the first strip would wait for all the huge pages to be cleared, deaf to an interrupt.
    chunks.runInSteps([&](int64_t first, int64_t end) {
      constexpr int64_t hugePageBytes = 2 << 20;
      for (const Buffer &column : dealt)
        for (int64_t at = first; at < end; at += hugePageBytes / column.elementBytes())
          *column.data(at) = {};
    });
    chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
      forEachStripOfBins(first, end, [&, places = cursors[chunk].data()](int64_t at, auto bins) {
        for (uint64_t &bin : bins)
          bin = places[bucketOfBin[bin]]++;
        for (size_t column = 0; column < some.size(); ++column)
          scatter(some[column].data(at), bins.size(), bins.data(), dealt[column]);
      });
    });
    std::ranges::move(dealt, some.begin());
  };
  // Values that are ours go first, so that their memory is free before the keys need theirs.
  if (columns.size() > bits.keyCount() && columns.back().ownsMemory()) {
    deal(columns.last(1), next);
    columns = columns.first(columns.size() - 1);
  }
  deal(columns, std::move(next));
  return bounds;
}

void copyStrided(const std::byte *from, size_t fromStride, std::byte *to, size_t toStride,
                 size_t bytes, int64_t count) {
  Chunks(count).runInSteps([=](int64_t first, int64_t end) {
    withWordType(bytes, [=]<typename Word>(Word) {
      for (int64_t entry = first; entry < end; ++entry)
        std::memcpy(to + entry * toStride, from + entry * fromStride, sizeof(Word));
    });
  });
}

} // namespace

bool isInOrder(std::span<Buffer> keys) {
  return keys.empty() || keys.front().size() < 2 || keysOutOfOrder(keys) == 0;
}

void sortColumns(std::span<Buffer> columns, size_t keyCount) {
  if (keyCount == 0 || columns.front().size() < 2)
    return;
  keyCount = keysOutOfOrder(columns.first(keyCount));
  if (keyCount == 0)
    return;
  KeyBits bits(columns.first(keyCount));
  int64_t count = columns.front().size();
  if (count <= 2 * thresholds.bucketEntries) {
    for (Buffer &column : columns)
      column = column.copy();
    return BucketSorter(columns, bits).sort(0, count);
  }
  notePath(Path::SortInBuckets);
  std::vector<int64_t> bounds = dealIntoBuckets(columns, bits);
  std::atomic<size_t> nextBucket = 0;
  runTasks(Chunks(count).count(), [&](int64_t) {
    BucketSorter sorter(columns, bits);
    for (size_t bucket = 0; (bucket = nextBucket++) + 1 < bounds.size();)
      sorter.sort(bounds[bucket], bounds[bucket + 1] - bounds[bucket]);
  });
}

void sortEntries(int64_t count, std::span<const Column> keys, std::span<const Column> payloads) {
  constexpr size_t widestWord = 16;
  std::vector<Column> parts(keys.begin(), keys.end());
  for (const Column &payload : payloads)
    for (size_t done = 0; done < payload.elementBytes; done += parts.back().elementBytes)
      parts.push_back({payload.data + done,
                       std::bit_floor(std::min(widestWord, payload.elementBytes - done)),
                       payload.stride});

  std::vector<Buffer> columns;
  for (auto [data, bytes, stride] : parts) {
    columns.push_back(stride == bytes ? Buffer::view(bytes, data, count) : Buffer(bytes, count));
    if (stride != bytes)
      copyStrided(data, stride, columns.back().data(), bytes, bytes, count);
  }
  sortColumns(columns, keys.size());
  for (size_t part = 0; part < parts.size(); ++part)
    if (auto [data, bytes, stride] = parts[part]; columns[part].ownsMemory())
      copyStrided(columns[part].data(), bytes, data, stride, bytes, count);
}

} // namespace tenuis
