#include "runtime/Convert.h"

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"
#include "runtime/Runs.h"
#include "runtime/Sort.h"

namespace tenuis {
namespace {

using Part = LevelExpr::Part;

/// The dimensions in the order of their outer levels.
std::vector<unsigned> dimensionOrder(const DimLevelMap &map) {
  std::vector<unsigned> order;
  for (Level level : map.levels())
    if (map[level].part != Part::Offset)
      order.push_back(map[level].dimension);
  return order;
}

/// Whether each blocked dimension has its blocks' level before that of their elements.
bool hasBlocksOutside(const DimLevelMap &map) {
  return std::ranges::all_of(
      map.levels(), [&](Level level) { return map.outerLevel(map[level].dimension) <= level; });
}

/// Takes the columns from dimensions to levels, and checks that each fits its level.
void mapToLevels(Entries &entries, const Shape &shape, const Encoding &target) {
  std::vector<Buffer> byLevel;
  for (Level level : target.levels()) {
    const LevelExpr &expr = target.map[level];
    Buffer &column = entries.coordinates[expr.dimension];
    uint64_t largest = largestIndex(column);
    if (entries.count() > 0 && largest >= static_cast<uint64_t>(shape[expr.dimension]))
      refuse("coordinate ", largest, " is out of range for dimension ", expr.dimension,
             ", whose size is ", shape[expr.dimension]);
    if (expr.part == Part::Whole) {
      byLevel.push_back(std::move(column));
    } else {
      const Buffer &part = byLevel.emplace_back(column.elementBytes(), column.size());
      Chunks(column.size()).runInSteps([&](int64_t first, int64_t end) {
        withIndexType(column.elementBytes(), [&]<typename Index>(Index) {
          // Narrow division is several times faster.
          using Number = std::conditional_t<sizeof(Index) < 8, uint32_t, uint64_t>;
          auto block =
              static_cast<Number>(std::min<uint64_t>(expr.block, indexLimit(sizeof(Number))));
          std::ranges::transform(
              column.as<Index>().subspan(first, end - first), part.as<Index>().begin() + first,
              [&, isBlock = expr.part == Part::Block](Number whole) {
                return static_cast<Index>(isBlock ? whole / block : whole % block);
              });
        });
      });
      largest = largestIndex(part);
    }
    if (target[level].listsCoordinates() && largest > indexLimit(target.coordinateBytes()))
      fail(Error::Kind::Overflow, "coordinate ", largest, " at level ", level, " does not fit in ",
           target.coordinateWidth, " bits; use a larger crdWidth");
  }
  entries.coordinates = std::move(byLevel);
}

void sortByCoordinates(Entries &entries) {
  std::vector<Buffer> &columns = entries.coordinates;
  columns.push_back(std::move(entries.values));
  sortColumns(columns, columns.size() - 1);
  entries.values = std::move(columns.back());
  columns.pop_back();
}

/// Gives each column that views one of `fields` the ownership of it.
void takeOver(Entries &entries, std::span<Buffer> fields) {
  auto takeField = [&](Buffer &column) {
    for (Buffer &field : fields)
      if (field.ownsMemory() && field.data() == column.data() && field.size() == column.size())
        column = std::move(field);
  };
  std::ranges::for_each(entries.coordinates, takeField);
  takeField(entries.values);
}

/// Every element of a tensor without duplicates, in the order of the map's levels.
Buffer spreadOut(const Storage &source, const DimLevelMap &map) {
  Buffer elements = filled(source.fill(), elementCount(source.shape()));
  Entries entries = listEntries(source);
  Chunks(entries.count()).run([&](int64_t, int64_t first, int64_t end) {
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      uint64_t places[stripLength] = {}, coordinates[stripLength];
      for (unsigned dimension : dimensionOrder(map)) {
        loadIndices(entries.coordinates[dimension], at, length, coordinates);
        for (int64_t entry = 0, size = source.shape()[dimension]; entry < length; ++entry)
          places[entry] = places[entry] * size + coordinates[entry];
      }
      scatter(entries.values.data(at), length, places, elements);
    });
  });
  return elements;
}

/// `spent` is the source's fields if they may be used up.
Storage convertUsing(const Storage &source, const Encoding &target, std::span<Buffer> spent) {
  target.verify();
  if (target.dimensionRank() != source.rank())
    refuse("the format ", target.str(), " is for rank ", target.dimensionRank(),
           ", but the tensor has rank ", source.rank());
  Shape levelShape = target.map.levelShape(source.shape());
  std::vector<Buffer> fields;
  bool isArray = target.isAllDense() && target.map.isPermutation();
  if (isArray && source.isDense()) {
    fields.push_back(copyElements(source, dimensionOrder(target.map)));
  } else if (isArray && source.encoding().isCanonical()) {
    fields.push_back(spreadOut(source, target.map));
  } else if (auto inOrder = std::ranges::none_of(spent, &Buffer::ownsMemory)
                                ? fieldsInSameOrder(source, target)
                                : std::nullopt) {
    fields = std::move(*inOrder);
  } else {
    auto dropped = target.isAllDense() ? std::nullopt : std::optional(source.fill());
    Entries entries = source.isDense() ? listElements(source, dimensionOrder(target.map), dropped)
                                       : listEntries(source);
    takeOver(entries, spent);
    mapToLevels(entries, source.shape(), target);
    // Entries that are in order need no sorting, and those in a known order need little.
    bool isKnown = source.encoding().isCanonical() && hasBlocksOutside(source.encoding().map);
    bool isSorted = source.isDense() || (isKnown && source.encoding().map == target.map) ||
                    (!isKnown && isInOrder(entries.coordinates));
    if (auto counted =
            isSorted ? std::nullopt : countIntoRows(entries, target, levelShape, isKnown)) {
      fields = std::move(*counted);
    } else {
      sortByCoordinates(entries);
      Buffer splitDepths = addDuplicates(entries, source.type());
      fields = assembleFields(std::move(entries), splitDepths, target, levelShape, source.fill());
    }
  }
  Storage result(target, source.type(), source.shape(), std::move(fields));
  result.setFill(source.fill());
  return result;
}

bool mayHoldDuplicates(const Encoding &encoding) {
  return std::ranges::any_of(encoding.levels(), [&](Level level) {
    return !encoding[level].unique && !encoding.sharesNodesWithNext(level);
  });
}

bool hasMostRowsEmpty(const Storage &matrix) {
  int64_t rows = matrix.shape()[0];
  if (2 * matrix.entryCount() < rows)
    return true;
  Entries entries = listEntries(matrix);
  std::vector<uint8_t> isUsed(rows);
  forEachStep(0, entries.count(), [&](int64_t first, int64_t end) {
    for (int64_t entry = first; entry < end; ++entry)
      if (uint64_t row = loadIndex(entries.coordinates[0], entry); row < isUsed.size())
        isUsed[row] = 1;
  });
  return 2 * std::ranges::count(isUsed, 1) < rows;
}

} // namespace

Storage convert(const Storage &source, const Encoding &target) {
  return convertUsing(source, target, {});
}

Storage convert(Storage &&source, const Encoding &target) {
  return convertUsing(source, target, source.fields());
}

Storage inFormat(Storage tensor, const std::optional<Encoding> &format) {
  const Encoding &own = tensor.encoding();
  bool isList =
      own.levelTypes == Encoding::entryList(tensor.rank()).levelTypes && tensor.rank() > 0;
  if (!format && !isList)
    return tensor;
  Encoding wanted = format ? format->withFittingWidths(tensor.shape(), tensor.entryCount())
                           : defaultEncoding(tensor);
  if (wanted == own && own.isCanonical() && tensor.isCompact())
    return tensor;
  return convert(std::move(tensor), wanted);
}

Storage verified(Storage tensor) {
  try {
    tensor.verify();
    return tensor;
  } catch (const Error &) { // Ignored, unless the lenient check below fails too.
  }
  Encoding lenient = tensor.encoding();
  for (LevelType &level : lenient.levelTypes)
    if (level.listsCoordinates())
      level.ordered = level.unique = false;
  std::vector<Buffer> fields;
  std::ranges::move(tensor.fields(), std::back_inserter(fields));
  Storage entries(lenient, tensor.type(), tensor.shape(), std::move(fields));
  entries.setFill(tensor.fill());
  entries.verify(tensor.encoding().str());
  return convert(std::move(entries), tensor.encoding());
}

Storage castValues(Storage source, ElementType type) {
  if (source.type() == type)
    return source;
  Encoding encoding = source.encoding();
  if (!source.isCompact() || mayHoldDuplicates(encoding))
    source = convert(std::move(source), encoding);

  const Buffer &values = source.values();
  Buffer cast(byteSize(type), source.entryCount());
  Chunks(cast.size()).runInSteps([&](int64_t first, int64_t end) {
    castElements(source.type(), values.data(first), type, cast.data(first), end - first);
  });
  std::vector<Buffer> fields;
  std::ranges::move(source.fields(), std::back_inserter(fields));
  fields.back() = std::move(cast);
  Storage result(std::move(encoding), type, source.shape(), std::move(fields));
  result.setFill(source.fill());
  return result;
}

Encoding defaultEncoding(const Storage &entryList) {
  bool denseTop = entryList.rank() == 2 && !hasMostRowsEmpty(entryList);
  return Encoding::compressed(DimLevelMap::identity(entryList.rank()), denseTop)
      .withFittingWidths(entryList.shape(), entryList.entryCount());
}

} // namespace tenuis
