#include "gradient/Terms.h"

#include "format/Fail.h"

#include <algorithm>

namespace tenuis::notation {

namespace {

void substitute(Expr &expr, Place place, const std::function<Expr(char)> &valueOf) {
  expr.place = place;
  if (expr.kind == Expr::Kind::Access)
    expr = valueOf(expr.name.front());
  else
    for (Expr &part : expr.arguments)
      substitute(part, place, valueOf);
}

} // namespace

Expr formulaWith(std::string_view text, Place place, const std::function<Expr(char)> &valueOf) {
  Program parsed{concat("result = ", text)};
  parseStatements(parsed, [](std::string_view name) { return name.size() > 1; });
  Expr formula = std::move(parsed.statements.front().value);
  substitute(formula, place, valueOf);
  return formula;
}

bool includes(const IndexNumbers &all, const IndexNumbers &some) {
  return without(some, all).empty();
}

IndexNumbers without(IndexNumbers all, const IndexNumbers &some) {
  std::erase_if(all, [&](unsigned index) { return std::ranges::count(some, index) > 0; });
  return all;
}

IndexNumbers among(const IndexNumbers &all, const IndexNumbers &some) {
  return without(all, without(all, some));
}

IndexNumbers united(IndexNumbers first, const IndexNumbers &second) {
  for (unsigned index : without(second, first))
    first.push_back(index);
  return first;
}

void rename(Expr &expr, const std::map<unsigned, unsigned> &indices) {
  auto renameOne = [&](IndexUse &index) {
    if (auto found = indices.find(index.number); found != indices.end())
      index.number = found->second;
  };
  walk(expr, [&](Expr &part) {
    std::ranges::for_each(part.indices, renameOne);
    for (Subscript &subscript : part.subscripts)
      for (Subscript::Term &term : subscript.terms)
        renameOne(term.index);
  });
}

bool reads(const Expr &expr, unsigned tensor) {
  if (expr.isCallOf("typed"))
    return reads(expr.arguments[1], tensor);
  return (expr.kind == Expr::Kind::Access && expr.tensor == tensor) ||
         std::ranges::any_of(expr.arguments, [&](const Expr &part) { return reads(part, tensor); });
}

unsigned StatementWriter::freshIndex(unsigned tensor, size_t dimension) {
  const TensorName &own = program.tensors[tensor];
  auto number = static_cast<unsigned>(program.indices.size());
  program.indices.push_back({concat(own.name, ".", dimension), own.place, number});
  return number;
}

IndexNumbers StatementWriter::freshIndices(unsigned tensor) {
  IndexNumbers indices(program.tensors[tensor].rank);
  for (size_t dimension = 0; dimension < indices.size(); ++dimension)
    indices[dimension] = freshIndex(tensor, dimension);
  return indices;
}

Expr StatementWriter::element(unsigned tensor, const IndexNumbers &indices) const {
  Expr access{.kind = Expr::Kind::Access, .place = program.tensors[tensor].place};
  for (unsigned index : indices)
    access.subscripts.push_back(
        {.terms = {{program.indices[index], 1}}, .place = program.indices[index].place});
  return elementLike(tensor, std::move(access));
}

Expr StatementWriter::elementLike(unsigned tensor, Expr access) const {
  access.name = program.tensors[tensor].name;
  access.tensor = tensor;
  return access;
}

Expr StatementWriter::equality(unsigned index, const Expr &access,
                               const Subscript &subscript) const {
  auto indexValue = [&](unsigned number) {
    return Expr{.kind = Expr::Kind::Index, .indices = {program.indices[number]}};
  };
  std::optional<Expr> sum;
  auto add = [&](Expr part, int64_t coefficient) {
    if (coefficient != 1)
      part = callOf("multiply", std::move(part), literalOf(coefficient));
    sum = sum ? callOf("add", std::move(*sum), std::move(part)) : std::move(part);
  };
  for (const Subscript::Term &term : subscript.terms)
    add(indexValue(term.index.number), term.coefficient);
  for (auto [argument, coefficient] : subscript.gathers)
    add(callOf("int64", access.arguments[argument]), coefficient);
  if (subscript.constant != 0 || !sum)
    add(literalOf(subscript.constant), 1);
  return callOf("equal", indexValue(index), std::move(*sum));
}

Expr StatementWriter::reduction(std::string name, const IndexNumbers &indices, Expr term) const {
  if (indices.empty())
    return term;
  Expr whole{.kind = Expr::Kind::Reduction, .place = term.place, .name = std::move(name)};
  for (unsigned index : indices)
    whole.indices.push_back(program.indices[index]);
  whole.arguments.push_back(std::move(term));
  return whole;
}

Expr StatementWriter::assign(const std::string &name, const IndexNumbers &indices, Expr value) {
  program.tensors.push_back({name, static_cast<unsigned>(indices.size()), value.place});
  Expr target = element(program.tensors.size() - 1, indices);
  program.statements.push_back({.target = target, .value = std::move(value), .isDerived = true});
  return target;
}

} // namespace tenuis::notation
