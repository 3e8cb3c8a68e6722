#include "algebra/Elimination.h"

#include "plan/Costs.h"
#include "plan/Estimates.h"
#include "runtime/Thresholds.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenuis {

namespace {

template <typename Visit>
void forEachIndex(uint64_t indices, Visit visit) {
  for (; indices; indices &= indices - 1)
    visit(static_cast<unsigned>(std::countr_zero(indices)), indices & -indices);
}

double pointsIn(uint64_t indices, std::span<const double> sizes) {
  double points = 1;
  forEachIndex(indices, [&](unsigned index, uint64_t) { points *= sizes[index]; });
  return points;
}

uint64_t indicesIn(std::span<const FactorShape> factors) {
  uint64_t indices = 0;
  for (const FactorShape &factor : factors)
    indices |= factor.indices;
  return indices;
}

/// The chance that the factor has an entry under a random point of the `fixed` indices.
double chanceUnder(const FactorShape &factor, uint64_t fixed, std::span<const double> sizes) {
  return factor.indices & fixed
             ? chanceOfEntry(factor.density, pointsIn(factor.indices & ~fixed, sizes))
             : 1;
}

double densityOf(std::span<const FactorShape> factors) {
  double density = 1;
  for (const FactorShape &factor : factors)
    density *= factor.density;
  return density;
}

/// The cost if the terms that are not all alike can be visited, and the others counted.
double countingCost(std::span<const FactorShape> factors, uint64_t summed,
                    std::span<const double> sizes) {
  double share = 0;
  for (const FactorShape &factor : factors)
    share += factor.indices & summed ? factor.unlikeFill : 0;
  if (share > thresholds.densestWorthCounting ||
      std::ranges::any_of(factors, &FactorShape::mayBeAbsent))
    return INFINITY;
  return 3 * thresholds.kernelCost +
         2 * share * pointsIn(indicesIn(factors), sizes) * cost::sparseTerm;
}

/// A contraction, with its cost and the factors that are left after it.
struct Move {
  Contraction step;
  double cost;
  std::vector<FactorShape> rest;
  bool hidesPresence;
  /// Its absent terms would be counted, which a factor that is left would prevent.
  bool enablesCounting;
};

Move eliminate(uint64_t index, std::span<const FactorShape> factors, uint64_t kept,
               std::span<const double> sizes) {
  uint64_t reach = 0;
  for (const FactorShape &factor : factors)
    reach |= factor.indices & index ? factor.indices : 0;
  Move move{};
  std::vector<FactorShape> taken;
  for (unsigned number = 0; number < factors.size(); ++number) {
    const FactorShape &factor = factors[number];
    // A sparse factor over the same indices costs nothing more, and masks the others.
    bool isTaken = (factor.indices & index) || (factor.density < 1 && !(factor.indices & ~reach));
    (isTaken ? taken : move.rest).push_back(factor);
    if (isTaken)
      move.step.factors.push_back(number);
  }
  uint64_t left = reach & (kept | indicesIn(move.rest));
  move.step.summed = reach & ~left;
  double elements = pointsIn(left, sizes);
  bool isSparse = densityOf(taken) < 1;
  double density = chanceOfEntry(densityOf(taken), pointsIn(move.step.summed, sizes));
  move.hidesPresence = !left && std::ranges::any_of(taken, &FactorShape::mayBeAbsent);
  move.rest.push_back({left, density, std::ranges::any_of(taken, &FactorShape::mayBeAbsent)});
  double visiting = fusedCost(taken, left, sizes),
         counting = countingCost(taken, move.step.summed, sizes);
  move.enablesCounting = counting < visiting && move.rest.size() > 1 && (left & ~kept);
  move.cost =
      std::min(visiting, counting) +
      elements * density *
          (isSparse && std::popcount(left) > 1 ? cost::sparseTemporary : cost::denseTemporary);
  return move;
}

} // namespace

double fusedCost(std::span<const FactorShape> factors, uint64_t kept,
                 std::span<const double> sizes) {
  // Loops are added greedily: sparse ones first, and of those the one that leaves the fewest
  // points.
  double total = thresholds.kernelCost, visits = 1;
  for (const FactorShape &factor : factors)
    if (factor.isMerged && std::ranges::all_of(factors, [&](const FactorShape &other) {
          return &other == &factor || !other.mayBeAbsent;
        }))
      total += pointsIn(factor.indices, sizes) * factor.density * cost::mergedEntry;
  uint64_t fixed = 0, all = indicesIn(factors) | kept;
  while (fixed != all) {
    double fewest = INFINITY, steps = 0;
    uint64_t chosen = (all & ~fixed) & -(all & ~fixed);
    forEachIndex(all & ~fixed, [&](unsigned index, uint64_t bit) {
      double survivors = sizes[index], shortest = sizes[index];
      for (const FactorShape &factor : factors) {
        double share = chanceUnder(factor, fixed | bit, sizes) / chanceUnder(factor, fixed, sizes);
        survivors *= share;
        shortest = std::min(shortest, sizes[index] * share);
      }
      // A loop that no factor links to the outer ones multiplies their work.
      bool isLinked = !fixed || std::ranges::any_of(factors, [&](const FactorShape &factor) {
        return (factor.indices & bit) && (factor.indices & fixed) && factor.density < 1;
      });
      bool isSparse = std::ranges::any_of(factors, [&](const FactorShape &factor) {
        return (factor.indices & bit) && factor.density < 1;
      });
      double rank = survivors * (isSparse ? (isLinked ? 1 : 0x1p100) : 0x1p200);
      if (rank < fewest) {
        fewest = rank;
        chosen = bit;
        steps = isSparse ? shortest * cost::sparseTerm : shortest * cost::denseTerm;
      }
    });
    total += visits * steps;
    fixed |= chosen;
    visits = pointsIn(fixed, sizes);
    for (const FactorShape &factor : factors)
      visits *= chanceUnder(factor, fixed, sizes);
  }
  return total;
}

Elimination cheapestElimination(std::span<const FactorShape> factors, uint64_t kept,
                                std::span<const double> sizes, bool keepsPattern) {
  Elimination best{.cost = fusedCost(factors, kept, sizes)};
  uint64_t all = indicesIn(factors) | kept, summed = all & ~kept;
  std::vector<Move> moves;
  forEachIndex(summed, [&](unsigned, uint64_t index) {
    Move move = eliminate(index, factors, kept, sizes);
    // A step over every index is mostly the fused kernel again.
    if (((move.rest.back().indices | move.step.summed) != all || move.enablesCounting) &&
        !(keepsPattern && move.hidesPresence))
      moves.push_back(std::move(move));
  });
  std::ranges::sort(moves, {}, &Move::cost);
  int count = std::popcount(summed);
  moves.resize(std::min<size_t>(moves.size(), count <= 4 ? 4 : count <= 7 ? 2 : 1));
  for (Move &move : moves) {
    if (move.cost >= best.cost)
      break;
    Elimination rest = cheapestElimination(move.rest, kept, sizes, keepsPattern);
    rest.cost += move.cost;
    rest.steps.insert(rest.steps.begin(), std::move(move.step));
    if (rest.cost < best.cost)
      best = std::move(rest);
  }
  return best;
}

} // namespace tenuis
