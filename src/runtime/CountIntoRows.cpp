// Two counting passes, by column and then by row, sort a matrix's entries and give its positions.
// One is enough if each row's entries come in order.
// While the entries fit in the cache, that is much less work than the general conversion,
// whose sorting and assembly it replaces. It is a path within `convert`, and may decline.

#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Entries.h"
#include "runtime/Paths.h"
#include "runtime/Thresholds.h"

#include <numeric>
#include <utility>

namespace tenuis {
namespace {

Buffer narrow(const Buffer &column) {
  Buffer view = slice(column, 0, column.size());
  return column.elementBytes() == 4 ? std::move(view) : ownedIndices(std::move(view), 4);
}

template <typename Word>
std::optional<std::vector<Buffer>> countWords(const Entries &entries, const Shape &shape) {
  struct Dealt {
    uint32_t row, column;
    Word value;
  };
  int64_t count = entries.count();
  Buffer first = narrow(entries.coordinates[0]), second = narrow(entries.coordinates[1]);
  const uint32_t *rows = first.as<uint32_t>().data(), *columns = second.as<uint32_t>().data();
  // Counts sit two places on, so that a row's cursor ends as the next row's position.
  Buffer positions = Buffer::zeroed(4, shape[0] + 2), byColumn = Buffer::zeroed(4, shape[1] + 1);
  uint32_t *inRow = positions.as<uint32_t>().data() + 1, *inColumn = byColumn.as<uint32_t>().data();
  for (int64_t entry = 0; entry < count; ++entry) {
    ++inRow[rows[entry] + 1];
    ++inColumn[columns[entry] + 1];
  }
  std::partial_sum(inRow, inRow + shape[0], inRow);
  std::partial_sum(inColumn, inColumn + shape[1], inColumn);

  Buffer scratch(sizeof(Dealt), count), coordinates(4, count), values(sizeof(Word), count);
  Dealt *dealt = scratch.as<Dealt>().data();
  const std::byte *source = entries.values.data();
  for (int64_t entry = 0; entry < count; ++entry) {
    Dealt next{rows[entry], columns[entry]};
    std::memcpy(&next.value, source + entry * sizeof(Word), sizeof(Word));
    dealt[inColumn[next.column]++] = next;
  }
  uint32_t *sorted = coordinates.as<uint32_t>().data();
  Word *moved = values.as<Word>().data();
  for (int64_t entry = 0; entry < count; ++entry) {
    Dealt next = dealt[entry];
    uint32_t place = inRow[next.row]++;
    sorted[place] = next.column;
    moved[place] = next.value;
  }
  positions.resize(shape[0] + 1);

  // Equal neighbours are duplicates unless a row ends between them.
  uint32_t repeats = 0;
  for (int64_t entry = 1; entry < count; ++entry)
    repeats += sorted[entry] == sorted[entry - 1];
  for (int64_t row = 0; repeats && row < shape[0]; ++row)
    if (uint32_t start = inRow[row - 1]; start > 0 && start < inRow[row])
      repeats -= sorted[start] == sorted[start - 1];
  if (repeats)
    return std::nullopt;
  notePath(Path::CountedIntoRows);
  std::vector<Buffer> fields;
  for (Buffer *field : {&positions, &coordinates, &values})
    fields.push_back(std::move(*field));
  return fields;
}

/// Each chunk has a cursor of its own in every row.
template <typename Word>
std::vector<Buffer> dealIntoRows(const Entries &entries, int64_t rowCount) {
  int64_t count = entries.count();
  Buffer first = narrow(entries.coordinates[0]), second = narrow(entries.coordinates[1]);
  const uint32_t *rows = first.as<uint32_t>().data(), *columns = second.as<uint32_t>().data();
  Chunks chunks(count);
  Buffer counts = Buffer::zeroed(4, chunks.count() * rowCount);
  uint32_t *cursors = counts.as<uint32_t>().data();
  chunks.run([&](int64_t chunk, int64_t begin, int64_t end) {
    for (uint32_t *own = cursors + chunk * rowCount;
         uint32_t row : std::span(rows + begin, rows + end))
      ++own[row];
  });
  std::vector<Buffer> fields;
  fields.emplace_back(4, rowCount + 1);
  fields.emplace_back(4, count);
  fields.emplace_back(sizeof(Word), count);
  uint32_t *starts = fields[0].as<uint32_t>().data(), before = starts[0] = 0;
  for (int64_t row = 0; row < rowCount; starts[++row] = before)
    for (int64_t chunk = 0; chunk < chunks.count(); ++chunk)
      before += std::exchange(cursors[chunk * rowCount + row], before);
  chunks.run([&](int64_t chunk, int64_t begin, int64_t end) {
    constexpr int64_t stepsAhead = 16;
    uint32_t *own = cursors + chunk * rowCount, *sorted = fields[1].as<uint32_t>().data();
    Word *moved = fields[2].as<Word>().data();
    const std::byte *source = entries.values.data();
    for (int64_t entry = begin; entry < end; ++entry) {
      uint32_t soon = own[rows[std::min(entry + stepsAhead, end - 1)]], place = own[rows[entry]]++;
      __builtin_prefetch(sorted + soon, 1);
      __builtin_prefetch(moved + soon, 1);
      sorted[place] = columns[entry];
      std::memcpy(moved + place, source + entry * sizeof(Word), sizeof(Word));
    }
  });
  notePath(Path::DealtIntoRows);
  return fields;
}

} // namespace

std::optional<std::vector<Buffer>> countIntoRows(const Entries &entries, const Encoding &encoding,
                                                 const Shape &levelShape, bool areRowsInOrder) {
  // Two passes need more of the cache than one.
  if (!encoding.hasRowStarts() ||
      entries.count() > thresholds.mostEntriesCountedIntoRows / (areRowsInOrder ? 1 : 4) ||
      std::max(levelShape[0], levelShape[1]) > 4 * entries.count() ||
      encoding.positionBytes() != 4 || encoding.coordinateBytes() != 4)
    return std::nullopt;
  std::optional<std::vector<Buffer>> fields;
  withWordType(entries.values.elementBytes(), [&]<typename Word>(Word) {
    fields = areRowsInOrder ? dealIntoRows<Word>(entries, levelShape[0])
                            : countWords<Word>(entries, levelShape);
  });
  return fields;
}

} // namespace tenuis
