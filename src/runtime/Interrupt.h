// Ctrl-C, for a host that lives on after it. Without a watch, nothing here has any effect.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <exception>
#include <span>

namespace tenuis {

/// Not an `Error`, so that nothing takes it for a failure to explain or to work around.
struct Interrupted : std::exception {
  [[nodiscard]] const char *what() const noexcept override { return "interrupted"; }
};

/// While it lives, SIGINT makes this thread's work, and its tasks, throw `Interrupted`. The host's
/// handler gets the signal when the watch ends. A process has at most one watch at a time.
class InterruptWatch {
public:
  /// Sets `hasFired` when it ends, if the signal came.
  explicit InterruptWatch(bool &hasFired);
  InterruptWatch(const InterruptWatch &) = delete;
  InterruptWatch &operator=(const InterruptWatch &) = delete;
  ~InterruptWatch();

private:
  bool &hasFired_;
  struct sigaction hostAction_{};
};

/// Says, while it lives, whether a watch stops what this thread does.
class Interruptible {
public:
  explicit Interruptible(bool isWatched);
  /// For the thread with this number in a team that works for another.
  Interruptible(bool isWatched, int threadNumber);
  Interruptible(const Interruptible &) = delete;
  Interruptible &operator=(const Interruptible &) = delete;
  ~Interruptible();

private:
  bool wasWatched_;
};

bool isInterruptible();

namespace detail {
enum class WatchState : char { Idle, Watching, Firing, Fired };
extern std::atomic<WatchState> watchState;
} // namespace detail

inline bool isInterrupted() {
  return detail::watchState.load(std::memory_order_relaxed) >= detail::WatchState::Firing &&
         isInterruptible();
}

/// Long loops call this every so often. It costs one load.
inline void stopIfInterrupted() {
  if (isInterrupted()) [[unlikely]]
    throw Interrupted();
}

/// Covers `[first, end)` with calls of `step(first, end)`, between which it can be interrupted.
template <typename Step>
[[gnu::always_inline]] inline void forEachStep(int64_t first, int64_t end, const Step &step) {
  constexpr int64_t stepLength = int64_t{1} << 21;
  for (int64_t next = 0; first < end; first = next) {
    stopIfInterrupted();
    next = first + std::min(stepLength, end - first);
    step(first, next);
  }
}

/// While it lives, the watch of this thread, if it has one, may abandon these instructions.
class AbandonableCode {
public:
  explicit AbandonableCode(std::span<const std::byte> instructions);
  AbandonableCode(const AbandonableCode &) = delete;
  AbandonableCode &operator=(const AbandonableCode &) = delete;
  ~AbandonableCode();
};

/// Calls `start(context)`, which calls generated code. An interrupt abandons an `AbandonableCode`
/// wherever it is, so `start` must have nothing to destroy.
void runAbandonably(void (*start)(void *), void *context);

} // namespace tenuis
