// Runs a program in index notation, compiling it for each kind of operands that it meets.
#pragma once

#include "engine/SharedPatterns.h"
#include "engine/Target.h"
#include "invoke/Invoke.h"
#include "lower/CompileOptions.h"
#include "runtime/Thresholds.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include <mutex>

namespace tenuis {

struct EvaluationOptions {
  /// None, or one for each result. The compiler chooses where it is empty.
  std::vector<std::string> formats;
  notation::GivenSizes sizes;
  /// The statements that read their own results.
  notation::Names recurring;
  /// The formats are those of the last one's results.
  std::vector<notation::Derivation> derivations;
  /// A product may be distributed over a sum, which changes rounding.
  bool distribute = true;
  /// Without it, the always-legal plan is taken.
  bool search = true;
  bool useRuntimeLibrary = false;
  /// As in `PlanOptions`.
  unsigned rankedKernel = 0, planRank = 0;
  // The environment is read here, once, so that equal options mean equal code.
  std::string cpu = chosenCpu();
  bool checksBounds = isCheckingBounds();

  bool operator==(const EvaluationOptions &) const = default;
};

/// Safe to use from several threads at once.
class Evaluator {
public:
  /// Throws if the expression or a format is wrong. It shares its code with `sibling`, which may
  /// differ from it in its sizes alone.
  explicit Evaluator(std::string expression, EvaluationOptions options = {},
                     const Evaluator *sibling = nullptr);
  Evaluator(const Evaluator &) = delete;
  Evaluator &operator=(const Evaluator &) = delete;
  ~Evaluator();

  [[nodiscard]] const notation::Program &program() const { return program_; }
  [[nodiscard]] const EvaluationOptions &options() const { return options_; }

  /// This one, or if a statement recurs for lack of an operand of its name, one that reads it so.
  [[nodiscard]] const Evaluator &
  forOperands(llvm::function_ref<bool(const std::string &)> isGiven) const;

  // The operands come in the order of `program().tensors`.

  /// Compiles for such operands ahead of a call, and gives the plan in words.
  [[nodiscard]] std::string explain(std::span<const Operand> operands) const;
  struct Outline {
    Shape shape;
    ElementType type;
    Encoding encoding;
  };
  /// What the results will be like. It generates no code.
  [[nodiscard]] std::vector<Outline> outline(std::span<const Operand> operands) const;
  /// Whether a call with such shapes was made lately, and cannot take long. It never waits.
  [[nodiscard]] bool isBrief(std::span<const Operand> operands) const;
  /// There must be a `ResultSlot` for each of the program's.
  void run(std::span<const Operand> operands, std::span<ResultSlot> results) const;
  // The same for a program with one result.
  [[nodiscard]] Storage run(std::span<const Operand> operands) const;
  void runInto(std::span<const Operand> operands, const Storage &out) const;

private:
  struct Compiled;
  struct Prepared;
  struct Variants;
  /// All that a call's sizes and code follow from, beside the program and the options.
  struct Request {
    std::vector<OperandFacts> operands;
    bool hasWidePositions = false, refillsOutput = false;
    Thresholds thresholds;

    bool operator==(const Request &) const = default;
  };

  [[nodiscard]] std::shared_ptr<const Prepared> prepare(std::span<const Operand> operands,
                                                        bool hasWidePositions,
                                                        bool refillsOutput = false) const;
  [[nodiscard]] notation::Sizes sizesFor(std::span<const OperandFacts> operands) const;
  [[nodiscard]] std::shared_ptr<const Prepared> prepareAnew(const Request &request) const;
  [[nodiscard]] std::shared_ptr<const Compiled> compile(notation::Signature signature) const;

  notation::Program program_;
  EvaluationOptions options_;
  SharedPatterns sharedPatterns_;
  std::vector<std::optional<Encoding>> resultEncodings_;

  mutable std::mutex mutex_;
  /// The call at hand. Keeping it saves allocating its parts each time.
  mutable Request request_;
  std::shared_ptr<Variants> variants_;
  mutable std::map<notation::Names, std::unique_ptr<Evaluator>> recurring_;
  /// A loop repeats its last few calls, and then no sizes need be inferred.
  mutable std::array<std::shared_ptr<const Prepared>, 4> recent_;
};

} // namespace tenuis
