// How much memory the process may use, within its machine and its container.
#pragma once

#include <cstddef>
#include <filesystem>

namespace tenuis {

struct SystemMemory {
  /// In bytes, with the machine's swap space.
  size_t total;
  /// Roughly how many more the process can touch before the system kills it.
  size_t available;
};

/// Reads `proc` and `sys` under `root`.
SystemMemory systemMemory(const std::filesystem::path &root = "/");
/// The total, as it was when first asked for.
size_t totalMemory();

} // namespace tenuis
