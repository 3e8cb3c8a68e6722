#include "runtime/Worker.h"

#include "format/Limits.h"
#include "runtime/OpenMp.h"

#include <array>
#include <dlfcn.h>
#include <linux/futex.h>
#include <memory>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace tenuis {
namespace {

using namespace std::chrono_literals;

/// Waking costs tens of microseconds, so an idle worker spins first. On a shared core that would
/// use up its turn, and hold up the other thread.
constexpr auto spinWhenAlone = 300us, spinWhenCrowded = 20us;
constexpr auto crowdedFor = 100ms;
/// A caller that waits looks so often whether the worker runs, and so many times.
constexpr auto lookEvery = 30us;
constexpr int mostLooks = 32;

constexpr size_t stackBytes = size_t{2} << 20;

constinit std::array<Worker, maxThreads> workers;

/// A forked child has none of its parent's threads.
[[maybe_unused]] const int resetsInChild = pthread_atfork(nullptr, nullptr, [] {
  for (Worker &worker : workers)
    std::construct_at(&worker);
});

/// Under a limit on the address space, stacks must leave room for the work itself.
bool hasRoomForStack() {
  constexpr size_t bytes = 16 * stackBytes;
  void *trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

/// Workers never end, so their code must not be unloaded.
void keepLibraryLoaded() {
  if (Dl_info library; dladdr(&workers, &library))
    dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

int64_t nanosecondsRunBy(pthread_t thread) {
  timespec used{};
  if (clockid_t clock{}; pthread_getcpuclockid(thread, &clock) == 0)
    clock_gettime(clock, &used);
  return used.tv_sec * 1'000'000'000 + used.tv_nsec;
}

} // namespace

Worker *Worker::offer(int number, Job job) {
  Worker &worker = workers[number];
  if (worker.isHired_.exchange(true))
    return nullptr;
  if (!worker.isStarted_ && !worker.start()) {
    worker.isHired_ = false;
    return nullptr;
  }
  worker.job_ = job;
  worker.callersCore_.store(sched_getcpu(), std::memory_order_relaxed);
  worker.announce(State::Offered);
  return &worker;
}

bool Worker::withdraw() {
  State offered = State::Offered;
  if (!state_.compare_exchange_strong(offered, State::Idle))
    return false;
  isHired_ = false;
  return true;
}

void Worker::await() {
  int64_t run = -1;
  for (int look = 0; look < mostLooks && !spinWhile(State::Working, lookEvery); ++look)
    if (int64_t before = std::exchange(run, nanosecondsRunBy(thread_)); run == before) {
      lendCore();
      break;
    }
  sleepWhile(State::Working);
  isHired_ = false;
}

bool Worker::start() {
  if (!hasRoomForStack())
    return false;
  keepLibraryLoaded();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  auto serving = [](void *worker) -> void * { static_cast<Worker *>(worker)->serve(); };
  isStarted_ = pthread_create(&thread_, &attributes, serving, this) == 0;
  pthread_attr_destroy(&attributes);
  return isStarted_;
}

void Worker::serve() {
  pthread_setname_np(pthread_self(), "tenuis");
  cpu_set_t processors = usableProcessors();
  sched_setaffinity(0, sizeof processors, &processors);
  while (true) {
    bool isCrowded = Clock::now() < crowdedAt_.load() + crowdedFor;
    if (!spinWhile(State::Idle, isCrowded ? spinWhenCrowded : spinWhenAlone))
      sleepWhile(State::Idle);
    leaveCallersCore();
    if (State offered = State::Offered; state_.compare_exchange_strong(offered, State::Working)) {
      job_.run(job_.context, job_.seat);
      announce(State::Idle);
    }
  }
}

/// If no core is idle, Linux may wake a thread on that of its waker, where it is no help.
void Worker::leaveCallersCore() {
  if (int core = callersCore_.load(std::memory_order_relaxed); core == sched_getcpu())
    move(pthread_self(), [&](cpu_set_t &processors) { CPU_CLR(core, &processors); });
}

void Worker::lendCore() {
  move(thread_, [](cpu_set_t &processors) {
    CPU_ZERO(&processors);
    CPU_SET(sched_getcpu(), &processors);
  });
}

template <typename Choose>
void Worker::move(pthread_t thread, Choose choose) {
  crowdedAt_ = Clock::now();
  cpu_set_t before;
  if (pthread_getaffinity_np(thread, sizeof before, &before) != 0)
    return;
  cpu_set_t chosen = before;
  choose(chosen);
  if (pthread_setaffinity_np(thread, sizeof chosen, &chosen) == 0)
    pthread_setaffinity_np(thread, sizeof before, &before);
}

// A condition variable has a lock, which a thread without a core might hold. So this is a bare
// futex.

void Worker::announce(State state) {
  state_ = state;
  if (sleepers_ > 0)
    syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

bool Worker::spinWhile(State state, Clock::duration patience) const {
  Clock::time_point end = Clock::now() + patience;
  for (; state_ == state; relax())
    if (Clock::now() > end)
      return false;
  return true;
}

void Worker::sleepWhile(State state) {
  if (state_ != state)
    return;
  ++sleepers_;
  while (state_ == state)
    syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, state, nullptr);
  --sleepers_;
}

} // namespace tenuis
