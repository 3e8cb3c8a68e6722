#include "io/SpyPlot.h"

#include "format/Fail.h"
#include "runtime/Convert.h"

#include <algorithm>
#include <cmath>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

namespace tenuis {
namespace {

/// The entries in each cell of a grid that is laid over the tensor.
struct Grid {
  int rows, columns;
  std::vector<int64_t> counts;

  Grid(const Storage &tensor, int mostCells) {
    const Shape &shape = tensor.shape();
    size_t rank = shape.size(), across = rank > 1 ? 1 : 0;
    int64_t height = rank > 1 ? shape[0] : 1, width = rank > 0 ? shape[across] : 1;
    auto cells = [&](int64_t size) {
      __int128 scaled = __int128{size} * mostCells / std::max({height, width, int64_t{mostCells}});
      // A long, thin tensor is widened until its pattern can be seen.
      return static_cast<int>(
          std::max<int64_t>({static_cast<int64_t>(scaled), std::min<int64_t>(size, 8), 1}));
    };
    rows = cells(height);
    columns = cells(width);
    counts.resize(static_cast<size_t>(rows) * columns);
    forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
      if (tensor.isDense() && Scalar(tensor.type(), value).isZero())
        return;
      __int128 row = rank > 1 ? point[0] : 0, column = rank > 0 ? point[across] : 0;
      ++counts[static_cast<size_t>(row * rows / height * columns + column * columns / width)];
    });
  }

  [[nodiscard]] int64_t at(int row, int column) const {
    return row < rows && column < columns ? counts[row * columns + column] : 0;
  }
};

} // namespace

std::string spyText(const Storage &tensor, int columns) {
  // Unicode's bit for each of a pattern's four rows of two dots.
  constexpr unsigned dots[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
  Grid grid(tensor, 2 * (columns - 2));
  std::string edge, body;
  for (int left = 0; left < grid.columns; left += 2)
    edge += "─";
  for (int top = 0; top < grid.rows; top += 4) {
    body += "│";
    for (int left = 0; left < grid.columns; left += 2) {
      unsigned pattern = 0;
      for (int dot = 0; dot < 8; ++dot)
        pattern |= grid.at(top + dot / 2, left + dot % 2) ? dots[dot / 2][dot % 2] : 0;
      // U+2800 + pattern, in UTF-8.
      body += {'\xE2', static_cast<char>(0xA0 | pattern >> 6),
               static_cast<char>(0x80 | (pattern & 0x3F))};
    }
    body += "│\n";
  }
  return concat("┌", edge, "┐\n", body, "└", edge, "┘\n");
}

std::string spyPng(const Storage &tensor, int pixels) {
  constexpr int white = 255, frame = 200, palest = 150, largestCell = 32;
  Grid grid(tensor, pixels - 2);
  int cell = std::clamp((pixels - 2) / std::max(grid.rows, grid.columns), 1, largestCell);
  int width = grid.columns * cell + 2, height = grid.rows * cell + 2;
  double fullest = std::log1p(std::ranges::max(grid.counts));
  std::vector<uint8_t> image(static_cast<size_t>(width) * height, frame);
  for (int y = 1; y < height - 1; ++y)
    for (int x = 1; x < width - 1; ++x) {
      int64_t count = grid.at((y - 1) / cell, (x - 1) / cell);
      image[y * width + x] =
          static_cast<uint8_t>(count ? palest * (1 - std::log1p(count) / fullest) : white);
    }
  std::string png;
  auto append = [](void *text, void *bytes, int count) {
    static_cast<std::string *>(text)->append(static_cast<char *>(bytes), count);
  };
  if (!stbi_write_png_to_func(append, &png, width, height, 1, image.data(), width))
    fail(Error::Kind::Memory, "out of memory while drawing the plot");
  return png;
}

} // namespace tenuis
