#include "runtime/Columns.h"

#include "runtime/Chunks.h"

#include <atomic>
#include <vector>

namespace tenuis {

void loadIndices(const Buffer &column, int64_t first, int64_t count, uint64_t *indices) {
  withIndexType(column.elementBytes(), [&]<typename Index>(Index) {
    std::copy_n(column.as<Index>().data() + first, count, indices);
  });
}

void storeIndices(const Buffer &column, int64_t first, int64_t count, const uint64_t *indices) {
  withIndexType(column.elementBytes(), [&]<typename Index>(Index) {
    std::copy_n(indices, count, column.as<Index>().data() + first);
  });
}

void scatter(const std::byte *source, int64_t count, const uint64_t *places, const Buffer &target) {
  constexpr size_t cacheLine = 64;
  withWordType(target.elementBytes(), [=, data = target.data()]<typename Word>(Word) {
    for (int64_t index = 0; index < count; ++index) {
      std::byte *place = data + places[index] * sizeof(Word);
      // Places rise in many interleaved streams, more than the processor follows by itself.
      __builtin_prefetch(place + cacheLine, /*rw=*/1, /*locality=*/2);
      std::memcpy(place, source + index * sizeof(Word), sizeof(Word));
    }
  });
}

uint64_t largestIndex(const Buffer &column) {
  Chunks chunks(column.size());
  std::vector<uint64_t> largest(chunks.count());
  chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
    forEachStep(first, end, [&](int64_t from, int64_t to) {
      withIndexType(column.elementBytes(), [&]<typename Index>(Index most) {
        for (Index index : column.as<Index>().subspan(from, to - from))
          most = std::max(most, index);
        largest[chunk] = std::max<uint64_t>(largest[chunk], most);
      });
    });
  });
  return std::ranges::max(largest);
}

bool areBelow(const Buffer &column, uint64_t limit) {
  uint64_t signBit = indexLimit(column.elementBytes()) / 2 + 1;
  if (limit == 0 || limit > signBit)
    return column.size() == 0 || largestIndex(column) < limit;
  std::atomic<uint64_t> bits = 0;
  Chunks(column.size()).runInSteps([&](int64_t first, int64_t end) {
    // Unlike a maximum, this has vector instructions on every CPU.
    withIndexType(column.elementBytes(), [&]<typename Index>(Index seen) {
      auto last = static_cast<Index>(limit - 1);
      for (Index index : column.as<Index>().subspan(first, end - first))
        seen |= index | static_cast<Index>(last - index);
      bits |= seen;
    });
  });
  return bits < signBit;
}

Buffer owned(Buffer column) {
  if (column.ownsMemory()) {
    column.shrinkToFit();
    return column;
  }
  Buffer copy(column.elementBytes(), column.size());
  Chunks(column.size()).runInSteps([&](int64_t first, int64_t end) {
    std::copy(column.data(first), column.data(end), copy.data(first));
  });
  return copy;
}

Buffer ownedIndices(Buffer column, size_t bytes) {
  if (column.elementBytes() == bytes)
    return owned(std::move(column));
  Buffer result(bytes, column.size());
  Chunks(column.size()).runInSteps([&](int64_t first, int64_t end) {
    uint64_t indices[stripLength];
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      loadIndices(column, at, length, indices);
      storeIndices(result, at, length, indices);
    });
  });
  return result;
}

Buffer filled(const Scalar &value, int64_t count) {
  size_t bytes = byteSize(value.type());
  if (std::memcmp(value.data(), Scalar(value.type()).data(), bytes) == 0)
    return Buffer::zeroed(bytes, count);
  Buffer column(bytes, count);
  Chunks(count).runInSteps([&](int64_t first, int64_t end) {
    withWordType(bytes, [&]<typename Word>(Word) {
      std::fill_n(column.as<Word>().data() + first, end - first, value.as<Word>());
    });
  });
  return column;
}

} // namespace tenuis
