// What Debian's archives of LLVM use of a glibc newer than 2.28. In the wheel, the linker sends
// their references here.

#include <array>
#include <cstdint>
#include <ctime>
#include <pthread.h>
#include <sys/random.h>

extern "C" {

/// False is always safe.
char __wrap___libc_single_threaded = 0;

uint32_t __wrap_arc4random() {
  uint32_t number = 0;
  getentropy(&number, sizeof number);
  return number;
}

/// Only LLVM's timers ask, to report memory.
struct MallocCounts {
  std::array<size_t, 10> counts;
};
MallocCounts __wrap_mallinfo2() { return {}; }

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const timespec *end) {
  constexpr int64_t second = 1'000'000'000;
  timespec now{}, today{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &today);
  int64_t nanoseconds = second + end->tv_nsec - now.tv_nsec + today.tv_nsec;
  timespec realEnd{end->tv_sec - now.tv_sec + today.tv_sec - 1 + nanoseconds / second,
                   nanoseconds % second};
  return pthread_cond_timedwait(condition, mutex, &realEnd);
}
}
