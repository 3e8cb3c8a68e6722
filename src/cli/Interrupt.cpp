#include "cli/Interrupt.h"

#include "io/OutputFile.h"

#include <atomic>
#include <csignal>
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

} // namespace

CleanUpOnInterrupt::CleanUpOnInterrupt(const std::filesystem::path &path) {
  sem_init(&wakeUp, 0, 0);
  cleaner_ = std::jthread([path] {
    while (sem_wait(&wakeUp) != 0) {
    }
    if (caughtSignal == 0)
      return;
    OutputFile::removeUnfinishedBeside(path);
    replaceHandlers(onSignal, SIG_DFL);
    (void)std::raise(caughtSignal);
  });
  replaceHandlers(SIG_DFL, onSignal);
}

CleanUpOnInterrupt::~CleanUpOnInterrupt() {
  replaceHandlers(onSignal, SIG_DFL);
  sem_post(&wakeUp);
}

} // namespace tenuis::cli
