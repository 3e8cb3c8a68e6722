#include "runtime/ThreadStart.h"

#include "format/Fail.h"

#include <cstdlib>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <vector>

namespace tenuis {
namespace {

/// Our tasks keep tables of up to 32 KiB on the stack, and so do the libraries that they call.
constexpr size_t leastStackBytes = size_t{128} << 10;

/// A size as OpenMP writes it: a number of KiB, or a number and one of B, K, M and G.
std::optional<size_t> sizeIn(const char *variable) {
  const char *text = std::getenv(variable);
  if (!text)
    return std::nullopt;
  std::istringstream words(lowerCase(text));
  size_t number = 0;
  char unit = 'k', more = 0;
  if (!(words >> number) || words >> unit >> more)
    return std::nullopt;
  size_t power = std::string_view("bkmg").find(unit);
  if (power == std::string_view::npos || number > SIZE_MAX >> (10 * power))
    return std::nullopt;
  return number << (10 * power);
}

std::optional<size_t> chosenStackBytes() {
  for (const char *variable : {"OMP_STACKSIZE", "GOMP_STACKSIZE", "OMP_STACKSIZE_ALL"})
    if (std::optional<size_t> bytes = sizeIn(variable))
      return bytes;
  return std::nullopt;
}

void *passGate(void *gate) {
  std::scoped_lock lock(*static_cast<std::mutex *>(gate));
  return nullptr;
}

} // namespace

int startableThreads(int count) {
  static const std::optional<size_t> stackBytes = chosenStackBytes();
  if (stackBytes && *stackBytes < leastStackBytes)
    return 0;
  // One more than is wanted shows that there is room to spare.
  std::vector<pthread_t> threads(count + 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stackBytes)
    pthread_attr_setstacksize(&attributes, *stackBytes);
  std::mutex gate;
  int started = 0;
  gate.lock();
  while (started <= count && pthread_create(&threads[started], &attributes, passGate, &gate) == 0)
    ++started;
  gate.unlock();
  for (int number = 0; number < started; ++number)
    pthread_join(threads[number], nullptr);
  pthread_attr_destroy(&attributes);
  // At a limit, half of what is left stays for the work itself.
  return started > count ? count : started / 2;
}

} // namespace tenuis
