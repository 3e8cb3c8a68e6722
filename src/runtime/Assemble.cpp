// Building a tensor's fields from sorted, distinct entries: count each level's nodes, allocate, and
// then take every entry down the levels to its position. A column that is a field already stays
// one.

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Entries.h"
#include "runtime/Memory.h"

#include <utility>

namespace tenuis {
namespace {

/// Assembles the levels below the batch levels.
class Assembler {
public:
  Assembler(Entries entries, const uint8_t *splitDepths, const Encoding &encoding,
            const Shape &levelShape, const Scalar &fill)
      : entries_(std::move(entries)), depths_(splitDepths), encoding_(encoding),
        levelShape_(levelShape), fill_(fill), layout_(encoding), chunks_(entries_.count()),
        fields_(layout_.size()) {}

  std::vector<Buffer> run() && {
    planLevels();
    chunks_.run([&](int64_t chunk, int64_t first, int64_t end) {
      forEachStrip(first, end, [&](int64_t at, int64_t length) { placeStrip(chunk, at, length); });
    });
    for (const LevelPlan &plan : plans_) {
      if (plan.type.hasPositions())
        finishPositions(plan);
      if (plan.keepsColumn)
        fields_[plan.place.field] =
            ownedIndices(std::move(entries_.coordinates[plan.level]), encoding_.coordinateBytes());
    }
    if (keepsValues_)
      fields_.back() = owned(std::move(entries_.values));
    return std::move(fields_);
  }

private:
  struct LevelPlan {
    Level level;
    LevelType type;
    /// An entry starts a node, or a parent, if its split depth is at most this.
    uint8_t depth, parentDepth;
    int64_t parents = 0, nodes = 0;
    /// For each chunk, the nodes that the entries before its next one have started.
    std::vector<int64_t> nodesBefore;
    CoordinatePlace place{};
    bool keepsColumn = false;
  };

  void planLevels() {
    // Multiplied late: a zero may follow sizes whose product overflows.
    Shape factors;
    unsigned depth = encoding_.batchRank();
    bool isNodePerEntry = false;
    for (Level level : Level::range(depth, encoding_.levelRank())) {
      const LevelType &type = encoding_[level];
      isNodePerEntry |= encoding_.hasNodePerEntry(level);
      LevelPlan &plan = plans_.emplace_back(LevelPlan{level, type});
      plan.parentDepth = depth;
      plan.depth = depth = isNodePerEntry ? encoding_.levelRank() : level + 1;
      if (type.isFull()) {
        factors.push_back(levelShape_[level]);
        continue;
      }
      plan.parents = elementCount(factors);
      planNodes(plan);
      allocate(plan);
      factors = {plan.nodes};
    }
    int64_t leaves = elementCount(factors);
    keepsValues_ = leaves == entries_.count();
    if (!keepsValues_)
      fields_.back() = filled(fill_, leaves);
  }

  void planNodes(LevelPlan &plan) const {
    if (plan.type.kind == LevelKind::Structured) {
      if (levelShape_[plan.level] < plan.type.n)
        refuse("level ", plan.level, " has size ", levelShape_[plan.level], ", too small for ",
               plan.type.str());
      plan.nodes = multiplyCounts(plan.parents, plan.type.n);
      return;
    }
    if (plan.type.kind == LevelKind::Singleton) {
      plan.nodes = plan.parents;
      if (plan.nodes != entries_.count())
        refuseCrowdedSingleton(plan);
      return;
    }
    plan.nodesBefore.resize(chunks_.count());
    chunks_.run([&](int64_t chunk, int64_t first, int64_t end) {
      plan.nodesBefore[chunk] =
          plan.depth == encoding_.levelRank()
              ? end - first
              : std::count_if(depths_ + first, depths_ + end,
                              [most = plan.depth](uint8_t depth) { return depth <= most; });
    });
    for (int64_t &nodes : plan.nodesBefore)
      plan.nodes += std::exchange(nodes, plan.nodes);
    if (static_cast<uint64_t>(plan.nodes) > indexLimit(encoding_.positionBytes()))
      fail(Error::Kind::Overflow, "position ", plan.nodes, " at level ", plan.level,
           " does not fit in ", encoding_.positionWidth, " bits; use a larger posWidth");
  }

  void allocate(LevelPlan &plan) {
    if (plan.type.hasPositions()) {
      // A parent without children keeps this mark until `finishPositions`.
      Buffer &positions = fields_[layout_.positions(plan.level)];
      positions = Buffer(encoding_.positionBytes(), std::min(plan.parents, INT64_MAX - 1) + 1);
      forEachStep(0, positions.size(), [&](int64_t first, int64_t end) {
        std::fill(positions.data(first), positions.data(end), std::byte{0xff});
      });
    }
    plan.place = layout_.coordinates(plan.level);
    plan.keepsColumn = plan.nodes == entries_.count() && plan.place.stride == 1 &&
                       plan.type.kind != LevelKind::Structured;
    if (plan.keepsColumn || plan.place.offset > 0)
      return;
    Buffer &coordinates = fields_[plan.place.field];
    coordinates =
        Buffer(encoding_.coordinateBytes(), multiplyCounts(plan.nodes, plan.place.stride));
    if (plan.type.kind == LevelKind::Structured)
      for (int64_t node = 0; node < plan.nodes;)
        for (unsigned coordinate = 0; coordinate < plan.type.n; ++coordinate)
          storeIndex(coordinates, node++, coordinate);
  }

  void placeStrip(int64_t chunk, int64_t first, int64_t length) {
    uint64_t places[stripLength], coordinates[stripLength];
    std::fill_n(places, length, 0);
    for (LevelPlan &plan : plans_) {
      if (!plan.keepsColumn)
        loadIndices(entries_.coordinates[plan.level], first, length, coordinates);
      if (plan.type.isFull()) {
        for (int64_t i = 0, size = levelShape_[plan.level]; i < length; ++i)
          places[i] = places[i] * size + coordinates[i];
      } else if (plan.type.kind == LevelKind::Structured) {
        for (int64_t i = 0; i < length; ++i)
          places[i] = placeInGroup(plan, first + i, places[i]);
      } else {
        if (plan.type.hasPositions())
          numberNodes(plan, plan.nodesBefore[chunk], depths_ + first, length, places);
        for (int64_t i = 0; i < length && !plan.keepsColumn; ++i)
          if (depths_[first + i] <= plan.depth)
            storeIndex(fields_[plan.place.field], places[i] * plan.place.stride + plan.place.offset,
                       coordinates[i]);
      }
    }
    if (!keepsValues_)
      scatter(entries_.values.data(first), length, places, fields_.back());
  }

  /// Turns each entry's parent in `places` into its node, and records where each parent's start.
  void numberNodes(const LevelPlan &plan, int64_t &nodesBefore, const uint8_t *depths,
                   int64_t length, uint64_t *places) const {
    const Buffer &field = fields_[layout_.positions(plan.level)];
    withIndexType(field.elementBytes(), [&]<typename Index>(Index) {
      Index *positions = field.as<Index>().data();
      int64_t nodes = nodesBefore;
      uint8_t depth = plan.depth, parentDepth = plan.parentDepth;
      for (int64_t i = 0, count = length; i < count; ++i) {
        if (depths[i] <= parentDepth)
          positions[places[i]] = static_cast<Index>(nodes);
        nodes += depths[i] <= depth;
        places[i] = nodes - 1;
      }
      nodesBefore = nodes;
    });
  }

  /// The entry's position in a structured level. The first of a group writes its coordinates.
  uint64_t placeInGroup(const LevelPlan &plan, int64_t entry, uint64_t parent) const {
    const Buffer &column = entries_.coordinates[plan.level];
    int64_t first = entry, end = entry + 1, n = plan.type.n;
    while (depths_[first] > plan.parentDepth)
      --first;
    while (end < entries_.count() && depths_[end] > plan.parentDepth)
      ++end;
    int64_t padding = n - (end - first);
    if (padding < 0)
      refuse("the group of the entry at ", describe(first), " has ", end - first, " entries, but ",
             plan.type.str(), " holds only ", n);
    if (entry == first) {
      uint64_t next = 0;
      for (int64_t slot = 0, taken = first, left = padding; slot < n; ++slot, ++next) {
        if (taken < end && (left == 0 || loadIndex(column, taken) == next))
          next = loadIndex(column, taken++);
        else
          --left;
        storeIndex(fields_[plan.place.field], parent * n + slot, next);
      }
    }
    int64_t unusedBefore = static_cast<int64_t>(loadIndex(column, entry)) - (entry - first);
    return parent * n + (entry - first) + std::min(padding, unusedBefore);
  }

  void finishPositions(const LevelPlan &plan) {
    Buffer &field = fields_[layout_.positions(plan.level)];
    withIndexType(field.elementBytes(), [&]<typename Index>(Index) {
      auto next = static_cast<Index>(plan.nodes);
      for (Index &position : field.as<Index>() | std::views::reverse)
        position = next = std::min(position, next);
    });
    if (plan.type.kind != LevelKind::LooseCompressed)
      return;
    Buffer pairs(field.elementBytes(), 2 * plan.parents + 1);
    for (int64_t slot = 0; slot < pairs.size(); ++slot)
      storeIndex(pairs, slot, loadIndex(field, (slot + 1) / 2));
    field = std::move(pairs);
  }

  [[noreturn]] void refuseCrowdedSingleton(const LevelPlan &plan) const {
    int64_t entry = 0;
    while (depths_[entry] <= plan.parentDepth)
      ++entry;
    refuse("the entries at ", describe(entry - 1), " and ", describe(entry),
           " share a parent, but singleton level ", plan.level,
           " holds one each; make the level above it nonunique");
  }

  [[nodiscard]] std::string describe(int64_t entry) const {
    Shape byLevel, point;
    for (const Buffer &column : entries_.coordinates)
      byLevel.push_back(column.indexAt(entry));
    for (Dimension dimension : encoding_.map.dimensions())
      point.push_back(encoding_.map.dimensionCoordinate(dimension, byLevel));
    return concat("(", join(point, ", "), ")");
  }

  Entries entries_;
  const uint8_t *depths_;
  const Encoding &encoding_;
  const Shape &levelShape_;
  const Scalar &fill_;
  StorageLayout layout_;
  Chunks chunks_;
  std::vector<Buffer> fields_;
  std::vector<LevelPlan> plans_;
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
                                field.kind == FieldKind::Positions ? encoding.positionBytes()
                                                                   : encoding.coordinateBytes(),
                                fill));
  return fields;
}

} // namespace tenuis
