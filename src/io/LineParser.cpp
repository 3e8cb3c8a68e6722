// Each number is first tried in its usual spelling, in place. Only if that fails is its word cut
// out and given to the slower functions of Numbers.h.

#include "io/LineParser.h"

#include "io/Numbers.h"
#include "io/TextInput.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>
#include <utility>

namespace tenuis {
namespace {

bool endsWord(char c) { return c == '\n' || isBlank(c); }

bool isInteger(ElementType type) {
  return classOf(type) == ElementClass::Signed || classOf(type) == ElementClass::Unsigned;
}

class LineParser {
public:
  LineParser(std::string_view text, const LineSyntax &syntax, ElementType type, ParsedBlock &block)
      : at_(text.begin()), end_(text.end()), syntax_(syntax), type_(type), block_(block),
        isInteger_(isInteger(type)),
        listsIntegers_(syntax.field == ValueField::Integer || syntax.field == ValueField::Unsigned),
        keepsImaginary_(block.values.elementBytes() > sizeof(double)),
        isSingle_(type == ElementType::F32 || type == ElementType::ComplexF32),
        base_(syntax.shape ? 1 : 0), sizes_(syntax.shape.value_or(Shape(syntax.rank, INT64_MAX))) {
    if (isInteger_) {
      bool isSigned = classOf(type) == ElementClass::Signed;
      most_ = (WideInteger{1} << (8 * byteSize(type) - isSigned)) - 1;
      least_ = isSigned ? -most_ - 1 : 0;
    }
  }

  void run() {
    // Enough for the shortest lines possible; what is not used is never touched.
    int64_t words = syntax_.rank + (syntax_.field != ValueField::Pattern);
    int64_t room =
        ((end_ - at_) / (2 * words) + 1) * (syntax_.symmetry == Symmetry::General ? 1 : 2);
    block_.coordinates.resize(room * syntax_.rank);
    block_.values.resize(room);
    try {
      for (; at_ != end_; ++at_) {
        ++block_.lines;
        if (!isAtLineEnd()) {
          parseEntry();
          ++block_.listed;
        }
        if (*at_ != '\n')
          at_ = std::find(at_, end_, '\n');
      }
    } catch (const Error &error) {
      block_.fault = error.what();
      block_.stoppedEarly = std::find(at_, end_, '\n') + 1 != end_;
    }
    block_.values.resize(count_);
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
    uint64_t *point = block_.coordinates.as<uint64_t>().data() + count_ * rank;
    for (unsigned axis = 0; axis < rank; ++axis)
      point[axis] = coordinate(axis);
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
    WideInteger value = syntax_.field == ValueField::Pattern ? 1 : integer();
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
    double re = syntax_.field == ValueField::Pattern ? 1 : real(), im = 0;
    if (keepsImaginary_)
      im = real();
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

  template <typename T>
  void append(T value) {
    block_.values.as<T>().data()[count_++] = value;
  }

  void dropImaginary() {
    isAtLineEnd();
    const char *start = at_;
    if (real() != 0)
      refuse("the imaginary part ", quote({start, at_}), " does not fit in ", nameOf(type_),
             "; choose a complex type with --dtype");
  }

  uint64_t coordinate(unsigned axis) {
    requireWord();
    uint64_t value = 0;
    auto [end, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !endsWord(*end) ||
        value - base_ >= static_cast<uint64_t>(sizes_[axis]))
      return unusualCoordinate(axis);
    at_ = end;
    return value - base_;
  }

  [[gnu::noinline]] uint64_t unusualCoordinate(unsigned axis) {
    std::string_view word = takeWord();
    std::optional<WideInteger> value = parseWholeNumber(word);
    if (!value)
      refuse(quote(word), " is not a coordinate; expected ", expectedWords());
    if (*value < base_ || *value - base_ >= sizes_[axis])
      refuse("coordinate ", quote(word), " in column ", axis + 1, " is out of range",
             syntax_.shape ? concat(": it must be from 1 to ", sizes_[axis]) : "");
    return static_cast<uint64_t>(*value - base_);
  }

  WideInteger integer() {
    requireWord();
    int64_t value = 0;
    auto [end, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !endsWord(*end) || value < least_ || value > most_)
      return unusualInteger();
    at_ = end;
    return value;
  }

  [[gnu::noinline]] WideInteger unusualInteger() {
    std::string_view word = takeWord();
    std::optional<WideInteger> value = parseWholeNumber(word);
    requireNumber(word);
    if (!value || *value < least_ || *value > most_)
      refuseMisfit(word);
    return *value;
  }

  double real() {
    requireWord();
    // Anything smaller fits in every float type.
    constexpr double safe = 65504;
    double value = 0;
    auto [end, error] = fast_float::from_chars(at_, end_, value);
    if (error != std::errc() || !endsWord(*end) || listsIntegers_ ||
        (type_ != ElementType::F64 && (std::abs(value) > safe || (isSingle_ && isNearTie(value)))))
      return unusualReal();
    at_ = end;
    return value;
  }

  /// Whether rounding on to `float` could differ from rounding the text to `float` at once.
  static bool isNearTie(double value) {
    auto rounded = static_cast<float>(value);
    double mirrored = 2 * value - rounded;
    return rounded != value && static_cast<float>(mirrored) == mirrored;
  }

  [[gnu::noinline]] double unusualReal() {
    std::string_view word = takeWord();
    double value = requireNumber(word);
    double rounded = isSingle_ ? *parseReal<float>(word) : value;
    if (std::isinf(rounded) != std::isinf(value) ||
        (byteSize(type_) == 2 && !Scalar::of(value).convertedTo(type_)))
      refuseMisfit(word);
    return rounded;
  }

  /// Checks the word against the file's field, whatever type it is read as.
  double requireNumber(std::string_view word) const {
    std::optional<double> value = parseReal<double>(word);
    if (!value)
      refuse(quote(word), " is not a number",
             word.find(',') == std::string_view::npos ? "" : "; write decimals with a point");
    if (listsIntegers_ && !parseWholeNumber(word))
      refuse(quote(word), " is not an integer, but the header says that the values are");
    return *value;
  }

  [[noreturn]] void refuseMisfit(std::string_view word) const {
    refuse("the value ", quote(word), " does not fit in ", nameOf(type_),
           "; choose another type with --dtype");
  }

  void requireWord() {
    if (isAtLineEnd()) [[unlikely]]
      refuseShortLine();
  }

  [[noreturn, gnu::noinline]] void refuseShortLine() const {
    refuse("the line is too short; expected ", expectedWords());
  }

  std::string_view takeWord() {
    const char *start = std::exchange(at_, std::find_if(at_, end_, endsWord));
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

  const char *at_, *end_;
  const LineSyntax &syntax_;
  ElementType type_;
  ParsedBlock &block_;
  bool isInteger_, listsIntegers_, keepsImaginary_, isSingle_;
  uint64_t base_;
  Shape sizes_;
  WideInteger least_ = 0, most_ = 0;
  int64_t count_ = 0;
};

} // namespace

ElementType parsedType(ValueField field, ElementType type) {
  if (isInteger(type))
    return type == ElementType::U64 ? type : ElementType::I64;
  bool needsImaginary = field == ValueField::Complex && classOf(type) != ElementClass::Float;
  return needsImaginary ? ElementType::ComplexF64 : ElementType::F64;
}

void parseBlock(std::string_view text, const LineSyntax &syntax, ElementType type,
                ParsedBlock &block) {
  if (size_t bytes = byteSize(parsedType(syntax.field, type)); block.values.elementBytes() != bytes)
    block.values = Buffer(bytes);
  block.lines = block.listed = block.firstIgnoredValue = 0;
  LineParser(text, syntax, type, block).run();
}

} // namespace tenuis
