// Edge lists and tables. Nothing in them says what the columns mean, so that is told from the first
// lines. Where those allow two readings, the file is refused.

#include "io/Cells.h"
#include "io/EntryLines.h"
#include "io/FileFormats.h"
#include "io/Numbers.h"
#include "io/OutputFile.h"
#include "io/TableHead.h"
#include "runtime/Columns.h"

#include <algorithm>

namespace tenuis {
namespace {

using Role = TableSyntax::Role;
using Row = TableHead::Line;

constexpr std::string_view valueNames[] = {"value",  "values", "val",  "weight",
                                           "rating", "count",  "data", "score"};
constexpr std::string_view labelNames[] = {"id", "index", "key", "unnamed0"};

class ColumnChooser {
public:
  ColumnChooser(const TableHead &head, const TextInput &input, const ReadOptions &options)
      : head_(head), input_(input), options_(options) {
    table_.separator = head.separator;
    table_.modelLine = head.model().number;
    for (size_t column = 0; column < head.model().cells.size(); ++column) {
      bool isUnnamed = !head.header || (*head.header)[column].empty();
      bool isEmpty = isUnnamed && allCells(column, &std::string_view::empty);
      table_.roles.push_back(isEmpty ? Role::Empty : Role::Ignored);
      if (column == 0 && !isEmpty && head.header && (isUnnamed || head.model()[0] == "Unnamed: 0"))
        hasLabels_ = true;
      else if (!isEmpty)
        free_.push_back(column);
    }
  }

  LineSyntax choose(TableKind kind) && {
    if (const Row &last = head_.rows.back(); table_.roles.size() == 1 && last.cells.size() > 1)
      refuseTable("the line has 1 column, but line ", last.number, " has ", last.cells.size(),
                  "; separate all columns in one way, and start any other line with #");
    warnOfNumberedHeader(kind);
    if (kind == TableKind::Dense)
      chooseDense();
    else if (free_.size() == 1 && hasLabels_ && allCells(0, isSpelledAsInteger))
      chooseVector(0, free_[0]);
    else if (free_.size() <= 1 && kind == TableKind::Either)
      chooseDense();
    else if (free_.size() == 2 && (options_.rank == 1U || hasVectorHeader()))
      chooseVector(free_[0], free_[1]);
    else
      chooseMatrix(kind);
    chooseSpelling();
    syntax_.table = std::move(table_);
    return std::move(syntax_);
  }

private:
  template <typename Test>
  [[nodiscard]] bool allCells(size_t column, Test test) const {
    return std::ranges::all_of(head_.rows,
                               [&](const Row &row) { return std::invoke(test, row[column]); });
  }

  template <typename... Parts>
  [[noreturn]] void refuseTable(const Parts &...cause) const {
    refuse(input_.where(table_.modelLine), cause...);
  }

  void assign(size_t column, Role role) {
    table_.roles[column] = role;
    std::erase(free_, column);
  }

  [[nodiscard]] bool hasVectorHeader() const {
    return head_.header && head_.header->cells == std::vector<std::string>{"index", "value"};
  }

  /// Names, labels and dates, but not `$5` or `1 234`, which were meant as numbers.
  [[nodiscard]] bool holdsText(size_t column) const {
    return !allCells(column, &std::string_view::empty) &&
           allCells(column, [](std::string_view cell) {
             auto marks = std::ranges::count_if(
                 cell, [](char c) { return c == '-' || c == '/' || c == ':'; });
             return !holdsNumber(cell) &&
                    (marks > 1 || cell.find_first_of("0123456789") == std::string_view::npos);
           });
  }

  void chooseDense() {
    auto isLabel = [](std::string_view cell) { return !holdsNumber(cell); };
    if (free_.size() > 1 && !hasLabels_ && head_.header && allCells(free_[0], isLabel))
      free_.erase(free_.begin());
    if (free_.empty())
      refuseTable("the table has no column of numbers");
    for (size_t column : free_)
      table_.roles[column] = Role::Value;
  }

  void chooseVector(size_t index, size_t value) {
    syntax_.rank = 1;
    assign(index, Role::Row);
    assign(value, Role::Value);
  }

  void chooseMatrix(TableKind kind) {
    if (free_.size() < 2)
      refuseTable("a line of an edge list needs a row and a column, but this one has only ",
                  quote(head_.rows.front()[free_.empty() ? 0 : free_[0]]));
    std::optional<std::array<size_t, 2>> ids = head_.namedIds();
    std::optional<size_t> value = head_.columnNamed(valueNames);
    if (!ids && !value && kind == TableKind::Either && mayBeDense())
      refuseTable("the table could be a dense matrix or a list of entries; ", denseRemedy,
                  ", and for lines of row, column and value --input-type edges");
    if (value && (ids || free_.size() > 2))
      assign(*value, Role::Value);
    else
      value.reset();
    if (!ids && free_.size() > 2 && head_.columnNamed(labelNames) == free_[0] &&
        countsLines(free_[0]))
      refuseTable("column ", free_[0] + 1, " may hold ids, or only number the lines; ",
                  "call the columns with the ids 'row' and 'column'");
    auto [row, column] = ids ? *ids : std::array{free_[0], free_[1]};
    syntax_.rank = 2;
    assign(row, Role::Row);
    assign(column, Role::Column);
    if (!value)
      chooseUnnamedValue(std::max(row, column));
  }

  void chooseUnnamedValue(size_t lastId) {
    if (std::optional<size_t> label = head_.columnNamed(labelNames))
      std::erase(free_, *label);
    std::ranges::rotate(free_, std::ranges::upper_bound(free_, lastId));
    if (!free_.empty() && !holdsText(free_[0]))
      return assign(free_[0], Role::Value);
    syntax_.field = ValueField::Pattern;
    if (!free_.empty())
      options_.warn(concat(input_.where(table_.modelLine), "column ", free_[0] + 1,
                           " holds text, so each entry is 1; to choose another, call it 'value'"));
  }

  [[nodiscard]] bool countsLines(size_t column) const {
    std::optional<WideInteger> next = parseWholeNumber(head_.rows.front()[column]);
    return next && head_.rows.size() > 2 && allCells(column, [&](std::string_view cell) {
             return parseWholeNumber(cell) == (*next)++;
           });
  }

  /// Any list of entries is some dense matrix too. This asks whether it looks like one: wider than
  /// an entry with its time, or square, or with mostly zeros where the values would be.
  [[nodiscard]] bool mayBeDense() const {
    constexpr size_t widestList = 4;
    auto isPlainNumber = [](std::string_view cell) {
      return holdsNumber(cell) && !cell.starts_with('{');
    };
    if (free_.size() < 3 ||
        !std::ranges::all_of(free_, [&](size_t column) { return allCells(column, isPlainNumber); }))
      return false;
    if (free_.size() > widestList)
      return true;
    // A program writes all the columns of a matrix alike.
    auto isFraction = [](std::string_view cell) { return !isSpelledAsInteger(cell); };
    bool hasIds = allCells(free_[0], isSpelledAsInteger) && allCells(free_[1], isSpelledAsInteger);
    if ((hasIds && !allCells(free_[2], isSpelledAsInteger) &&
         (head_.rows.size() <= widestList || allCells(free_[2], isFraction))) ||
        (head_.header && !holdsNumber((*head_.header)[free_[0]])))
      return false;
    size_t zeros = 0, values = 0;
    for (const Row &row : head_.rows)
      for (size_t column : std::span(free_).subspan(2)) {
        zeros += parseWholeNumber(numberIn(row[column], ',')) == 0;
        ++values;
      }
    return (head_.isWhole && head_.rows.size() == free_.size()) ||
           (head_.rows.size() > 1 && 2 * zeros > values);
  }

  /// pandas calls unnamed columns 0, 1, 2, and nothing tells that line from one of numbers.
  void warnOfNumberedHeader(TableKind kind) const {
    constexpr size_t enoughLines = 8, unlikelyEntry = 4;
    const std::vector<std::string> &cells = head_.rows.front().cells;
    for (size_t column = 0; column < cells.size(); ++column)
      if (cells[column] != std::to_string(column))
        return;
    bool standsOut = head_.rows.size() > enoughLines &&
                     std::ranges::none_of(std::span(head_.rows).subspan(1), [&](const Row &row) {
                       return isSpelledAsInteger(row[cells.size() - 1]);
                     });
    if (!head_.header && head_.separator != ' ' &&
        (standsOut || cells.size() >= unlikelyEntry || kind == TableKind::Dense))
      options_.warn(input_.where(table_.modelLine) +
                    "the line is read as numbers; if it is pandas' header, save with header=False");
  }

  /// The decimal mark, and whether the values may be integers.
  void chooseSpelling() {
    std::vector<std::pair<int64_t, std::string_view>> marked;
    for (const Row &row : head_.rows)
      for (size_t column = 0; column < table_.roles.size(); ++column)
        if (table_.roles[column] == Role::Value && holdsNumber(row[column]) &&
            !isSpelledAsInteger(numberIn(row[column], '.')))
          marked.emplace_back(row.number, row[column]);
    syntax_.guessesIntegers = marked.empty() && syntax_.field != ValueField::Pattern;
    auto hasComma = [](std::string_view cell) { return !parseReal<double>(numberIn(cell, '.')); };
    if (std::ranges::any_of(marked | std::views::values, hasComma))
      table_.decimalMark = ',';
    // Where semicolons separate columns, points often separate thousands.
    char mark = table_.decimalMark;
    if (!marked.empty() && (mark == ',' || head_.separator == ';') &&
        std::ranges::all_of(marked | std::views::values, [&](std::string_view cell) {
          return mayHaveThousands(cell, mark) || (mark == ',' && !hasComma(cell));
        }))
      refuse(input_.where(marked[0].first), quote(marked[0].second),
             " may have decimals or thousands; save the table with commas between the columns, "
             "decimal points, and no marks for thousands");
  }

  const TableHead &head_;
  const TextInput &input_;
  const ReadOptions &options_;
  LineSyntax syntax_;
  TableSyntax table_;
  /// The columns that have no role yet.
  std::vector<size_t> free_;
  /// The first column labels the lines, as pandas' index does.
  bool hasLabels_ = false;
};

/// Leaves the input before the first line of numbers.
LineSyntax readSyntax(TextInput &input, TableKind kind, const ReadOptions &options) {
  TableHead head = TableHead::read(input);
  LineSyntax syntax{.rank = 2,
                    .table = TableSyntax{.roles = {Role::Row, Role::Column, Role::Value}}};
  if (!head.rows.empty())
    syntax = ColumnChooser(head, input, options).choose(kind);
  else if (options.rank == 1U || (head.header && !head.namedIds()))
    syntax.rank = 1;
  if (input.place().line == 0 && head.rows.empty() &&
      std::ranges::none_of(options.sizes, [](int64_t size) { return size >= 0; }))
    refuse(input.name(), ": the file is empty; if it is a matrix without entries, give its shape");
  syntax.table->limits.assign(syntax.rank, INT64_MAX);
  for (size_t axis = 0; axis < syntax.rank && options.sizes.size() == syntax.rank; ++axis)
    if (options.sizes[axis] >= 0)
      syntax.table->limits[axis] = options.sizes[axis];
  return syntax;
}

/// Square, as far as no sizes are given.
Shape shapeOf(const Entries &entries, Shape limits) {
  int64_t side = 0;
  for (size_t axis = 0; axis < limits.size(); ++axis)
    if (limits[axis] != INT64_MAX)
      side = std::max(side, limits[axis]);
    else if (entries.count() > 0)
      side = std::max(side, static_cast<int64_t>(largestIndex(entries.coordinates[axis])) + 1);
  std::ranges::replace(limits, INT64_MAX, side);
  return limits;
}

} // namespace

Storage readTable(const std::filesystem::path &path, const ReadOptions &options, TableKind kind) {
  TextInput input(path, options.progress);
  LineSyntax syntax = readSyntax(input, kind, options);
  TypedEntries entries = readEntryLines(input, syntax, options);
  if (syntax.rank > 0) {
    Shape shape = shapeOf(entries, syntax.table->limits);
    return Storage::entryList(entries.type, std::move(shape), std::move(entries.coordinates),
                              std::move(entries.values));
  }
  int64_t columns = std::ranges::count(syntax.table->roles, Role::Value);
  int64_t rows = entries.count() / columns;
  if (columns == 1 && options.rank != 2U)
    return Storage::strided(entries.type, {rows}, {1}, std::move(entries.values));
  return Storage::strided(entries.type, {rows, columns}, {columns, 1}, std::move(entries.values));
}

FileUnits unitsOfTable(const std::filesystem::path &path, TableKind kind) {
  TextInput input(path, {});
  if (readSyntax(input, kind, {.warn = [](const std::string &) {}}).rank == 0)
    return {};
  return {InputFile(path).seekEnd()};
}

void writeTable(OutputFile &file, const Storage &tensor, std::optional<Share> share, TableKind kind,
                char separator) {
  Entries entries = listEntries(tensor);
  std::vector<std::string_view> names{"row", "column", "value"};
  if (tensor.rank() == 1)
    names = {"index", "value"};
  // NetworkX and its like take no header, but they skip comments.
  bool needsNames = tensor.rank() == 1 ||
                    (tensor.rank() == 2 && (kind == TableKind::Either || entries.count() == 0));
  if (needsNames && (!share || share->before == 0))
    file.write(concat(separator == ' ' && tensor.rank() == 2 ? "# " : "",
                      join(names, {&separator, 1}), "\n"));
  writeEntryLines(file, entries, tensor.type(), {separator, 0});
}

} // namespace tenuis
