// Building a tensor's fields from sorted, distinct entries: count each level's nodes, allocate, and
// then take every entry down the levels to its position. A column that is a field already stays
// one.
//
// Having all the entries, it allocates once, uses threads and builds every kind of level.
// `Insert.cpp` gets them one at a time, and can do none of that. Both leave the work on a level's
// buffers to `levels/`.

#include "runtime/levels/Kinds.h"

#include <utility>

namespace tenuis {
namespace {

/// Assembles the levels below the batch levels.
class Assembler {
public:
  Assembler(Entries entries, const uint8_t *splitDepths, const Encoding &encoding,
            const Shape &levelShape, const Scalar &fill)
      : sorted_{std::move(entries), splitDepths, encoding}, levelShape_(levelShape), fill_(fill),
        layout_(encoding), fields_(layout_.size()) {}

  std::vector<Buffer> run() && {
    startLevels();
    sorted_.chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
      forEachStrip(first, end, [&](int64_t at, int64_t length) { placeStrip(chunk, at, length); });
    });
    for (LevelAssembly &level : levels_) {
      ifKindOf(level.type, [&](HasPositions auto kind) { kind.finishAssembly(level); });
      if (level.keepsColumn)
        *level.coordinates = ownedIndices(std::move(sorted_.entries.coordinates[level.level]),
                                          sorted_.encoding.coordinateBytes());
    }
    if (keepsValues_)
      fields_.back() = owned(std::move(sorted_.entries.values));
    return std::move(fields_);
  }

private:
  void startLevels() {
    const Encoding &encoding = sorted_.encoding;
    // Multiplied late: a zero may follow sizes whose product overflows.
    Shape factors;
    uint8_t depth = encoding.batchRank();
    bool isNodePerEntry = false;
    for (Level number : Level::range(depth, encoding.levelRank())) {
      isNodePerEntry |= encoding.hasNodePerEntry(number);
      uint8_t parentDepth =
          std::exchange(depth, isNodePerEntry ? encoding.levelRank() : number + 1);
      LevelAssembly &level = levels_.emplace_back(LevelAssembly{
          sorted_, number, encoding[number], levelShape_[number], depth, parentDepth});
      if (level.type.isFull()) {
        factors.push_back(level.size);
        continue;
      }
      level.parents = elementCount(factors);
      level.place = layout_.coordinates(number);
      level.coordinates = &fields_[level.place.field];
      if (level.type.hasPositions())
        level.positions = &fields_[layout_.positions(number)];
      ifKindOf(level.type, [&](SparseKind auto kind) { kind.startAssembly(level); });
      factors = {level.nodes};
    }
    int64_t leaves = elementCount(factors);
    keepsValues_ = leaves == sorted_.entries.count();
    if (!keepsValues_)
      fields_.back() = filled(fill_, leaves);
  }

  void placeStrip(int64_t chunk, int64_t first, int64_t length) {
    uint64_t places[stripLength], coordinates[stripLength];
    std::fill_n(places, length, 0);
    for (LevelAssembly &level : levels_) {
      if (!level.keepsColumn)
        loadIndices(sorted_.entries.coordinates[level.level], first, length, coordinates);
      withKindOf(level.type, [&](auto kind) {
        kind.place(level, {chunk, first, length, places, coordinates});
      });
    }
    if (!keepsValues_)
      scatter(sorted_.entries.values.data(first), length, places, fields_.back());
  }

  SortedEntries sorted_;
  const Shape &levelShape_;
  const Scalar &fill_;
  StorageLayout layout_;
  std::vector<Buffer> fields_;
  std::vector<LevelAssembly> levels_;
  bool keepsValues_ = false;
};

/// One field of every batch, each in a share as long as the longest. Spare positions repeat the
/// last.
Buffer joinShares(std::span<const std::vector<Buffer>> batches, unsigned field, FieldKind kind,
                  size_t indexBytes, const Scalar &fill) {
  int64_t share = 0;
  for (const std::vector<Buffer> &fields : batches)
    share = std::max(share, fields[field].size());
  int64_t size = multiplyCounts(share, std::ssize(batches));
  Buffer joined = kind == FieldKind::Values ? filled(fill, size) : Buffer::zeroed(indexBytes, size);
  for (int64_t batch = 0; batch < std::ssize(batches); ++batch) {
    const Buffer &part = batches[batch][field];
    std::copy_n(part.data(), part.bytes(), joined.data(batch * share));
    for (int64_t spare = part.size(); kind == FieldKind::Positions && spare < share; ++spare)
      joined.setIndexAt(batch * share + spare, part.indexAt(part.size() - 1));
  }
  return joined;
}

} // namespace

std::vector<Buffer> assembleFields(Entries entries, const Buffer &splitDepths,
                                   const Encoding &encoding, const Shape &levelShape,
                                   const Scalar &fill) {
  const uint8_t *depths = splitDepths.as<uint8_t>().data();
  unsigned batchRank = encoding.batchRank();
  if (batchRank == 0)
    return Assembler(std::move(entries), depths, encoding, levelShape, fill).run();

  auto batchOf = [&](int64_t entry) {
    int64_t batch = 0;
    for (unsigned level = 0; level < batchRank; ++level)
      batch = batch * levelShape[level] + entries.coordinates[level].indexAt(entry);
    return batch;
  };
  int64_t batchCount = elementCount(std::span(levelShape).first(batchRank));
  // Each batch takes a few small blocks: too many of them must fail before memory runs out.
  constexpr size_t bytesPerBatch = 256;
  Buffer trial(bytesPerBatch, batchCount);
  std::vector<std::vector<Buffer>> batches;
  for (int64_t batch = 0, end = 0; batch < batchCount; ++batch) {
    stopIfInterrupted();
    int64_t first = end;
    while (end < entries.count() && (end > first ? depths[end] > batchRank : batchOf(end) == batch))
      ++end;
    Entries part{{}, slice(entries.values, first, end - first)};
    for (const Buffer &column : entries.coordinates)
      part.coordinates.push_back(slice(column, first, end - first));
    batches.push_back(Assembler(std::move(part), depths + first, encoding, levelShape, fill).run());
  }
  std::vector<Buffer> fields;
  for (StorageLayout layout(encoding); const Field &field : layout.fields())
    fields.push_back(joinShares(batches, fields.size(), field.kind,
                                field.elementBytes(encoding, fill.type()), fill));
  return fields;
}

} // namespace tenuis
