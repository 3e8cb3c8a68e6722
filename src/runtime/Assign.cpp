#include "runtime/Assign.h"

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Convert.h"

#include <algorithm>

namespace tenuis {

namespace {

std::pair<const std::byte *, const std::byte *> addressRange(const Storage &tensor) {
  const Buffer &values = tensor.values();
  if (!tensor.isDense() || tensor.entryCount() == 0)
    return {values.data(), values.data(tensor.entryCount())};
  int64_t low = 0, high = 1;
  for (Dimension dimension : tensor.encoding().map.dimensions()) {
    int64_t distance = (tensor.shape()[dimension] - 1) * tensor.strides()[dimension];
    (distance < 0 ? low : high) += distance;
  }
  return {values.data(low), values.data(high)};
}

bool haveSamePattern(const Storage &first, const Storage &second) {
  // The widths that a dense tensor's encoding states mean nothing.
  bool isSameLayout = first.isDense() && second.isDense() ? first.strides() == second.strides()
                                                          : first.encoding() == second.encoding();
  return isSameLayout && first.isCompact() && second.isCompact() && haveSameIndices(first, second);
}

void copyValues(const Storage &source, const Storage &target) {
  const Buffer &from = source.values(), &to = target.values();
  if (from.data() == to.data())
    return;
  Chunks(from.size()).run([&](int64_t, int64_t first, int64_t end) {
    std::copy(from.data(first), from.data(end), to.data(first));
  });
}

void assignDense(const Storage &target, const Storage &source) {
  Storage dense = convert(source, Encoding{target.encoding().map, target.encoding().levelTypes});
  Interruptible untilWhole(false); // The target may be an operand too.
  if (target.isCompact())
    return copyValues(dense, target);
  forEachEntry(target, [&](std::span<const int64_t> point, const std::byte *value) {
    int64_t position = 0;
    for (size_t dimension = 0; dimension < point.size(); ++dimension)
      position += point[dimension] * dense.strides()[dimension];
    std::memcpy(const_cast<std::byte *>(value), dense.values().data(position),
                byteSize(dense.type()));
  });
}

/// Walks both tensors' entries in the target's order.
void assignSparse(const Storage &target, const Storage &source) {
  if (!target.encoding().isCanonical())
    refuse("a sparse output must be sorted and free of duplicates");
  Storage list = convert(source, Encoding::coo(target.encoding().map));
  if (!source.isDense() && !(list.fill() == target.fill()))
    refuse("the result's fill is ", list.fill().str(), ", but the output's is ",
           target.fill().str());

  const DimLevelMap &map = target.encoding().map;
  size_t bytes = byteSize(target.type());
  Buffer values = target.values().copy();
  Shape levels(map.levelRank()), next(map.levelRank());
  int64_t entry = 0;
  // Passes the source's entries before `levels`, or all that are left; tells if the next is there.
  auto reach = [&](bool toEnd) {
    for (; entry < list.entryCount(); ++entry) {
      for (Level level : map.levels())
        next[level] = list.coordinates(level).indexAt(entry);
      if (!toEnd && next >= levels)
        return next == levels;
      if (Scalar(list.type(), list.values().data(entry)) == target.fill())
        continue;
      Shape point;
      for (Dimension dimension : map.dimensions())
        point.push_back(map.dimensionCoordinate(dimension, next));
      refuse("the result has an entry at (", join(point, ", "), "), outside the output's pattern");
    }
    return false;
  };
  forEachEntry(target, [&](std::span<const int64_t> point, const std::byte *value) {
    for (Level level : map.levels())
      levels[level] = map.levelCoordinate(level, point[map[level].dimension]);
    const void *found = reach(false) ? list.values().data(entry++) : list.fill().data();
    std::memcpy(values.data() + (value - target.values().data()), found, bytes);
  });
  reach(true);
  std::memcpy(target.values().data(), values.data(), values.bytes());
}

} // namespace

bool haveSameIndices(const Storage &first, const Storage &second) {
  auto isSame = [](const Buffer &one, const Buffer &other) {
    return one.bytes() == other.bytes() &&
           (one.data() == other.data() || one.size() == 0 ||
            std::memcmp(one.data(), other.data(), one.bytes()) == 0);
  };
  return std::ranges::equal(first.fields().first(first.layout().values()),
                            second.fields().first(second.layout().values()), isSame);
}

bool isRowMajor(const Storage &tensor) {
  return tensor.isDense() && tensor.isCompact() && tensor.encoding().map.isIdentity();
}

bool overlaps(const Storage &first, const Storage &second) {
  auto [firstBegin, firstEnd] = addressRange(first);
  auto [secondBegin, secondEnd] = addressRange(second);
  return std::less()(firstBegin, secondEnd) && std::less()(secondBegin, firstEnd);
}

void assignValues(const Storage &target, const Storage &source) {
  if (haveSamePattern(target, source) && (target.isDense() || target.fill() == source.fill())) {
    copyValues(source, target);
  } else if (target.isDense()) {
    assignDense(target, source);
  } else {
    assignSparse(target, source);
  }
}

} // namespace tenuis
