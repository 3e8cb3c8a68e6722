#include "io/Cells.h"

#include "io/Numbers.h"
#include "io/TextInput.h"

#include <algorithm>

namespace tenuis {
namespace {

std::string_view trimmed(const char *start, const char *end) {
  while (start != end && isBlank(*start))
    ++start;
  while (start != end && isBlank(end[-1]))
    --end;
  return {start, end};
}

/// An edge without a weight counts as 1, as it does in NetworkX.
std::string_view weightIn(std::string_view dictionary) {
  for (std::string_view key : {"'weight':", "\"weight\":"}) {
    size_t at = dictionary.find(key);
    if (at == std::string_view::npos)
      continue;
    std::string_view value = dictionary.substr(at + key.size());
    value = value.substr(0, value.find_first_of(",})"));
    if (size_t bracket = value.find('('); bracket != std::string_view::npos)
      value.remove_prefix(bracket + 1); // As in `np.float64(0.5)`.
    return trimmed(value.begin(), value.end());
  }
  return "1.0";
}

} // namespace

std::string_view CellCursor::take() {
  const char *start = at_, *at = at_;
  if (*start == '"') {
    for (++at; *at != '\n' && (*at != '"' || at[1] == '"');)
      at += *at == '"' ? 2 : 1;
    if (*at == '"') {
      at_ = at + 1;
      return trimmed(start + 1, at);
    }
    at = start;
  }
  auto ends = [&](char c) { return separator_ == ' ' ? isBlank(c) : c == separator_; };
  bool isDictionary = *start == '{';
  while (*at != '\n' &&
         (isDictionary || !(ends(*at) || (*at == '#' && at != start && isBlank(at[-1])))))
    ++at;
  at_ = at;
  return trimmed(start, at);
}

std::vector<std::string> splitCells(std::string line, char separator) {
  line += '\n';
  const char *at = line.data();
  CellCursor cursor(at, separator);
  cursor.skipPadding();
  std::vector<std::string> cells{std::string(cursor.take())};
  while (cursor.advance())
    cells.emplace_back(cursor.take());
  return cells;
}

bool isComment(std::string_view text) {
  constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#NAME?", "#NULL!",
                                         "#NUM!", "#REF!",   "#VALUE!"};
  return startsComment(text.front()) && std::ranges::none_of(errors, [&](std::string_view error) {
           return text.starts_with(error);
         });
}

std::string numberIn(std::string_view cell, char decimalMark) {
  if (cell.starts_with('{') && cell.ends_with('}'))
    cell = weightIn(cell);
  std::string word = lowerCase(cell);
  if (word == "true" || word == "false")
    return word == "true" ? "1" : "0";
  word = cell;
  if (decimalMark == ',' && std::ranges::count(word, ',') == 1)
    word[word.find(',')] = '.';
  return word;
}

bool mayHaveThousands(std::string_view word, char mark) {
  constexpr size_t group = 3;
  if (word.starts_with('-'))
    word.remove_prefix(1);
  size_t at = word.find(mark);
  return at <= group && word.size() == at + 1 + group && !word.starts_with('0') &&
         isSpelledAsInteger(word.substr(0, at)) && isSpelledAsInteger(word.substr(at + 1));
}

} // namespace tenuis
