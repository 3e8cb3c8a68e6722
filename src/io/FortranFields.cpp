#include "io/FortranFields.h"

#include "io/Numbers.h"

#include <algorithm>
#include <charconv>

namespace tenuis {
namespace {

/// A punched card has so many columns, and the last eight may hold its number.
constexpr size_t cardColumns = 80;

/// Takes pieces off the front of a format.
struct FormatText {
  std::string_view rest;

  bool take(std::string_view piece) {
    bool isThere = rest.starts_with(piece);
    rest.remove_prefix(isThere ? piece.size() : 0);
    return isThere;
  }

  /// A number, if the piece follows it.
  std::optional<int64_t> takeNumber(std::string_view piece = "") {
    int16_t number = 0;
    auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    FormatText after{{end, rest.end()}};
    if (error != std::errc() || !after.take(piece))
      return std::nullopt;
    *this = after;
    return number;
  }
};

/// Fortran ignores blanks, and drops the letter of an exponent that has three digits.
void respell(std::string_view field, const FortranFormat &format, std::string &word) {
  word.clear();
  bool hasExponent = false;
  for (char c : field) {
    bool isMark = c == 'E' || c == 'e' || c == 'D' || c == 'd' || c == 'Q' || c == 'q';
    if (!hasExponent && (isMark || (!word.empty() && (c == '+' || c == '-')))) {
      hasExponent = true;
      word += 'e';
      if (isMark)
        continue;
    }
    if (c != ' ')
      word += c;
  }
  int64_t shift = hasExponent ? 0 : format.scale;
  if (word.find('.') == std::string::npos)
    shift += format.decimals;
  if (shift == 0 || word.find_first_of("nN") != std::string::npos) // inf, nan
    return;
  size_t mark = std::min(word.find('e'), word.size());
  std::optional<WideInteger> exponent = hasExponent ? parseWholeNumber(word.substr(mark + 1)) : 0;
  if (exponent > INT16_MIN && exponent < INT16_MAX)
    word = word.substr(0, mark) + 'e' + std::to_string(static_cast<int64_t>(*exponent) - shift);
}

/// The words between blanks, if they are so many numbers.
bool splitFreely(std::string_view line, size_t count, std::vector<std::string_view> &fields) {
  fields.clear();
  for (auto at = line.begin(); at != line.end() && fields.size() <= count;) {
    auto start = std::find_if_not(at, line.end(), isBlank);
    at = std::find_if(start, line.end(), isBlank);
    fields.emplace_back(start, at);
  }
  return fields.size() == count && std::ranges::all_of(fields, [](std::string_view word) {
           return parseReal<double>(word).has_value();
         });
}

} // namespace

FortranFormat FortranFormat::parse(std::string_view text, const TextInput &input) {
  std::string plain = lowerCase(text);
  std::erase_if(plain, [](char c) { return c == ' ' || c == ')'; });
  FormatText rest{plain};
  FortranFormat format;
  rest.take("(");
  auto takeScale = [&] {
    format.scale = rest.takeNumber("p").value_or(format.scale);
    rest.take(",");
  };
  takeScale();
  format.perLine = rest.takeNumber().value_or(1);
  int64_t gap = 0;
  if (rest.take("(")) {
    gap = rest.takeNumber("x").value_or(0);
    rest.take(",");
    takeScale();
  }
  bool isInteger = rest.take("i");
  bool isKnown =
      isInteger || std::ranges::any_of(std::array{"es", "en", "e", "d", "f", "g"},
                                       [&](const char *letters) { return rest.take(letters); });
  int64_t width = rest.takeNumber().value_or(0);
  format.width = gap + width;
  if (rest.take("."))
    format.decimals = rest.takeNumber().value_or(0);
  if (rest.take("e"))
    rest.takeNumber();
  if (isInteger)
    format.decimals = format.scale = 0;
  if (!isKnown || !rest.rest.empty() || format.perLine < 1 || width < 1 || gap < 0)
    input.refuseLine("the format ", quote(text), " is not of a kind such as (16I5) or (1P,5E16.8)");
  return format;
}

void readFields(TextInput &input, const FortranFormat &format, int64_t count, std::string_view what,
                const std::function<void(std::string_view)> &take) {
  std::vector<std::string_view> fields;
  std::string word;
  size_t width = format.width;
  bool wasAligned = true;
  for (int64_t done = 0; done < count;) {
    input.forgetLinesRead();
    std::optional<std::string> line = input.nextLine();
    if (!line)
      input.refuseEnd(concat("the last ", count - done, " of its ", count, " ", what));
    size_t due = std::min(format.perLine, count - done), length = line->size();
    // SciPy writes reals one character narrower than it says.
    if (done == 0 && format.decimals > 0 && width > 1 && length == due * (width - 1))
      --width;
    // Fortran ignores the rest of a line, which may hold stale fields or the number of a card.
    size_t full = format.perLine * width;
    bool isAligned = length >= due * width &&
                     (length <= full ? length % width == 0
                                     : length <= cardColumns &&
                                           line->find_first_not_of(' ', full) >= cardColumns - 8);
    if (input.endsWithinLine() && input.isAtLastLine() && wasAligned && length < due * width)
      input.refuseLine("the last line is too short; the file seems cut off");
    wasAligned = isAligned;
    bool isFree = splitFreely(*line, due, fields);
    if (!isFree && !isAligned)
      input.refuseLine("expected ", due, " ", what, " of ", width, " characters each, but found ",
                       quote(*line), "; the header's counts or formats may be wrong");
    for (size_t field = 0; field < due; ++field) {
      std::string_view text =
          isFree ? fields[field] : std::string_view(*line).substr(field * width, width);
      // Outside their columns, numbers are not Fortran's and mean what they say.
      respell(text, isAligned ? format : FortranFormat(), word);
      take(word);
    }
    done += static_cast<int64_t>(due);
  }
}

} // namespace tenuis
