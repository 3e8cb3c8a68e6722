#include "io/TableHead.h"

#include "io/Cells.h"
#include "io/Numbers.h"

#include <algorithm>
#include <utility>

namespace tenuis {
namespace {

using Line = TableHead::Line;

constexpr size_t mostLinesSampled = 100, fewestLinesSampled = 4;
constexpr int64_t mostBytesSampled = 256 << 10;

constexpr std::string_view rowNames[] = {"row", "rows", "i",          "source", "sourceid",
                                         "src", "from", "fromnodeid", "srcnid", "node1",
                                         "id1", "user", "userid"};
constexpr std::string_view columnNames[] = {"column", "columns",  "col",    "cols",  "j",
                                            "target", "targetid", "dst",    "dest",  "destination",
                                            "to",     "tonodeid", "dstnid", "node2", "id2",
                                            "item",   "itemid",   "movieid"};

struct TextLine {
  /// Where it starts.
  TextInput::Place place;
  int64_t number;
  std::string text;
  /// The comment just above it, without its first mark.
  std::string comment;
};

/// Their line of sizes would pass for an entry, and they count from 1.
void refuseOtherFormats(const TextInput &input, std::string_view comment) {
  std::string text =
      lowerCase(comment.substr(std::min(comment.find_first_not_of("%# "), comment.size())));
  if (text.starts_with("matrixmarket "))
    input.refuseLine("this is a Matrix Market file; give --input-type mtx");
  if (text == "extended frostt format")
    input.refuseLine("this is a FROSTT file; give --input-type tns");
}

std::vector<TextLine> sampleLines(TextInput &input, bool &isWhole) {
  std::vector<TextLine> lines;
  std::string comment;
  while (lines.size() < fewestLinesSampled ||
         (lines.size() < mostLinesSampled &&
          input.place().offset - lines.front().place.offset < mostBytesSampled)) {
    TextInput::Place place = input.place();
    std::optional<std::string> text = input.nextLine();
    isWhole = !text;
    if (!text)
      break;
    size_t start = text->find_first_not_of(" \t,;|\"");
    if (start == std::string::npos && lines.empty())
      continue;
    if (start == std::string::npos || !isComment(std::string_view(*text).substr(start))) {
      lines.push_back({place, input.place().line, std::move(*text), std::exchange(comment, {})});
      continue;
    }
    refuseOtherFormats(input, std::string_view(*text).substr(start));
    comment = text->substr(start + 1);
  }
  return lines;
}

Line split(int64_t number, const std::string &text, char separator) {
  Line line{number, splitCells(text, separator)};
  while (!line.cells.empty() && line.cells.back().empty())
    line.cells.pop_back();
  return line;
}

/// The one that gives the most ids, or else splits most lines. Further columns may hold any text.
char separatorOf(const std::vector<TextLine> &lines) {
  return std::ranges::max({',', ';', '\t', '|', ' '}, {}, [&](char separator) {
    size_t numbers = 0, splitLines = 0;
    for (const TextLine &line : lines) {
      std::vector<std::string> cells = split(0, line.text, separator).cells;
      std::erase(cells, "");
      numbers += std::ranges::count_if(cells | std::views::take(2), holdsNumber);
      splitLines += cells.size() > 1;
    }
    return std::pair(numbers, 2 * splitLines > lines.size());
  });
}

/// pandas and R leave the corner above the row labels empty. The names that follow may be numbers,
/// if they count the columns or repeat the labels.
bool hasEmptyCorner(const Line &line, const Line &next) {
  return line[0].empty() && !next[0].empty() &&
         (!holdsNumber(line[1]) || line[1] == next[0] ||
          (line[1] == "0" && line.cells.back() == std::to_string(line.cells.size() - 2)));
}

/// Whether it is a title or a header. One that could be a faulty entry is neither.
bool isText(std::span<const Line> lines) {
  const Line &line = lines.front();
  if (lines.size() > 1 && hasEmptyCorner(line, lines[1]))
    return true;
  std::string_view first = *std::ranges::find_if_not(line.cells, &std::string::empty);
  if (holdsNumber(first) || isSpelledAsInteger(first.substr(0, 1)))
    return false;
  return line.cells.size() != lines.back().cells.size() ||
         std::ranges::none_of(line.cells, holdsNumber);
}

[[noreturn]] void refuseNames(const TextInput &input, const Line &line) {
  refuse(input.where(line.number),
         quote(*std::ranges::find_if_not(line.cells, &std::string::empty)), " is not a number; ",
         namesRemedy);
}

/// The last line of text is the header if it suits the first line of numbers.
void chooseHeader(TableHead &head, Line last, std::string_view lastText, const TextLine &first,
                  const TextInput &input) {
  size_t names = last.cells.size(), columns = head.rows.front().cells.size();
  head.header = std::move(last);
  bool isDelimited = head.separator != ' ', isKnown = head.namedIds().has_value();
  if (names == columns ||
      (names > columns && (isKnown || names <= splitCells(first.text, head.separator).size())))
    return;
  // The column of row labels has no name. R quotes them, and pandas leaves room above them.
  if (names + 1 == columns &&
      ((first.text.starts_with('"') && !first.text.ends_with('"')) ||
       (!isDelimited && lastText.starts_with(' ') && !first.text.starts_with(' ')))) {
    head.header->cells.insert(head.header->cells.begin(), "");
    return;
  }
  if (isKnown || (isDelimited && names > 1 && names + 1 == columns))
    refuse(input.where(first.number), "the line has ", columns, " columns, but the header has ",
           names, "; name every column, and put quotes around a number with a comma");
  head.header.reset();
}

} // namespace

bool holdsNumber(std::string_view cell) {
  return parseReal<double>(numberIn(cell, ',')).has_value();
}

TableHead TableHead::read(TextInput &input) {
  TableHead head;
  std::vector<TextLine> texts = sampleLines(input, head.isWhole);
  head.separator = separatorOf(texts);
  std::erase_if(texts, [&](const TextLine &line) {
    return split(0, line.text, head.separator).cells.empty();
  });
  std::vector<Line> lines;
  lines.reserve(texts.size());
  for (const TextLine &line : texts)
    lines.push_back(split(line.number, line.text, head.separator));

  size_t first = 0, headers = 0;
  for (; first < lines.size() && isText(std::span(lines).subspan(first)); ++first)
    if (size_t count = lines[first].cells.size();
        count == lines.back().cells.size() && ++headers > 1)
      refuseNames(input, lines[first]);
  if (first == lines.size()) {
    if (!lines.empty())
      head.header = lines.back();
    if (!head.isWhole || (head.header && !head.namedIds() && (*head.header)[0] != "index"))
      refuseNames(input, lines.back());
    return head;
  }
  head.rows.assign(lines.begin() + static_cast<ptrdiff_t>(first), lines.end());
  if (first > 0)
    chooseHeader(head, lines[first - 1], texts[first - 1].text, texts[first], input);
  if (!head.header) {
    head.header = split(texts[first].number, texts[first].comment, head.separator);
    if (head.header->cells.size() != lines[first].cells.size() || !head.namedIds())
      head.header.reset();
  }
  input.rewind(texts[first].place);
  return head;
}

std::optional<size_t> TableHead::columnNamed(std::span<const std::string_view> names) const {
  for (size_t column = 0; header && column < header->cells.size(); ++column) {
    std::string name = lowerCase(header->cells[column]);
    std::erase_if(name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    if (std::ranges::count(names, name) > 0)
      return column;
  }
  return std::nullopt;
}

std::optional<std::array<size_t, 2>> TableHead::namedIds() const {
  std::optional<size_t> row = columnNamed(rowNames), column = columnNamed(columnNames);
  return row && column ? std::optional(std::array{*row, *column}) : std::nullopt;
}

} // namespace tenuis
