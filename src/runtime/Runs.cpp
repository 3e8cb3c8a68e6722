#include "runtime/Runs.h"

#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/LevelView.h"

#include "runtime/Entries.h"
#include <cstring>

namespace tenuis {
namespace {

struct NodeRange {
  int64_t first, end;
  [[nodiscard]] int64_t count() const { return end - first; }
};

bool liesInRuns(const Encoding &encoding, unsigned dimension) {
  return encoding.map.isPermutation() && encoding.map[Level(0)].dimension == dimension &&
         encoding.isCanonical() && !encoding.isAllDense() && encoding.batchRank() == 0 &&
         !encoding.mayHaveGaps() && std::ranges::all_of(encoding.levelTypes, &LevelType::canAppend);
}

/// For each level.
std::vector<NodeRange> nodesOf(const LevelRun &run) {
  std::vector<NodeRange> nodes;
  for (const LevelView &view : viewLevels(*run.tensor, 0)) {
    auto nodeAt = [&](int64_t coordinate) -> int64_t {
      if (view.type.isFull())
        return coordinate;
      auto all = std::views::iota(int64_t{0}, view.endOfChildren(0));
      auto found = std::ranges::lower_bound(all, coordinate, {},
                                            [&](int64_t node) { return view.coordinate(0, node); });
      return static_cast<int64_t>(found - all.begin());
    };
    nodes.push_back(nodes.empty() ? NodeRange{nodeAt(run.begin), nodeAt(run.end)}
                                  : NodeRange{view.firstChild(nodes.back().first),
                                              view.firstChild(nodes.back().end)});
  }
  return nodes;
}

void copyRun(const Buffer &from, NodeRange run, const Buffer &to, int64_t start,
             int64_t added = 0) {
  Chunks(run.count()).runInSteps([&](int64_t first, int64_t end) {
    if (added == 0 && from.elementBytes() == to.elementBytes())
      return void(std::memcpy(to.data(start + first), from.data(run.first + first),
                              (end - first) * to.elementBytes()));
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      uint64_t indices[stripLength];
      loadIndices(from, run.first + at, length, indices);
      for (uint64_t &index : std::span(indices, length))
        index += added;
      storeIndices(to, start + at, length, indices);
    });
  });
}

/// Copies a run behind `before` nodes of each level, with its first coordinate at `coordinate`.
void place(const LevelRun &run, std::span<const NodeRange> nodes, std::span<const int64_t> before,
           int64_t coordinate, const StorageLayout &layout, std::span<const Buffer> fields) {
  for (unsigned number = 0; number < layout.values(); ++number) {
    const Field &field = layout.fields()[number];
    const Buffer &from = run.tensor->fields()[number], &to = fields[number];
    NodeRange own = nodes[field.level];
    int64_t start = before[field.level], stride = field.interleaved;
    int64_t shift = field.level == 0 ? coordinate - run.begin : 0;
    if (field.kind == FieldKind::Coordinates) {
      copyRun(from, {own.first * stride, own.end * stride}, to, start * stride,
              stride == 1 ? shift : 0);
      for (int64_t node = 0; stride > 1 && shift != 0 && node < own.count(); ++node)
        storeIndex(to, (start + node) * stride,
                   loadIndex(from, (own.first + node) * stride) + shift);
    } else if (field.level == 0) {
      to.setIndexAt(1, start + own.count());
    } else {
      NodeRange parents = nodes[field.level - 1];
      copyRun(from, {parents.first + 1, parents.end + 1}, to, before[field.level - 1] + 1,
              start - own.first);
    }
  }
  copyRun(run.tensor->values(), nodes.back(), fields.back(), before.back());
}

/// Matrices with compressed rows, side by side: each row of each is one run.
std::optional<Storage> joinRows(std::span<const LevelRun> runs, unsigned dimension) {
  const Storage &model = *runs.front().tensor;
  const Encoding &encoding = model.encoding();
  Shape shape = model.shape();
  int64_t entries = shape[dimension] = 0;
  for (const auto &[tensor, begin, end] : runs) {
    if (tensor->encoding() != encoding || tensor->type() != model.type() || begin != 0 ||
        end != tensor->shape()[dimension])
      return std::nullopt;
    shape[dimension] += end;
    entries += tensor->entryCount();
  }
  if (encoding.positionBytes() != 4 || encoding.coordinateBytes() != 4 ||
      std::max(entries, shape[dimension]) > INT32_MAX)
    return std::nullopt;

  int64_t rows = model.levelShape()[0];
  std::vector<Buffer> fields;
  fields.emplace_back(4, rows + 1);
  fields.emplace_back(4, entries);
  fields.emplace_back(model.values().elementBytes(), entries);
  struct Part {
    const uint32_t *starts, *columns;
    const std::byte *values;
    uint32_t width;
  };
  std::vector<Part> parts;
  for (const LevelRun &run : runs) {
    std::span<const Buffer> own = run.tensor->fields();
    parts.push_back({own[0].as<uint32_t>().data(), own[1].as<uint32_t>().data(), own[2].data(),
                     static_cast<uint32_t>(run.end)});
  }
  uint32_t *starts = fields[0].as<uint32_t>().data(), *columns = fields[1].as<uint32_t>().data();
  starts[0] = 0;
  Chunks(rows, entries).runInSteps([&](int64_t first, int64_t end) {
    withWordType(fields[2].elementBytes(), [&, values = fields[2].data()]<typename Word>(Word) {
      size_t place = 0;
      for (const Part &part : parts)
        place += part.starts[first];
      for (int64_t row = first; row < end; starts[++row] = place) {
        uint32_t left = 0;
        for (Part part : parts) {
          // A run is seldom long enough to repay setting up a vector loop.
#pragma clang loop vectorize(disable) unroll(disable)
          for (size_t from = part.starts[row], last = part.starts[row + 1]; from < last;
               ++from, ++place) {
            columns[place] = part.columns[from] + left;
            std::memcpy(values + place * sizeof(Word), part.values + from * sizeof(Word),
                        sizeof(Word));
          }
          left += part.width;
        }
      }
    });
  });
  Storage whole(encoding, model.type(), std::move(shape), std::move(fields));
  whole.setFill(model.fill());
  return whole;
}

/// Whether each level has an array with a coordinate for each entry.
bool isList(const Encoding &encoding) {
  return encoding.cooStart() == Level(0) &&
         std::ranges::all_of(encoding.levels(),
                             [&](Level level) { return encoding.hasCoordinateArray(level); });
}

/// Each row starts at the first entry that is not in an earlier one.
Buffer rowStartsOf(const Buffer &rows, int64_t rowCount, size_t positionBytes) {
  Buffer starts(positionBytes, rowCount + 1);
  withIndexType(rows.elementBytes(), [&]<typename Row>(Row) {
    std::span<const Row> all = rows.as<const Row>();
    Chunks(rowCount + 1, rows.size()).runInSteps([&](int64_t first, int64_t end) {
      auto entry = std::ranges::partition_point(all, [&](int64_t row) { return row < first; });
      for (int64_t row = first; row < end; ++row) {
        entry = std::find_if(entry, all.end(), [&](int64_t own) { return own >= row; });
        storeIndex(starts, row, entry - all.begin());
      }
    });
  });
  return starts;
}

} // namespace

std::optional<Storage> joinRuns(std::span<const LevelRun> runs, unsigned dimension) {
  const Storage &model = *runs.front().tensor;
  if (runs.size() > 1 && model.encoding().hasRowStarts() && model.rank() == 2 &&
      liesInRuns(model.encoding(), 1 - dimension))
    return joinRows(runs, dimension);
  Encoding encoding{model.encoding().map, model.encoding().levelTypes};
  Shape shape = model.shape(), counts(encoding.levelRank());
  shape[dimension] = 0;
  std::vector<std::vector<NodeRange>> nodes;
  for (const LevelRun &run : runs) {
    const Encoding &own = run.tensor->encoding();
    if (!liesInRuns(own, dimension) || own.map != encoding.map ||
        own.levelTypes != encoding.levelTypes || run.tensor->type() != model.type())
      return std::nullopt;
    shape[dimension] += run.end - run.begin;
    nodes.push_back(nodesOf(run));
    for (Level level : encoding.levels())
      counts[level] += nodes.back()[level].count();
  }

  encoding = encoding.withFittingWidths(shape, std::ranges::max(counts));
  StorageLayout layout(encoding);
  std::vector<Buffer> fields;
  for (const Field &field : layout.fields()) {
    bool isPositions = field.kind == FieldKind::Positions;
    int64_t size = field.kind == FieldKind::Values ? counts.back()
                   : isPositions ? (field.level == 0 ? 1 : counts[field.level - 1]) + 1
                                 : counts[field.level] * field.interleaved;
    fields.emplace_back(field.elementBytes(encoding, model.type()), size);
    if (isPositions)
      fields.back().setIndexAt(0, 0);
  }
  Shape before(counts.size());
  for (int64_t coordinate = 0, number = 0; const LevelRun &run : runs) {
    place(run, nodes[number], before, coordinate, layout, fields);
    for (Level level : encoding.levels())
      before[level] += nodes[number][level].count();
    coordinate += run.end - run.begin;
    ++number;
  }
  Storage whole(std::move(encoding), model.type(), std::move(shape), std::move(fields));
  whole.setFill(model.fill());
  return whole;
}

std::optional<std::vector<Buffer>> fieldsInSameOrder(const Storage &source,
                                                     const Encoding &target) {
  const Encoding &own = source.encoding();
  if (source.rank() < 2 || own.map != target.map || !liesInRuns(own, own.map[Level(0)].dimension) ||
      !(isList(target) ||
        (isList(own) && target.hasRowStarts() && target.hasCoordinateArray(Level(1)))) ||
      static_cast<uint64_t>(source.entryCount()) > indexLimit(target.positionBytes()) ||
      static_cast<uint64_t>(std::ranges::max(source.shape())) >
          indexLimit(target.coordinateBytes()))
    return std::nullopt;

  Entries entries = listEntries(source);
  std::vector<Buffer> fields;
  auto columnAt = [&](Level level) -> Buffer & {
    return entries.coordinates[own.map[level].dimension];
  };
  if (isList(target)) {
    const Buffer &ends = fields.emplace_back(Buffer::zeroed(target.positionBytes(), 2));
    ends.setIndexAt(1, entries.count());
  } else {
    fields.push_back(
        rowStartsOf(columnAt(Level(0)), source.levelShape()[0], target.positionBytes()));
  }
  for (Level level : target.levels())
    if (target[level].hasCoordinates())
      fields.push_back(ownedIndices(std::move(columnAt(level)), target.coordinateBytes()));
  fields.push_back(owned(std::move(entries.values)));
  return fields;
}

} // namespace tenuis
