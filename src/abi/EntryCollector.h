// A list of entries that grows one at a time.
#pragma once

#include "runtime/Entries.h"

namespace tenuis {

class EntryCollector {
public:
  EntryCollector(ElementType type, Shape shape);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Shape &shape() const { return shape_; }

  /// Throws, and adds nothing, if a coordinate is out of range.
  void add(std::span<const int64_t> point, const void *value);
  /// The entries as they were added. It lasts until the next is.
  [[nodiscard]] Storage view() const;

private:
  ElementType type_;
  Shape shape_;
  Entries entries_;
};

/// Throws unless the point has a coordinate for each dimension, within its size.
void requireInside(std::span<const int64_t> point, const Shape &shape);

} // namespace tenuis
