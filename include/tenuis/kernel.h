// Expressions in index notation.
#pragma once

#include "tenuis/tensor.h"

#include <map>

#pragma GCC visibility push(default)

namespace tenuis {

using Operands = std::map<std::string, Tensor>;

struct Options {
  /// The result's. For several results, see `Kernel::with_formats`.
  Format format{};
  /// The sizes of indices that no operand gives.
  std::map<std::string, int64_t> sizes{};
  /// Whether a product may be distributed over a sum, which changes rounding.
  bool distribute = true;
};

/// A handle to an expression, which is compiled for each new kind of operands. Several threads may
/// call it at once.
class Kernel {
public:
  [[nodiscard]] Tensor operator()(const Operands &operands) const;
  /// `out` may be an operand. A sparse one keeps its pattern, and an entry outside it is an error.
  void operator()(const Operands &operands, const Tensor &out) const;
  /// Every result, in the order of `return`. `out` is empty, or has for each result nothing or the
  /// tensor to write it into, which is then also what is returned.
  std::vector<Tensor> results(const Operands &operands,
                              const std::vector<std::optional<Tensor>> &out = {}) const;
  /// The same expression with a format for each result.
  [[nodiscard]] Kernel with_formats(const std::vector<Format> &formats) const;
  /// The kernel whose results are the gradients of these operands. It takes this one's operands,
  /// and for each result `y` its cotangent `d_y`.
  [[nodiscard]] Kernel vjp(const std::vector<std::string> &operands) const;
  /// Compiles for such operands, and gives the plan in words.
  [[nodiscard]] std::string explain(const Operands &operands) const;

private:
  friend detail::Access;
  friend Kernel compile(const std::string &expression, const Options &options);
  struct State;

  explicit Kernel(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  [[nodiscard]] const State &state() const;

  std::shared_ptr<const State> state_;
};

/// Takes index notation. Recent kernels are remembered, so repeating a call compiles nothing.
[[nodiscard]] Kernel compile(const std::string &expression, const Options &options = {});

[[nodiscard]] Tensor evaluate(const std::string &expression, const Operands &operands,
                              const Options &options = {});
void evaluate(const std::string &expression, const Operands &operands, const Tensor &out,
              const Options &options = {});

/// Takes NumPy's subscripts, such as `ij,jk->ik`.
[[nodiscard]] Tensor einsum(const std::string &subscripts, const std::vector<Tensor> &operands,
                            const Options &options = {});
void einsum(const std::string &subscripts, const std::vector<Tensor> &operands, const Tensor &out,
            const Options &options = {});

/// For each thread that calls Tenuis, and no other library. Zero restores OpenMP's choice.
void set_num_threads(int count);

} // namespace tenuis

#pragma GCC visibility pop
