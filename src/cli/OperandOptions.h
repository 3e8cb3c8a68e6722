// What the command line says about an expression's operands.
#pragma once

#include "cli/Commands.h"
#include "engine/Evaluator.h"

namespace tenuis::cli {

using Assignments = std::map<std::string, std::string, std::less<>>;

/// Splits NAME=VALUE items. `what` shows their form in messages.
Assignments splitAssignments(const std::vector<std::string> &items, std::string_view what);

/// For each name in `files`, what `--input-type` or `--output-type` gives it. A type without a name
/// goes to those files whose names tell least.
Assignments fileTypesOf(const Assignments &files, const std::vector<std::string> &items,
                        std::string_view flag);

/// The options, checked against the names in a program.
class OperandSettings {
public:
  OperandSettings(const OperandOptions &options, const notation::Program &program);

  /// For an operand, by its number. The general `--dtype` leaves subscripts integers.
  [[nodiscard]] std::optional<ElementType> givenType(size_t operand) const {
    return types_[operand].given;
  }
  [[nodiscard]] ElementType typeOf(size_t operand) const {
    return givenType(operand).value_or(types_[operand].usual);
  }
  [[nodiscard]] std::optional<Encoding> encoding(const notation::TensorName &tensor) const;
  [[nodiscard]] std::optional<Scalar> fill(const std::string &name, ElementType type) const;
  [[nodiscard]] const EvaluationOptions &evaluation() const { return evaluation_; }

private:
  void readTypes(const std::vector<std::string> &items, const notation::Program &program);
  Assignments formats_, fills_;
  struct Types {
    std::optional<ElementType> given;
    ElementType usual;
  };
  std::vector<Types> types_;
  EvaluationOptions evaluation_;
};

/// Throws unless every name is that of one of the program's first `count` tensors.
void requireKnownNames(const Assignments &named, const notation::Program &program, size_t count);

} // namespace tenuis::cli
