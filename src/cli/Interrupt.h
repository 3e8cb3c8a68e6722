// Leaves no half-written file behind when a signal ends the command.
#pragma once

#include <thread>

namespace tenuis::cli {

/// While it lives, a signal that ends the process first removes the unfinished files.
class CleanUpOnInterrupt {
public:
  CleanUpOnInterrupt();
  CleanUpOnInterrupt(const CleanUpOnInterrupt &) = delete;
  CleanUpOnInterrupt &operator=(const CleanUpOnInterrupt &) = delete;
  ~CleanUpOnInterrupt();

private:
  std::jthread cleaner_;
};

} // namespace tenuis::cli
