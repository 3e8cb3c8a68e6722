#include "io/EntryScanner.h"

namespace tenuis {

EntryScanner::EntryScanner(std::string_view text, const LineSyntax &syntax, ElementType type,
                           ParsedBlock &block)
    : at_(text.begin()), end_(text.end()), syntax_(syntax), type_(type), block_(block),
      isInteger_(classOf(type) == ElementClass::Signed || classOf(type) == ElementClass::Unsigned),
      separator_(syntax.table ? syntax.table->separator : ' '), base_(syntax.shape ? 1 : 0),
      sizes_(syntax.table ? syntax.table->limits
                          : syntax.shape.value_or(Shape(syntax.rank, INT64_MAX))),
      listsIntegers_(syntax.field == ValueField::Integer || syntax.field == ValueField::Unsigned),
      isSingle_(type == ElementType::F32 || type == ElementType::ComplexF32),
      realSpelling_(fast_float::chars_format::general,
                    syntax.table ? syntax.table->decimalMark : '.') {
  if (isInteger_) {
    bool isSigned = classOf(type) == ElementClass::Signed;
    most_ = (WideInteger{1} << (8 * byteSize(type) - isSigned)) - 1;
    least_ = isSigned ? -most_ - 1 : 0;
  }
  block.type = isInteger_ ? (type == ElementType::U64 ? type : ElementType::I64)
               : syntax.field == ValueField::Complex && classOf(type) != ElementClass::Float
                   ? ElementType::ComplexF64
                   : ElementType::F64;
  if (block.values.elementBytes() != byteSize(block.type))
    block.values = Buffer(byteSize(block.type));
  block.textBytes = std::ssize(text);
  block.lines = block.listed = block.firstIgnoredValue = 0;
  // Enough for the shortest lines possible; what is not used is never touched.
  int64_t words = syntax.rank + (syntax.field != ValueField::Pattern);
  int64_t room =
      (std::ssize(text) / (2 * words) + 1) * (syntax.symmetry == Symmetry::General ? 1 : 2);
  block.coordinates.resize(room * syntax.rank);
  block.values.resize(room);
}

uint64_t EntryScanner::unusualCoordinate(unsigned axis) {
  std::string word = takeCoordinate(axis);
  std::optional<WideInteger> value = parseWholeNumber(word);
  if (!value || *value < base_ || *value - base_ >= sizes_[axis])
    refuseCoordinate(word, axis);
  return static_cast<uint64_t>(*value - base_);
}

WideInteger EntryScanner::unusualInteger() {
  std::string word = takeValue();
  std::optional<WideInteger> value = parseWholeNumber(word);
  double nearest = requireNumber(word);
  bool fits = value && *value >= least_ && *value <= most_;
  // A large double may be written without a point, but then it is exact.
  if (syntax_.guessesIntegers &&
      (!isSpelledAsInteger(word) ||
       (!fits && (std::abs(nearest) > 0x1p64 || static_cast<WideInteger>(nearest) == value))))
    throw NotAnInteger();
  if (!fits)
    refuseMisfit(word);
  return *value;
}

double EntryScanner::unusualReal() {
  std::string word = takeValue();
  double value = requireNumber(word);
  double rounded = isSingle_ ? *parseReal<float>(word) : value;
  if (std::isinf(rounded) != std::isinf(value) ||
      (byteSize(type_) == 2 && !Scalar::of(value).convertedTo(type_)))
    refuseMisfit(word);
  return rounded;
}

double EntryScanner::requireNumber(std::string_view word) const {
  std::optional<double> value = parseReal<double>(word);
  if (!value)
    refuse(quote(word), " is not a number",
           word.find(',') == std::string_view::npos ? "" : "; write decimals with a point");
  if (listsIntegers_ && !parseWholeNumber(word))
    refuse(quote(word), " is not an integer, but the header says that the values are");
  return *value;
}

void EntryScanner::refuseMisfit(std::string_view word) const {
  refuse("the value ", quote(word), " does not fit in ", nameOf(type_),
         "; choose another type with --dtype");
}

} // namespace tenuis
