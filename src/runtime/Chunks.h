// Splitting a range of work among threads, and a thread's part into pieces that stay in cache.
#pragma once

#include "runtime/Interrupt.h"
#include "runtime/Paths.h"
#include "runtime/Threads.h"
#include "runtime/Thresholds.h"

#include <algorithm>

namespace tenuis {

/// Equal parts of `[0, total)`: one a thread, or fewer where a part would not repay its start.
class Chunks {
public:
  /// `work` is the number of elements touched in all, if that is not `total`.
  explicit Chunks(int64_t total, int64_t work = 0) : total_(total) {
    int64_t most = std::min(total, std::max(total, work) / thresholds.entriesPerThread);
    count_ = most > 1 ? std::min<int64_t>(most, threadCount()) : 1;
    notePath(Path::ThreadedConversion, count_ > 1);
  }

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] int64_t first(int64_t chunk) const {
    return total_ / count_ * chunk + std::min(chunk, total_ % count_);
  }

  /// Runs `task(chunk, first, end)` for each part.
  void run(const std::function<void(int64_t, int64_t, int64_t)> &task) const {
    runTasks(count_, [&](int64_t chunk) { task(chunk, first(chunk), first(chunk + 1)); });
  }

  /// Runs `step(first, end)` on each part a stretch at a time, so that it can be interrupted.
  void runInSteps(const std::function<void(int64_t, int64_t)> &step) const {
    run([&](int64_t, int64_t first, int64_t end) { forEachStep(first, end, step); });
  }

private:
  int64_t total_, count_;
};

/// Entries are handled a strip at a time and within it a column at a time, so that each loop is
/// compiled for one width only, and what passes between the loops stays in the first-level cache.
inline constexpr int64_t stripLength = 1024;

/// Calls `visit(first, length)` for each strip of `[first, end)`.
template <typename Visit>
void forEachStrip(int64_t first, int64_t end, Visit visit) {
  for (; first < end; first += stripLength) {
    stopIfInterrupted();
    visit(first, std::min(stripLength, end - first));
  }
}

} // namespace tenuis
