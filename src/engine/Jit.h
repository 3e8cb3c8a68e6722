#pragma once

#include <memory>
#include <span>
#include <string>

namespace tenuis {

/// The file that this process loaded the runtime library from.
const char *runtimeLibraryPath();

/// Whether loaded code can call the vector functions of glibc 2.35 or later, on x86.
bool hasVectorMath();

/// An object file, linked into this process for as long as this lives.
class LoadedCode {
public:
  /// Its undefined symbols come from `libraries`, then from the runtime and the C library.
  explicit LoadedCode(std::string_view object, std::span<const std::string> libraries = {});
  LoadedCode(const LoadedCode &) = delete;
  LoadedCode &operator=(const LoadedCode &) = delete;
  ~LoadedCode();

  /// Throws if the function, or one that the code calls, is missing.
  template <typename Function>
  Function function(std::string_view name) const {
    return reinterpret_cast<Function>(address(name));
  }

  /// Where its functions lie, once one of them has been asked for.
  [[nodiscard]] std::span<const std::byte> instructions() const;

private:
  [[nodiscard]] void *address(std::string_view name) const;

  struct State;
  std::unique_ptr<State> state_;
};

} // namespace tenuis
