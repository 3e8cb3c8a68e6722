// Keeps sums accurate whose terms are added to elements in memory, as those of a column sum are.
//
// An element that has grown large rounds each further term badly. So at random steps the loops show
// the elements that the step has touched. One that is shown again and again is a long sum, and its
// value is moved to a total on the side, which leaves it small. Short sums cost almost nothing.
#pragma once

#include "runtime/Buffer.h"

#include <random>
#include <vector>

namespace tenuis {

/// For one thread. What it does depends only on the calls since the last `putBack`.
class ScatteredSums {
public:
  /// The buffer has `size` elements of `parts` floats or doubles each. Runs of elements that are
  /// shown mostly start `stride` apart.
  ScatteredSums(int64_t size, int64_t stride, int64_t parts, size_t partBytes, int64_t interval);

  /// After how many steps elements are to be shown again: `interval` on average.
  int64_t nextWait() { return 1 + static_cast<int64_t>(random_()) % (2 * interval_ - 1); }
  void show(void *buffer, int64_t position, int64_t count) noexcept;
  /// Adds the totals to their elements. Throws if memory ran out for one.
  void putBack(void *buffer);

private:
  /// Adjacent parts whose totals start at `firstTotal`, and the slot's next run plus `firstRun`.
  struct Run {
    int64_t firstPart, parts;
    size_t firstTotal;
    uint32_t next;
  };

  const Run &runAt(uint32_t &slot, int64_t firstPart, int64_t parts);
  template <typename Visit>
  void withParts(void *buffer, const Run &run, Visit visit);

  int strideBits_;
  int64_t parts_;
  size_t partBytes_;
  int64_t interval_;
  std::minstd_rand random_;
  /// How often the elements were shown, or from `firstRun` on, the number of a run.
  Buffer slots_;
  /// Once this many are listed, clearing them all is about as quick.
  size_t mostListed_;
  std::vector<int64_t> usedSlots_;
  std::vector<Run> runs_;
  std::vector<double> totals_;
  bool isOutOfMemory_ = false;
};

} // namespace tenuis
