// The steps of a conversion: list the entries, sort them (Sort.h), add up duplicates, assemble.
#pragma once

#include "runtime/Columns.h"
#include "runtime/Storage.h"

#include <algorithm>
#include <functional>

namespace tenuis {

/// A column of coordinates for each axis and one of values, all equally long. A column that does
/// not own its memory views the tensor it came from, and is never written to.
struct Entries {
  std::vector<Buffer> coordinates;
  Buffer values;

  [[nodiscard]] int64_t count() const { return values.size(); }

  /// No entries yet, in columns of one width that suits the shape.
  static Entries none(ElementType type, const Shape &shape) {
    Entries entries{{}, Buffer(byteSize(type))};
    while (entries.coordinates.size() < shape.size())
      entries.coordinates.emplace_back(indexBytesFor(std::ranges::max(shape)));
    return entries;
  }

  /// The values grow last and give the count, so running out of memory adds nothing.
  void add(std::span<const int64_t> point, const void *value) {
    int64_t entry = count();
    for (size_t axis = 0; axis < coordinates.size(); ++axis) {
      coordinates[axis].resize(entry + 1);
      storeIndex(coordinates[axis], entry, point[axis]);
    }
    values.resize(entry + 1);
    std::memcpy(values.data(entry), value, values.elementBytes());
  }
};

/// The stored entries in storage order, by dimension. A dense tensor is listed in row-major order.
Entries listEntries(const Storage &tensor);

/// Calls `visit` with the address of each value that is stored at the point, in storage order. In a
/// sparse tensor without batch levels, one dimension may be `free`, and `visit` gets its
/// coordinate.
void forEachEntryAt(const Storage &tensor, std::span<const int64_t> point,
                    std::optional<unsigned> free,
                    const std::function<void(int64_t, const std::byte *)> &visit);

/// For each point, given by a column of 64-bit coordinates for each dimension, the place among the
/// sparse tensor's values of one that is stored there, or -1. The points must lie inside the shape.
Buffer locateEntries(const Storage &tensor, std::span<const Buffer> columns);

/// How many of the first batch's share of the values are in use. There must be a batch.
int64_t valuesInFirstBatch(const Storage &tensor);

/// The elements of a dense tensor, by dimension, without those equal to `dropped`. They are listed
/// with dimension `order[0]` varying slowest.
Entries listElements(const Storage &dense, std::span<const unsigned> order,
                     const std::optional<Scalar> &dropped);

/// A dense tensor's values in the order that `listElements` gives.
Buffer copyElements(const Storage &dense, std::span<const unsigned> order);

/// Adds up each run of equal coordinates in sorted entries, pairwise. Returns a byte for
/// each entry that remains, its *split depth*: the fewest leading coordinates that tell it from the
/// one before, and 0 for the first. An entry starts a new node at depth `d` if that is at most `d`.
Buffer addDuplicates(Entries &entries, ElementType type);

/// The fields of a small matrix with compressed rows, from entries in any order that are given by
/// level. Nothing for another tensor, or if there are duplicates. `areRowsInOrder` promises that
/// the entries of each row are distinct and in order, wherever they lie.
std::optional<std::vector<Buffer>> countIntoRows(const Entries &entries, const Encoding &encoding,
                                                 const Shape &levelShape, bool areRowsInOrder);

/// The fields that hold sorted, distinct entries, which are given by level.
std::vector<Buffer> assembleFields(Entries entries, const Buffer &splitDepths,
                                   const Encoding &encoding, const Shape &levelShape,
                                   const Scalar &fill);

} // namespace tenuis
