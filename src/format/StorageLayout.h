// The one enumeration of a tensor's buffers. Nothing else computes a field's index.
#pragma once

#include "format/ElementType.h"
#include "format/Encoding.h"

namespace tenuis {

enum class FieldKind : uint8_t { Positions, Coordinates, Values };

struct Field {
  FieldKind kind;
  /// The level that the buffer belongs to; the first of them, if several are interleaved.
  Level level;
  /// How many levels' coordinates alternate in the buffer.
  unsigned interleaved = 1;

  [[nodiscard]] size_t elementBytes(const Encoding &encoding, ElementType type) const {
    if (kind == FieldKind::Values)
      return byteSize(type);
    return kind == FieldKind::Positions ? encoding.positionBytes() : encoding.coordinateBytes();
  }
};

/// Where a level's coordinates lie: that of position `p` is at `p * stride + offset` in `field`.
struct CoordinatePlace {
  unsigned field, offset, stride;
};

/// Positions and then coordinates for each level that has them, and last the values.
class StorageLayout {
public:
  explicit StorageLayout(const Encoding &encoding);

  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(fields_.size()); }

  /// The level must have positions.
  [[nodiscard]] unsigned positions(Level level) const;
  /// The level must have coordinates.
  [[nodiscard]] CoordinatePlace coordinates(Level level) const;
  [[nodiscard]] unsigned values() const { return size() - 1; }

private:
  std::vector<Field> fields_;
};

} // namespace tenuis
