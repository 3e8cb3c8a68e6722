// The cells of a line of a table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenuis {

/// Goes along one line, which ends in a line feed.
class CellCursor {
public:
  /// A blank separator stands for any run of blanks and tabs. `at` moves with the cursor.
  CellCursor(const char *&at, char separator) : at_(at), separator_(separator) {}

  /// Goes to the start of the next cell, or else stays at the end of the last.
  bool advance() {
    const char *end = at_;
    skipPadding();
    if (separator_ == ' ')
      return at_ != end && !isAtEnd();
    if (*at_ != separator_)
      return false;
    ++at_;
    skipPadding();
    return true;
  }

  void skipPadding() {
    const char *at = at_;
    while (*at == ' ' || *at == '\r' || (*at == '\t' && separator_ != '\t'))
      ++at;
    at_ = at;
  }

  /// At a line feed or a comment.
  [[nodiscard]] bool isAtEnd() const { return *at_ == '\n' || *at_ == '#' || *at_ == '%'; }

  /// The cell that starts here, without its quotes and padding. NetworkX's dictionary of
  /// attributes is one cell.
  std::string_view take();

private:
  const char *&at_;
  char separator_;
};

std::vector<std::string> splitCells(std::string line, char separator);

/// Whether a line that starts so is a comment. A spreadsheet's `#N/A` and its kin are none.
bool isComment(std::string_view text);

/// The value in a cell, as Numbers.h would have it spelled. It may be a truth value, or the weight
/// in a dictionary. Any other text comes back as it is.
std::string numberIn(std::string_view cell, char decimalMark);

/// Whether it reads as well with this mark between thousands as with it before decimals: `1,234`.
bool mayHaveThousands(std::string_view word, char mark);

inline constexpr std::string_view namesRemedy =
    "replace names by numbers from 0, as pandas.factorize does, and start any other text with #";
inline constexpr std::string_view denseRemedy = "for a dense matrix, give --input-type dense";

} // namespace tenuis
