// Operators and functions on tensors. They follow NumPy: shapes broadcast, and `*` is elementwise.
#pragma once

#include "tenuis/tensor.h"

#include <array>
#include <tuple>

#pragma GCC visibility push(default)

namespace tenuis {

/// A formula that is not yet computed. When its value is asked for, all of it is compiled as one
/// program. It keeps its tensors alive, and reads their values only then. Copies are cheap.
class Expression {
public:
  Expression(const Tensor &tensor);
  template <Element T>
  Expression(T number) : Expression(Tensor(number)) {}

  [[nodiscard]] const Shape &shape() const;

  // Each of these computes it anew.
  operator Tensor() const { return eval(); }
  [[nodiscard]] Tensor eval(const Format &format = {}) const;
  template <Element T = double>
  [[nodiscard]] T item() const {
    return eval().item<T>();
  }
  friend std::ostream &operator<<(std::ostream &stream, const Expression &expression) {
    return stream << expression.eval();
  }

  /// The program in index notation, and its plan in words.
  [[nodiscard]] std::string explain() const;

private:
  friend detail::Access;
  struct Node;

  explicit Expression(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

/// A result for `eval`, which `into` makes of an expression and a tensor to hold it.
struct Output {
  Expression value;
  std::optional<Tensor> out{};
};

/// For `eval`, which then writes the value into the memory of `out`. That may be an operand. A
/// sparse one keeps its pattern, and an entry outside it is an error.
[[nodiscard]] inline Output into(const Tensor &out, const Expression &value) {
  return {value, out};
}

namespace detail {

std::vector<Tensor> evalTogether(std::span<const Output> outputs);
/// `function` is one of the notation's.
Expression applied(const char *function, std::initializer_list<Expression> operands);
Expression reduced(const char *reduction, const Expression &x,
                   const std::optional<std::vector<int>> &axes);

} // namespace detail

/// Computes expressions and `into`s as one program, in which all read the operands' old values. It
/// gives a tuple of tensors: `auto [q, s] = eval(product, dot(p, product))`.
template <typename... Results>
auto eval(const Results &...results) {
  std::vector<Tensor> tensors = detail::evalTogether(std::array{Output{results}...});
  auto next = tensors.begin();
  return std::tuple{(static_cast<void>(results), std::move(*next++))...};
}

#define TENUIS_UNARY(name, function)                                                               \
  [[nodiscard]] inline Expression name(const Expression &x) {                                      \
    return detail::applied(#function, {x});                                                        \
  }
#define TENUIS_BINARY(name, function)                                                              \
  [[nodiscard]] inline Expression name(const Expression &x, const Expression &y) {                 \
    return detail::applied(#function, {x, y});                                                     \
  }
// Over all axes, one, or several. Absent entries count, and negative axes count from the end.
#define TENUIS_REDUCTION(name)                                                                     \
  [[nodiscard]] inline Expression name(const Expression &x) {                                      \
    return detail::reduced(#name, x, std::nullopt);                                                \
  }                                                                                                \
  [[nodiscard]] inline Expression name(const Expression &x, int axis) {                            \
    return detail::reduced(#name, x, std::vector{axis});                                           \
  }                                                                                                \
  [[nodiscard]] inline Expression name(const Expression &x, std::initializer_list<int> axes) {     \
    return detail::reduced(#name, x, std::vector(axes));                                           \
  }

TENUIS_BINARY(operator+, add)
TENUIS_BINARY(operator-, subtract)
TENUIS_BINARY(operator*, multiply)
TENUIS_BINARY(operator/, divide)
TENUIS_BINARY(operator%, remainder)
TENUIS_BINARY(operator&, bitwise_and)
TENUIS_BINARY(operator|, bitwise_or)
TENUIS_BINARY(operator^, bitwise_xor)
TENUIS_BINARY(operator<, less)
TENUIS_BINARY(operator<=, less_equal)
TENUIS_BINARY(operator>, greater)
TENUIS_BINARY(operator>=, greater_equal)
TENUIS_BINARY(operator==, equal)
TENUIS_BINARY(operator!=, not_equal)
TENUIS_BINARY(pow, power)
TENUIS_BINARY(minimum, minimum)
TENUIS_BINARY(maximum, maximum)
TENUIS_BINARY(hypot, hypot)
TENUIS_BINARY(atan2, arctan2)

TENUIS_UNARY(operator-, negative)
TENUIS_UNARY(operator~, invert)
TENUIS_UNARY(operator!, logical_not)
TENUIS_UNARY(abs, abs)
TENUIS_UNARY(sign, sign)
TENUIS_UNARY(square, square)
TENUIS_UNARY(sqrt, sqrt)
TENUIS_UNARY(cbrt, cbrt)
TENUIS_UNARY(exp, exp)
TENUIS_UNARY(exp2, exp2)
TENUIS_UNARY(expm1, expm1)
TENUIS_UNARY(log, log)
TENUIS_UNARY(log2, log2)
TENUIS_UNARY(log10, log10)
TENUIS_UNARY(log1p, log1p)
TENUIS_UNARY(erf, erf)
TENUIS_UNARY(sin, sin)
TENUIS_UNARY(cos, cos)
TENUIS_UNARY(tan, tan)
TENUIS_UNARY(sinh, sinh)
TENUIS_UNARY(cosh, cosh)
TENUIS_UNARY(tanh, tanh)
TENUIS_UNARY(floor, floor)
TENUIS_UNARY(ceil, ceil)
TENUIS_UNARY(trunc, trunc)
TENUIS_UNARY(rint, rint)
TENUIS_UNARY(conj, conj)
TENUIS_UNARY(real, real)
TENUIS_UNARY(imag, imag)
TENUIS_UNARY(isnan, isnan)
TENUIS_UNARY(isinf, isinf)
TENUIS_UNARY(isfinite, isfinite)
TENUIS_UNARY(asin, arcsin)
TENUIS_UNARY(acos, arccos)
TENUIS_UNARY(atan, arctan)

TENUIS_REDUCTION(sum)
TENUIS_REDUCTION(prod)
TENUIS_REDUCTION(mean)
TENUIS_REDUCTION(min)
TENUIS_REDUCTION(max)
TENUIS_REDUCTION(any)
TENUIS_REDUCTION(all)

#undef TENUIS_UNARY
#undef TENUIS_BINARY
#undef TENUIS_REDUCTION

/// The place of the first greatest or least element along an axis.
[[nodiscard]] inline Expression argmax(const Expression &x, int axis) {
  return detail::reduced("argmax", x, std::vector{axis});
}
[[nodiscard]] inline Expression argmin(const Expression &x, int axis) {
  return detail::reduced("argmin", x, std::vector{axis});
}

[[nodiscard]] inline Expression where(const Expression &condition, const Expression &x,
                                      const Expression &y) {
  return detail::applied("where", {condition, x, y});
}
/// The entries of `x` for which the condition holds. All others are absent.
[[nodiscard]] Expression keep(const Expression &condition, const Expression &x);
[[nodiscard]] Expression astype(const Expression &x, DType dtype);

/// The product of matrices or vectors, or of stacks of matrices.
[[nodiscard]] Expression matmul(const Expression &left, const Expression &right);
/// The same for vectors and matrices. Neither is conjugated.
[[nodiscard]] Expression dot(const Expression &left, const Expression &right);
/// The root of the sum of all squared magnitudes.
[[nodiscard]] Expression norm(const Expression &x);
/// Without `axes`, the dimensions are reversed.
[[nodiscard]] Expression transpose(const Expression &x, std::vector<int> axes = {});
/// With a new axis of size 1 there, so that a vector can broadcast along rows.
[[nodiscard]] Expression expand_dims(const Expression &x, int axis);

// These make `x` a new tensor, as Python's do. Its copies keep the old one.
inline Tensor &operator+=(Tensor &x, const Expression &y) { return x = x + y; }
inline Tensor &operator-=(Tensor &x, const Expression &y) { return x = x - y; }
inline Tensor &operator*=(Tensor &x, const Expression &y) { return x = x * y; }
inline Tensor &operator/=(Tensor &x, const Expression &y) { return x = x / y; }

} // namespace tenuis

#pragma GCC visibility pop
