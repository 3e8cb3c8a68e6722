// Adding up the duplicates among sorted entries.

#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"

#include <atomic>

namespace tenuis {
namespace {

/// The split depth of an entry that no coordinate tells from the one before.
constexpr uint8_t duplicate = UINT8_MAX;

/// Returns whether there is any duplicate.
bool findSplitDepths(const Entries &entries, uint8_t *depths) {
  std::atomic<bool> anyDuplicate = false;
  depths[0] = 0;
  Chunks(entries.count() - 1).run([&](int64_t, int64_t first, int64_t end) {
    bool found = false;
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      uint8_t *strip = depths + at + 1;
      std::fill_n(strip, length, duplicate);
      for (auto depth = static_cast<uint8_t>(entries.coordinates.size()); depth > 0; --depth) {
        const Buffer &column = entries.coordinates[depth - 1];
        withIndexType(column.elementBytes(), [=, data = column.data(at)]<typename Index>(Index) {
          const auto *coordinates = reinterpret_cast<const Index *>(data);
          for (int64_t i = 0; i < length; ++i)
            strip[i] = std::min(strip[i], coordinates[i + 1] != coordinates[i] ? depth : duplicate);
        });
      }
      found = found || std::memchr(strip, duplicate, length);
    });
    if (found)
      anyDuplicate = true;
  });
  return anyDuplicate;
}

/// Moves the elements that are not duplicates to the front of `[first, end)`; returns how many.
int64_t dropDuplicates(const Buffer &column, const uint8_t *depths, int64_t first, int64_t end) {
  return withIndexType(column.elementBytes(), [=, &column]<typename Index>(Index) {
    Index *data = column.as<Index>().data();
    int64_t kept = first;
    forEachStep(first, end, [=, &kept](int64_t from, int64_t to) {
      for (int64_t entry = from; entry < to; ++entry) {
        bool isNew = depths[entry] != duplicate;
        data[kept] = data[entry];
        kept += isNew;
      }
    });
    return kept - first;
  });
}

void addValuesUp(const Buffer &values, ElementType type, const uint8_t *depths, int64_t first,
                 int64_t end) {
  withElementType(type, [=, &values]<typename T>(T) {
    T *data = values.as<T>().data();
    for (int64_t entry = first, kept = first; entry < end;) {
      int64_t run = entry++;
      while (entry < end && depths[entry] == duplicate)
        ++entry;
      data[kept++] = entry - run == 1 ? data[run] : sumOfValues(data + run, entry - run);
    }
  });
}

} // namespace

Buffer addDuplicates(Entries &entries, ElementType type) {
  int64_t count = entries.count();
  Buffer splitDepths(1, count);
  uint8_t *depths = splitDepths.as<uint8_t>().data();
  if (count == 0 || !findSplitDepths(entries, depths))
    return splitDepths;

  notePath(Path::Duplicates);
  std::vector<Buffer *> columns{&entries.values, &splitDepths};
  for (Buffer &column : entries.coordinates)
    columns.push_back(&column);
  for (Buffer *column : columns)
    *column = owned(std::move(*column));
  depths = splitDepths.as<uint8_t>().data();

  // One thread adds a whole run, so that the order of a sum is always the same.
  Chunks chunks(count);
  std::vector<int64_t> bounds(chunks.count() + 1), kept(chunks.count());
  for (int64_t chunk = 1; chunk <= chunks.count(); ++chunk) {
    int64_t &bound = bounds[chunk] = std::max(chunks.first(chunk), bounds[chunk - 1]);
    while (bound < count && depths[bound] == duplicate)
      ++bound;
  }
  runTasks(chunks.count(), [&](int64_t chunk) {
    int64_t first = bounds[chunk], end = bounds[chunk + 1];
    addValuesUp(entries.values, type, depths, first, end);
    for (const Buffer &column : entries.coordinates)
      dropDuplicates(column, depths, first, end);
    kept[chunk] = dropDuplicates(splitDepths, depths, first, end);
  });

  Chunks(std::ssize(columns), count).run([&](int64_t, int64_t first, int64_t end) {
    for (Buffer *column : std::span(columns).subspan(first, end - first)) {
      int64_t size = kept[0];
      for (int64_t chunk = 1; chunk < chunks.count(); size += kept[chunk++])
        forEachStep(0, kept[chunk], [&](int64_t from, int64_t to) {
          std::memmove(column->data(size + from), column->data(bounds[chunk] + from),
                       (to - from) * column->elementBytes());
        });
      column->resize(size);
    }
  });
  return splitDepths;
}

} // namespace tenuis
