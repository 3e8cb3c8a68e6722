// Sets of points, described by which operands have an entry there.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/SetVector.h"
#include <string>
#include <vector>

namespace tenuis {

/// Where a value is present: ands and ors of "operand k has a stored entry here", and of *tests*,
/// which are truth values of a kernel's body. What is not told of a test takes it to pass.
class Formula {
public:
  enum class Kind : uint8_t { Nowhere, Everywhere, Stored, Test, And, Or };

  static Formula nowhere() { return Formula(Kind::Nowhere); }
  static Formula everywhere() { return Formula(Kind::Everywhere); }
  static Formula stored(unsigned operand) { return Formula(Kind::Stored, operand); }
  static Formula passes(mlir::Value test) { return Formula(Kind::Test, 0, test); }
  Formula operator&(const Formula &other) const { return combine(Kind::And, other); }
  Formula operator|(const Formula &other) const { return combine(Kind::Or, other); }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool isNowhere() const { return kind_ == Kind::Nowhere; }
  [[nodiscard]] bool isEverywhere() const { return kind_ == Kind::Everywhere; }

  /// Evaluates over any type with `&` and `|`.
  template <typename T, typename Leaf>
  T evaluate(const T &no, const T &yes, const Leaf &leaf) const {
    return evaluate(no, yes, leaf, [&](mlir::Value) { return yes; });
  }
  template <typename T, typename Leaf, typename Test>
  T evaluate(const T &no, const T &yes, const Leaf &leaf, const Test &test) const {
    if (kind_ == Kind::Stored)
      return leaf(operand_);
    if (kind_ == Kind::Test)
      return test(test_);
    T result = kind_ == Kind::Everywhere || kind_ == Kind::And ? yes : no;
    for (const Formula &part : parts_) {
      T value = part.evaluate(no, yes, leaf, test);
      result = kind_ == Kind::And ? T(result & value) : T(result | value);
    }
    return result;
  }

  [[nodiscard]] bool holds(llvm::function_ref<bool(unsigned)> isStored) const;
  /// Whether it is false wherever the operand is absent.
  [[nodiscard]] bool needs(unsigned operand) const;
  /// Whether it is false wherever the test fails.
  [[nodiscard]] bool needs(mlir::Value test) const;
  [[nodiscard]] llvm::SetVector<mlir::Value> tests() const;
  [[nodiscard]] Formula withoutTests() const;
  /// Sound but not complete.
  [[nodiscard]] bool implies(const Formula &other) const;
  /// How likely it is to hold, if the operands are independent.
  [[nodiscard]] double probability(llvm::function_ref<double(unsigned)> ofOperand,
                                   llvm::function_ref<double(mlir::Value)> ofTest = nullptr) const;
  [[nodiscard]] std::string str(llvm::function_ref<std::string(unsigned)> nameOf,
                                llvm::function_ref<std::string(mlir::Value)> textOf) const;

  bool operator==(const Formula &other) const;

private:
  explicit Formula(Kind kind, unsigned operand = 0, mlir::Value test = {})
      : kind_(kind), operand_(operand), test_(test) {}
  [[nodiscard]] Formula combine(Kind kind, const Formula &other) const;

  Kind kind_;
  unsigned operand_;
  mlir::Value test_;
  std::vector<Formula> parts_;
};

} // namespace tenuis
