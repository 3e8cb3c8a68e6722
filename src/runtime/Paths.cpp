#include "runtime/Paths.h"

#include "format/Fail.h"

#include <array>
#include <atomic>

namespace tenuis {

namespace {

#define TENUIS_NAME(Name) #Name,
constexpr std::array pathNames{TENUIS_FOR_EACH_PATH(TENUIS_NAME)};
#undef TENUIS_NAME

std::array<std::atomic<bool>, pathNames.size()> wasTaken;

} // namespace

void notePath(Path path, bool isTaken) {
  std::atomic<bool> &flag = wasTaken[static_cast<size_t>(path)];
  // Only the first note writes, so threads do not contend for the line.
  if (isTaken && !flag.load(std::memory_order_relaxed))
    flag.store(true, std::memory_order_relaxed);
}

std::string collectPaths() {
  std::string text;
  for (size_t path = 0; path < pathNames.size(); ++path)
    text += concat(pathNames[path], wasTaken[path].exchange(false) ? "=1 " : "=0 ");
  return text;
}

} // namespace tenuis
