// A tensor in memory.
#pragma once

#include "format/StorageLayout.h"
#include "runtime/Buffer.h"
#include "runtime/Scalar.h"

namespace tenuis {

/// The product of the sizes. Throws a memory error if no buffer could be that long.
int64_t elementCount(std::span<const int64_t> shape);

/// A tensor is its fields, in the order of its `StorageLayout`. A dense tensor is the all-dense
/// case, and a scalar has rank 0. Each buffer's size is its used size. Under batch levels, every
/// field is split into equal shares, one a batch, each used from its start.
class Storage {
public:
  /// Takes the fields as they are; `verify` checks those that come from outside.
  Storage(Encoding encoding, ElementType type, Shape shape, std::vector<Buffer> fields);

  /// A tensor without entries, with valid arrays. Dense levels hold `fill`, which gives the type.
  static Storage empty(Encoding encoding, Shape shape, const Scalar &fill);
  /// Row-major and uninitialised.
  static Storage dense(ElementType type, Shape shape);
  /// A dense view with any strides, in elements. `values` starts at the element with coordinates 0.
  static Storage strided(ElementType type, Shape shape, Shape strides, Buffer values);
  /// A list of entries in any order, with duplicates: one coordinate buffer for each dimension,
  /// all of one width.
  static Storage entryList(ElementType type, Shape shape, std::vector<Buffer> coordinates,
                           Buffer values);
  static Storage scalar(const Scalar &value);

  /// A view of the same buffers, which keeps alive those that are shareable.
  [[nodiscard]] Storage shared() const;

  [[nodiscard]] const Encoding &encoding() const { return encoding_; }
  [[nodiscard]] const StorageLayout &layout() const { return layout_; }
  [[nodiscard]] ElementType type() const { return fill_.type(); }
  [[nodiscard]] const Shape &shape() const { return shape_; }
  [[nodiscard]] const Shape &levelShape() const { return levelShape_; }
  [[nodiscard]] unsigned rank() const { return encoding_.dimensionRank(); }

  /// Every level is dense and no dimension is blocked, so `strides` says where each element is.
  [[nodiscard]] bool isDense() const { return isDense_; }
  /// For each dimension of a dense tensor, the distance in elements between neighbours.
  [[nodiscard]] const Shape &strides() const { return strides_; }
  /// False only for a dense view whose strides are not those that its encoding implies.
  [[nodiscard]] bool isCompact() const;

  /// The value of every absent entry, in the tensor's type.
  [[nodiscard]] const Scalar &fill() const { return fill_; }
  void setFill(const Scalar &fill);

  [[nodiscard]] std::span<Buffer> fields() { return fields_; }
  [[nodiscard]] std::span<const Buffer> fields() const { return fields_; }
  [[nodiscard]] const Buffer &positions(Level level) const {
    return fields_[layout_.positions(level)];
  }
  /// The buffer with the level's coordinates; `layout().coordinates(level)` says where in it.
  [[nodiscard]] const Buffer &coordinates(Level level) const {
    return fields_[layout_.coordinates(level).field];
  }
  [[nodiscard]] const Buffer &values() const { return fields_[layout_.values()]; }

  /// The product of the batch levels' sizes: 1 if there are none.
  [[nodiscard]] int64_t batchCount() const;
  /// A view of the part of a field that belongs to one batch.
  [[nodiscard]] Buffer batchShare(const Buffer &field, int64_t batch) const;

  /// The level coordinates of the last insertion (`runtime/Insert.h`); empty before the first.
  [[nodiscard]] Shape &lastInserted() { return lastInserted_; }

  /// Stored entries, padding included.
  [[nodiscard]] int64_t entryCount() const;
  [[nodiscard]] size_t bytes() const;

  /// Throws, naming the fault, unless the buffers' sizes, the positions and the coordinates are
  /// what the encoding promises, order and uniqueness included. Messages call the format
  /// `name`, if that is given.
  void verify(std::string_view name = {}) const;

private:
  Encoding encoding_;
  StorageLayout layout_;
  Shape shape_, levelShape_, strides_, lastInserted_;
  Scalar fill_;
  bool isDense_;
  std::vector<Buffer> fields_;
};

} // namespace tenuis
