// Index notation, parsed.
#pragma once

#include "runtime/Scalar.h"
#include "tenuis/error.h"

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace tenuis::notation {

/// Offsets into the program's text.
struct Place {
  size_t begin = 0, end = 0;
};

/// An index by name, and once the program is resolved by its number in `Program::indices`.
struct IndexUse {
  std::string name;
  Place place;
  unsigned number = 0;
};

/// `constant + sum of coefficient * index + sum of coefficient * element`.
struct Subscript {
  struct Term {
    IndexUse index;
    int64_t coefficient;
  };
  /// An element of an integer tensor. It is one of the `arguments` of the access.
  struct Gather {
    size_t argument;
    int64_t coefficient;
  };
  std::vector<Term> terms;
  std::vector<Gather> gathers;
  int64_t constant = 0;
  Place place;
  /// If it gathers, a hidden index that has the size of the dimension.
  std::optional<unsigned> dimension;
  /// A `keep` or `where` may keep it in range, so the sizes alone cannot show it to be wrong.
  bool isGuarded = false;

  [[nodiscard]] bool isPlain() const {
    return terms.size() == 1 && terms.front().coefficient == 1 && constant == 0 && gathers.empty();
  }
};

struct Expr {
  enum class Kind : uint8_t {
    Literal,
    /// `name[subscripts]`, or a bare name, which resolves to a scalar or becomes an `Index`.
    Access,
    /// `indices[0]`, as a value.
    Index,
    /// `name(arguments)`. Operators are calls of NumPy's functions of the same meaning.
    Call,
    /// `name(indices: arguments[0])`; the name is empty for an implicit sum.
    Reduction,
    /// `P[i,i] += x`, whose left side reaches only some elements. The arguments are the old element
    /// of P, the left side and x. It binds `indices`, and its name is `add` or `subtract`.
    Update,
    /// `top(indices[0]: arguments[0], arguments[1])`, whose index stays free.
    Top,
  };

  Kind kind = Kind::Literal;
  Place place;
  std::string name;
  Scalar literal{ElementType::F64};
  std::vector<Subscript> subscripts;
  std::vector<IndexUse> indices;
  std::vector<Expr> arguments;
  /// For an access, its number in `Program::tensors`.
  unsigned tensor = 0;
  /// The most calls that lie inside each other here, as it was written.
  unsigned chain = 0;
  /// For a call, whether it was written as an operator, and outside any brackets of its own.
  bool isOperator = false, isBracketed = false;
  /// While a gradient is derived, whether it depends on what is varied.
  bool isVaried = false;

  [[nodiscard]] bool isCallOf(std::string_view function) const {
    return kind == Kind::Call && name == function;
  }
  [[nodiscard]] bool compares() const;
  [[nodiscard]] bool findsPlace() const {
    return kind == Kind::Reduction && (name == "argmax" || name == "argmin");
  }
  [[nodiscard]] bool bindsIndices() const {
    return kind == Kind::Reduction || kind == Kind::Update;
  }
};

struct Statement {
  /// An access. Once the program is resolved, its subscripts are plain.
  Expr target;
  /// `add` for `+=` and `subtract` for `-=`. Resolving makes that part of `value`.
  std::string update;
  Expr value;
  /// Once the program is resolved, its own part of `Program::indices`.
  unsigned firstIndex = 0, endIndex = 0;
  /// It reads its own result.
  bool recurs = false;
  /// It was added for a gradient. It borrows its indices, and its subscripts need no test.
  bool isDerived = false;
  /// Its values are compared for equality, so all readers must see one computation of them.
  bool isPinned = false;
  /// It recurs in the order opposite to that of this tensor.
  std::optional<unsigned> reverses;
};

struct TensorName {
  std::string name;
  unsigned rank;
  Place place;
};

using Names = std::set<std::string, std::less<>>;

/// One step from a program to that of its gradients.
struct Derivation {
  std::vector<std::string> operands;
  /// The old results are still returned, ahead of the gradients. One whose fill depends on any of
  /// these operands then stores every element, so that each can be given a cotangent.
  bool keepsResults = false;
  bool givesGradients = true;

  bool operator==(const Derivation &) const = default;
};

struct Program {
  std::string text;
  std::vector<Statement> statements;
  /// The names after `return`, as accesses without subscripts. Empty if there is no `return`.
  std::vector<Expr> returned;
  /// The operands in order of first use, and then each statement's left side.
  std::vector<TensorName> tensors;
  unsigned operandCount = 0;
  /// Each statement and each reduction has indices of its own, though their names may recur.
  std::vector<IndexUse> indices;
  /// The results' numbers in `tensors`: those that are returned, or else the last statement's.
  std::vector<unsigned> results;
  /// The operands that only the statement of the same name reads. If the caller gives no such
  /// operand, that statement is a recurrence, and the text is parsed again.
  Names mayRecur;
  /// A subscript is tested only after some statement has run, so outputs must be computed aside.
  bool hasLateChecks = false;
  /// The steps that have led here from the text.
  std::vector<Derivation> derivations;

  [[nodiscard]] std::span<const TensorName> operands() const {
    return std::span(tensors).first(operandCount);
  }
  [[nodiscard]] const TensorName &result(size_t number) const { return tensors[results[number]]; }
  /// The place in `results` of one of `tensors`.
  [[nodiscard]] std::optional<size_t> resultNumber(unsigned tensor) const;
  /// Whether the tensor's elements are subscripts, or the count of a `top`.
  [[nodiscard]] bool mustHoldIntegers(unsigned tensor) const;
  [[noreturn]] void refuseRecurrence(const Expr &ownElement) const;
  /// Throws unless the caller has given one of `things`, such as formats, for each result.
  void requireOneForEachResult(size_t count, std::string_view things) const;

  /// Throws a message that shows the place in the text.
  [[noreturn]] void refuseAt(Place place, const std::string &message,
                             Error::Kind kind = Error::Kind::Value) const;
};

bool isFunction(std::string_view name);
/// The table of functions is the compiler's, so the runtime library brings a test of its own.
using FunctionTest = std::function<bool(std::string_view)>;

/// Parses, makes the implicit sums explicit and resolves every name. Throws on any mistake.
/// The statements that assign the `recurring` names read their own results.
Program parse(std::string text, const FunctionTest &namesFunction = isFunction,
              const Names &recurring = {});

/// The steps of `parse`.
void parseStatements(Program &program, const FunctionTest &namesFunction);
void resolveNames(Program &program, const Names &recurring);

/// An access as it is written: `A[i,j]`, or the bare name if there are no subscripts.
std::string accessText(std::string name, std::span<const std::string> subscripts);

/// The indices of a resolved expression that nothing inside it binds, in order of first use.
std::vector<unsigned> freeIndicesOf(const Expr &expr);

/// Calls `visit` on the expression and all inside it, outer ones first.
template <typename Node, typename Visit>
void walk(Node &expr, const Visit &visit) {
  visit(expr);
  for (Node &argument : expr.arguments)
    walk(argument, visit);
}

} // namespace tenuis::notation
