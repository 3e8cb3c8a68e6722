// What the parsers of lines and of table rows share: going through a block, and reading numbers.
//
// Each number is first tried in its usual spelling, in place. Only if that fails is its word cut
// out and given to the slower functions of Numbers.h.
#pragma once

#include "io/LineParser.h"
#include "io/Numbers.h"
#include "io/TextInput.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

namespace tenuis {

class EntryScanner {
public:
  /// Thrown if the values were taken for integers, and one is not.
  struct NotAnInteger {};

  EntryScanner(std::string_view text, const LineSyntax &syntax, ElementType type,
               ParsedBlock &block);
  EntryScanner(const EntryScanner &) = delete;
  EntryScanner &operator=(const EntryScanner &) = delete;
  virtual ~EntryScanner() = default;

protected:
  /// `parseLine` starts at a line's first character, and tells whether it held an entry.
  template <typename ParseLine>
  void scanLines(ParseLine parseLine) {
    try {
      for (; at_ != end_; ++at_) {
        ++block_.lines;
        block_.listed += parseLine();
        if (*at_ != '\n')
          at_ = std::find(at_, end_, '\n');
      }
    } catch (const Error &error) {
      block_.fault = error.what();
      block_.stoppedEarly = std::find(at_, end_, '\n') + 1 != end_;
    }
    block_.values.resize(count_);
  }

  /// Each takes the word at hand, and gives it in a spelling that Numbers.h knows.
  virtual std::string takeCoordinate(unsigned axis) = 0;
  virtual std::string takeValue() = 0;
  [[noreturn]] virtual void refuseCoordinate(std::string_view word, unsigned axis) const = 0;

  [[nodiscard]] bool endsWord(char c) const { return c == separator_ || c == '\n' || isBlank(c); }

  [[nodiscard]] uint64_t *nextPoint() const {
    return block_.coordinates.as<uint64_t>().data() + count_ * syntax_.rank;
  }
  template <typename T>
  void append(T value) {
    block_.values.as<T>().data()[count_++] = value;
  }

  uint64_t coordinate(unsigned axis) {
    uint64_t value = 0;
    auto [end, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !endsWord(*end) ||
        value - base_ >= static_cast<uint64_t>(sizes_[axis]))
      return unusualCoordinate(axis);
    at_ = end;
    return value - base_;
  }

  WideInteger integer() {
    int64_t value = 0;
    auto [end, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !endsWord(*end) || value < least_ || value > most_)
      return unusualInteger();
    at_ = end;
    return value;
  }

  double real() {
    // Anything smaller fits in every float type.
    constexpr double safe = 65504;
    double value = 0;
    auto [end, error] = fast_float::from_chars_advanced(at_, end_, value, realSpelling_);
    if (error != std::errc() || !endsWord(*end) || listsIntegers_ ||
        (type_ != ElementType::F64 && (std::abs(value) > safe || (isSingle_ && isNearTie(value)))))
      return unusualReal();
    at_ = end;
    return value;
  }

  const char *at_, *end_;
  const LineSyntax &syntax_;
  ElementType type_;
  ParsedBlock &block_;
  bool isInteger_;
  char separator_;
  uint64_t base_;
  Shape sizes_;
  WideInteger least_ = 0, most_ = 0;

private:
  /// Whether rounding on to `float` could differ from rounding the text to `float` at once.
  static bool isNearTie(double value) {
    auto rounded = static_cast<float>(value);
    double mirrored = 2 * value - rounded;
    return rounded != value && static_cast<float>(mirrored) == mirrored;
  }

  [[gnu::noinline]] uint64_t unusualCoordinate(unsigned axis);
  [[gnu::noinline]] WideInteger unusualInteger();
  [[gnu::noinline]] double unusualReal();
  /// Checks the word against the file's field, whatever type it is read as.
  double requireNumber(std::string_view word) const;
  [[noreturn]] void refuseMisfit(std::string_view word) const;

  bool listsIntegers_, isSingle_;
  fast_float::parse_options realSpelling_;
  int64_t count_ = 0;
};

/// Parses the rows of a block of a table.
void parseRows(std::string_view text, const LineSyntax &syntax, ElementType type,
               ParsedBlock &block);

} // namespace tenuis
