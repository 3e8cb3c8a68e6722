// Threads that help whoever calls, if they get a core in time.
//
// OpenMP waits at a barrier for every thread of a team, even one that another program has pushed
// off its core. Work-stealing libraries do not, but still wait for one that loses its core in the
// middle of a task. Beside NumPy's BLAS, whose idle threads spin, that is the usual case.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <pthread.h>

namespace tenuis {

class alignas(64) Worker {
public:
  struct Job {
    void (*run)(void *context, int seat) noexcept;
    void *context;
    int seat;
  };

  /// Offers the job to the worker with this number, which is started if need be. Null if that
  /// worker serves another caller, or cannot be started.
  static Worker *offer(int number, Job job);
  /// Ends the offer, unless the worker has taken it.
  [[nodiscard]] bool withdraw();
  /// Ends an offer that was taken, by waiting until the job is done.
  void await();

private:
  using Clock = std::chrono::steady_clock;
  enum class State : uint32_t { Idle, Offered, Working };

  bool start();
  [[noreturn]] void serve();
  void leaveCallersCore();
  void lendCore();
  /// Moves the thread to one of the processors, and then lets it run wherever it could before.
  template <typename Choose>
  void move(pthread_t thread, Choose choose);

  void announce(State state);
  [[nodiscard]] bool spinWhile(State state, Clock::duration patience) const;
  void sleepWhile(State state);

  std::atomic<State> state_ = State::Idle;
  std::atomic<int> sleepers_ = 0, callersCore_ = -1;
  /// The caller that sets this owns the three below.
  std::atomic<bool> isHired_ = false;
  bool isStarted_ = false;
  pthread_t thread_{};
  Job job_{};
  /// When it last had to share a core.
  std::atomic<Clock::time_point> crowdedAt_{};
};

} // namespace tenuis
