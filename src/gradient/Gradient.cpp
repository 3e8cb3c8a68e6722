#include "gradient/Gradient.h"

#include "format/Fail.h"
#include "gradient/Reversal.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace tenuis::notation {

void Reversal::run(const Derivation &derivation) {
  std::vector<unsigned> operands = operandsNamed(derivation.operands);
  unsigned firstCotangent = program.operandCount;
  addCotangentOperands();
  varied.insert(operands.begin(), operands.end());
  for (const Statement &statement : program.statements)
    if (Expr value = statement.value; markVaried(value))
      varied.insert(statement.target.tensor);

  auto end = static_cast<unsigned>(program.tensors.size());
  for (unsigned operand = firstCotangent; unsigned result : program.results)
    seed(result, operand++);
  for (unsigned tensor = end; tensor-- > program.operandCount;)
    reverse(tensor);
  if (!derivation.keepsResults)
    program.results.clear();
  for (unsigned operand : operands)
    program.results.push_back(gradientOf(operand));
}

std::vector<unsigned> Reversal::operandsNamed(const std::vector<std::string> &names) const {
  if (names.empty())
    refuse("name at least one operand to differentiate by");
  std::vector<std::string> all;
  for (const TensorName &tensor : program.operands())
    all.push_back(tensor.name);
  std::vector<unsigned> numbers;
  for (const std::string &name : names) {
    auto found = std::ranges::find(all, name);
    if (found == all.end())
      refuse("the expression has no operand '", name, "' to differentiate by; it has ",
             all.empty() ? "none" : join(all, ", "));
    if (std::ranges::count(names, name) > 1)
      refuse("the gradient of '", name, "' is asked for twice");
    numbers.push_back(found - all.begin());
  }
  return numbers;
}

void Reversal::addCotangentOperands() {
  std::vector<TensorName> added;
  for (unsigned result : program.results) {
    TensorName cotangent = program.tensors[result];
    cotangent.name = cotangentName(result);
    auto isTaken = [&](std::span<const TensorName> others) {
      return std::ranges::count(others, cotangent.name, &TensorName::name) > 0;
    };
    while (isTaken(program.operands()) || isTaken(added))
      cotangent.name += "_";
    added.push_back(std::move(cotangent));
  }
  auto shift = [&](unsigned &tensor) {
    tensor += tensor < program.operandCount ? 0 : added.size();
  };
  for (Statement &statement : program.statements) {
    shift(statement.target.tensor);
    if (statement.reverses)
      shift(*statement.reverses);
    walk(statement.value, [&](Expr &expr) {
      if (expr.kind == Expr::Kind::Access)
        shift(expr.tensor);
    });
  }
  std::ranges::for_each(program.results, shift);
  program.tensors.insert(program.tensors.begin() + program.operandCount, added.begin(),
                         added.end());
  program.operandCount += added.size();
}

/// For a result that is not varied, the statement only compares the two shapes.
void Reversal::seed(unsigned result, unsigned operand) {
  IndexNumbers indices = indicesFor(result);
  Expr own = writer.element(result, indices), given = writer.element(operand, indices);
  if (varied.contains(result))
    given = callOf("typed", own, given);
  Expr term = writer.assign(cotangentName(result), indices, callOf("within", own, given));
  if (varied.contains(result))
    cotangents[result].terms.push_back(whole(term.tensor));
}

unsigned Reversal::gradientOf(unsigned operand) {
  IndexNumbers indices = writer.freshIndices(operand);
  Expr own = writer.element(operand, indices);
  Expr gradient = callOf(
      "like", own, cotangents.contains(operand) ? elementOf(total(operand), own) : literalOf(0));
  gradient.place = program.tensors[operand].place;
  return writer.assign(cotangentName(operand), indices, std::move(gradient)).tensor;
}

const Statement &Reversal::statementOf(unsigned tensor) const {
  return program.statements[tensor - program.operandCount];
}

std::string Reversal::cotangentName(unsigned tensor) const {
  return "d_" + program.tensors[tensor].name;
}

IndexNumbers Reversal::indicesFor(unsigned tensor) {
  IndexNumbers own = freeIndicesOf(statementOf(tensor).target);
  return own.size() == program.tensors[tensor].rank ? own : writer.freshIndices(tensor);
}

Reversal::Term Reversal::whole(unsigned tensor) const {
  Term term{tensor, std::vector<size_t>(program.tensors[tensor].rank)};
  std::iota(term.dimensions.begin(), term.dimensions.end(), 0);
  return term;
}

Expr Reversal::elementOf(const Term &term, Expr access) const {
  std::vector<Subscript> all = std::exchange(access.subscripts, {});
  for (size_t dimension : term.dimensions)
    access.subscripts.push_back(all[dimension]);
  // An element that only a dropped subscript gathers would still count as a use of its indices.
  std::vector<Expr> elements = std::exchange(access.arguments, {});
  for (Subscript &subscript : access.subscripts)
    for (Subscript::Gather &gather : subscript.gathers)
      access.arguments.push_back(elements[std::exchange(gather.argument, access.arguments.size())]);
  return writer.elementLike(term.tensor, std::move(access));
}

Reversal::Term Reversal::total(unsigned tensor) {
  const std::vector<Term> &terms = cotangents.at(tensor).terms;
  if (terms.size() == 1)
    return terms.front();
  std::set<size_t> dimensions;
  for (const Term &term : terms)
    dimensions.insert(term.dimensions.begin(), term.dimensions.end());
  IndexNumbers all(program.tensors[tensor].rank), indices;
  for (size_t dimension : dimensions)
    indices.push_back(all[dimension] = writer.freshIndex(tensor, dimension));
  std::optional<Expr> sum;
  for (const Term &term : terms) {
    IndexNumbers own;
    for (size_t dimension : term.dimensions)
      own.push_back(all[dimension]);
    Expr element = writer.element(term.tensor, own);
    sum = sum ? callOf("add", std::move(*sum), std::move(element)) : std::move(element);
  }
  return {writer.assign(cotangentName(tensor), indices, std::move(*sum)).tensor,
          {dimensions.begin(), dimensions.end()}};
}

Program differentiate(Program program, const Derivation &derivation) {
  if (derivation.givesGradients)
    Reversal(program).run(derivation);
  program.derivations.push_back(derivation);
  return program;
}

} // namespace tenuis::notation
