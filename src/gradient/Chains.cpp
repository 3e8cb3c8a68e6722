// The chain rule inside one right side. A cotangent goes down from the root, takes a factor at
// each call, and at each access becomes a term of that tensor's cotangent.

#include "gradient/Reversal.h"

#include "gradient/Derivatives.h"

#include <algorithm>

namespace tenuis::notation {

bool Reversal::markVaried(Expr &expr) const {
  if (expr.kind == Expr::Kind::Access)
    return expr.isVaried =
               recurrence ? expr.tensor == recurrence->tensor : varied.contains(expr.tensor);
  if (expr.isCallOf("clip") && expr.arguments.size() == 3)
    expr = formulaWith("minimum(maximum(a, b), c)", expr.place,
                       [&](char letter) { return expr.arguments[letter - 'a']; });
  bool givesNumber = !expr.findsPlace() && expr.name != "any" && expr.name != "all";
  expr.isVaried = false;
  for (size_t number = 0; number < expr.arguments.size(); ++number) {
    Expr &argument = expr.arguments[number];
    argument.isVaried = markVaried(argument) &&
                        (expr.kind == Expr::Kind::Call ? variesWith(expr, number) : givesNumber);
    expr.isVaried |= argument.isVaried;
  }
  return expr.isVaried;
}

void Reversal::descend(const Expr &expr, Flow flow, const Expr *value) {
  if (!expr.isVaried)
    return;
  if (expr.kind == Expr::Kind::Access)
    return recurrence ? addRecurringTerm(expr, flow) : addTerm(expr, flow);
  // Only the sums of a recurrence are left inside a right side.
  if (expr.kind == Expr::Kind::Reduction) {
    for (const IndexUse &index : expr.indices)
      flow.loops.push_back(index.number);
    return descend(expr.arguments.front(), std::move(flow));
  }
  bool isPlain = isPolynomial(expr);
  if (!isPlain && !recurrence)
    sumOverOthers(expr, flow);
  if (chooses(expr))
    flow.isChosen = flow.guardsProducts = true;

  for (size_t number = 0; number < expr.arguments.size(); ++number) {
    if (!expr.arguments[number].isVaried)
      continue;
    Flow inner = flow;
    if (std::optional<Expr> partial = partialOf(expr, number, value ? *value : expr)) {
      // The loops of a sweep are not rewritten, so a divisor is looked up ahead of them.
      if (recurrence && !isPlain && !chooses(expr))
        partial = writer.assign("inverse", freeIndicesOf(expr.arguments[1]), std::move(*partial));
      inner.cotangent = callOf(isPlain && !flow.guardsProducts ? "multiply" : "scaled",
                               std::move(inner.cotangent), std::move(*partial));
    } else {
      inner.cotangent = handedOn(expr, number, flow.cotangent);
    }
    descend(expr.arguments[number], std::move(inner));
  }
}

/// Sums the cotangent over the indices that the expression lacks, while it is still a product.
void Reversal::sumOverOthers(const Expr &expr, Flow &flow) {
  IndexNumbers others = without(flow.loops, freeIndicesOf(expr));
  if (others.empty())
    return;
  flow.loops = without(flow.loops, others);
  IndexNumbers kept = among(flow.loops, freeIndicesOf(flow.cotangent));
  flow.cotangent =
      writer.assign("d_" + expr.name, kept, writer.reduction("", others, flow.cotangent));
}

/// A subscript that is no plain index becomes a new index, and a test that ties the two.
void Reversal::addTerm(const Expr &access, const Flow &flow) {
  Expr term = flow.cotangent;
  IndexNumbers indices;
  for (const Subscript &subscript : access.subscripts) {
    if (subscript.isPlain()) {
      indices.push_back(subscript.terms.front().index.number);
      continue;
    }
    indices.push_back(writer.freshIndex(access.tensor, indices.size()));
    term = callOf("only", writer.equality(indices.back(), access, subscript), std::move(term));
  }
  IndexNumbers summed = without(flow.loops, indices), kept = among(indices, freeIndicesOf(term));
  std::vector<size_t> dimensions = whole(access.tensor).dimensions;
  // A term that is the same all along a dimension, as that of a sum is, is stored without it.
  if (kept.size() < indices.size() && freeIndicesOf(access) == indices) {
    std::erase_if(dimensions, [&](size_t own) { return !includes(kept, {indices[own]}); });
    indices = kept;
  } else if (!indices.empty()) {
    term = callOf("within", writer.element(access.tensor, indices), std::move(term));
  }
  term = writer.assign(cotangentName(access.tensor), indices,
                       writer.reduction("", summed, std::move(term)));
  cotangents[access.tensor].terms.push_back({term.tensor, dimensions});
  cotangents[access.tensor].isChosen |= flow.isChosen;
}

void Reversal::addRecurringTerm(const Expr &access, const Flow &flow) {
  Recurrence &reversed = recurrence.value(); // NOLINT(bugprone-unchecked-optional-access)
  Expr term = flow.cotangent;
  std::map<unsigned, unsigned> renamed;
  IndexNumbers summed = flow.loops;
  for (size_t dimension = 0; const Subscript &subscript : access.subscripts) {
    unsigned index = reversed.indices[dimension++];
    if (subscript.isPlain() && renamed.emplace(subscript.terms[0].index.number, index).second) {
      std::erase(summed, subscript.terms[0].index.number);
      continue;
    }
    Expr test = writer.equality(index, access, subscript);
    // Only a table can tell a sweep who reads an element.
    if (!subscript.gathers.empty())
      test = writer.assign("readers", freeIndicesOf(test), callOf("only", test, literalOf(1)));
    term = callOf("only", std::move(test), std::move(term));
  }
  rename(term, renamed);
  reversed.value =
      callOf("add", std::move(reversed.value), writer.reduction("", summed, std::move(term)));
}

} // namespace tenuis::notation
