// Lines of words between blanks, as Matrix Market and FROSTT have them.

#include "io/LineParser.h"

#include "io/EntryScanner.h"

#include <utility>

namespace tenuis {
namespace {

class LineParser final : EntryScanner {
public:
  using EntryScanner::EntryScanner;

  void run() {
    scanLines([&] {
      if (isAtLineEnd())
        return false;
      parseEntry();
      return true;
    });
  }

private:
  /// Skips blanks first.
  bool isAtLineEnd() {
    const char *at = at_;
    while (isBlank(*at))
      ++at;
    at_ = at;
    return *at == '\n' || startsComment(*at);
  }

  void parseEntry() {
    unsigned rank = syntax_.rank;
    uint64_t *point = nextPoint();
    for (unsigned axis = 0; axis < rank; ++axis) {
      requireWord();
      point[axis] = coordinate(axis);
    }
    bool isMirrored = syntax_.symmetry != Symmetry::General && (rank == 0 || point[0] != point[1]);
    if (isMirrored && rank > 0) {
      point[2] = point[1];
      point[3] = point[0];
    }
    if (isInteger_)
      parseIntegerValue(isMirrored);
    else
      parseFloatValue(isMirrored);
    if (isAtLineEnd())
      return;
    if (syntax_.field != ValueField::Pattern)
      refuse("stray ", quote(takeWord()), " after the entry; expected ", expectedWords());
    while (!isAtLineEnd())
      if (std::string_view word = takeWord(); !parseReal<double>(word))
        refuse("stray ", quote(word), " after the entry; expected ", expectedWords());
    if (!block_.firstIgnoredValue)
      block_.firstIgnoredValue = block_.lines;
  }

  void parseIntegerValue(bool isMirrored) {
    WideInteger value = syntax_.field == ValueField::Pattern ? 1 : nextInteger();
    if (syntax_.field == ValueField::Complex)
      dropImaginary();
    append(static_cast<uint64_t>(value));
    if (!isMirrored)
      return;
    if (syntax_.symmetry == Symmetry::SkewSymmetric)
      value = -value;
    if (value < least_ || value > most_)
      refuse("the negated value of the mirror image does not fit in ", nameOf(type_));
    append(static_cast<uint64_t>(value));
  }

  void parseFloatValue(bool isMirrored) {
    double re = syntax_.field == ValueField::Pattern ? 1 : nextReal(), im = 0;
    if (keepsImaginary_)
      im = nextReal();
    else if (syntax_.field == ValueField::Complex)
      dropImaginary();
    appendParts(re, im);
    if (isMirrored)
      appendParts(syntax_.symmetry == Symmetry::SkewSymmetric ? -re : re,
                  syntax_.symmetry == Symmetry::Symmetric ? im : -im);
  }

  void appendParts(double re, double im) {
    if (keepsImaginary_)
      append(std::complex(re, im));
    else
      append(re);
  }

  void dropImaginary() {
    isAtLineEnd();
    const char *start = at_;
    if (nextReal() != 0)
      refuse("the imaginary part ", quote({start, at_}), " does not fit in ", nameOf(type_),
             "; choose a complex type with --dtype");
  }

  WideInteger nextInteger() {
    requireWord();
    return integer();
  }

  double nextReal() {
    requireWord();
    return real();
  }

  std::string takeCoordinate(unsigned) override { return std::string(takeWord()); }
  std::string takeValue() override { return std::string(takeWord()); }

  [[noreturn]] void refuseCoordinate(std::string_view word, unsigned axis) const override {
    if (!parseWholeNumber(word))
      refuse(quote(word), " is not a coordinate; expected ", expectedWords());
    refuse("coordinate ", quote(word), " in column ", axis + 1, " is out of range",
           syntax_.shape ? concat(": it must be from 1 to ", sizes_[axis]) : "");
  }

  void requireWord() {
    if (isAtLineEnd()) [[unlikely]]
      refuseShortLine();
  }

  [[noreturn, gnu::noinline]] void refuseShortLine() const {
    refuse("the line is too short; expected ", expectedWords());
  }

  std::string_view takeWord() {
    const char *start =
        std::exchange(at_, std::find_if(at_, end_, [&](char c) { return endsWord(c); }));
    return {start, at_};
  }

  [[nodiscard]] std::string expectedWords() const {
    std::vector<std::string> parts;
    if (syntax_.rank > 0)
      parts.push_back(concat(syntax_.rank, syntax_.rank == 1 ? " coordinate" : " coordinates"));
    if (syntax_.field != ValueField::Pattern)
      parts.emplace_back(syntax_.field == ValueField::Complex ? "a value's real and imaginary parts"
                                                              : "one value");
    return join(parts, " and ");
  }

  bool keepsImaginary_ = block_.type == ElementType::ComplexF64;
};

} // namespace

void parseBlock(std::string_view text, const LineSyntax &syntax, ElementType type,
                ParsedBlock &block) {
  if (!syntax.table)
    return LineParser(text, syntax, type, block).run();
  try {
    parseRows(text, syntax, type, block);
  } catch (const EntryScanner::NotAnInteger &) {
    parseRows(text, syntax, ElementType::F64, block);
  }
}

} // namespace tenuis
