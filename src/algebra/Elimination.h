// The order in which the indices of a product are summed away.
//
// Points are counted as the planner counts them, by `plan/Estimates.h`. The planner itself cannot
// set the prices: these kernels and their formats do not exist yet, and thousands may be compared.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tenuis {

/// All that the search knows of a factor. Sets of indices are bit masks.
struct FactorShape {
  uint64_t indices;
  /// The share of its points at which it is present.
  double density;
  /// It is sparse, and its absent elements make the whole product absent.
  bool mayBeAbsent = false;
  /// The share of its points at which it differs from a fill, which need not annihilate.
  double unlikeFill = 1;
  /// Finding its entries takes a merge of several operands.
  bool isMerged = false;
};

/// Multiplies some factors and sums the indices that no other has. They are removed from the list,
/// and the temporary is added at its end.
struct Contraction {
  std::vector<unsigned> factors;
  uint64_t summed;
};

struct Elimination {
  /// What is left after them is one last kernel.
  std::vector<Contraction> steps;
  double cost = 0;
};

/// The cost of one kernel over all the factors, whose result has the indices in `kept`.
double fusedCost(std::span<const FactorShape> factors, uint64_t kept,
                 std::span<const double> sizes);

/// Tries every order of a few indices, and is greedy beyond that. With `keepsPattern`, no sparse
/// factor is summed to a scalar, which could not tell whether it had any term.
Elimination cheapestElimination(std::span<const FactorShape> factors, uint64_t kept,
                                std::span<const double> sizes, bool keepsPattern);

} // namespace tenuis
