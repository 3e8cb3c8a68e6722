#include "runtime/Restructure.h"

#include "runtime/Convert.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"
#include "runtime/Interrupt.h"
#include "runtime/Runs.h"

#include <algorithm>

namespace tenuis {
namespace {

Storage asTree(const Storage &tensor) {
  return inFormat(tensor.shared(),
                  Encoding::compressed(DimLevelMap::identity(tensor.rank()), /*denseTop=*/false));
}

/// The element at a point, or if a dimension is `free` the sparse vector of the
/// entries along that dimension. It searches each level, so that nothing need be compiled.
Storage fibreOf(const Storage &tensor, std::span<const int64_t> point,
                std::optional<unsigned> free) {
  if (free && (tensor.isDense() || tensor.encoding().batchRank() > 0))
    return fibreOf(asTree(tensor), point, free);
  // An element is a vector of one, so that its duplicates add up as any others do.
  Shape shape{free ? tensor.shape()[*free] : 1};
  Entries found = Entries::none(tensor.type(), shape);
  forEachEntryAt(tensor, point, free, [&](int64_t coordinate, const std::byte *value) {
    found.add({&coordinate, 1}, value);
  });
  Storage list = Storage::entryList(tensor.type(), shape, std::move(found.coordinates),
                                    std::move(found.values));
  list.setFill(tensor.fill());
  Storage vector = inFormat(std::move(list), std::nullopt);
  if (free)
    return vector;
  return Storage::scalar(vector.entryCount() ? Scalar(tensor.type(), vector.values().data())
                                             : tensor.fill());
}

std::optional<Storage> runOf(const Storage &tensor, unsigned axis, const AxisCut &cut) {
  if (cut.step != 1)
    return std::nullopt;
  return joinRuns(std::array{LevelRun{&tensor, cut.start, cut.start + cut.length}}, axis);
}

} // namespace

Storage transposed(const Storage &tensor, const std::vector<unsigned> &axes) {
  Storage view = tensor.shared();
  Shape shape, strides;
  for (unsigned axis : axes) {
    shape.push_back(tensor.shape()[axis]);
    if (tensor.isDense())
      strides.push_back(tensor.strides()[axis]);
  }
  if (tensor.isDense())
    return Storage::strided(tensor.type(), shape, strides, std::move(view.fields().back()));
  Encoding encoding = tensor.encoding();
  std::vector<LevelExpr> levels;
  for (Level level : encoding.levels()) {
    LevelExpr &expr = levels.emplace_back(encoding.map[level]);
    expr.dimension = Dimension(std::ranges::find(axes, unsigned{expr.dimension}) - axes.begin());
  }
  encoding.map = DimLevelMap(tensor.rank(), std::move(levels));
  std::vector<Buffer> fields;
  std::ranges::move(view.fields(), std::back_inserter(fields));
  Storage result(std::move(encoding), tensor.type(), std::move(shape), std::move(fields));
  result.setFill(tensor.fill());
  return result;
}

Storage pruned(const Storage &tensor) {
  const Encoding &encoding = tensor.encoding();
  if (tensor.isDense())
    return convert(tensor, encoding);
  Storage distinct = encoding.isCanonical() ? tensor.shared() : asTree(tensor);
  Entries entries = listEntries(distinct);
  Buffer values(byteSize(tensor.type()), entries.count());
  std::vector<Buffer> columns;
  columns.reserve(tensor.rank());
  for (Buffer &column : entries.coordinates)
    columns.push_back(
        ownedIndices(std::move(column), indexBytesFor(std::ranges::max(tensor.shape()))));
  int64_t kept = 0;
  withElementType(tensor.type(), [&]<typename T>(T) {
    for (int64_t entry = 0; entry < entries.count(); ++entry) {
      stopIfInterrupted();
      T value = entries.values.as<T>()[entry];
      for (const Buffer &column : columns)
        storeIndex(column, kept, loadIndex(column, entry));
      values.as<T>()[kept] = value;
      kept += !isSameValue(value, tensor.fill().as<T>());
    }
  });
  values.resize(kept);
  for (Buffer &column : columns)
    column.resize(kept);
  Storage list =
      Storage::entryList(tensor.type(), tensor.shape(), std::move(columns), std::move(values));
  list.setFill(tensor.fill());
  return convert(std::move(list), encoding);
}

bool suitsParts(const Encoding &encoding) {
  return encoding.map.isPermutation() && encoding.batchRank() == 0 &&
         std::ranges::none_of(encoding.levelTypes, &LevelType::m);
}

std::optional<Storage> copiedPart(const Storage &tensor, std::span<const AxisCut> cuts) {
  // A column of more rows than this is found faster by compiled code.
  constexpr int64_t mostRowsSearched = 10'000;
  Shape point;
  std::vector<unsigned> kept, shortened;
  for (unsigned axis = 0; axis < cuts.size(); ++axis) {
    point.push_back(cuts[axis].dropsAxis ? cuts[axis].start : -1);
    if (!cuts[axis].dropsAxis)
      kept.push_back(axis);
    if (!cuts[axis].isAllOf(tensor.shape()[axis]))
      shortened.push_back(axis);
  }
  if (kept.empty())
    return fibreOf(tensor, point, std::nullopt);
  if (kept.size() == cuts.size() && shortened.size() == 1 && suitsParts(tensor.encoding()))
    return runOf(tensor, shortened[0], cuts[shortened[0]]);
  if (kept.size() > 1 || cuts.size() == 1)
    return std::nullopt;
  unsigned axis = kept[0];
  if (cuts[axis].length > mostRowsSearched && runOf(tensor, axis, {.length = 0}))
    return std::nullopt;
  // Cutting first spares a column's search the other rows.
  if (cuts[axis].isAllOf(tensor.shape()[axis]))
    return fibreOf(tensor, point, axis);
  if (std::optional<Storage> run = runOf(tensor, axis, cuts[axis]))
    return fibreOf(*run, point, axis);
  if (cuts[axis].step != 1)
    return std::nullopt;
  return runOf(fibreOf(tensor, point, axis), 0, cuts[axis]);
}

} // namespace tenuis
