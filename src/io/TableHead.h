// The first lines of a table, from which its separator and its header are told.
#pragma once

#include "io/TextInput.h"

namespace tenuis {

struct TableHead {
  struct Line {
    int64_t number;
    /// Without the empty ones at its end.
    std::vector<std::string> cells;

    [[nodiscard]] std::string_view operator[](size_t column) const {
      return column < cells.size() ? cells[column] : std::string_view();
    }
  };

  char separator = ' ';
  /// A name for each column. That of a column of row labels is empty.
  std::optional<Line> header;
  /// The first lines of numbers.
  std::vector<Line> rows;
  /// Whether the file has no others.
  bool isWhole = false;

  /// Leaves the input before the first line of numbers.
  static TableHead read(TextInput &input);

  [[nodiscard]] const Line &model() const { return header ? *header : rows.front(); }
  /// The first column that has one of the names, which are in lower case and without punctuation.
  [[nodiscard]] std::optional<size_t> columnNamed(std::span<const std::string_view> names) const;
  /// The columns that the header calls row and column, source and target, or the like.
  [[nodiscard]] std::optional<std::array<size_t, 2>> namedIds() const;
};

/// With a decimal point or a decimal comma.
bool holdsNumber(std::string_view cell);

} // namespace tenuis
