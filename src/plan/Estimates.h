// How many points a kernel visits. The algebra and the planner both count by these rules, which
// take entries to lie at random.
#pragma once

#include "plan/NestModel.h"

namespace tenuis {

/// The chance that a group of `points` points holds an entry, if each does with chance `density`.
/// For the points of a row, it is the share of rows that a loop over the stored ones visits.
double chanceOfEntry(double density, double points);

/// An estimate as an integer. A product of sizes can exceed 64 bits, so it is capped.
inline int64_t asCount(double estimate) { return static_cast<int64_t>(std::min(estimate, 0x1p62)); }

/// A kernel's sizes, whatever the order of its loops.
class Estimates {
public:
  explicit Estimates(ir::KernelOp kernel);

  [[nodiscard]] double size(unsigned index) const { return sizes_[index]; }
  /// The share of points at which a formula over the kernel's inputs holds.
  [[nodiscard]] double density(const Formula &formula) const;
  /// Whether any of several cursors alone makes the formula hold, so that a loop must merge them.
  [[nodiscard]] bool isUnion(const Formula &formula) const;
  /// How many terms the kernel computes.
  [[nodiscard]] double terms() const;
  [[nodiscard]] double resultEntries() const;

private:
  [[nodiscard]] double densityOfOperands(const Formula &formula) const;

  NestModel model_;
  std::vector<double> sizes_;
};

} // namespace tenuis
