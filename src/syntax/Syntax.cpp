#include "syntax/Syntax.h"

#include "format/Fail.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tenuis::notation {

Program parse(std::string text, const FunctionTest &namesFunction, const Names &recurring) {
  Program program{std::move(text)};
  parseStatements(program, namesFunction);
  resolveNames(program, recurring);
  return program;
}

bool Expr::compares() const {
  constexpr std::array names{"less",          "less_equal", "greater",
                             "greater_equal", "equal",      "not_equal"};
  return arguments.size() == 2 &&
         std::ranges::any_of(names, [&](const char *each) { return isCallOf(each); });
}

std::optional<size_t> Program::resultNumber(unsigned tensor) const {
  auto found = std::ranges::find(results, tensor);
  return found == results.end() ? std::nullopt : std::optional<size_t>(found - results.begin());
}

bool Program::mustHoldIntegers(unsigned tensor) const {
  bool must = false;
  auto isIt = [&](const Expr &part) {
    return part.kind == Expr::Kind::Access && part.tensor == tensor;
  };
  for (const Statement &statement : statements)
    walk(statement.value, [&](const Expr &expr) {
      must |= expr.kind == Expr::Kind::Access && std::ranges::any_of(expr.arguments, isIt);
      must |= expr.kind == Expr::Kind::Top && isIt(expr.arguments[1]);
    });
  return must;
}

void Program::refuseRecurrence(const Expr &ownElement) const {
  refuseAt(ownElement.place,
           concat("no operand is given for '", ownElement.name, "', and the statement cannot be a ",
                  "recurrence: no keep or where shows that it reads only earlier, or only later, ",
                  "coordinates of one index, as keep(j < i, A[i,j]) * ", ownElement.name,
                  "[j] does"));
}

std::string accessText(std::string name, std::span<const std::string> subscripts) {
  for (char mark = '['; const std::string &subscript : subscripts)
    (name += std::exchange(mark, ',')) += subscript;
  return subscripts.empty() ? name : name + ']';
}

std::vector<unsigned> freeIndicesOf(const Expr &expr) {
  std::vector<unsigned> free;
  auto add = [&](unsigned index) {
    if (std::ranges::count(free, index) == 0)
      free.push_back(index);
  };
  for (const Subscript &subscript : expr.subscripts)
    for (const Subscript::Term &term : subscript.terms)
      add(term.index.number);
  for (const Expr &argument : expr.arguments)
    std::ranges::for_each(freeIndicesOf(argument), add);
  for (const IndexUse &index : expr.indices) {
    if (expr.bindsIndices())
      std::erase(free, index.number);
    else
      add(index.number);
  }
  return free;
}

void Program::requireOneForEachResult(size_t count, std::string_view things) const {
  if (count == results.size())
    return;
  std::vector<std::string> names;
  names.reserve(results.size());
  for (unsigned tensor : results)
    names.push_back(tensors[tensor].name);
  refuse("the expression has ", results.size(), results.size() == 1 ? " result (" : " results (",
         join(names, ", "), "), but the number of ", things, " is ", count);
}

void Program::refuseAt(Place place, const std::string &message, Error::Kind kind) const {
  constexpr size_t context = 60;
  size_t lineStart = place.begin == 0 ? 0 : text.rfind('\n', place.begin - 1) + 1;
  size_t first = std::max(lineStart + context, place.begin) - context;
  size_t last = std::min({text.find('\n', place.begin), text.size(), place.begin + 2 * context});
  std::string shown = text.substr(first, last - first);
  std::ranges::replace(shown, '\t', ' ');
  size_t width = std::max(std::min(place.end, last), place.begin + 1) - place.begin;
  fail(kind, "expression:", std::ranges::count(text.substr(0, lineStart), '\n') + 1, ":",
       place.begin - lineStart + 1, ": ", message, "\n  ", shown, "\n  ",
       std::string(place.begin - first, ' '), "^", std::string(width - 1, '~'));
}

} // namespace tenuis::notation
