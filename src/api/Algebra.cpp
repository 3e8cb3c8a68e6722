// The operations of algebra.h, as nodes. They call none of its inline functions, which the library
// would then export.

#include "api/Program.h"
#include "format/Fail.h"

#include <algorithm>
#include <set>

namespace tenuis {

using detail::Access;
using detail::Node;
using detail::SharedNode;
using notation::Step;

namespace {

/// More come from a loop, which would make one program too large to compile.
constexpr size_t mostStatements = 64;

/// These give zero where their sparse operands are zero, whatever numbers stand beside them.
constexpr std::string_view scalings[] = {"multiply", "divide"};
/// These give zero for zeros.
constexpr std::string_view zeroKeepers[] = {
    "abs",   "add",   "arcsin", "arctan", "bitwise_and", "bitwise_or", "bitwise_xor", "cbrt",
    "ceil",  "conj",  "erf",    "expm1",  "floor",       "greater",    "hypot",       "imag",
    "isinf", "isnan", "less",   "log1p",  "maximum",     "minimum",    "negative",    "not_equal",
    "real",  "rint",  "sign",   "sin",    "sinh",        "sqrt",       "square",      "subtract",
    "tan",   "tanh",  "trunc",  "where"};

const Node &baseOf(const SharedNode &node) {
  return node->axes ? baseOf(node->inputs.front()) : *node;
}

void collectStatements(const Node &node, std::set<const Node *> &found) {
  if (!node.tensor && found.insert(&node).second)
    for (const SharedNode &input : node.inputs)
      collectStatements(*input, found);
}

/// Computes the largest inputs until the rest is small enough.
void keepSmall(Node &node) {
  node.statements = 1;
  for (const SharedNode &input : node.inputs)
    node.statements += input->statements;
  while (node.statements > mostStatements) {
    std::set<const Node *> found;
    collectStatements(node, found);
    node.statements = found.size();
    if (node.statements <= mostStatements)
      return;
    SharedNode largest = std::ranges::max(node.inputs, {}, &Node::statements);
    std::ranges::replace(node.inputs, largest, Access::node(Access::wrap(largest).eval()));
  }
}

Node nodeOf(Step step, std::span<const Expression> operands) {
  Node node{.step = std::move(step)};
  std::vector<unsigned> sparseRanks;
  for (const Expression &operand : operands) {
    const Node &input = baseOf(node.inputs.emplace_back(Access::node(operand)));
    sparseRanks.push_back(input.mayBeSparse ? input.step.shape.size() : 0);
    node.mayHaveFill |= input.mayHaveFill;
  }
  node.mayBeSparse = notation::mayGiveSparse(node.step.left, node.step.subscripts, sparseRanks);
  return node;
}

Expression finished(Node node) {
  if (node.step.shape.size() > maxRank)
    refuse("the result's rank would exceed the limit of ", maxRank);
  node.mayHaveFill &= node.mayBeSparse;
  keepSmall(node);
  return Access::wrap(std::make_shared<const Node>(std::move(node)));
}

Node pointwise(std::string right, std::span<const Expression> operands) {
  std::vector<Shape> shapes;
  for (const Expression &operand : operands)
    shapes.push_back(operand.shape());
  return nodeOf(notation::pointwiseStep(std::move(right), shapes), operands);
}

Expression viewOf(const Expression &x, std::vector<int> axes) {
  Node node = nodeOf({.subscripts = {{}}}, {&x, 1});
  for (int axis : axes)
    node.step.shape.push_back(axis < 0 ? 1 : x.shape()[axis]);
  node.axes = std::move(axes);
  return finished(std::move(node));
}

unsigned axisBelow(size_t rank, int axis) {
  if (auto count = static_cast<int>(rank); axis >= -count && axis < count)
    return axis < 0 ? axis + count : axis;
  refuse("axis ", axis, " is out of range for ", rank, " dimensions");
}

} // namespace

const SharedNode &Access::node(const Expression &expression) {
  if (!expression.node_)
    refuse("the expression has been moved from");
  return expression.node_;
}

Expression::Expression(const Tensor &tensor) {
  const Storage &storage = Access::state(tensor).storage;
  node_ = std::make_shared<const Node>(
      Node{.tensor = tensor,
           .step = {.shape = storage.shape()},
           .mayBeSparse = !storage.isDense(),
           .mayHaveFill = !storage.isDense() && !storage.fill().isZero()});
}

const Shape &Expression::shape() const { return Access::node(*this)->step.shape; }

Expression detail::applied(const char *function, std::initializer_list<Expression> operands) {
  constexpr std::string_view arguments[] = {"({0})", "({0}, {1})", "({0}, {1}, {2})"};
  Node node = pointwise(std::string(function) += arguments[operands.size() - 1], operands);
  bool hasNumber = false, hasUnknownNumber = false;
  for (const SharedNode &input : node.inputs)
    if (const Node &base = baseOf(input); base.step.shape.empty()) {
      hasNumber = true;
      hasUnknownNumber |= !base.literal();
    }
  bool scales = std::ranges::count(scalings, function) > 0;
  node.hasLateFill = node.mayBeSparse && hasUnknownNumber && (!scales || node.mayHaveFill);
  node.mayHaveFill |= !scales && (hasNumber || std::ranges::count(zeroKeepers, function) == 0);
  return finished(std::move(node));
}

Expression detail::reduced(const char *reduction, const Expression &x,
                           const std::optional<std::vector<int>> &axes) {
  const Shape &shape = x.shape();
  std::set<unsigned> chosen;
  for (unsigned axis = 0; !axes && axis < shape.size(); ++axis)
    chosen.insert(axis);
  for (int axis : axes.value_or(std::vector<int>()))
    if (!chosen.insert(axisBelow(shape.size(), axis)).second)
      refuse(reduction, ": axis ", axis, " is given twice");
  bool isMean = reduction == std::string_view("mean");
  bool isTest = reduction == std::string_view("any") || reduction == std::string_view("all");
  Step step = notation::reductionStep(isMean ? "sum" : reduction,
                                      isTest && chosen.empty() ? "bool({0})" : "{0}", shape,
                                      std::vector(chosen.begin(), chosen.end()));
  Expression total = finished(nodeOf(std::move(step), {&x, 1}));
  if (!isMean)
    return total;
  double count = 1;
  for (unsigned axis : chosen)
    count *= static_cast<double>(shape[axis]);
  // An absent zero would stay zero when divided by zero.
  return count > 0 ? applied("divide", {total, count})
                   : applied("add", {total, std::numeric_limits<double>::quiet_NaN()});
}

Expression keep(const Expression &condition, const Expression &x) {
  // Without a cast, `keep` of two scalars would read as an element of an operand of that name.
  Node node = pointwise("keep(bool({0}), {1})", std::array{condition, x});
  node.mayBeSparse = !node.step.shape.empty();
  return finished(std::move(node));
}

Expression astype(const Expression &x, DType dtype) {
  return finished(pointwise(concat(nameOf(detail::elementTypeOf(dtype)), "({0})"), {&x, 1}));
}

Expression matmul(const Expression &left, const Expression &right) {
  return finished(
      nodeOf(notation::matmulStep(left.shape(), right.shape()).step, std::array{left, right}));
}

Expression dot(const Expression &left, const Expression &right) {
  if (std::max(left.shape().size(), right.shape().size()) > 2)
    refuse("dot takes vectors and matrices; for higher ranks, use matmul or einsum");
  return matmul(left, right);
}

Expression norm(const Expression &x) {
  using detail::applied;
  Expression magnitudes = applied("abs", {applied("multiply", {x, 1.0})}); // Integers would wrap.
  return applied("sqrt", {detail::reduced("sum", applied("square", {magnitudes}), std::nullopt)});
}

Expression transpose(const Expression &x, std::vector<int> axes) {
  auto all = std::views::iota(0, static_cast<int>(x.shape().size()));
  if (axes.empty())
    std::ranges::reverse_copy(all, std::back_inserter(axes));
  if (!std::ranges::is_permutation(axes, all))
    refuse("(", join(axes, ", "), ") is not an order of the ", all.size(), " dimensions");
  return viewOf(x, std::move(axes));
}

Expression expand_dims(const Expression &x, int axis) {
  auto all = std::views::iota(0, static_cast<int>(x.shape().size()));
  std::vector axes(all.begin(), all.end());
  axes.insert(axes.begin() + axisBelow(all.size() + 1, axis), -1);
  return viewOf(x, std::move(axes));
}

} // namespace tenuis
