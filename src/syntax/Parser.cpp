// Text to statements, by recursive descent with Python's precedence.

#include "format/Fail.h"
#include "format/Limits.h"
#include "syntax/Syntax.h"

#include <algorithm>
#include <utility>

namespace tenuis::notation {

namespace {

struct Operator {
  std::string_view symbol, function;
  int precedence;
};

// A symbol comes before any that it starts with.
constexpr int comparing = 1, signs = 7;
constexpr std::array<Operator, 15> binaryOperators{{{"==", "equal", comparing},
                                                    {"!=", "not_equal", comparing},
                                                    {"<=", "less_equal", comparing},
                                                    {">=", "greater_equal", comparing},
                                                    {"<", "less", comparing},
                                                    {">", "greater", comparing},
                                                    {"|", "bitwise_or", 2},
                                                    {"^", "bitwise_xor", 3},
                                                    {"&", "bitwise_and", 4},
                                                    {"+", "add", 5},
                                                    {"-", "subtract", 5},
                                                    {"*", "multiply", 6},
                                                    {"//", "floor_divide", 6},
                                                    {"/", "divide", 6},
                                                    {"%", "remainder", 6}}};

constexpr std::array<std::string_view, 6> reductions{"sum", "prod", "min", "max", "any", "all"};

constexpr std::array<std::string_view, 6> namedLiterals{"inf",   "nan",  "True",
                                                        "False", "true", "false"};

// ASCII only, in any locale.
bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isLetter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
bool isSpace(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

class Parser {
public:
  Parser(Program &program, const FunctionTest &namesFunction)
      : namesFunction(namesFunction), program(program), text(program.text) {}

  void run() {
    if (text.size() > maxExpressionLength)
      refuse("the expression has ", text.size(), " characters; the limit is ", maxExpressionLength);
    while (true) {
      while (take(";") || take("\n"))
        ;
      if (at == text.size())
        break;
      if (!program.returned.empty())
        program.refuseAt({at, at + 1}, "'return' must be the last statement");
      IndexUse first = name("the name of a result");
      // Only a name can follow the word, so a tensor may be called `return` too.
      if (first.name == "return" && seesName())
        returnedNames();
      else
        program.statements.push_back(statement(first));
      if (!take(";") && !take("\n") && at != text.size())
        expected(concat(program.returned.empty() ? "an operator" : "','",
                        " or the end of the statement"));
    }
    if (program.statements.empty() && program.returned.empty())
      refuse("the expression is empty; write one such as y[i] = A[i,j] * x[j]");
  }

private:
  /// A line end inside brackets, or after an operator, is only space.
  void skipSpace(bool lineEndsToo = false) {
    while (at < text.size()) {
      if (text[at] == '#')
        at = std::min(text.find('\n', at), text.size());
      else if (isSpace(text[at]) && (text[at] != '\n' || brackets > 0 || lineEndsToo))
        ++at;
      else
        break;
    }
  }

  bool sees(std::string_view symbol) {
    skipSpace();
    return text.substr(at).starts_with(symbol);
  }

  bool take(std::string_view symbol) {
    if (!sees(symbol))
      return false;
    end = at += symbol.size();
    return true;
  }

  [[noreturn]] void expected(std::string_view what) {
    skipSpace();
    size_t stop = at + 1;
    while (stop < text.size() &&
           ((text[stop] & 0xC0) == 0x80 || (isWord(text[at]) && isWord(text[stop]))))
      ++stop;
    std::string found = at == text.size()  ? "the expression ends"
                        : text[at] == '\n' ? "the line ends"
                                           : concat("found '", text.substr(at, stop - at), "'");
    program.refuseAt({at, stop}, concat("expected ", what, ", but ", found));
  }

  void require(std::string_view symbol, std::string_view what = {}) {
    if (!take(symbol))
      expected(what.empty() ? concat("'", symbol, "'") : what);
  }

  static bool isWord(char letter) { return isLetter(letter) || isDigit(letter) || letter == '_'; }
  bool seesDigit() { return skipSpace(), at < text.size() && isDigit(text[at]); }
  bool seesName() { return !seesDigit() && at < text.size() && isWord(text[at]); }

  IndexUse name(std::string_view what) {
    if (!seesName())
      expected(what);
    size_t begin = at;
    while (at < text.size() && isWord(text[at]))
      ++at;
    return {std::string(text.substr(begin, at - begin)), {begin, end = at}};
  }

  /// Items up to the closing bracket; the opening one has been taken.
  void list(std::string_view closing, const std::function<void()> &item) {
    ++brackets;
    while (!sees(closing)) {
      item();
      if (!take(","))
        break;
    }
    require(closing, concat("',' or '", closing, "'"));
    --brackets;
  }

  void returnedNames() {
    do {
      skipSpace(true);
      IndexUse word = name("the name of a result");
      if (sees("[") || sees("("))
        program.refuseAt({at, at + 1}, "'return' takes names without subscripts");
      program.returned.push_back(
          {.kind = Expr::Kind::Access, .place = word.place, .name = word.name});
    } while (take(","));
  }

  Statement statement(const IndexUse &first) {
    Statement result{access(first)};
    if (take("+="))
      result.update = "add";
    else if (take("-="))
      result.update = "subtract";
    else if (first.name == "return" && !sees("="))
      program.refuseAt(result.target.place,
                       "'return' needs the names of the results, as in: return q, s");
    else
      require("=", "'=', '+=' or '-='");
    for (const Subscript &subscript : result.target.subscripts)
      if (result.update.empty() && !subscript.isPlain())
        program.refuseAt(subscript.place, "a subscript on the left must be a plain index, unless "
                                          "the statement updates an operand with += or -=");
    result.value = binary(comparing);
    return result;
  }

  Expr access(const IndexUse &word) {
    Expr result{.kind = Expr::Kind::Access, .name = word.name};
    auto item = [&] { result.subscripts.push_back(subscript(result.arguments)); };
    if (take("["))
      list("]", item);
    else if (take("("))
      list(")", item);
    result.place = {word.place.begin, end};
    return measured(std::move(result));
  }

  /// Subscripts are read as expressions, and then required to be affine.
  Subscript subscript(std::vector<Expr> &elements) {
    Expr written = binary(comparing);
    Subscript result{.place = written.place};
    addTo(result, elements, written, 1);
    std::erase_if(result.terms, [](const Subscript::Term &term) { return term.coefficient == 0; });
    return result;
  }

  void addTo(Subscript &sum, std::vector<Expr> &elements, const Expr &expr, int64_t factor) {
    auto scaled = [&](int64_t number, int64_t plus) {
      constexpr int64_t limit = int64_t{1} << 62;
      if (__builtin_mul_overflow(number, factor, &number) ||
          __builtin_add_overflow(number, plus, &number) || number > limit || number < -limit)
        program.refuseAt(expr.place, "this number is too large for a subscript");
      return number;
    };
    auto isInteger = [](const Expr &part) {
      return part.kind == Expr::Kind::Literal && part.literal.type() == ElementType::I64;
    };
    const std::vector<Expr> &parts = expr.arguments;
    if (isInteger(expr)) {
      sum.constant = scaled(expr.literal.as<int64_t>(), sum.constant);
    } else if (expr.kind == Expr::Kind::Access && expr.subscripts.empty()) {
      auto same =
          std::ranges::find_if(sum.terms, [&](auto &term) { return term.index.name == expr.name; });
      Subscript::Term &term = same != sum.terms.end()
                                  ? *same
                                  : sum.terms.emplace_back(IndexUse{expr.name, expr.place}, 0);
      term.coefficient = scaled(1, term.coefficient);
    } else if (expr.kind == Expr::Kind::Access) {
      sum.gathers.push_back({elements.size(), scaled(1, 0)});
      elements.push_back(expr);
    } else if (expr.isOperator && (expr.name == "add" || expr.name == "subtract")) {
      addTo(sum, elements, parts[0], factor);
      addTo(sum, elements, parts[1], expr.name == "add" ? factor : -factor);
    } else if (expr.isOperator && expr.name == "negative") {
      addTo(sum, elements, parts[0], -factor);
    } else if (expr.isOperator && expr.name == "multiply" &&
               std::ranges::any_of(parts, isInteger)) {
      size_t side = isInteger(parts[0]) ? 0 : 1;
      addTo(sum, elements, parts[1 - side], scaled(parts[side].literal.as<int64_t>(), 0));
    } else {
      program.refuseAt(expr.place,
                       "a subscript must be a sum of indices and integers, such as 2*i + p, "
                       "or of elements of integer operands, such as p[i]");
    }
  }

  Expr operation(std::string_view function, size_t begin, Expr first,
                 std::optional<Expr> second = {}) {
    Expr result{.kind = Expr::Kind::Call, .place = {begin, end}, .name = std::string(function)};
    result.isOperator = true;
    result.arguments.push_back(std::move(first));
    if (second)
      result.arguments.push_back(std::move(*second));
    return measured(std::move(result));
  }

  /// Later steps recurse into the arguments, so their depth is bounded here.
  Expr measured(Expr call) {
    for (const Expr &argument : call.arguments)
      call.chain = std::max(call.chain, argument.chain + 1);
    if (call.chain > maxChain)
      program.refuseAt({end - 1, end}, concat("too many operations in a row; the limit is ",
                                              maxChain, ", so split the statement"));
    return call;
  }

  Expr binary(int least) {
    skipSpace(true);
    size_t begin = at;
    Expr left = unary();
    for (bool hasCompared = false;;) {
      const auto *found =
          std::ranges::find_if(binaryOperators, [&](auto &op) { return sees(op.symbol); });
      if (found == binaryOperators.end() || found->precedence < least)
        break;
      if (found->precedence == comparing && std::exchange(hasCompared, true))
        program.refuseAt({at, at + found->symbol.size()},
                         "comparisons cannot be chained; write (a < b) & (b < c)");
      take(found->symbol);
      Expr right = binary(found->precedence + 1);
      left = operation(found->function, begin, std::move(left), std::move(right));
    }
    return left;
  }

  Expr unary() {
    if (depth++ > maxNesting)
      program.refuseAt({at, at + 1},
                       concat("operations are nested too deeply; the limit is ", maxNesting));
    Expr result = signedPower();
    --depth;
    return result;
  }

  Expr signedPower() {
    skipSpace(true);
    size_t begin = at;
    if (take("+"))
      return binary(signs);
    if (take("~"))
      return operation("invert", begin, binary(signs));
    if (take("-"))
      return negated(begin, binary(signs));
    Expr base = primary();
    if (!take("**"))
      return base;
    Expr exponent = binary(signs);
    return operation("power", begin, std::move(base), std::move(exponent));
  }

  /// A sign belongs to its literal, so that -128 fits eight bits.
  Expr negated(size_t begin, Expr operand) {
    if (operand.kind != Expr::Kind::Literal || operand.literal.type() != ElementType::I64)
      return operation("negative", begin, std::move(operand));
    return {.place = {begin, end}, .literal = Scalar::of(-operand.literal.as<int64_t>())};
  }

  Expr number() {
    size_t begin = at;
    while (at < text.size() &&
           (isWord(text[at]) || text[at] == '.' ||
            ((text[at - 1] == 'e' || text[at - 1] == 'E') && (sees("+") || sees("-")))))
      ++at;
    Place place{begin, end = at};
    std::optional<Scalar> value = Scalar::parse(text.substr(begin, at - begin));
    if (!value)
      program.refuseAt(place, concat("'", text.substr(begin, at - begin),
                                     "' is not a number; a product needs a '*'"));
    return {.place = place, .literal = *value};
  }

  Expr primary() {
    if (seesDigit() || sees("."))
      return number();
    if (take("(")) {
      ++brackets;
      Expr inner = binary(comparing);
      require(")");
      --brackets;
      inner.isBracketed = true;
      return inner;
    }
    IndexUse word = name("an operand, a number or '('");
    if (std::ranges::count(namedLiterals, word.name) > 0)
      return {.place = word.place, .literal = *Scalar::parse(lowerCase(word.name))};
    if (word.name == "top" && seesIndexAndColon())
      return top(word);
    bool findsPlace = (word.name == "argmax" || word.name == "argmin") && seesIndexAndColon();
    bool isReduction = findsPlace || std::ranges::count(reductions, word.name) > 0;
    bool isCall = word.name == "keep" ? seesMoreThanSubscripts() : namesFunction(word.name);
    if (!(isReduction || isCall) || !take("("))
      return roundAccess(word);

    Expr result{.kind = isReduction ? Expr::Kind::Reduction : Expr::Kind::Call, .name = word.name};
    if (isReduction)
      list(":", [&] {
        result.indices.push_back(name("an index to reduce over"));
        if (!sees(",") && !sees(":"))
          expected(concat("':' after the indices, as in ", word.name,
                          "(j: A[i,j]); of two values, take minimum(a, b) or maximum(a, b)"));
      });
    list(")", [&] { result.arguments.push_back(binary(comparing)); });
    result.place = {word.place.begin, end};
    if (isReduction && (result.indices.empty() || result.arguments.size() != 1))
      program.refuseAt(result.place, concat("write ", word.name, "(indices: expression)"));
    if (findsPlace && result.indices.size() > 1)
      program.refuseAt(result.indices[1].place, concat("'", word.name, "' reduces one index"));
    if (result.name == "keep" && result.arguments.size() != 2)
      program.refuseAt(result.place, "write keep(condition, value)");
    return measured(std::move(result));
  }

  // Operands may have the names of the newer functions, and round brackets may hold subscripts. So
  // these are functions only before what no subscript can be.

  std::string_view upToClosingBracket() {
    return sees("(") ? text.substr(at + 1, text.find(')', at) - at) : std::string_view();
  }
  bool seesIndexAndColon() { return upToClosingBracket().find_first_of(":[(") != npos; }
  bool seesMoreThanSubscripts() {
    return upToClosingBracket().find_first_of("[(<>=&|^~%/.") != npos ||
           std::ranges::any_of(namedLiterals, [&](std::string_view literal) {
             return upToClosingBracket().starts_with(concat(literal, ","));
           });
  }

  Expr top(const IndexUse &word) {
    constexpr std::string_view form = "write top(j: expression, count)";
    Expr result{.kind = Expr::Kind::Top, .name = word.name};
    require("(");
    ++brackets;
    result.indices.push_back(name(concat("an index; ", form)));
    require(":", concat("':'; ", form));
    --brackets;
    list(")", [&] { result.arguments.push_back(binary(comparing)); });
    result.place = {word.place.begin, end};
    if (result.arguments.size() != 2)
      program.refuseAt(result.place, std::string(form));
    const Expr &count = result.arguments[1];
    bool isCount =
        count.kind == Expr::Kind::Literal
            ? count.literal.type() == ElementType::I64 && count.literal.as<int64_t>() >= 0
            : count.kind == Expr::Kind::Access && count.subscripts.empty();
    if (!isCount)
      program.refuseAt(count.place,
                       "the count must be a whole number of at least 0, or an operand that is one");
    return measured(std::move(result));
  }

  /// Round brackets after a name that is no function hold subscripts, or else were meant as a call.
  Expr roundAccess(const IndexUse &word) {
    if (upToClosingBracket().find_first_of("[(") != npos)
      program.refuseAt(word.place, concat("unknown function '", word.name,
                                          "'; an operand that gathers needs square brackets"));
    return access(word);
  }

  static constexpr size_t npos = std::string_view::npos;

  const FunctionTest &namesFunction;
  Program &program;
  std::string_view text;
  /// The next character, and the end of the last token.
  size_t at = 0, end = 0;
  int brackets = 0, depth = 0;
};

} // namespace

void parseStatements(Program &program, const FunctionTest &namesFunction) {
  Parser(program, namesFunction).run();
}

} // namespace tenuis::notation
