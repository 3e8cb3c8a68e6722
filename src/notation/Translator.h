// The state of a translation. Each statement is a kernel, and so is each reduction inside one.
#pragma once

#include "dialect/KernelBuilder.h"
#include "notation/Checks.h"
#include "notation/Translate.h"
#include "syntax/RangeChecks.h"

#include "emit/levels/LevelEmitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace tenuis::notation {

/// A recurrence needs its own type in order to find it, so it starts from a guess. This has the
/// guesses so far, by tensor.
using AssumedTypes = std::map<unsigned, std::vector<ValueType>>;

/// An operand or a result. One of rank 0 is a number, which every kernel may use as it is.
struct Tensor {
  std::string name;
  mlir::Value value, fill;
  ValueType type;
  int64_t entries = -1;
};

class Translator {
public:
  Translator(const Program &program, const Signature &signature, AssumedTypes &assumed,
             mlir::func::ReturnOp end);

  /// Nothing if a guess was wrong and has been corrected; the function is then of no use.
  std::optional<Interface> run();

private:
  using Kind = Expr::Kind;
  using Value = mlir::Value;
  using Indices = llvm::ArrayRef<unsigned>;

  struct Result {
    /// The kernel that allocates it, and its final value.
    ir::KernelOp kernel;
    Value tensor;
    ElementType type;
  };

  /// The kernel whose body is being built. Without one, expressions are evaluated at `point`, and
  /// may read only dense tensors.
  struct Scope {
    llvm::SetVector<unsigned> indices;
    KernelParts parts;
    /// What each access and inner reduction reads: an input's number, or a number.
    llvm::MapVector<const Expr *, std::pair<std::optional<unsigned>, Tensor>> reads;
    ir::KernelOp kernel;
    /// An index that is not here is zero.
    llvm::DenseMap<unsigned, Value> point;
  };

  // Translate.cpp: the function's operands and results.
  mlir::Type typeOf(ElementType type);
  Val nextWord();
  Val known(int64_t size, Val otherwise);
  Value nextPointer();
  Value view(Value address, mlir::Type element, Val count);
  Value loadFrom(Value address, mlir::Type element);
  Tensor openOperand(const std::string &name, const OperandType &operand);
  std::optional<Tensor> translate(const Statement &statement);
  /// `result` is its place among the program's results, if it is one.
  Tensor complete(ir::KernelOp kernel, ElementType type, std::optional<size_t> result);
  /// For a tensor that `first` allocates, and that is finished in `last`.
  Tensor completeInPlace(ir::KernelOp first, Value last, ElementType type,
                         std::optional<size_t> result);
  [[nodiscard]] bool isReadLater(size_t result) const;
  ir::KernelOp kernelToReturn(ir::KernelOp kernel, size_t result);
  void storeEverywhere(ir::KernelOp kernel);
  static bool dependsOn(Value fill, const llvm::DenseSet<Value> &numbers);
  /// A temporary may have such a fill, but a result then stores every entry.
  [[nodiscard]] bool dependsOnData(Value fill) const { return dependsOn(fill, computedNumbers); }
  static Encoding encodingFor(ir::KernelOp kernel, const std::optional<Encoding> &requested);
  void handOver(Value sparse, Value fill);
  void giveDestination(ir::KernelOp dense, mlir::Operation *lastOfPrologue);
  Interface finish(mlir::Operation *lastOfPrologue);

  // Expressions.cpp: kernels and their bodies.
  static llvm::SmallVector<unsigned> plainIndices(const Expr &access);
  static unsigned loopOf(const Scope &scope, unsigned index);
  mlir::AffineMap mapOf(const Scope &scope, Indices indices);
  void addInputs(Scope &scope, const Expr &expr);
  static void addInput(Scope &scope, const Expr &expr, const Tensor &tensor, KernelInput input);
  Number evaluate(Scope &scope, const Expr &expr);
  Number call(const Expr &expr, std::string_view function, llvm::ArrayRef<Number> arguments);
  Number stored(const Expr &expr, llvm::ArrayRef<Number> arguments);
  Number kept(Scope &scope, const Expr &expr, const Number &condition, const Number &number);
  Number reduce(Scope &scope, const Expr &expr, const Number &term);
  void addLoops(Scope &scope);
  void startKernel(Scope &scope, const std::string &name, Indices dimensions, mlir::AffineMap map);
  void endBody(Scope &scope, Value term);
  /// Builds a kernel over the scope's indices as far as its term, which is returned.
  Number startTerm(Scope &scope, const std::string &name, const Expr &term, Indices subscripts);
  Tensor compute(const std::string &name, const Expr &expr, Indices subscripts,
                 std::optional<size_t> result = {});
  std::string nextTemporary();

  // Subscripts.cpp: those that gather, and the tests of their range.
  /// Adds the elements that the access gathers to the inputs. The answer lacks the tensor.
  KernelInput subscriptsOf(Scope &scope, const Expr &access);
  void requireSubscripts(const Expr &element) const;
  Tensor asSubscripts(const Expr &element);
  Number loadAtPoint(Scope &scope, const Expr &access);
  Val valueOf(Scope &scope, const Expr &access, const Subscript &subscript);
  Val sizeOf(unsigned tensor, size_t dimension);
  [[nodiscard]] bool needsNoKernel(const Expr &expr) const;
  Span reachOfOtherTerms(const RangeCheck &check);
  Val firstPointOutside(const RangeCheck &check, llvm::function_ref<Val(Scope &)> isOutside);
  void checkRange(const RangeCheck &check);
  void refuseRange(const RangeCheck &check, Scope &at, Val reached);

  // Updates.cpp: statements that change some elements.
  Number updated(Scope &scope, const Expr &update);
  Tensor scatter(const Expr &update);
  /// Nothing if the terms must be collected first.
  std::optional<Tensor> scatterInPlace(const Expr &update, std::optional<size_t> result);
  [[nodiscard]] bool mayScatterInPlace(const Expr &update, bool isResult) const;
  /// Builds the kernel as far as its term, in the update's type.
  Number startScatter(Scope &scope, const Expr &update, const std::string &name);
  [[nodiscard]] Encoding encodingOfChange(const Tensor &tensor, Indices dimensions) const;

  // Top.cpp: `top`, `argmax` and `argmin`.
  void checkCount(const Expr &top);
  /// The selection along the last of the indices.
  Tensor select(const Expr &expr, Indices indices);
  Tensor findPlace(const Expr &expr, Indices indices);

  // Recurrence.cpp: statements that read their own result.
  [[nodiscard]] ValueType likelyType(const Expr &expr) const;
  std::optional<Tensor> recur(const Statement &statement);
  std::optional<Tensor> recurAs(const Statement &statement, ValueType type);
  /// Whether the kernel needs the result of the recurrence, and so belongs to its sweep.
  bool joinsSweep(const Scope &scope, const Number &term, Place place);
  Value sweep(const Statement &statement);

  // Cotangents.cpp: the functions that only a gradient's statements call.
  static bool isGradientFunction(const Expr &call);
  void noteVariedOperands();
  void addGradientInputs(Scope &scope, const Expr &call);
  Number evaluateForGradient(Scope &scope, const Expr &call);
  ValueType typeOfValue(const Expr &expr);
  void requireReal(ValueType type, Place place) const;
  void requireFixedFill(Value fill, const Expr &call) const;
  [[nodiscard]] bool isWorthMasking(const Expr &within) const;
  Tensor computeDerived(const Statement &statement, std::optional<size_t> result);
  void returnWithoutCopy(const Expr &like, size_t result);

  const Program &program;
  const Signature &signature;
  AssumedTypes &assumed;
  Builder b;
  Arithmetic arithmetic;
  Checks checks;
  std::vector<Result> results;
  /// The function's one argument, whose layout `invoke/Invoke.h` gives.
  Value words;
  int64_t wordsRead = 0;
  int temporaries = 0;
  std::vector<Tensor> tensors;
  /// The size of each index, and the tensors that the function must free.
  llvm::SmallVector<Value> extents, unreturned;
  /// The scalars that statements have computed.
  llvm::DenseSet<Value> computedNumbers;
  /// The scalar operands that are differentiated.
  llvm::DenseSet<Value> variedNumbers;
  /// For each result, the format that it is to have.
  std::vector<std::optional<Encoding>> requestedEncodings;
  bool isInDerived = false;
  /// For each recurrence so far, the dimension and the direction of its sweep.
  llvm::DenseMap<unsigned, std::pair<size_t, int>> orders;
  /// While a recurrence is translated, its result and the kernels that need it.
  Value recurring;
  std::vector<Scope> swept;
};

} // namespace tenuis::notation
