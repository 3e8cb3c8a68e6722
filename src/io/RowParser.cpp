// Rows of cells, as edge lists and spreadsheets have them.

#include "io/Cells.h"
#include "io/EntryScanner.h"

namespace tenuis {
namespace {

using Role = TableSyntax::Role;

class RowParser final : EntryScanner {
public:
  using EntryScanner::EntryScanner;

  void run() {
    scanLines([&] {
      cells_.skipPadding();
      if ((*at_ < '0' || *at_ > '9') && holdsNothing())
        return false;
      parseRow();
      return true;
    });
  }

private:
  /// In a dense table, a row of empty cells would be one of missing values.
  [[gnu::noinline]] bool holdsNothing() const {
    const char *at = at_;
    while (isBlank(*at) || (syntax_.rank > 0 && (*at == separator_ || *at == '"')))
      ++at;
    return *at == '\n' || isComment({at, end_});
  }

  void parseRow() {
    uint64_t *point = nextPoint();
    size_t count = table_.roles.size();
    for (cell_ = 0; cell_ < count && (cell_ == 0 || cells_.advance()); ++cell_) {
      Role role = table_.roles[cell_];
      if (role <= Role::Column)
        point[static_cast<unsigned>(role)] = coordinate(static_cast<unsigned>(role));
      else if (role == Role::Value && isInteger_)
        append(static_cast<uint64_t>(integer()));
      else if (role == Role::Value)
        append(real());
      else
        skipCell(role);
    }
    if (cell_ < count || (*at_ != '\n' && (*at_ != '\r' || at_[1] != '\n')))
      finishUnevenRow();
    if (syntax_.field == ValueField::Pattern && isInteger_)
      append(uint64_t{1});
    else if (syntax_.field == ValueField::Pattern)
      append(1.0);
  }

  void skipCell(Role role) {
    bool isQuoted = *at_ == '"';
    const char *start = at_;
    std::string_view cell = cells_.take();
    if (isQuoted && cell.data() == start)
      refuse("a quoted cell does not end on its line; remove the line breaks in it");
    if (role == Role::Empty && !cell.empty())
      refuse(quote(cell), " stands in column ", cell_ + 1, ", which is empty on line ",
             table_.modelLine);
  }

  /// Ignored columns may come and go, unless a decimal comma could be the cause.
  [[gnu::noinline]] void finishUnevenRow() {
    const std::vector<Role> &roles = table_.roles;
    bool mayVary = roles.back() == Role::Ignored && separator_ != ',';
    size_t found = cell_;
    for (size_t number = cell_ + 1; cells_.advance(); ++number)
      if (!cells_.take().empty())
        found = number;
    if (*at_ != '\n' && (!cells_.isAtEnd() || (!isBlank(at_[-1]) && at_[-1] != separator_)))
      refuse("stray ", quote(cells_.take()), " after column ", found, "; ", separation());
    bool lacksNumber = std::any_of(roles.begin() + static_cast<ptrdiff_t>(cell_), roles.end(),
                                   [](Role role) { return role <= Role::Value; });
    if (lacksNumber || (found != roles.size() && !mayVary))
      refuse("the line has ", found, found == 1 ? " column" : " columns", ", but line ",
             table_.modelLine, " has ", roles.size(),
             separator_ == ',' && found != 1 && !lacksNumber
                 ? "; a comma in a number or a text needs quotes around it"
                 : "; give every line the same columns");
  }

  [[nodiscard]] std::string separation() const {
    return concat("the columns of line ", table_.modelLine, " are separated by ",
                  separator_ == ' '    ? "blanks"
                  : separator_ == '\t' ? "tabs"
                                       : quote({&separator_, 1}));
  }

  std::string_view takeFilledCell(std::string_view remedy) {
    std::string_view cell = cells_.take();
    if (cell.empty())
      refuse("column ", cell_ + 1, " is empty; ", remedy);
    return cell;
  }

  std::string takeCoordinate(unsigned) override {
    std::string_view cell = takeFilledCell("give the id, or remove the line");
    if (isSpelledAsInteger(cell))
      return std::string(cell);
    // A spreadsheet shows six digits of a number that has twelve or more.
    constexpr double leastRounded = 1e11;
    constexpr size_t shortestExact = 15;
    std::string word = numberIn(cell, table_.decimalMark);
    std::optional<double> number = parseReal<double>(word);
    if (number >= leastRounded && std::isfinite(*number) && cell.size() < shortestExact)
      refuse("the id ", quote(cell), " has lost digits, as happens in a spreadsheet; ",
             "save that column as text");
    if (number && mayHaveThousands(word, '.'))
      refuse("the id ", quote(cell), " may hold a mark for thousands; write it with digits alone");
    return word;
  }

  std::string takeValue() override {
    std::string_view cell = takeFilledCell("give the value, or remove the line");
    if (table_.decimalMark == ',' && cell.find('.') != std::string_view::npos)
      refuse(quote(cell), " has a point, but other values have a decimal comma; ",
             "write all in one way, with no marks for thousands");
    return numberIn(cell, table_.decimalMark);
  }

  [[noreturn]] void refuseCoordinate(std::string_view word, unsigned axis) const override {
    std::optional<WideInteger> id = parseWholeNumber(word);
    std::string place = concat(quote(word), " in column ", cell_ + 1);
    if (!id && parseReal<double>(word))
      refuse(place, " is not a whole number, so it is no id; ", denseRemedy);
    if (!id && word.find_first_of(",;|\t ") != std::string_view::npos &&
        isSpelledAsInteger(word.substr(0, 1)))
      refuse(place, " is not an id; ", separation());
    if (!id)
      refuse(place, " is not a number; ", namesRemedy);
    if (*id < 0)
      refuse("the id ", place, " is negative; ids count from 0");
    refuse("the id ", place, " is out of range: it must be below ",
           sizes_[axis] == INT64_MAX ? "2^63 - 1" : concat("the given size, ", sizes_[axis]));
  }

  const TableSyntax &table_ = *syntax_.table;
  CellCursor cells_{at_, separator_};
  size_t cell_ = 0;
};

} // namespace

void parseRows(std::string_view text, const LineSyntax &syntax, ElementType type,
               ParsedBlock &block) {
  RowParser(text, syntax, type, block).run();
}

} // namespace tenuis
