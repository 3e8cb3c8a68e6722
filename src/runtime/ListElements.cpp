// Reading the elements out of a dense tensor with any strides.

#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"

#include <numeric>

namespace tenuis {
namespace {

/// Elements that differ only in the fastest coordinate, which is that of the first in `point`.
struct Run {
  std::span<const int64_t> point;
  const std::byte *data;
  int64_t length, strideBytes;
};

/// Covers the elements numbered `[first, end)` with runs of at most a strip.
void forEachRun(const Storage &dense, std::span<const unsigned> order, int64_t first, int64_t end,
                const std::function<void(const Run &)> &visit) {
  if (first == end)
    return;
  if (order.empty())
    return visit({{}, dense.values().data(), 1, 0});
  const Shape &shape = dense.shape(), &strides = dense.strides();
  Shape point(order.size());
  int64_t rest = first;
  for (unsigned dimension : order | std::views::reverse) {
    point[dimension] = rest % shape[dimension];
    rest /= shape[dimension];
  }
  unsigned fastest = order.back();
  auto elementBytes = static_cast<int64_t>(byteSize(dense.type()));
  while (first < end) {
    stopIfInterrupted();
    int64_t length = std::min({shape[fastest] - point[fastest], end - first, stripLength});
    int64_t offset = std::inner_product(point.begin(), point.end(), strides.begin(), int64_t{0});
    visit({point, dense.values().data() + offset * elementBytes, length,
           strides[fastest] * elementBytes});
    first += length;
    point[fastest] += length;
    for (size_t at = order.size() - 1; at > 0 && point[order[at]] == shape[order[at]]; --at) {
      point[order[at]] = 0;
      ++point[order[at - 1]];
    }
  }
}

/// Puts the places in the run of the elements to keep into `kept`, and returns their number.
int64_t select(const Run &run, const std::optional<Scalar> &dropped, uint64_t *kept) {
  if (!dropped) {
    std::iota(kept, kept + run.length, 0);
    return run.length;
  }
  return withElementType(dropped->type(), [&]<typename T>(T value) {
    auto [point, data, length, strideBytes] = run;
    T fill = dropped->as<T>();
    int64_t count = 0;
#pragma clang loop unroll(disable)
    for (int64_t index = 0; index < length; ++index) {
      std::memcpy(&value, data + index * strideBytes, sizeof(T));
      kept[count] = index;
      count += !isSameValue(value, fill);
    }
    return count;
  });
}

template <typename Place>
void gather(const Run &run, int64_t count, Place place, const Buffer &values, int64_t first) {
  withWordType(values.elementBytes(), [=, target = values.data(first)]<typename Word>(Word) {
    for (int64_t index = 0; index < count; ++index)
      std::memcpy(target + index * sizeof(Word), run.data + place(index) * run.strideBytes,
                  sizeof(Word));
  });
}

} // namespace

Entries listElements(const Storage &dense, std::span<const unsigned> order,
                     const std::optional<Scalar> &dropped) {
  Chunks chunks(dense.entryCount());
  std::vector<int64_t> starts(chunks.count() + 1);
  chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
    uint64_t kept[stripLength];
    int64_t count = 0;
    forEachRun(dense, order, first, end,
               [&](const Run &run) { count += select(run, dropped, kept); });
    starts[chunk + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Entries entries{{}, Buffer(byteSize(dense.type()), starts.back())};
  for (int64_t size : dense.shape())
    entries.coordinates.emplace_back(indexBytesFor(size), entries.count());
  chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
    uint64_t kept[stripLength], coordinates[stripLength];
    int64_t entry = starts[chunk];
    forEachRun(dense, order, first, end, [&](const Run &run) {
      int64_t count = select(run, dropped, kept);
      gather(
          run, count, [&](int64_t index) -> int64_t { return kept[index]; }, entries.values, entry);
      for (unsigned dimension : order) {
        bool isFastest = dimension == order.back();
        for (int64_t index = 0; index < count; ++index)
          coordinates[index] = run.point[dimension] + (isFastest ? kept[index] : 0);
        storeIndices(entries.coordinates[dimension], entry, count, coordinates);
      }
      entry += count;
    });
  });
  return entries;
}

Buffer copyElements(const Storage &dense, std::span<const unsigned> order) {
  Buffer values(byteSize(dense.type()), dense.entryCount());
  Chunks(values.size()).run([&](int64_t, int64_t first, int64_t end) {
    forEachRun(dense, order, first, end, [&](const Run &run) {
      gather(run, run.length, std::identity(), values, first);
      first += run.length;
    });
  });
  return values;
}

} // namespace tenuis
