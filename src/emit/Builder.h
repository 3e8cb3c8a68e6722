// Writes structured code as one would write it by hand: expressions, variables, loops, branches.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace tenuis {

class Builder;

/// An integer, index or boolean SSA value, or a vector of them, with arithmetic that emits code.
/// A scalar beside a vector is broadcast. Division is for non-negative numbers.
class Val : public mlir::Value {
public:
  Val() = default;
  Val(Builder &builder, mlir::Value value) : mlir::Value(value), builder_(&builder) {}

  /// The other side of an operator: a value or a literal.
  struct Operand {
    Operand(mlir::Value value) : value(value) {}
    Operand(const Val &value) : value(value) {}
    Operand(int64_t literal) : literal(literal) {}
    Operand(int literal) : literal(literal) {}
    Operand(unsigned literal) : literal(literal) {}
    mlir::Value value;
    int64_t literal = 0;
  };

  Val operator+(Operand other) const;
  Val operator-(Operand other) const;
  Val operator*(Operand other) const;
  Val operator/(Operand other) const;
  Val operator%(Operand other) const;
  Val operator&(Operand other) const;
  Val operator|(Operand other) const;
  /// Logical negation.
  Val operator~() const;
  Val operator<(Operand other) const;
  Val operator<=(Operand other) const;
  Val operator>(Operand other) const;
  Val operator>=(Operand other) const;
  Val operator<<(Operand other) const;
  Val operator>>(Operand other) const;
  [[nodiscard]] Val equals(Operand other) const;
  [[nodiscard]] Val min(Operand other) const;
  [[nodiscard]] Val max(Operand other) const;

  /// Zero-extends or truncates between integer and index types, lane by lane.
  [[nodiscard]] Val to(mlir::Type scalarType) const;
  [[nodiscard]] Val toIndex() const;

  [[nodiscard]] std::optional<int64_t> constant() const;
  /// Whether it is a constant other than zero, or the constant zero. Most values are neither.
  [[nodiscard]] bool isTrue() const { return constant().value_or(0) != 0; }
  [[nodiscard]] bool isFalse() const { return constant() == 0; }

private:
  template <typename Op, typename... Leading>
  Val apply(Operand other, Leading... leading) const;

  Builder *builder_ = nullptr;
};

/// A value that changes as the code runs. The builder threads it through every loop and branch
/// that assigns it, so no other code packs or unpacks loop state.
class Variable {
public:
  Variable(Builder &builder, mlir::Value initial);
  Variable(const Variable &) = delete;
  Variable &operator=(const Variable &) = delete;
  ~Variable();

  Val operator*() const;
  void set(mlir::Value value);

private:
  Builder &builder_;
  size_t slot_;
};

class Builder : public mlir::ImplicitLocOpBuilder {
public:
  using Body = llvm::function_ref<void()>;

  /// Inserts before `anchor`, which must lie in a function.
  explicit Builder(mlir::Operation *anchor);
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  Val operator()(mlir::Value value) { return {*this, value}; }
  [[nodiscard]] mlir::ModuleOp module() const { return module_; }

  template <typename Op, typename... Arguments>
  Op make(Arguments &&...arguments) {
    return Op::create(*this, getLoc(), std::forward<Arguments>(arguments)...);
  }
  template <typename Op, typename... Arguments>
  Val fold(Arguments &&...arguments) {
    return {*this, createOrFold<Op>(std::forward<Arguments>(arguments)...)};
  }

  Val constant(mlir::Attribute value, mlir::Type type);
  Val index(int64_t value) { return constant(getIndexAttr(value), getIndexType()); }
  Val boolean(bool value) { return constant(getBoolAttr(value), getI1Type()); }
  Val zero(mlir::Type type);
  Val select(mlir::Value condition, mlir::Value onTrue, mlir::Value onFalse);
  /// `value` in `lanes` lanes; a vector is returned as it is.
  Val broadcast(mlir::Value value, int64_t lanes);
  /// 0, 1, 2, ... in lanes of an integer type.
  Val steps(int64_t lanes, mlir::Type type);
  /// True in the first `count` lanes.
  Val firstLanes(Val count, int64_t lanes);
  /// An integer with a bit for each lane of a mask.
  Val bitsOf(Val mask);
  /// The condition, with a hint that it seldom holds.
  Val rarely(Val condition);
  /// Whether a number of any element type differs from zero.
  Val isNonzero(mlir::Value number);

  Val load(mlir::Value buffer, mlir::Value position);
  /// Loads a position or a coordinate of any width.
  Val loadIndex(mlir::Value buffer, mlir::Value position) {
    return load(buffer, position).toIndex();
  }
  void store(mlir::Value value, mlir::Value buffer, mlir::Value position);
  void storeIndex(Val value, mlir::Value buffer, mlir::Value position);
  /// A hint, which may point outside the buffer.
  void prefetch(mlir::Value buffer, mlir::Value position);
  Val sizeOf(mlir::Value buffer);
  /// Stack memory that lives as long as the enclosing function or worker.
  mlir::Value stackSlots(mlir::Type type, int64_t count);

  void forRange(mlir::Value begin, mlir::Value end, int64_t step,
                llvm::function_ref<void(Val)> body);
  void forRange(mlir::Value begin, mlir::Value end, llvm::function_ref<void(Val)> body) {
    forRange(begin, end, 1, body);
  }
  /// `condition` must not assign a variable.
  void whileLoop(llvm::function_ref<Val()> condition, Body body);
  /// A constant condition emits only its branch.
  void ifThen(Val condition, Body onTrue, Body onFalse = nullptr);
  /// `compute()` where the condition holds, without running it elsewhere.
  Val guarded(Val condition, llvm::function_ref<mlir::Value()> compute, mlir::Value otherwise);
  /// The first number in [begin, end) for which `isBefore` is false, or `end`.
  Val partitionPoint(Val begin, Val end, llvm::function_ref<Val(Val)> isBefore);
  /// Runs `body(worker)` on threads. It must not assign an outer variable.
  void parallel(Val workers, llvm::function_ref<void(Val)> body);

private:
  friend class Variable;
  class Region;

  mlir::ModuleOp module_;
  mlir::Block *constantBlock_, *stackBlock_;
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Type>, mlir::Value> constants_;
  /// Each variable's current value; null once the variable is gone.
  llvm::SmallVector<mlir::Value> variables_;
};

/// How many of the buffer's elements a cache line holds.
int64_t elementsPerLine(mlir::Value buffer);
/// One for a scalar.
int64_t laneCount(mlir::Value value);

} // namespace tenuis
