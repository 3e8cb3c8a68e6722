// Formats as people write them: names and level maps.

#include "format/Encoding.h"
#include "format/Fail.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tenuis {
namespace {

using Part = LevelExpr::Part;

constexpr std::array<std::string_view, 5> matrixNames = {"csr", "csc", "dcsr", "dcsc", "dia"};
constexpr std::array<std::string_view, 3> anyRankNames = {"dense", "csf", "coo"};
constexpr int64_t largestGroup = std::numeric_limits<uint8_t>::max();

/// The format of a name from `matrixNames` or `anyRankNames`.
Encoding named(std::string_view name, unsigned rank) {
  if (name == "dense")
    return Encoding::dense(rank);
  if (name == "coo")
    return Encoding::coo(DimLevelMap::identity(rank));
  if (name == "dia")
    return Encoding::diagonals();
  if (name == "csf")
    return Encoding::compressed(DimLevelMap::identity(rank), /*denseTop=*/false);
  auto order = name.ends_with("r") ? std::array{0U, 1U} : std::array{1U, 0U};
  return Encoding::compressed(DimLevelMap::permutation(order), !name.starts_with("d"));
}

Encoding structuredRows(LevelType last) {
  Dimension row(0), column(1);
  return {DimLevelMap(2, {{row}, {column, Part::Block, last.m}, {column, Part::Offset, last.m}}),
          {{LevelKind::Dense}, {LevelKind::Dense}, last}};
}

std::string dimensionName(Dimension dimension, unsigned rank) {
  constexpr std::string_view letters = "ijklmn";
  return rank <= letters.size() ? concat(letters[dimension]) : concat("d", dimension);
}

class FormatParser {
public:
  explicit FormatParser(std::string_view text) : text_(text) { advance(); }

  [[nodiscard]] bool suitsAnyRank() const { return std::ranges::count(anyRankNames, keyword()); }

  /// `rank` matters only to the names that suit any.
  Encoding parse(unsigned rank) {
    bool isBraced = accept("{");
    if (accept("map"))
      expect("=");
    if (token_ == "[")
      failHere("maps with symbols are not supported");
    Encoding encoding = token_ == "(" ? levelMap() : name(rank);
    while (accept(",") || (!token_.empty() && token_ != "}"))
      width(encoding);
    if (isBraced)
      expect("}");
    if (!token_.empty())
      expected("the end");
    namingTheFormat([&] { encoding.verify(); });
    return encoding;
  }

private:
  static bool isWordCharacter(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c & 0x80;
  }

  void advance() {
    start_ = std::min(text_.find_first_not_of(" \t\r\n", start_ + token_.size()), text_.size());
    std::string_view rest = text_.substr(start_);
    size_t length = std::ranges::find_if_not(rest, isWordCharacter) - rest.begin();
    token_ = rest.substr(0, length ? length : rest.starts_with("->") ? 2 : 1);
  }

  [[nodiscard]] std::string keyword() const { return lowerCase(token_); }

  bool accept(std::string_view word) {
    if (keyword() != word)
      return false;
    advance();
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word))
      expected(concat("'", word, "'"));
  }

  template <typename... Parts>
  [[noreturn]] void failHere(const Parts &...cause) const {
    std::string shown(text_);
    std::ranges::replace_if(shown, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
    refuse("bad format at column ", start_ + 1, ": ", cause..., "\n  ", shown, "\n  ",
           std::string(start_, ' '), "^");
  }

  [[noreturn]] void expected(std::string_view what) const {
    failHere("expected ", what,
             token_.empty() ? ", but the text ends" : concat(", not '", token_, "'"));
  }

  /// Faults in how the levels fit together have no one place in the text.
  template <typename Check>
  void namingTheFormat(Check check) const {
    try {
      check();
    } catch (const Error &error) {
      refuse("bad format '", text_, "': ", error.what());
    }
  }

  int64_t number(std::string_view what, int64_t least, int64_t most) {
    int64_t value = 0;
    auto [end, error] = std::from_chars(token_.begin(), token_.end(), value);
    if (error != std::errc() || end != token_.end() || value < least || value > most)
      expected(most == INT64_MAX ? concat(what, " of at least ", least)
                                 : concat(what, " from ", least, " to ", most));
    advance();
    return value;
  }

  int64_t blockSize() { return number("a block size", 1, INT64_MAX); }

  LevelType structured(std::string_view open, std::string_view close) {
    LevelType type{LevelKind::Structured};
    expect(open);
    type.n = static_cast<uint8_t>(number("a count n", 1, largestGroup));
    expect(",");
    type.m = static_cast<uint8_t>(number("a group size m", type.n, largestGroup));
    expect(close);
    return type;
  }

  Encoding name(unsigned rank) {
    if (accept("nm"))
      return structuredRows(structured("(", ")"));
    if (accept("bsr")) {
      if (!accept("("))
        expected("the block's sizes, as in bsr(2,3)");
      int64_t height = blockSize();
      expect(",");
      int64_t width = blockSize();
      expect(")");
      return Encoding::blockRows(height, width);
    }
    std::string word = keyword();
    if (!suitsAnyRank() && !std::ranges::count(matrixNames, word))
      expected("dense, csr, csc, dcsr, dcsc, coo, csf, dia, bsr(R,C), nm(N,M) or a level map");
    advance();
    return named(word, rank);
  }

  /// Parses `(item, item, ...)`.
  template <typename Item>
  void list(Item item) {
    expect("(");
    if (accept(")"))
      return;
    do
      item();
    while (accept(","));
    if (!accept(")"))
      expected("',' or ')'");
  }

  Encoding levelMap() {
    list([&] {
      if (token_.empty() || !isWordCharacter(token_[0]) || (token_[0] >= '0' && token_[0] <= '9'))
        expected("a dimension's name");
      if (std::ranges::count(dimensions_, token_))
        failHere("dimension '", token_, "' is named twice");
      if (dimensions_.size() == maxRank)
        failHere("too many dimensions; the limit is ", maxRank);
      dimensions_.push_back(token_);
      advance();
    });
    if (token_ == "[")
      failHere("maps with symbols are not supported");
    expect("->");
    Encoding encoding;
    std::vector<LevelExpr> levels;
    list([&] {
      levels.push_back(levelExpr());
      expect(":");
      encoding.levelTypes.push_back(levelType());
    });
    namingTheFormat([&] { encoding.map = DimLevelMap(dimensions_.size(), levels); });
    return encoding;
  }

  LevelExpr levelExpr() {
    auto found = std::ranges::find(dimensions_, token_);
    if (found == dimensions_.end())
      expected(concat("one of the dimensions (", join(dimensions_, ", "), ")"));
    advance();
    Dimension dimension(found - dimensions_.begin());
    if (accept("floordiv"))
      return {dimension, Part::Block, blockSize()};
    if (accept("mod"))
      return {dimension, Part::Offset, blockSize()};
    return {dimension};
  }

  LevelType levelType() {
    std::optional<LevelKind> kind = parseLevelKind(keyword());
    if (!kind)
      expected(levelKindChoices);
    advance();
    LevelType type = kind == LevelKind::Structured ? structured("[", "]") : LevelType{*kind};
    if (token_ == "(")
      list([&] {
        if (accept("nonunique"))
          type.unique = false;
        else if (accept("nonordered"))
          type.ordered = false;
        else if (accept("soa"))
          type.soa = true;
        else
          expected("nonunique, nonordered or soa");
      });
    return type;
  }

  void width(Encoding &encoding) {
    bool isPosition = accept("poswidth");
    if (!isPosition && !accept("crdwidth"))
      expected("posWidth, crdWidth or the end");
    expect("=");
    (isPosition ? encoding.positionWidth : encoding.coordinateWidth) = number("a width", 0, 64);
  }

  std::string_view text_, token_;
  size_t start_ = 0;
  std::vector<std::string_view> dimensions_;
};

} // namespace

Encoding parseEncoding(std::string_view text, unsigned rank) {
  Encoding encoding = FormatParser(text).parse(rank);
  if (encoding.dimensionRank() != rank)
    refuse("the format '", text, "' is for rank ", encoding.dimensionRank(),
           ", but the tensor has rank ", rank, "; dense, coo and csf suit any rank");
  return encoding;
}

std::optional<unsigned> impliedRank(std::string_view text) {
  FormatParser parser(text);
  if (parser.suitsAnyRank())
    return std::nullopt;
  return parser.parse(0).dimensionRank();
}

std::string Encoding::strWithWidths() const {
  return concat(str(), positionWidth ? concat(", posWidth = ", positionWidth) : "",
                coordinateWidth ? concat(", crdWidth = ", coordinateWidth) : "");
}

std::string Encoding::str() const {
  auto is = [&](const Encoding &other) {
    return map == other.map && levelTypes == other.levelTypes;
  };
  unsigned rank = dimensionRank();
  for (std::string_view name : matrixNames)
    if (is(named(name, rank)))
      return std::string(name);
  for (std::string_view name : anyRankNames)
    if (is(named(name, rank)))
      return std::string(name);
  if (levelRank() == 4 && is(blockRows(map[Level(0)].block, map[Level(1)].block)))
    return concat("bsr(", map[Level(0)].block, ",", map[Level(1)].block, ")");
  if (LevelType last = levelTypes.back();
      last.m && is(structuredRows({.kind = LevelKind::Structured, .n = last.n, .m = last.m})))
    return concat("nm(", unsigned{last.n}, ",", unsigned{last.m}, ")");

  std::vector<std::string> dimensionTexts, levelTexts;
  for (Dimension dimension : map.dimensions())
    dimensionTexts.push_back(dimensionName(dimension, rank));
  for (Level level : levels()) {
    const LevelExpr &expr = map[level];
    std::string text = dimensionTexts[expr.dimension];
    if (expr.part != Part::Whole)
      text += concat(expr.part == Part::Block ? " floordiv " : " mod ", expr.block);
    levelTexts.push_back(text + " : " + levelTypes[level].str());
  }
  return concat("(", join(dimensionTexts, ", "), ") -> (", join(levelTexts, ", "), ")");
}

} // namespace tenuis
