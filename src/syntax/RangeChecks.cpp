#include "syntax/RangeChecks.h"

#include <algorithm>
#include <map>

namespace tenuis::notation {
namespace {

using Coefficients = std::map<unsigned, int64_t>;

/// Whether it is a truth value whatever the operands' types, so that `&` and `|` are logical.
bool isTruth(const Expr &expr) {
  bool isBitwise =
      expr.isCallOf("bitwise_and") || expr.isCallOf("bitwise_or") || expr.isCallOf("invert");
  return expr.compares() || (isBitwise && std::ranges::all_of(expr.arguments, isTruth));
}

void addGuards(std::vector<Guard> &guards, const Expr &condition, bool holds) {
  bool hasParts = isTruth(condition);
  if (hasParts && condition.isCallOf(holds ? "bitwise_and" : "bitwise_or"))
    for (const Expr &part : condition.arguments)
      addGuards(guards, part, holds);
  else if (hasParts && condition.isCallOf("invert") && condition.arguments.size() == 1)
    addGuards(guards, condition.arguments[0], !holds);
  else
    guards.push_back({&condition, holds});
}

/// False unless the expression is a sum of multiples of indices, and of parts without any.
bool addCoefficients(Coefficients &sum, const Expr &expr, int64_t factor) {
  constexpr int64_t largest = 1 << 30;
  const std::vector<Expr> &parts = expr.arguments;
  if (freeIndicesOf(expr).empty())
    return true;
  if (expr.kind == Expr::Kind::Index)
    return sum[expr.indices[0].number] += factor, true;
  if (!expr.isOperator || std::abs(factor) > largest)
    return false;
  if (expr.name == "negative")
    return addCoefficients(sum, parts[0], -factor);
  if (expr.name == "add" || expr.name == "subtract")
    return addCoefficients(sum, parts[0], factor) &&
           addCoefficients(sum, parts[1], expr.name == "add" ? factor : -factor);
  for (size_t side = 0; expr.name == "multiply" && side < 2; ++side)
    if (const Scalar &number = parts[side].literal; parts[side].kind == Expr::Kind::Literal &&
                                                    number.type() == ElementType::I64 &&
                                                    std::abs(number.as<int64_t>()) <= largest)
      return addCoefficients(sum, parts[1 - side], factor * number.as<int64_t>());
  return false;
}

/// The number by which the comparison's indices become these terms, or 0.
int64_t factorOf(const Expr &comparison, const Coefficients &terms) {
  Coefficients own;
  if (terms.empty() || !comparison.compares() ||
      !addCoefficients(own, comparison.arguments[0], 1) ||
      !addCoefficients(own, comparison.arguments[1], -1))
    return 0;
  std::erase_if(own, [](const auto &term) { return term.second == 0; });
  if (own.empty())
    return 0;
  int64_t factor = terms.begin()->second / own.begin()->second;
  auto isMultiple = [&](const auto &part, const auto &term) {
    return part.first == term.first && __int128{part.second} * factor == term.second;
  };
  return std::ranges::equal(own, terms, isMultiple) ? factor : 0;
}

class CheckFinder {
public:
  CheckFinder(const Program &program, const Statement &statement)
      : program(program), own(statement.target.tensor) {}

  void search(const Expr &expr, const std::vector<Guard> &guards) {
    bool chooses = expr.isCallOf("keep") || expr.isCallOf("where");
    for (size_t number = 0; number < expr.arguments.size(); ++number) {
      std::vector<Guard> inner = guards;
      if (chooses && number > 0)
        addGuards(inner, expr.arguments[0], /*holds=*/number == 1);
      search(expr.arguments[number], inner);
    }
    for (size_t dimension = 0; dimension < expr.subscripts.size(); ++dimension)
      if (!expr.subscripts[dimension].isPlain())
        add({&expr, dimension}, guards);
  }

  std::vector<RangeCheck> checks;

private:
  bool isKnownBeforehand(const Expr &condition) const {
    bool is = true;
    walk(condition, [&](const Expr &part) {
      is &= part.kind != Expr::Kind::Reduction && part.kind != Expr::Kind::Top &&
            (part.kind != Expr::Kind::Access || part.tensor != own);
    });
    return is;
  }

  void add(RangeCheck check, const std::vector<Guard> &guards) {
    auto isTested = [&](unsigned index) { return std::ranges::count(check.indices, index) > 0; };
    auto noteReads = [&](const Expr &expr) {
      walk(expr, [&](const Expr &part) {
        check.isLate |= part.kind == Expr::Kind::Access && part.tensor >= program.operandCount;
      });
    };
    for (Subscript::Gather gather : check.subscript().gathers) {
      const Expr &element = check.access->arguments[gather.argument];
      if (!isKnownBeforehand(element))
        program.refuseAt(element.place, "a recurrence cannot use its own result as a subscript");
      noteReads(element);
      for (unsigned index : freeIndicesOf(element))
        if (!isTested(index))
          check.indices.push_back(index);
    }
    Coefficients terms;
    for (const auto &[index, coefficient] : check.subscript().terms)
      if (!isTested(index.number))
        terms[index.number] = coefficient;
    bool gathers = !check.subscript().gathers.empty();
    for (Guard guard : guards) {
      if (!isKnownBeforehand(*guard.condition))
        continue;
      if (int64_t factor = factorOf(*guard.condition, terms))
        check.restrictions.push_back({guard, factor});
      else if (gathers && std::ranges::all_of(freeIndicesOf(*guard.condition), isTested))
        check.guards.push_back(guard);
      else
        continue;
      noteReads(*guard.condition);
    }
    if (gathers || check.isGuarded())
      checks.push_back(std::move(check));
  }

  const Program &program;
  unsigned own;
};

} // namespace

std::vector<RangeCheck> rangeChecksOf(const Program &program, const Statement &statement) {
  CheckFinder finder(program, statement);
  if (!statement.isDerived)
    finder.search(statement.value, {});
  return std::move(finder.checks);
}

} // namespace tenuis::notation
