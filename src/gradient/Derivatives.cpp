#include "gradient/Derivatives.h"

#include "format/Fail.h"
#include "gradient/Terms.h"

#include <algorithm>

namespace tenuis::notation {

namespace {

// The arguments are a and b, and the value is y. A and B are the arguments in the value's type. A
// formula is the partial derivative, unless it holds the cotangent g. With an empty formula, or
// without a row, the derivative is zero.
struct Row {
  std::string_view names;
  std::vector<std::string_view> formulas;
};

const std::vector<Row> &derivativeTable() {
  static const auto &rows = *new std::vector<Row>{
      {"add", {"g", "g"}},
      {"subtract", {"g", "-g"}},
      {"negative", {"-g"}},
      {"positive real conj conjugate", {"g"}},
      {"float16 float32 float64 complex64 complex128", {"typed(a, g)"}},
      {"imag angle", {"typed(a, 0 * g)"}},
      {"multiply", {"b", "a"}},
      {"square", {"2 * a"}},
      {"divide true_divide", {"1 / B", "-(y / B)"}},
      {"remainder mod", {"g", "-(A // B)"}},
      {"power pow",
       {"where(B == 0, 0, B * A ** (B - 1))", "y * log(where((A == 0) & (B >= 0), 1, A))"}},
      {"abs absolute fabs", {"sign(a)"}},
      {"copysign", {"sign(a) * copysign(1, B)", ""}},
      {"hypot", {"A / where(y == 0, 1, y)", "B / where(y == 0, 1, y)"}},

      {"maximum",
       {"where(A < B, 0, where(A == B, 0.5, 1))", "where(B < A, 0, where(A == B, 0.5, 1))"}},
      {"minimum",
       {"where(A > B, 0, where(A == B, 0.5, 1))", "where(B > A, 0, where(A == B, 0.5, 1))"}},
      {"fmax fmin", {"where(A == B, 0.5, A == y)", "where(A == B, 0.5, B == y)"}},
      {"where", {"", "where(a, g, 0)", "where(a, 0, g)"}},
      {"keep only", {"", "only(a, g)"}},

      {"sqrt", {"0.5 / y"}},
      {"cbrt", {"1 / (3 * y * y)"}},
      {"exp", {"y"}},
      {"exp2", {"y * 0.6931471805599453"}},
      {"expm1", {"exp(a)"}},
      {"log", {"1 / a"}},
      {"log2", {"1.4426950408889634 / a"}},
      {"log10", {"0.4342944819032518 / a"}},
      {"log1p", {"1 / (1 + a)"}},
      {"erf", {"1.1283791670955126 * exp(-a * a)"}},
      {"sin", {"cos(a)"}},
      {"cos", {"-sin(a)"}},
      {"tan", {"1 + y * y"}},
      {"sinh", {"cosh(a)"}},
      {"cosh", {"sinh(a)"}},
      {"tanh", {"1 - y * y"}},
      {"arcsin", {"1 / sqrt((1 - a) * (1 + a))"}},
      {"arccos", {"-1 / sqrt((1 - a) * (1 + a))"}},
      {"arctan", {"1 / (1 + a * a)"}},
      {"arcsinh", {"1 / hypot(a, 1)"}},
      {"arccosh", {"1 / (sqrt(a - 1) * sqrt(a + 1))"}},
      {"arctanh", {"1 / ((1 - a) * (1 + a))"}},
      {"arctan2", {"B / (A * A + B * B)", "-A / (A * A + B * B)"}},

      {"typed", {"", "typed(b, g)"}},
      {"within", {"", "within(a, g)"}},
      {"like", {"", "only(stored(a), typed(b, g))"}},
      {"scaled", {"b", "a"}},
  };
  return rows;
}

bool isAmong(std::string_view names, const std::string &name) {
  return concat(" ", names, " ").find(concat(" ", name, " ")) != std::string::npos;
}

bool hasExponent(const Expr &call, int64_t whole) {
  if (!isAmong("power pow", call.name) || call.arguments.size() != 2 ||
      call.arguments[1].kind != Expr::Kind::Literal)
    return false;
  std::optional<Scalar> exponent = call.arguments[1].literal.convertedTo(ElementType::I64);
  return exponent && exponent->as<int64_t>() == whole;
}

std::string_view formulaOf(const Expr &call, size_t argument) {
  const std::vector<Row> &rows = derivativeTable();
  auto row = std::ranges::find_if(rows, [&](const Row &r) { return isAmong(r.names, call.name); });
  // A call with too many or too few arguments is refused when the program is compiled.
  if (row == rows.end() || row->formulas.size() != call.arguments.size())
    return {};
  if (argument == 0 && hasExponent(call, 1))
    return "g";
  return argument == 0 && hasExponent(call, 2) ? "2 * a" : row->formulas[argument];
}

bool holdsCotangent(std::string_view formula) {
  auto isLetterAt = [&](size_t at) { return at < formula.size() && std::isalnum(formula[at]); };
  for (size_t at = 0; at < formula.size(); ++at)
    if (formula[at] == 'g' && !isLetterAt(at - 1) && !isLetterAt(at + 1))
      return true;
  return false;
}

Expr instantiated(const Expr &call, size_t argument, const Expr &valueOrCotangent) {
  return formulaWith(formulaOf(call, argument), call.place, [&](char letter) {
    if (letter == 'y' || letter == 'g')
      return valueOrCotangent;
    if (letter == 'A' || letter == 'B')
      return callOf("typed", valueOrCotangent, call.arguments[letter - 'A']);
    return call.arguments[letter - 'a'];
  });
}

} // namespace

bool variesWith(const Expr &call, size_t argument) { return !formulaOf(call, argument).empty(); }

bool isLinearIn(const Expr &call, size_t argument) {
  return isAmong("multiply scaled", call.name) ||
         (isAmong("divide true_divide", call.name) && argument == 0) ||
         (holdsCotangent(formulaOf(call, argument)) && !isAmong("remainder mod angle", call.name));
}

bool isPolynomial(const Expr &call) {
  return isAmong("multiply square", call.name) || hasExponent(call, 2) ||
         (!chooses(call) && holdsCotangent(formulaOf(call, call.arguments.size() - 1)));
}

bool chooses(const Expr &call) { return isAmong("where keep only scaled", call.name); }

std::optional<Expr> partialOf(const Expr &call, size_t argument, const Expr &value) {
  if (holdsCotangent(formulaOf(call, argument)))
    return std::nullopt;
  return instantiated(call, argument, value);
}

Expr handedOn(const Expr &call, size_t argument, const Expr &cotangent) {
  return instantiated(call, argument, cotangent);
}

} // namespace tenuis::notation
