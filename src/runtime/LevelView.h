// Walking a tensor's levels without generated code.
#pragma once

#include "runtime/Columns.h"
#include "runtime/Storage.h"

namespace tenuis {

/// One level of a tensor, within one batch.
struct LevelView {
  LevelType type;
  int64_t size;
  Buffer positions{}, coordinates{};
  CoordinatePlace place{};

  [[nodiscard]] int64_t firstChild(int64_t parent) const {
    switch (type.kind) {
    case LevelKind::Dense:
    case LevelKind::Batch:
      return parent * size;
    case LevelKind::Compressed:
      return loadIndex(positions, parent);
    case LevelKind::LooseCompressed:
      return loadIndex(positions, 2 * parent);
    case LevelKind::Singleton:
      return parent;
    case LevelKind::Structured:
      return parent * type.n;
    }
    __builtin_unreachable();
  }

  [[nodiscard]] int64_t endOfChildren(int64_t parent) const {
    return type.kind == LevelKind::LooseCompressed ? loadIndex(positions, 2 * parent + 1)
                                                   : firstChild(parent + 1);
  }

  [[nodiscard]] int64_t coordinate(int64_t node) const {
    return type.isFull() ? node % size : loadIndex(coordinates, node * place.stride + place.offset);
  }
};

inline std::vector<LevelView> viewLevels(const Storage &tensor, int64_t batch) {
  std::vector<LevelView> views;
  for (Level level : tensor.encoding().levels()) {
    LevelView view{tensor.encoding()[level], tensor.levelShape()[level]};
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
