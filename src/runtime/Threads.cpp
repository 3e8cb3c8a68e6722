#include "runtime/Threads.h"

#include "format/Fail.h"
#include "format/Limits.h"
#include "runtime/ControlGroups.h"
#include "runtime/Interrupt.h"
#include "runtime/ThreadStart.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <exception>
#include <link.h>
#include <mutex>
#include <pthread.h>
#include <string_view>
#include <tuple>
#include <utility>

namespace tenuis {
namespace {

/// The last count that was set, and how many times one has been.
std::atomic<int> requestedThreads = 0, requests = 0;
/// A forked child has none of its parent's threads, and some OpenMP libraries would wait for them.
std::atomic<bool> isForkedChild = false;

/// The entry points that LLVM's, Intel's and GNU's OpenMP libraries all export.
struct OpenMp {
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags) = nullptr;
  int (*maxThreads)() = nullptr;
  void (*setMaxThreads)(int) = nullptr;
  int (*teamSize)() = nullptr;
  int (*threadNumber)() = nullptr;
  int (*processors)() = nullptr;
  /// OpenMP's count where nobody has chosen one, or zero, and what the CPU quota leaves of it.
  int unchosenCount = 0, countWithinQuota = 0;
};

/// Whether the text is a list of positive numbers, such as `8` or `4,2`.
bool isListOfCounts(const char *text) {
  std::istringstream words(text);
  for (int count = 0; words >> count && count > 0;)
    if (char separator = 0; !(words >> separator) || separator != ',')
      return !words;
  return false;
}

std::string loadedOpenMpPath() {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *found) {
        std::string_view name = library->dlpi_name;
        name.remove_prefix(name.rfind('/') + 1);
        if (!name.starts_with("libomp.") && !name.starts_with("libomp-") &&
            !name.starts_with("libiomp5") && !name.starts_with("libgomp"))
          return 0;
        *static_cast<std::string *>(found) = library->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

/// The host's library comes first, so that both use the same threads. Ours is GNU's: LLVM's and
/// Intel's abort the process when they meet a second copy, or a malformed variable.
OpenMp bindOpenMp() {
  const char *variable = std::getenv("OMP_NUM_THREADS");
  bool isChosen = variable && isListOfCounts(variable);
  std::string loaded = variable && !isChosen ? "" : loadedOpenMpPath();
  size_t quota = processorQuota().value_or(maxThreads);
  pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
  for (const char *name : std::array{loaded.c_str(), "libgomp.so.1"}) {
    void *library = *name ? dlopen(name, RTLD_NOW) : nullptr;
    if (!library)
      continue;
    OpenMp api;
    auto bind = [&]<typename Function>(Function &function, const char *symbol) {
      function = reinterpret_cast<Function>(dlsym(library, symbol));
      return function != nullptr;
    };
    if (bind(api.parallel, "GOMP_parallel") && bind(api.maxThreads, "omp_get_max_threads") &&
        bind(api.setMaxThreads, "omp_set_num_threads") &&
        bind(api.teamSize, "omp_get_num_threads") && bind(api.threadNumber, "omp_get_thread_num") &&
        bind(api.processors, "omp_get_num_procs")) {
      api.unchosenCount = isChosen ? 0 : api.processors();
      api.countWithinQuota = static_cast<int>(std::min<size_t>(api.unchosenCount, quota));
      return api;
    }
  }
  return {};
}

const OpenMp &openMp() {
  static const OpenMp api = bindOpenMp();
  return api;
}

/// How many threads can work for this one. OpenMP keeps those of its last team, and no more.
int affordableTeam(int wanted) {
  thread_local int lastTeam = 1;
  if (wanted > lastTeam)
    wanted = lastTeam + startableThreads(wanted - lastTeam);
  return lastTeam = wanted;
}

struct Team {
  int64_t count;
  const std::function<void(int64_t)> &task;
  bool isWatched = isInterruptible();
  std::mutex mutex{};
  int64_t failedTask = 0;
  std::exception_ptr failure{};
  /// OpenMP orders the start and the end of the work already; this shows it to ThreadSanitizer.
  std::atomic<int> handovers = 0;

  void work() {
    std::ignore = handovers.load();
    Interruptible likeCaller(isWatched, openMp().threadNumber());
    runOwnTasks();
    ++handovers;
  }

  /// Each thread keeps the same tasks from call to call, and so their data in its cache.
  void runOwnTasks() {
    int64_t step = openMp().teamSize();
    for (int64_t index = openMp().threadNumber(); index < count; index += step) {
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
  const OpenMp &api = openMp();
  if (!api.parallel)
    return std::max(requestedThreads.load(), 1);
  // OpenMP keeps a count for each thread, which hosts and `threadpoolctl` may also read and set.
  thread_local int requestsSeen = 0, ownChoice = api.maxThreads();
  if (int made = requests; std::exchange(requestsSeen, made) != made)
    api.setMaxThreads(requestedThreads ? requestedThreads.load() : ownChoice);
  int count = api.maxThreads();
  if (count == api.unchosenCount && requestedThreads == 0)
    count = api.countWithinQuota;
  return std::clamp(count, 1, maxThreads);
}

void setThreadCount(int count) {
  if (count < 0 || count > maxThreads)
    refuse("the number of threads must be from 0 to ", maxThreads, ", not ", count);
  requestedThreads = count;
  ++requests;
  threadCount();
}

int setThreadCountHere(int count) {
  int before = threadCount();
  if (openMp().parallel)
    openMp().setMaxThreads(count);
  return before;
}

void runTasks(int64_t count, const std::function<void(int64_t)> &task) {
  int threads = count > 1 ? static_cast<int>(std::min<int64_t>(count, threadCount())) : 1;
  if (threads > 1)
    threads = openMp().parallel && !isForkedChild ? affordableTeam(threads) : 1;
  if (threads == 1) {
    for (int64_t index = 0; index < count; ++index)
      task(index);
    return;
  }
  Team team{count, task};
  ++team.handovers;
  openMp().parallel([](void *data) { static_cast<Team *>(data)->work(); }, &team,
                    static_cast<unsigned>(threads), 0);
  std::ignore = team.handovers.load();
  if (team.failure)
    std::rethrow_exception(team.failure);
}

} // namespace tenuis
