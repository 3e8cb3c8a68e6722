#include "runtime/Restructure.h"

#include "runtime/Convert.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"
#include "runtime/Interrupt.h"

#include <algorithm>

namespace tenuis {
namespace {

Storage asTree(const Storage &tensor) {
  return inFormat(tensor.shared(),
                  Encoding::compressed(DimLevelMap::identity(tensor.rank()), /*denseTop=*/false));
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

} // namespace tenuis
