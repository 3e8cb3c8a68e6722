#include "runtime/Threads.h"

#include "format/Fail.h"
#include "format/Limits.h"
#include "runtime/ControlGroups.h"
#include "runtime/Interrupt.h"
#include "runtime/OpenMp.h"
#include "runtime/Worker.h"

#include <algorithm>
#include <cfenv>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace tenuis {
namespace {

/// The last count that was set, and how many times one has been.
std::atomic<int> requestedThreads = 0, requests = 0;

/// A count that holds in this thread for as long as OpenMP's is what it was then.
struct Request {
  int number = 0, count = 0;
  std::optional<int> ofOpenMp;
};

Request &requestHere() {
  thread_local Request request;
  if (int made = requests; request.number != made)
    request = {made, requestedThreads, openMpThreadCount()};
  return request;
}

int processorsWithinQuota() {
  cpu_set_t processors = usableProcessors();
  return static_cast<int>(
      std::min<size_t>(CPU_COUNT(&processors), processorQuota().value_or(maxThreads)));
}

/// A seat has the same tasks from call to call, and mostly the same thread, with their data in its
/// cache.
struct Team {
  int64_t count;
  int seats;
  const std::function<void(int64_t)> &task;
  bool isWatched = isInterruptible();
  /// With the caller's rounding, a task gives the same bits on any thread.
  std::fenv_t arithmetic{};
  std::mutex mutex{};
  int64_t failedTask = 0;
  std::exception_ptr failure{};

  static void help(void *context, int seat) noexcept {
    Team &team = *static_cast<Team *>(context);
    std::fesetenv(&team.arithmetic);
    Interruptible likeCaller(team.isWatched, seat);
    team.runSeat(seat);
  }

  void runSeat(int seat) noexcept {
    for (int64_t index = seat; index < count; index += seats) {
      try {
        task(index);
      } catch (...) {
        std::scoped_lock lock(mutex);
        if (!failure || index < failedTask) {
          failedTask = index;
          failure = std::current_exception();
        }
        return;
      }
    }
  }
};

} // namespace

int threadCount() {
  static const int unchosenCount = processorsWithinQuota();
  const Request &request = requestHere();
  std::optional<int> ofOpenMp = openMpThreadCount();
  bool holds = request.count > 0 && (!ofOpenMp || ofOpenMp == request.ofOpenMp);
  return std::clamp(holds ? request.count : ofOpenMp.value_or(unchosenCount), 1, maxThreads);
}

void setThreadCount(int count) {
  if (count < 0 || count > maxThreads)
    refuse("the number of threads must be from 0 to ", maxThreads, ", not ", count);
  requestedThreads = count;
  ++requests;
  requestHere();
}

int setThreadCountHere(int count) {
  Request &request = requestHere();
  request.ofOpenMp = openMpThreadCount();
  return std::exchange(request.count, count);
}

void runTasks(int64_t count, const std::function<void(int64_t)> &task) {
  int seats = count > 1 ? static_cast<int>(std::min<int64_t>(count, threadCount())) : 1;
  if (seats == 1) {
    for (int64_t index = 0; index < count; ++index)
      task(index);
    return;
  }
  Team team{count, seats, task};
  std::fegetenv(&team.arithmetic);
  std::vector<Worker *> helpers(seats);
  for (int seat = 1; seat < seats; ++seat)
    helpers[seat] = Worker::offer(seat - 1, {Team::help, &team, seat});
  for (int seat = 0; seat < seats; ++seat)
    if (!helpers[seat] || helpers[seat]->withdraw()) {
      helpers[seat] = nullptr;
      team.runSeat(seat);
    }
  for (Worker *helper : helpers)
    if (helper)
      helper->await();
  if (team.failure)
    std::rethrow_exception(team.failure);
}

} // namespace tenuis
