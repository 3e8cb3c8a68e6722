// What each kind of statement does to its cotangent before the chain rule takes it: reductions,
// selections, updates and recurrences.

#include "gradient/Reversal.h"

#include "format/Fail.h"
#include "gradient/Derivatives.h"

#include <algorithm>
#include <utility>

namespace tenuis::notation {

namespace {

using Kind = Expr::Kind;

IndexNumbers numbersOf(const std::vector<IndexUse> &indices) {
  IndexNumbers numbers(indices.size());
  std::ranges::transform(indices, numbers.begin(), &IndexUse::number);
  return numbers;
}

/// Whether the order of its sums can change its cost: it has more than two accesses, and none has
/// all the indices.
bool isChainOfProducts(const Expr &body, const Expr &target, const IndexNumbers &loops) {
  int accesses = 0;
  bool isCovered = includes(freeIndicesOf(target), loops);
  walk(body, [&](const Expr &part) {
    accesses += !part.subscripts.empty();
    isCovered |= part.kind == Kind::Access && includes(freeIndicesOf(part), loops);
  });
  return accesses > 2 && !isCovered;
}

} // namespace

void Reversal::reverse(unsigned tensor) {
  if (!cotangents.contains(tensor))
    return;
  Statement statement = statementOf(tensor);
  const Expr &target = statement.target;
  std::vector<unsigned> hoisted;
  Term cotangent = total(tensor);
  if (statement.recurs) {
    cotangent = throughRecurrence(statement, cotangent, hoisted);
    varied.erase(tensor);
  }
  Flow flow{elementOf(cotangent, target), freeIndicesOf(target), cotangents[tensor].isChosen};

  Expr &root = statement.value;
  bool isDiagonal = flow.loops.size() < target.subscripts.size();
  bool reduces = root.kind == Kind::Reduction && !isDiagonal;
  bool selects = root.kind == Kind::Top && !isDiagonal, updates = root.kind == Kind::Update;
  Expr &body = updates ? root.arguments[2] : reduces || selects ? root.arguments[0] : root;
  if (updates) {
    markVaried(root.arguments[0]);
    descend(root.arguments[0], flow);
    flow.loops = freeIndicesOf(root.arguments[1]);
    flow.cotangent = elementOf(cotangent, root.arguments[1]);
    if (root.name == "subtract")
      flow.cotangent = callOf("negative", std::move(flow.cotangent));
  }
  if (reduces)
    flow.loops = united(flow.loops, numbersOf(root.indices));
  hoist(body, flow.loops, hoisted);
  markVaried(body);
  if (reduces)
    flow.cotangent = throughReduction(statement, flow);
  if (selects) {
    flow.cotangent = callOf("only", callOf("stored", target), std::move(flow.cotangent));
    flow.isChosen = true;
  }
  flow.guardsProducts = flow.isChosen && !isChainOfProducts(body, target, flow.loops);
  bool holdsBody = &body == &root && includes(freeIndicesOf(body), flow.loops);
  descend(body, std::move(flow), holdsBody ? &target : nullptr);
  for (size_t count = hoisted.size(); count-- > 0;)
    reverse(hoisted[count]);
}

/// Gives each reduction and selection inside a statement of its own. That repeats a kernel of the
/// statement as it was written, and the algebra computes the two as one.
void Reversal::hoist(Expr &expr, const IndexNumbers &loops, std::vector<unsigned> &hoisted) {
  if (expr.isCallOf("typed"))
    return hoist(expr.arguments[1], loops, hoisted);
  bool stays = (expr.kind != Kind::Reduction && expr.kind != Kind::Top) ||
               (recurrence && reads(expr, recurrence->tensor));
  if (stays) {
    IndexNumbers inner = expr.bindsIndices() ? united(loops, numbersOf(expr.indices)) : loops;
    for (Expr &part : expr.arguments)
      hoist(part, inner, hoisted);
    return;
  }
  IndexNumbers own = among(loops, freeIndicesOf(expr));
  std::optional<Recurrence> outside = std::exchange(recurrence, std::nullopt);
  bool isVaried = markVaried(expr);
  recurrence = std::move(outside);
  expr = writer.assign(expr.name.empty() ? "sum" : expr.name, own, expr);
  if (isVaried)
    varied.insert(expr.tensor);
  hoisted.push_back(expr.tensor);
}

Expr Reversal::throughReduction(const Statement &statement, const Flow &flow) {
  const std::string &name = statement.value.name;
  if (name == "min" || name == "max")
    return throughExtremum(statement, flow);
  return name == "prod" ? throughProduct(statement, flow) : flow.cotangent;
}

/// The terms that equal the extremum share its cotangent, absent ones too. But the infinity that
/// stands for no term takes none.
Expr Reversal::throughExtremum(const Statement &statement, const Flow &flow) {
  const Expr &root = statement.value;
  const std::string &name = statement.target.name;
  IndexNumbers kept = freeIndicesOf(statement.target), reduced = numbersOf(root.indices);
  Expr term = root.arguments[0], extremum = statement.target;
  if (roundings(term) > 1) {
    term = writer.assign(name + "_terms", among(flow.loops, freeIndicesOf(term)), term);
    program.statements.back().isPinned = true;
    extremum = writer.assign(name, kept, writer.reduction(root.name, reduced, term));
  }
  Expr ties =
      formulaWith(concat("((t == m) | isnan(t)) & (t != ", root.name == "max" ? "-" : "", "inf)"),
                  root.place, [&](char letter) { return letter == 't' ? term : extremum; });
  Expr count = writer.assign(name + "_ties", kept, writer.reduction("sum", reduced, ties));
  Expr share =
      writer.assign(name + "_share", kept,
                    callOf("scaled", flow.cotangent, callOf("divide", literalOf(1), count)));
  return callOf("where", std::move(ties), std::move(share), literalOf(0));
}

/// How often the expression rounds, in its temporaries too, or 2 for more. What rounds only once
/// has the same bits however it is fused or regrouped.
int Reversal::roundings(const Expr &expr, int depth) const {
  constexpr int many = 2, deepest = 12;
  if (expr.kind == Kind::Access)
    return expr.tensor < program.operandCount
               ? 0
               : roundings(statementOf(expr.tensor).value, depth + 1);
  auto isNamed = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, expr.name) > 0;
  };
  bool isExact = expr.arguments.empty() || expr.compares() ||
                 isNamed({"where", "keep", "stored", "negative", "abs", "absolute", "minimum",
                          "maximum", "min", "max", "top", "float64"});
  bool isOneStep = expr.kind == Kind::Call && isNamed({"add", "subtract", "multiply", "divide"});
  int count = depth > deepest ? many : isExact ? 0 : isOneStep ? 1 : many;
  for (const Expr &part : expr.arguments)
    count += count < many ? roundings(part, depth + 1) : 0;
  return count;
}

/// A term's derivative is the product of the others. Zeros are counted and left out of it. Their
/// sum stands for a lone one, so that the second derivative is right there too.
Expr Reversal::throughProduct(const Statement &statement, const Flow &flow) {
  const Expr &root = statement.value;
  std::map<char, Expr> values{{'t', root.arguments[0]}};
  auto formula = [&](std::string_view text) {
    return formulaWith(text, root.place, [&](char letter) { return values.at(letter); });
  };
  auto reduced = [&](const char *part, const char *kind, std::string_view text) {
    return writer.assign(statement.target.name + part, freeIndicesOf(statement.target),
                         writer.reduction(kind, numbersOf(root.indices), formula(text)));
  };
  values['p'] = reduced("_nonzero", "prod", "where(t == 0, 1, t)");
  values['n'] = reduced("_zeros", "sum", "t == 0");
  values['z'] = reduced("_zero", "sum", "where(t == 0, t, 0)");
  return callOf("scaled", flow.cotangent,
                formula("where(t == 0, where(n == 1, p, where(n == 2, p * (z - t), 0)),"
                        "where(n == 0, p / t, where(n == 1, p / t * z, 0)))"));
}

/// Each element's cotangent also gets terms from the elements that read it. These come later, so
/// that is a recurrence in the other direction.
Reversal::Term Reversal::throughRecurrence(Statement &statement, const Term &cotangent,
                                           std::vector<unsigned> &hoisted) {
  constexpr auto unnumbered = static_cast<unsigned>(-1);
  unsigned tensor = statement.target.tensor;
  requireLinear(statement.value, tensor);
  IndexNumbers indices = writer.freshIndices(tensor), loops = freeIndicesOf(statement.target);
  Expr element = writer.element(tensor, indices);
  recurrence = {tensor, indices, callOf("typed", element, elementOf(cotangent, element))};
  hoist(statement.value, loops, hoisted);
  markVaried(statement.value);
  Expr own = statement.target;
  own.tensor = unnumbered;
  descend(statement.value, {std::move(own), loops});

  Expr value = std::move(recurrence->value);
  recurrence.reset();
  walk(value, [&](Expr &part) {
    if (part.tensor == unnumbered)
      part.tensor = program.tensors.size();
  });
  Expr reversed = writer.assign(cotangentName(tensor), indices, std::move(value));
  program.statements.back().recurs = true;
  program.statements.back().reverses = tensor;
  return whole(reversed.tensor);
}

void Reversal::requireLinear(const Expr &expr, unsigned tensor) const {
  int readers = 0;
  for (size_t number = expr.isCallOf("typed"); number < expr.arguments.size(); ++number) {
    if (!reads(expr.arguments[number], tensor))
      continue;
    bool multiplies = expr.isCallOf("multiply") || expr.isCallOf("scaled");
    bool isLinear = expr.kind == Kind::Call
                        ? isLinearIn(expr, number) && !(multiplies && ++readers > 1)
                        : expr.name.empty() || expr.name == "sum";
    if (!isLinear)
      program.refuseAt(expr.place, concat("the recurrence of '", program.tensors[tensor].name,
                                          "' has no derivative here: '", expr.name,
                                          "' is not linear in its own result"));
    requireLinear(expr.arguments[number], tensor);
  }
}

} // namespace tenuis::notation
