// The state of a differentiation. Statements are reversed from the last to the first, and each adds
// terms to the cotangents of the tensors that it reads.
#pragma once

#include "gradient/Terms.h"

namespace tenuis::notation {

class Reversal {
public:
  explicit Reversal(Program &program) : program(program), writer(program) {}

  void run(const Derivation &derivation);

private:
  /// A cotangent on its way from the top of a right side to an access.
  struct Flow {
    Expr cotangent;
    /// The indices of the loops around it.
    IndexNumbers loops;
    /// A `where`, `keep` or `top` may have made it zero, and then no NaN may come of it.
    bool isChosen = false;
    /// Products are to keep such a zero too. The algebra cannot regroup them then.
    bool guardsProducts = false;
  };

  /// A tensor with some of another's dimensions, which is the same all along the rest.
  struct Term {
    unsigned tensor;
    std::vector<size_t> dimensions;
  };

  struct Cotangent {
    std::vector<Term> terms;
    bool isChosen = false;
  };

  // Gradient.cpp: the operands and results.
  [[nodiscard]] std::vector<unsigned> operandsNamed(const std::vector<std::string> &names) const;
  void addCotangentOperands();
  void seed(unsigned result, unsigned operand);
  unsigned gradientOf(unsigned operand);
  [[nodiscard]] const Statement &statementOf(unsigned tensor) const;
  [[nodiscard]] std::string cotangentName(unsigned tensor) const;
  IndexNumbers indicesFor(unsigned tensor);
  /// The sum of the terms of the tensor's cotangent.
  Term total(unsigned tensor);
  /// The term's element at the subscripts of an access to the whole tensor.
  [[nodiscard]] Expr elementOf(const Term &term, Expr access) const;
  [[nodiscard]] Term whole(unsigned tensor) const;

  // Statements.cpp: what each kind of statement does to its cotangent.
  void reverse(unsigned tensor);
  void hoist(Expr &expr, const IndexNumbers &loops, std::vector<unsigned> &hoisted);
  Expr throughReduction(const Statement &statement, const Flow &flow);
  Expr throughExtremum(const Statement &statement, const Flow &flow);
  Expr throughProduct(const Statement &statement, const Flow &flow);
  [[nodiscard]] int roundings(const Expr &expr, int depth = 0) const;
  Term throughRecurrence(Statement &statement, const Term &cotangent,
                         std::vector<unsigned> &hoisted);
  void requireLinear(const Expr &expr, unsigned tensor) const;

  // Chains.cpp: the chain rule inside one right side.
  bool markVaried(Expr &expr) const;
  /// `value` is an access that holds the expression's value, if there is one.
  void descend(const Expr &expr, Flow flow, const Expr *value = nullptr);
  void sumOverOthers(const Expr &expr, Flow &flow);
  void addTerm(const Expr &access, const Flow &flow);
  void addRecurringTerm(const Expr &access, const Flow &flow);

  Program &program;
  StatementWriter writer;
  /// The tensors that depend on an operand whose gradient is asked for.
  std::set<unsigned> varied;
  std::map<unsigned, Cotangent> cotangents;

  /// The reversed recurrence that is being written. Meanwhile only the old one's result is varied.
  struct Recurrence {
    unsigned tensor;
    IndexNumbers indices;
    Expr value;
  };
  std::optional<Recurrence> recurrence;
};

} // namespace tenuis::notation
