#include "api/Program.h"

#include "format/Fail.h"
#include "syntax/Syntax.h"

#include <algorithm>
#include <charconv>

namespace tenuis {

using detail::Access;
using notation::Subscripts;

namespace {

std::string withOwnName(std::string text, const std::string &name) {
  for (size_t at = 0; (at = text.find(notation::ownName, at)) != std::string::npos;)
    text.replace(at, 1, name);
  return text;
}

} // namespace

std::optional<std::string> Expression::Node::literal() const {
  if (!tensor || !Access::state(*tensor).isWeak)
    return std::nullopt;
  Scalar number = detail::onlyValue(Access::state(*tensor).storage);
  if (classOf(number.type()) == ElementClass::Complex ||
      std::ranges::count(notation::tellingNumbers,
                         number.convertedTo(ElementType::F64)->as<double>()) == 0)
    return std::nullopt;
  if (number.type() == ElementType::Bool)
    return number.isZero() ? "False" : "True";
  std::string text = number.str();
  return number.type() == ElementType::F64 && !text.ends_with("inf") ? text + ".0" : text;
}

namespace detail {

ProgramWriter::ProgramWriter(std::span<const SharedNode> results, Known &known) : known_(known) {
  std::vector<std::string> returned;
  for (const SharedNode &result : results) {
    bool isStatement = !result->tensor && !result->axes;
    std::string name = isStatement ? nameOf(result, /*isComputedFirst=*/false) : "";
    // Only a statement can be returned, and only once.
    if (!isStatement || operands_.contains(name) || std::ranges::count(returned, name) > 0)
      name = addStatement(
          {.step = notation::pointwiseStep("{0}", {&result->step.shape, 1}), .inputs = {result}});
    returned.push_back(name);
  }
  for (const char *lead = "return "; const std::string &name : returned)
    (text_ += std::exchange(lead, ", ")) += name;
}

Kernel ProgramWriter::compile(const Format &format) const {
  return tenuis::compile(text_, {.format = format, .sizes = sizes_});
}

std::string ProgramWriter::nameOf(const SharedNode &node, bool isComputedFirst) {
  isComputedFirst |= known_.contains(node.get());
  // Two uses of one tensor are one operand, which the loops then read once.
  std::pair<const void *, bool> key{node.get(), isComputedFirst};
  if (node->tensor)
    key = {&Access::state(*node->tensor), false};
  if (auto found = names_.find(key); found != names_.end())
    return found->second;
  if (!node->tensor && !isComputedFirst)
    return names_[key] = addStatement(*node);
  if (!node->tensor && !known_.contains(node.get())) {
    ProgramWriter first({&node, 1}, known_);
    known_.emplace(node.get(), first.compile()(first.operands()));
  }
  std::string name = 'a' + std::to_string(operands_.size());
  operands_.emplace(name, node->tensor ? *node->tensor : known_.at(node.get()));
  return names_[key] = name;
}

std::string ProgramWriter::addStatement(const Node &node) {
  const notation::Step &step = node.step;
  std::string right = filledIn(step.right, node), name = 'v' + std::to_string(statements_++);
  text_ += withOwnName(notation::accessText(name, step.left) + " = " + right + '\n', name);
  for (size_t axis = 0; axis < step.left.size(); ++axis)
    if (step.left[axis].starts_with('u') || step.left[axis].starts_with(notation::ownName))
      sizes_[withOwnName(step.left[axis], name)] = step.shape[axis];
  for (const Subscripts &own : step.subscripts)
    for (const std::string &index : own)
      if (index.starts_with('u'))
        sizes_[index] = 1;
  return name;
}

std::string ProgramWriter::element(const Node &reader, const SharedNode &source,
                                   const Subscripts &subscripts) {
  if (source->axes) {
    const SharedNode &base = source->inputs.front();
    Subscripts inBase(base->step.shape.size());
    for (size_t axis = 0; axis < subscripts.size(); ++axis)
      if (int own = (*source->axes)[axis]; own >= 0)
        inBase[own] = subscripts[axis];
    return element(reader, base, inBase);
  }
  if (std::optional<std::string> literal = source->literal())
    return *literal;
  // A result is dense if its fill depends on a number that its own program computes.
  bool givesFill = reader.mayBeSparse && subscripts.empty();
  std::string name = nameOf(source, source->hasLateFill || givesFill);
  return filledIn(notation::accessText(std::move(name), subscripts), reader);
}

std::string ProgramWriter::filledIn(std::string_view pattern, const Node &node) {
  std::string text;
  for (size_t at = 0; (at = pattern.find('{')) != std::string_view::npos;) {
    text += pattern.substr(0, at);
    size_t number = 0;
    pattern = {std::from_chars(pattern.begin() + at + 1, pattern.end(), number).ptr + 1,
               pattern.end()};
    text += element(node, node.inputs[number], node.step.subscripts[number]);
  }
  return text += pattern;
}

std::vector<Tensor> evalTogether(std::span<const Output> outputs) {
  std::vector<SharedNode> results;
  std::vector<std::optional<Tensor>> outs;
  for (const Output &output : outputs) {
    results.push_back(Access::node(output.value));
    outs.push_back(output.out);
  }
  ProgramWriter::Known known;
  ProgramWriter program(results, known);
  return program.compile().results(program.operands(), outs);
}

} // namespace detail

Tensor Expression::eval(const Format &format) const {
  const Node &node = *Access::node(*this);
  std::optional<Tensor> view = node.tensor;
  if (node.axes && node.axes->size() == node.inputs.front()->step.shape.size() &&
      format.str().empty())
    view = Expression(node.inputs.front()).eval().transpose(*node.axes);
  if (view)
    return format.str().empty() ? *view : view->asformat(format);
  detail::ProgramWriter::Known known;
  detail::ProgramWriter program({&node_, 1}, known);
  return program.compile(format)(program.operands());
}

std::string Expression::explain() const {
  detail::ProgramWriter::Known known;
  detail::ProgramWriter program({&Access::node(*this), 1}, known);
  return program.text() + "\n\n" + program.compile().explain(program.operands());
}

} // namespace tenuis
