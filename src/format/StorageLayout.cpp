#include "format/StorageLayout.h"

#include "format/Fail.h"

namespace tenuis {

StorageLayout::StorageLayout(const Encoding &encoding) {
  fields_.reserve(2 * encoding.levelRank() + 1);
  for (Level level : encoding.levels()) {
    const LevelType &type = encoding[level];
    if (type.hasPositions())
      fields_.push_back({FieldKind::Positions, level});
    if (type.isInterleaved() && !fields_.empty())
      ++fields_.back().interleaved;
    else if (type.hasCoordinates())
      fields_.push_back({FieldKind::Coordinates, level});
  }
  fields_.push_back({FieldKind::Values, Level(encoding.levelRank())});
}

unsigned StorageLayout::positions(Level level) const {
  for (unsigned index = 0; index < size(); ++index)
    if (fields_[index].kind == FieldKind::Positions && fields_[index].level == level)
      return index;
  refuse("level ", level, " has no positions");
}

CoordinatePlace StorageLayout::coordinates(Level level) const {
  for (unsigned index = 0; index < size(); ++index) {
    const Field &field = fields_[index];
    if (field.kind == FieldKind::Coordinates && field.level <= level &&
        level < field.level + field.interleaved)
      return {index, level - field.level, field.interleaved};
  }
  refuse("level ", level, " has no coordinates");
}

} // namespace tenuis
