#include "runtime/Restructure.h"

#include "runtime/Convert.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"
#include "runtime/Interrupt.h"
#include "runtime/LevelView.h"

#include <algorithm>

namespace tenuis {
namespace {

/// A selection, seen from the source's side.
class Sieve {
public:
  static constexpr int64_t none = INT64_MAX;

  explicit Sieve(const Selection &selection)
      : selection_(selection), stride_(std::abs(selection.step)) {
    if (selection.list) {
      for (int64_t coordinate : *selection.list)
        places_.emplace_back(coordinate, places_.size());
      std::ranges::sort(places_);
    } else if (selection.count > 0) {
      int64_t end = selection.start + (selection.count - 1) * selection.step;
      std::tie(least_, greatest_) = std::minmax(selection.start, end);
    }
  }

  /// The least selected coordinate from `coordinate` on.
  [[nodiscard]] int64_t next(int64_t coordinate) const {
    if (selection_.list) {
      auto found = std::ranges::lower_bound(places_, coordinate, {}, &Place::first);
      return found == places_.end() ? none : found->first;
    }
    if (coordinate > greatest_)
      return none;
    if (coordinate <= least_ || stride_ == 1)
      return std::max(coordinate, least_);
    return least_ + ((coordinate - least_ - 1) / stride_ + 1) * stride_;
  }

  /// Visits each coordinate of the result that a selected one gives.
  template <typename Visit>
  void forEachPlace(int64_t coordinate, Visit visit) const {
    if (!selection_.list)
      return visit(selection_.step == 1 ? coordinate - selection_.start
                                        : (coordinate - selection_.start) / selection_.step);
    for (const Place &place : std::ranges::equal_range(places_, coordinate, {}, &Place::first))
      visit(place.second);
  }

private:
  using Place = std::pair<int64_t, int64_t>;

  Selection selection_;
  int64_t stride_, least_ = 0, greatest_ = -1;
  std::vector<Place> places_;
};

class Selector {
public:
  Selector(const Storage &tensor, std::span<const Selection> selections)
      : tensor_(tensor), map_(tensor.encoding().map), selections_(selections),
        sieves_(selections.begin(), selections.end()), levels_(viewLevels(tensor, 0)),
        byLevel_(map_.levelRank()), point_(tensor.rank()) {
    for (const Selection &selection : selections)
      if (!selection.isDropped)
        shape_.push_back(selection.list ? std::ssize(*selection.list) : selection.count);
    taken_ = Entries::none(tensor.type(), shape_);
  }

  Storage run() && {
    if (tensor_.entryCount() > 0)
      descend(Level(0), 0);
    if (shape_.empty() && taken_.count() == 0)
      return Storage::scalar(tensor_.fill());
    Storage list = Storage::entryList(tensor_.type(), shape_, std::move(taken_.coordinates),
                                      std::move(taken_.values));
    list.setFill(tensor_.fill());
    return list;
  }

private:
  /// The level's least coordinate, from `coordinate` on, under which something may be selected.
  [[nodiscard]] int64_t next(Level level, int64_t coordinate) const {
    const LevelExpr &expr = map_[level];
    if (expr.part == LevelExpr::Part::Offset)
      return coordinate;
    int64_t found = sieves_[expr.dimension].next(coordinate * expr.block);
    return found == Sieve::none || expr.block == 1 ? found : found / expr.block;
  }

  void descend(Level level, int64_t parent) {
    if (level == levels_.size())
      return place(Dimension(0), 0, parent);
    const LevelView &view = levels_[level];
    int64_t first = view.firstChild(parent), end = view.endOfChildren(parent);
    auto enter = [&](int64_t node, int64_t coordinate) {
      stopIfInterrupted();
      byLevel_[level] = coordinate;
      descend(Level(level + 1), node);
    };
    if (view.type.isFull()) {
      for (int64_t at = next(level, 0); at < view.size; at = next(level, at + 1))
        enter(first + at, at);
      return;
    }
    for (int64_t node = first; node < end;) {
      int64_t coordinate = view.coordinate(node), wanted = next(level, coordinate);
      if (wanted == coordinate)
        enter(node, coordinate);
      auto later = std::views::iota(++node, end);
      if (wanted != coordinate && view.type.ordered)
        node += std::ranges::lower_bound(later, wanted, {},
                                         [&](int64_t at) { return view.coordinate(at); }) -
                later.begin();
    }
  }

  /// Works out the result's coordinates from `dimension` on, and adds the entry.
  void place(Dimension dimension, size_t axis, int64_t position) {
    if (dimension == sieves_.size())
      return taken_.add(point_, tensor_.values().data(position));
    int64_t coordinate = map_.dimensionCoordinate(dimension, byLevel_);
    if (!map_.isPermutation() && sieves_[dimension].next(coordinate) != coordinate)
      return;
    sieves_[dimension].forEachPlace(coordinate, [&](int64_t placed) {
      point_[axis] = placed;
      place(Dimension(dimension + 1), axis + !selections_[dimension].isDropped, position);
    });
  }

  const Storage &tensor_;
  const DimLevelMap &map_;
  std::span<const Selection> selections_;
  std::vector<Sieve> sieves_;
  std::vector<LevelView> levels_;
  Shape byLevel_, point_, shape_;
  Entries taken_;
};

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

Storage selected(const Storage &tensor, std::span<const Selection> selections) {
  const Encoding &own = tensor.encoding();
  if (own.batchRank() > 0 || !tensor.isCompact())
    return selected(asTree(tensor), selections);
  Storage list = Selector(tensor, selections).run();
  bool suits = list.rank() == tensor.rank() && own.map.isPermutation() &&
               std::ranges::all_of(own.levelTypes, &LevelType::canAppend);
  return inFormat(std::move(list),
                  suits ? std::optional(Encoding{own.map, own.levelTypes}) : std::nullopt);
}

} // namespace tenuis
