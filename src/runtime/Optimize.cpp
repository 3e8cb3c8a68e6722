#include "runtime/Optimize.h"

#include "runtime/Chunks.h"
#include "runtime/Convert.h"
#include "runtime/LevelView.h"
#include <cmath>

namespace tenuis {

namespace {

/// What a matrix in CSR is like.
template <typename Index>
class Survey {
public:
  explicit Survey(const Storage &matrix)
      : matrix(matrix), rows(matrix.shape()[0]), columns(matrix.shape()[1]),
        starts(matrix.positions(Level(1))), all(matrix.coordinates(Level(1)).as<Index>()) {}

  [[nodiscard]] Encoding bestFormat() const {
    auto entries = static_cast<double>(matrix.entryCount());
    auto position = static_cast<double>(starts.elementBytes());
    Encoding best;
    double least = INFINITY;
    // The values are the same in each, so only the bytes of the indices count.
    auto consider = [&](Encoding encoding, bool isNarrow, double positions, double coordinates,
                        double others) {
      encoding.coordinateWidth = isNarrow ? 16 : 8 * sizeof(Index);
      double bytes = positions * position + coordinates * encoding.coordinateWidth / 8 + others;
      if (bytes < least)
        std::tie(best, least) = std::pair(std::move(encoding), bytes);
    };
    auto isNarrow = [](int64_t size) { return size <= 1 << 16; };
    auto height = static_cast<double>(rows), width = static_cast<double>(columns);
    // Elements of a vector that does not fit the cache are fetched again and again.
    auto missesIn = [&](double size) {
      return size > thresholds.cachedElements && width > 4 * height ? 8 * entries : 0;
    };
    consider(matrix.encoding(), isNarrow(columns), height, entries, missesIn(width));
    // Adding to an element in memory takes about as long as reading four more bytes.
    consider(Encoding::compressed(DimLevelMap::permutation(std::array{1U, 0U}), /*denseTop=*/true),
             isNarrow(rows), width, entries, 4 * entries + missesIn(height));
    // A block's coordinate also finds a run of the vector, which saves as much again.
    for (int64_t side : {8, 6, 5, 4, 3, 2})
      if (auto size = static_cast<double>(side); hasFullBlocks(side))
        consider(Encoding::blockRows(side, side), isNarrow(columns / side), height / size,
                 entries / size / size, -2 * entries);
    auto [distances, farthest] = diagonals();
    consider(Encoding::diagonals(), farthest < 1 << 15, 2 * height, static_cast<double>(distances),
             missesIn(width));
    return best;
  }

private:
  [[nodiscard]] std::span<Index> rowAt(int64_t row) const {
    uint64_t first = loadIndex(starts, row);
    return all.subspan(first, loadIndex(starts, row + 1) - first);
  }

  [[nodiscard]] bool hasFullBlocks(int64_t side) const {
    if (rows % side != 0 || columns % side != 0 || std::ssize(all) % (side * side) != 0)
      return false;
    for (int64_t top = 0; top < rows; top += side) {
      stopIfInterrupted();
      std::span<Index> first = rowAt(top);
      if (std::ssize(first) % side != 0)
        return false;
      for (int64_t at = 0; at < std::ssize(first); at += side)
        if (first[at] % side != 0 ||
            first[at + side - 1] - first[at] != static_cast<Index>(side - 1))
          return false;
      for (int64_t row = top + 1; row < top + side; ++row)
        if (!std::ranges::equal(rowAt(row), first))
          return false;
    }
    return true;
  }

  /// At most how many distances a diagonal level would list, and the greatest of them.
  [[nodiscard]] std::pair<int64_t, int64_t> diagonals() const {
    int64_t distances = 0, farthest = 0;
    for (int64_t row = 0; row < rows; ++row) {
      stopIfInterrupted();
      std::span<Index> own = rowAt(row);
      if (own.empty())
        continue;
      farthest = std::max({farthest, row - static_cast<int64_t>(own.front()),
                           static_cast<int64_t>(own.back()) - row});
      auto isNext = [](Index above, Index below) { return above + 1 == below; };
      if (row == 0 || !std::ranges::equal(rowAt(row - 1), own, isNext))
        distances += std::ssize(own);
    }
    return {distances, farthest};
  }

  const Storage &matrix;
  int64_t rows, columns;
  const Buffer &starts;
  std::span<Index> all;
};

} // namespace

Storage optimized(Storage tensor) {
  if (tensor.rank() != 2 || tensor.encoding().isAllDense())
    return inFormat(std::move(tensor), std::nullopt);
  bool hasDenseRows = 2 * tensor.entryCount() >= tensor.shape()[0];
  Storage matrix =
      inFormat(std::move(tensor), Encoding::compressed(DimLevelMap::identity(2), hasDenseRows));
  if (!hasDenseRows || matrix.entryCount() == 0)
    return matrix;
  Encoding best = matrix.encoding().coordinateBytes() == 4 ? Survey<uint32_t>(matrix).bestFormat()
                                                           : Survey<uint64_t>(matrix).bestFormat();
  return inFormat(std::move(matrix), best);
}

} // namespace tenuis
