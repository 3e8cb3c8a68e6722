// The nodes of an `Expression`, and the program that computes some of them.
#pragma once

#include "api/Access.h"
#include "notation/Steps.h"

namespace tenuis {

struct Expression::Node {
  /// Of a node that is a tensor, the step has only the shape.
  std::optional<Tensor> tensor;
  notation::Step step;
  std::vector<std::shared_ptr<const Node>> inputs;
  /// For a view of its input, the input's axis that each of its own is; -1 for a new one.
  std::optional<std::vector<int>> axes;
  bool mayBeSparse = false;
  /// Its fill may be other than zero.
  bool mayHaveFill = false;
  /// Its fill comes from a number that is an operand. Until that is known, all that reads it would
  /// have to be dense, so it is read only by a later program.
  bool hasLateFill = false;
  /// How many statements compute it, or more, since one that is shared may be counted twice.
  size_t statements = 0;

  /// How a number is written into a statement, if it is one that must be.
  [[nodiscard, gnu::visibility("hidden")]] std::optional<std::string> literal() const;
};

namespace detail {

using Node = Access::Node;
using SharedNode = std::shared_ptr<const Node>;

class ProgramWriter {
public:
  /// The values of the nodes that were computed first, by programs of their own.
  using Known = std::map<const Node *, Tensor>;

  /// What must be known before the program can be compiled is computed here.
  ProgramWriter(std::span<const SharedNode> results, Known &known);

  [[nodiscard]] Kernel compile(const Format &format = {}) const;
  [[nodiscard]] const std::string &text() const { return text_; }
  [[nodiscard]] const Operands &operands() const { return operands_; }

private:
  std::string nameOf(const SharedNode &node, bool isComputedFirst);
  std::string addStatement(const Node &node);
  std::string element(const Node &reader, const SharedNode &source,
                      const notation::Subscripts &subscripts);
  /// Replaces each `{n}` by the element of that input of the node.
  std::string filledIn(std::string_view pattern, const Node &node);

  Known &known_;
  std::string text_;
  size_t statements_ = 0;
  Operands operands_;
  std::map<std::string, int64_t> sizes_;
  /// A node may be both a statement, and an operand that was computed first.
  std::map<std::pair<const void *, bool>, std::string> names_;
};

} // namespace detail
} // namespace tenuis
