#include "cli/Interrupt.h"

#include "io/DraftFile.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <semaphore.h>

namespace tenuis::cli {

namespace {

// A handler may do little more than post a semaphore, so a thread does the work.
sem_t wakeUp;
std::atomic<int> caughtSignal = 0;

void onSignal(int number) {
  caughtSignal = number;
  sem_post(&wakeUp);
}

/// A signal that is ignored, as under `nohup`, stays so.
void replaceHandlers(sighandler_t from, sighandler_t to) {
  for (int number : {SIGINT, SIGTERM, SIGHUP})
    if (struct sigaction old{}; sigaction(number, nullptr, &old) == 0 && old.sa_handler == from)
      (void)std::signal(number, to);
}

void awaitSignal() {
  while (sem_wait(&wakeUp) != 0) {
  }
  if (caughtSignal == 0)
    return;
  DraftFile::removeAll();
  replaceHandlers(onSignal, SIG_DFL);
  (void)std::raise(caughtSignal);
  std::_Exit(128 + caughtSignal); // A container's first process does not die of its own signal.
}

} // namespace

CleanUpOnInterrupt::CleanUpOnInterrupt() {
  sem_init(&wakeUp, 0, 0);
  try {
    cleaner_ = std::jthread(awaitSignal);
    replaceHandlers(SIG_DFL, onSignal);
  } catch (const std::system_error &) { // Ignored: the command works without it.
  }
}

CleanUpOnInterrupt::~CleanUpOnInterrupt() {
  replaceHandlers(onSignal, SIG_DFL);
  sem_post(&wakeUp);
}

} // namespace tenuis::cli
