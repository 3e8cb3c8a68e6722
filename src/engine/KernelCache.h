// Compiled kernels on disk. A cache that cannot be used is no error: the kernel is compiled.
#pragma once

#include <optional>
#include <string>

namespace tenuis {

struct CachedKernel {
  std::string explanation, object;
};

/// The place of one kernel in the cache.
class KernelCache {
public:
  /// `key` holds all that the code depends on, but for the builds of the compiler and the runtime.
  explicit KernelCache(std::string_view key);

  /// Nothing if the file is missing or damaged, or if another user could have written it.
  [[nodiscard]] std::optional<CachedKernel> load() const;
  void store(const CachedKernel &kernel) const;

private:
  /// Empty if the cache is off.
  std::string folder_;
  std::string name_;
};

} // namespace tenuis
