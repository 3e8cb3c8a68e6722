#include "plan/Formula.h"

#include "format/Fail.h"

#include "llvm/ADT/STLExtras.h"

namespace tenuis {

bool Formula::operator==(const Formula &other) const {
  return implies(other) && other.implies(*this);
}

bool Formula::implies(const Formula &other) const {
  auto leadsToOther = [&](const Formula &part) { return part.implies(other); };
  auto follows = [&](const Formula &part) { return implies(part); };
  if (isNowhere() || other.isEverywhere())
    return true;
  if (kind_ == Kind::Or)
    return llvm::all_of(parts_, leadsToOther);
  if (other.kind_ == Kind::And)
    return llvm::all_of(other.parts_, follows);
  if (kind_ == other.kind_ && parts_.empty())
    return operand_ == other.operand_ && test_ == other.test_;
  return llvm::any_of(parts_, leadsToOther) || llvm::any_of(other.parts_, follows);
}

Formula Formula::combine(Kind kind, const Formula &other) const {
  // Absorption keeps a formula as small as its operands, however often the body reuses them.
  if (implies(other))
    return kind == Kind::And ? *this : other;
  if (other.implies(*this))
    return kind == Kind::And ? other : *this;
  Formula result(kind);
  for (const Formula *side : {this, &other}) {
    if (side->kind_ == kind)
      llvm::append_range(result.parts_, side->parts_);
    else
      result.parts_.push_back(*side);
  }
  return result;
}

bool Formula::holds(llvm::function_ref<bool(unsigned)> isStored) const {
  return evaluate(false, true, isStored);
}

bool Formula::needs(unsigned operand) const {
  return !holds([&](unsigned other) { return other != operand; });
}

bool Formula::needs(mlir::Value test) const {
  return !evaluate(
      false, true, [](unsigned) { return true; }, [&](mlir::Value other) { return other != test; });
}

llvm::SetVector<mlir::Value> Formula::tests() const {
  llvm::SetVector<mlir::Value> found;
  evaluate(
      false, true, [](unsigned) { return true; },
      [&](mlir::Value test) { return found.insert(test); });
  return found;
}

Formula Formula::withoutTests() const { return evaluate(nowhere(), everywhere(), stored); }

double Formula::probability(llvm::function_ref<double(unsigned)> ofOperand,
                            llvm::function_ref<double(mlir::Value)> ofTest) const {
  struct Chance {
    double value;
    Chance operator&(Chance other) const { return {value * other.value}; }
    Chance operator|(Chance other) const { return {value + other.value - value * other.value}; }
  };
  return evaluate(
             Chance{0}, Chance{1}, [&](unsigned k) { return Chance{ofOperand(k)}; },
             [&](mlir::Value test) { return Chance{ofTest ? ofTest(test) : 1}; })
      .value;
}

std::string Formula::str(llvm::function_ref<std::string(unsigned)> nameOf,
                         llvm::function_ref<std::string(mlir::Value)> textOf) const {
  if (kind_ == Kind::Test)
    return textOf(test_);
  if (kind_ == Kind::Stored)
    return nameOf(operand_);
  if (parts_.empty())
    return isNowhere() ? "nowhere" : "everywhere";
  auto text = [&](const Formula &part) {
    return part.parts_.empty() ? part.str(nameOf, textOf) : "(" + part.str(nameOf, textOf) + ")";
  };
  return join(llvm::map_range(parts_, text), kind_ == Kind::And ? " and " : " or ");
}

} // namespace tenuis
