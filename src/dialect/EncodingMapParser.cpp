// Reads an encoding's `map`.

#include "dialect/EncodingFields.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

class MapParser {
public:
  MapParser(AsmParser &parser, EncodingFields &fields)
      : parser_(parser), context_(parser.getContext()), fields_(fields) {}

  ParseResult parse();

private:
  using Scope = SmallVector<std::pair<StringRef, AffineExpr>>;
  using Delimiter = AsmParser::Delimiter;

  ParseResult declare(Scope &scope, AffineExpr meaning);
  ParseResult parseExpr(const Scope &variables, AffineExpr &expr);
  ParseResult parseDimension();
  ParseResult parseLevel();
  ParseResult parseLevelType(LevelType &type);
  ParseResult parseStructure(LevelType &type);
  ParseResult parseProperty(LevelType &type);

  AsmParser &parser_;
  MLIRContext *context_;
  EncodingFields &fields_;
  Scope symbols_, levelNames_, dimensionNames_;
  SmallVector<AffineExpr> levels_, inverse_;
};

ParseResult MapParser::parse() {
  fields_.levelTypes.clear();
  fields_.slices.clear();
  SMLoc start = parser_.getCurrentLocation();
  auto symbol = [&] { return declare(symbols_, getAffineSymbolExpr(symbols_.size(), context_)); };
  auto levelName = [&] {
    return declare(levelNames_, getAffineDimExpr(levelNames_.size(), context_));
  };
  if (parser_.parseCommaSeparatedList(Delimiter::OptionalSquare, symbol) ||
      parser_.parseCommaSeparatedList(Delimiter::OptionalBraces, levelName) ||
      parser_.parseCommaSeparatedList(Delimiter::Paren, [&] { return parseDimension(); }) ||
      parser_.parseArrow() ||
      parser_.parseCommaSeparatedList(Delimiter::Paren, [&] { return parseLevel(); }))
    return failure();
  if (levels_.size() < levelNames_.size())
    return parser_.emitError(start)
           << "level '" << levelNames_[levels_.size()].first << "' is named but not defined";

  fields_.dimToLvl = AffineMap::get(dimensionNames_.size(), symbols_.size(), levels_, context_);
  fields_.lvlToDim = inverse_.empty()
                         ? AffineMap()
                         : AffineMap::get(levels_.size(), symbols_.size(), inverse_, context_);
  if (llvm::count(fields_.slices, SliceAttr()) == std::ssize(fields_.slices))
    fields_.slices.clear();
  llvm::replace(fields_.slices, SliceAttr(), SliceAttr::get(context_, 0, SliceAttr::dynamic, 1));
  return success();
}

ParseResult MapParser::declare(Scope &scope, AffineExpr meaning) {
  SMLoc start = parser_.getCurrentLocation();
  StringRef name;
  if (parser_.parseOptionalKeyword(&name))
    return parser_.emitError(start) << "expected a name";
  for (const Scope *names : {&symbols_, &levelNames_, &dimensionNames_})
    if (llvm::is_contained(llvm::make_first_range(*names), name))
      return parser_.emitError(start) << "the map already has the name '" << name << "'";
  scope.emplace_back(name, meaning);
  return success();
}

ParseResult MapParser::parseExpr(const Scope &variables, AffineExpr &expr) {
  Scope visible = symbols_;
  visible.append(variables);
  return parser_.parseAffineExpr(visible, expr);
}

// name (`=` expression of the levels)? (`:` slice)?
ParseResult MapParser::parseDimension() {
  if (declare(dimensionNames_, getAffineDimExpr(dimensionNames_.size(), context_)))
    return failure();
  if (succeeded(parser_.parseOptionalEqual()) && parseExpr(levelNames_, inverse_.emplace_back()))
    return failure();
  SliceAttr &slice = fields_.slices.emplace_back();
  if (parser_.parseOptionalColon())
    return success();
  SMLoc start = parser_.getCurrentLocation();
  Attribute attribute;
  if (parser_.parseAttribute(attribute))
    return failure();
  slice = dyn_cast<SliceAttr>(attribute);
  if (!slice)
    return parser_.emitError(start)
           << "expected #sparse_tensor<slice(offset, size, stride)>, not " << attribute;
  return success();
}

// (name `=`)? expression of the dimensions `:` type
ParseResult MapParser::parseLevel() {
  SMLoc start = parser_.getCurrentLocation();
  if (!levelNames_.empty()) {
    if (levels_.size() == levelNames_.size())
      return parser_.emitError(start) << "level " << levels_.size() << " has no name in '{...}'";
    StringRef name = levelNames_[levels_.size()].first;
    if (parser_.parseOptionalKeyword(name) || parser_.parseOptionalEqual())
      return parser_.emitError(start)
             << "expected '" << name << " =': levels are defined in the order of their names";
  }
  return failure(parseExpr(dimensionNames_, levels_.emplace_back()) || parser_.parseColon() ||
                 parseLevelType(fields_.levelTypes.emplace_back()));
}

ParseResult MapParser::parseLevelType(LevelType &type) {
  SMLoc start = parser_.getCurrentLocation();
  StringRef name;
  std::optional<LevelKind> kind;
  if (succeeded(parser_.parseOptionalKeyword(&name)))
    kind = parseLevelKind(name);
  if (!kind)
    return parser_.emitError(start) << "expected a level kind: " << levelKindChoices;
  type.kind = *kind;
  if (type.kind == LevelKind::Structured && parseStructure(type))
    return failure();
  return parser_.parseCommaSeparatedList(Delimiter::OptionalParen,
                                         [&] { return parseProperty(type); });
}

ParseResult MapParser::parseStructure(LevelType &type) {
  SMLoc start = parser_.getCurrentLocation();
  int64_t n = 0, m = 0;
  if (parser_.parseLSquare() || parser_.parseInteger(n) || parser_.parseComma() ||
      parser_.parseInteger(m) || parser_.parseRSquare())
    return failure();
  if (n < 0 || n > m || m > UINT8_MAX)
    return parser_.emitError(start) << "structured[n, m] needs 0 <= n <= m <= 255";
  type.n = static_cast<uint8_t>(n);
  type.m = static_cast<uint8_t>(m);
  return success();
}

ParseResult MapParser::parseProperty(LevelType &type) {
  if (succeeded(parser_.parseOptionalKeyword("nonunique")))
    type.unique = false;
  else if (succeeded(parser_.parseOptionalKeyword("nonordered")))
    type.ordered = false;
  else if (succeeded(parser_.parseOptionalKeyword("soa")))
    type.soa = true;
  else
    return parser_.emitError(parser_.getCurrentLocation())
           << "expected a level property: nonunique, nonordered or soa";
  return success();
}

} // namespace

ParseResult parseLevelMap(AsmParser &parser, EncodingFields &fields) {
  return MapParser(parser, fields).parse();
}

} // namespace tenuis::sparse
