// The runtime's loops test a flag. Generated code tests nothing, since a test would slow short rows
// down. It holds no lock and its `Call` owns its memory, so it can be left at any instruction: once
// SIGINT has come, a timer keeps signalling the threads at work, and one that is caught inside
// generated code jumps back to where it entered.

#include "runtime/Interrupt.h"

#include "format/Limits.h"

#include <array>
#include <cerrno>
#include <csetjmp>
#include <cstdint>
#include <ctime>
#include <pthread.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

namespace tenuis {

std::atomic<detail::WatchState> detail::watchState;

namespace {

using detail::watchState;
using detail::WatchState;

/// Ignored by default, so one that arrives late does no harm.
constexpr int nudge = SIGURG;
constexpr long nudgeNanoseconds = 50'000;

thread_local bool isWatchedHere = false;
/// Where this thread last entered generated code, if it is watched.
thread_local sigjmp_buf *entrance = nullptr;

/// The threads of the watched work by their number in the team, the first being the watch's own.
std::array<std::atomic<pid_t>, maxThreads> team;
timer_t timer;
bool hasTimer = false;
struct sigaction hostNudgeAction;

/// The addresses of the `AbandonableCode`. It has no end while there is none.
std::atomic<uintptr_t> codeBegin, codeEnd;

/// Asking for it is a system call, and a forked child gets other IDs.
thread_local pid_t ownId = 0;
[[maybe_unused]] const int forkHandler = pthread_atfork(nullptr, nullptr, [] { ownId = 0; });

void enlist(int threadNumber) {
  if (ownId == 0)
    ownId = static_cast<pid_t>(syscall(SYS_gettid));
  if (team[threadNumber].load(std::memory_order_relaxed) != ownId)
    team[threadNumber] = ownId;
}

[[noreturn]] void jumpToEntrance() { siglongjmp(*entrance, 1); }

/// The jump follows the handler's return, which restores the signal mask and the rounding mode.
void leaveIfInGeneratedCode(mcontext_t &registers) {
#if defined(__x86_64__)
  auto &instruction = registers.gregs[REG_RIP], &stack = registers.gregs[REG_RSP];
  constexpr int returnAddressBytes = 8;
#elif defined(__aarch64__)
  auto &instruction = registers.pc, &stack = registers.sp;
  constexpr int returnAddressBytes = 0;
#endif
  // Outside generated code, even reading a thread-local could deadlock.
  auto address = static_cast<uintptr_t>(instruction);
  if (address >= codeEnd || address < codeBegin || !entrance)
    return;
  stack = (stack & -16) - returnAddressBytes;
  instruction = reinterpret_cast<intptr_t>(&jumpToEntrance);
}

void scheduleNudge() {
  itimerspec once{.it_value = {.tv_nsec = nudgeNanoseconds}};
  timer_settime(timer, 0, &once, nullptr);
}

void onNudge(int, siginfo_t *cause, void *context) {
  int hostErrno = errno;
  if (cause->si_code == SI_TIMER) {
    for (size_t number = 1; number < team.size(); ++number)
      if (pid_t thread = team[number])
        syscall(SYS_tgkill, getpid(), thread, nudge);
    scheduleNudge();
  }
  leaveIfInGeneratedCode(static_cast<ucontext_t *>(context)->uc_mcontext);
  errno = hostErrno;
}

/// Without SA_RESTART, a nudge also ends a read that waits on a pipe.
void startNudging() {
  struct sigaction action{};
  action.sa_sigaction = onNudge;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(nudge, &action, &hostNudgeAction);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = nudge;
  event._sigev_un._tid = team[0];
  hasTimer = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0; // A plain system call.
  if (hasTimer)
    scheduleNudge();
}

void stopNudging() {
  if (hasTimer)
    timer_delete(timer);
  sigaction(nudge, &hostNudgeAction, nullptr);
}

/// Runs on any thread, so the watch may have ended meanwhile.
void onInterrupt(int) {
  int hostErrno = errno;
  if (WatchState seen = WatchState::Watching;
      watchState.compare_exchange_strong(seen, WatchState::Firing)) {
    startNudging();
    watchState = WatchState::Fired;
  } else if (seen == WatchState::Idle) {
    kill(getpid(), SIGINT);
  }
  errno = hostErrno;
}

/// If this thread takes the signal, the host's handler has run when this returns. A signal to the
/// whole process could go to a worker, and reach the handler only after the call has failed.
void signalHost() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (sigismember(&blocked, SIGINT))
    kill(getpid(), SIGINT);
  else
    pthread_kill(pthread_self(), SIGINT);
}

/// Gives the signal back to the host, and returns whether it came meanwhile.
bool endWatch(const struct sigaction &hostAction) {
  sigaction(SIGINT, &hostAction, nullptr);
  isWatchedHere = false;
  WatchState seen = WatchState::Watching;
  if (watchState.compare_exchange_strong(seen, WatchState::Idle))
    return false;
  while (watchState == WatchState::Firing) {
  }
  stopNudging();
  watchState = WatchState::Idle;
  signalHost();
  return true;
}

bool hasHandler(const struct sigaction &action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

} // namespace

InterruptWatch::InterruptWatch(bool &hasFired) : hasFired_(hasFired) {
  enlist(0);
  isWatchedHere = true;
  watchState = WatchState::Watching;
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGINT, &action, &hostAction_);
  // A signal that the host ignores, or lets end the process, stays so.
  if (!hasHandler(hostAction_))
    endWatch(hostAction_);
}

InterruptWatch::~InterruptWatch() { hasFired_ = hasHandler(hostAction_) && endWatch(hostAction_); }

Interruptible::Interruptible(bool isWatched)
    : wasWatched_(std::exchange(isWatchedHere, isWatched)) {}

Interruptible::Interruptible(bool isWatched, int threadNumber) : Interruptible(isWatched) {
  if (isWatched && threadNumber > 0)
    enlist(threadNumber);
}

Interruptible::~Interruptible() { isWatchedHere = wasWatched_; }

bool isInterruptible() { return isWatchedHere; }

AbandonableCode::AbandonableCode(std::span<const std::byte> instructions) {
  if (!isWatchedHere)
    return;
  codeBegin = reinterpret_cast<uintptr_t>(instructions.data());
  codeEnd = codeBegin + instructions.size();
}

AbandonableCode::~AbandonableCode() {
  if (isWatchedHere)
    codeEnd = 0;
}

void runAbandonably(void (*start)(void *), void *context) {
  if (!isWatchedHere)
    return start(context);
  stopIfInterrupted();
  sigjmp_buf here;
  sigjmp_buf *const outer = entrance;
  if (sigsetjmp(here, /*savemask=*/0) != 0) {
    entrance = outer;
    throw Interrupted();
  }
  entrance = &here;
  start(context);
  entrance = outer;
}

} // namespace tenuis
