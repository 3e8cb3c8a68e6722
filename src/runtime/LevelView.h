// Walking a tensor's levels without generated code.
#pragma once

#include "runtime/levels/Kinds.h"

namespace tenuis {

struct LevelView : LevelFields {
  [[nodiscard]] int64_t firstChild(int64_t parent) const {
    return withKindOf(type, [&](auto kind) { return kind.firstChild(*this, parent); });
  }

  [[nodiscard]] int64_t endOfChildren(int64_t parent) const {
    return withKindOf(type, [&](auto kind) { return kind.endOfChildren(*this, parent); });
  }

  [[nodiscard]] int64_t coordinate(int64_t parent, int64_t node) const {
    if (type.listsCoordinates())
      return listedCoordinate(node);
    return withKindOf(type, [&](auto kind) { return coordinate(kind, parent, node); });
  }

  /// For a loop that has looked up the level's kind once.
  template <typename Kind>
  [[nodiscard]] int64_t coordinate(Kind, int64_t parent, int64_t node) const {
    if constexpr (ComputesCoordinates<Kind>)
      return Kind::coordinate(*this, parent, node);
    else
      return listedCoordinate(node);
  }

  /// The type must list its coordinates.
  [[nodiscard]] uint64_t listedCoordinate(int64_t node) const {
    return loadIndex(coordinates, node * place.stride + place.offset);
  }
};

inline std::vector<LevelView> viewLevels(const Storage &tensor, int64_t batch) {
  std::vector<LevelView> views;
  views.reserve(tensor.encoding().levelRank());
  for (Level level : tensor.encoding().levels()) {
    LevelView view{{level, tensor.encoding()[level], tensor.levelShape()[level]}};
    if (view.type.hasPositions())
      view.positions = tensor.batchShare(tensor.positions(level), batch);
    if (view.type.hasCoordinates()) {
      view.coordinates = tensor.batchShare(tensor.coordinates(level), batch);
      view.place = tensor.layout().coordinates(level);
    }
    views.push_back(std::move(view));
  }
  return views;
}

} // namespace tenuis
