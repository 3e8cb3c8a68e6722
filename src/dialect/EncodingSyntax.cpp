// Reads and prints encodings and slices.

#include "dialect/EncodingFields.h"
#include "dialect/EncodingMaps.h"

#include "mlir/IR/DialectImplementation.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

ParseResult parseSliceNumber(AsmParser &parser, int64_t &number) {
  number = SliceAttr::dynamic;
  if (succeeded(parser.parseOptionalQuestion()))
    return success();
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseInteger(number))
    return failure();
  if (number < 0)
    return parser.emitError(start) << "a slice takes '?' or a number from 0 up, not " << number;
  return success();
}

ParseResult parseWidth(AsmParser &parser, unsigned &width) {
  SMLoc start = parser.getCurrentLocation();
  Attribute attribute;
  if (parser.parseAttribute(attribute))
    return failure();
  auto bits = dyn_cast<IntegerAttr>(attribute);
  if (!bits || bits.getValue().getActiveBits() > 32)
    return parser.emitError(start) << "a width must be 0, 8, 16, 32 or 64, not " << attribute;
  width = bits.getValue().getZExtValue();
  return success();
}

ParseResult parseOrdering2022(AsmParser &parser, AffineMap &ordering) {
  AffineMapAttr attribute;
  if (parser.parseAttribute(attribute))
    return failure();
  ordering = attribute.getValue();
  return success();
}

/// Reads the `key = value` pairs of an encoding, in today's spelling or that of 2022.
class FieldParser {
public:
  explicit FieldParser(AsmParser &parser) : parser_(parser) {}

  ParseResult parse(EncodingFields &fields) {
    SMLoc start = parser_.getCurrentLocation(), keyStart = start;
    StringRef key;
    while (succeeded(parser_.parseOptionalKeyword(&key))) {
      if (parser_.parseEqual() || parseValue(key, keyStart, fields))
        return failure();
      if (parser_.parseOptionalComma())
        break;
      keyStart = parser_.getCurrentLocation();
    }
    if (!spelled2022_)
      return success();
    if (fields.dimToLvl)
      return parser_.emitError(start) << "'map' replaces dimLevelType, dimOrdering, higherOrdering "
                                         "and slice, so it cannot be mixed with them";
    return composeOrderings(start, fields);
  }

private:
  ParseResult parseValue(StringRef key, SMLoc start, EncodingFields &fields) {
    if (key == "map")
      return parseLevelMap(parser_, fields);
    if (key == "posWidth" || key == "pointerBitWidth")
      return parseWidth(parser_, fields.posWidth);
    if (key == "crdWidth" || key == "indexBitWidth")
      return parseWidth(parser_, fields.crdWidth);
    if (key == "explicitVal")
      return parser_.parseAttribute(fields.explicitVal);
    if (key == "implicitVal")
      return parser_.parseAttribute(fields.implicitVal);

    spelled2022_ = true;
    if (key == "dimLevelType")
      return parseLevelTypes2022(parser_, fields);
    if (key == "dimOrdering")
      return parseOrdering2022(parser_, dimOrdering_);
    if (key == "higherOrdering")
      return parseOrdering2022(parser_, higherOrdering_);
    if (key == "slice")
      return parser_.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        fields.slices.push_back(cast_if_present<SliceAttr>(SliceAttr::parse(parser_, {})));
        return success(fields.slices.back() != nullptr);
      });

    if (llvm::is_contained({"lvlTypes", "dimToLvl", "dimSlices"}, key))
      return parser_.emitError(start) << "'" << key << "' is now part of the map, as in "
                                      << "'map = (i, j) -> (j : dense, i : compressed)'";
    return parser_.emitError(start) << "an encoding has no '" << key << "'; it has map, posWidth, "
                                    << "crdWidth, explicitVal and implicitVal";
  }

  /// `higherOrdering` made levels of the dimensions, and `dimOrdering` then permuted the levels.
  ParseResult composeOrderings(SMLoc start, EncodingFields &fields) {
    size_t levels = fields.levelTypes.size();
    for (AffineMap ordering : {dimOrdering_, higherOrdering_})
      if (ordering && ordering.getNumResults() != levels)
        return parser_.emitError(start)
               << "'dimLevelType' lists " << levels << " levels, but "
               << AffineMapAttr::get(ordering) << " has " << ordering.getNumResults();
    if (dimOrdering_ && !dimOrdering_.isPermutation())
      return parser_.emitError(start) << "'dimOrdering' must be a permutation";
    fields.dimToLvl = higherOrdering_
                          ? higherOrdering_
                          : AffineMap::getMultiDimIdentityMap(levels, parser_.getContext());
    if (dimOrdering_)
      fields.dimToLvl = dimOrdering_.compose(fields.dimToLvl);
    return success();
  }

  AsmParser &parser_;
  bool spelled2022_ = false;
  AffineMap dimOrdering_, higherOrdering_;
};

// The next two refuse text that MLIR refuses, although we could store such a tensor. They are not
// in the verifier because the other front ends may ask for those formats.

LogicalResult checkBlockSpelling(function_ref<InFlightDiagnostic()> emitError,
                                 EncodingAttr encoding) {
  std::optional<DimLevelMap> map = toDimLevelMap(encoding.getDimToLvl());
  if (!map)
    return success();
  for (Level level : map->levels()) {
    const LevelExpr &expr = (*map)[level];
    if (expr.part == LevelExpr::Part::Offset && expr.block == 1)
      return emitError() << "level " << unsigned{level} << " is always 0; leave it out";
    if (level < map->outerLevel(expr.dimension))
      return emitError() << "the 'mod' of dimension " << unsigned{expr.dimension}
                         << " must come after its 'floordiv'";
  }
  return success();
}

LogicalResult checkStructuredSpelling(function_ref<InFlightDiagnostic()> emitError,
                                      EncodingAttr encoding) {
  LevelType last = encoding.getLvlTypes().back();
  if (last.kind != LevelKind::Structured)
    return success();
  if (!last.unique || !last.ordered)
    return emitError() << "a structured level takes no properties";
  for (const LevelType &type : encoding.getLvlTypes().drop_back())
    if (type.kind != LevelKind::Dense)
      return emitError() << "levels above a structured one must be dense, not " << type.str();
  if (encoding.getDimRank() == encoding.getLvlRank())
    return success();
  std::optional<DimLevelMap> map = toDimLevelMap(encoding.getDimToLvl());
  if (!map || std::ranges::any_of(map->levels(), [&](Level level) {
        return (*map)[level].part != LevelExpr::Part::Whole && (*map)[level].block != last.m;
      }))
    return emitError() << "with " << last.str() << ", dimensions can only be split in blocks of "
                       << unsigned{last.m};
  return success();
}

} // namespace

Attribute SliceAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  int64_t offset = 0, size = 0, stride = 0;
  if (parser.parseLParen() || parseSliceNumber(parser, offset) || parser.parseComma() ||
      parseSliceNumber(parser, size) || parser.parseComma() || parseSliceNumber(parser, stride) ||
      parser.parseRParen())
    return {};
  return parser.getChecked<SliceAttr>(start, parser.getContext(), offset, size, stride);
}

void SliceAttr::print(AsmPrinter &printer) const {
  auto text = [](int64_t number) { return number == dynamic ? "?" : std::to_string(number); };
  printer << "(" << text(getOffset()) << ", " << text(getSize()) << ", " << text(getStride())
          << ")";
}

Attribute EncodingAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  EncodingFields fields;
  if (parser.parseLess() || parser.parseLBrace() || FieldParser(parser).parse(fields) ||
      parser.parseRBrace() || parser.parseGreater())
    return {};
  if (fields.dimToLvl && !fields.lvlToDim)
    fields.lvlToDim = inverseOf(fields.dimToLvl);

  auto emitError = [&] { return parser.emitError(start); };
  EncodingAttr encoding =
      getChecked(emitError, parser.getContext(), ArrayRef(fields.levelTypes), fields.dimToLvl,
                 fields.lvlToDim, fields.posWidth, fields.crdWidth, fields.explicitVal,
                 fields.implicitVal, ArrayRef(fields.slices));
  if (!encoding || failed(checkBlockSpelling(emitError, encoding)) ||
      failed(checkStructuredSpelling(emitError, encoding)))
    return {};
  return encoding;
}

void EncodingAttr::print(AsmPrinter &printer) const {
  AffineMap map = getDimToLvl();
  printer << "<{ map = ";
  if (map.getNumSymbols() != 0) {
    printer << "[";
    llvm::interleaveComma(llvm::seq(map.getNumSymbols()), printer,
                          [&](unsigned symbol) { printer << "s" << symbol; });
    printer << "]";
  }
  printer << "(";
  llvm::interleaveComma(llvm::seq(getDimRank()), printer, [&](unsigned dimension) {
    printer << "d" << dimension;
    if (isSlice())
      printer << " : " << getDimSlices()[dimension];
  });
  printer << ") -> (";
  llvm::interleaveComma(llvm::seq(getLvlRank()), printer, [&](unsigned level) {
    printer << map.getResult(level) << " : " << getLvlTypes()[level].str();
  });
  printer << ")";
  if (getPosWidth())
    printer << ", posWidth = " << getPosWidth();
  if (getCrdWidth())
    printer << ", crdWidth = " << getCrdWidth();
  if (getExplicitVal())
    printer << ", explicitVal = " << getExplicitVal();
  if (getImplicitVal())
    printer << ", implicitVal = " << getImplicitVal();
  printer << " }>";
}

} // namespace tenuis::sparse
