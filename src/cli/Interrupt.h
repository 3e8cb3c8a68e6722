#pragma once

#include <filesystem>
#include <thread>

namespace tenuis::cli {

/// While it lives, a signal that ends the process first removes the unfinished files beside `path`.
class CleanUpOnInterrupt {
public:
  explicit CleanUpOnInterrupt(const std::filesystem::path &path);
  CleanUpOnInterrupt(const CleanUpOnInterrupt &) = delete;
  CleanUpOnInterrupt &operator=(const CleanUpOnInterrupt &) = delete;
  ~CleanUpOnInterrupt();

private:
  std::jthread cleaner_;
};

} // namespace tenuis::cli
