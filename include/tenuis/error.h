#pragma once

#include <stdexcept>
#include <string>

namespace tenuis {

/// What every part of Tenuis throws. The message names the place and the cause.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
public:
  enum class Kind {
    Value,    ///< A bad expression, shape, format or file content.
    Type,     ///< An element type that does not suit the operation.
    File,     ///< A file that cannot be opened, read or written.
    Overflow, ///< A position or coordinate that does not fit its width.
    Memory,   ///< A result or temporary too large for memory.
    Internal, ///< A fault in Tenuis itself.
  };

  Error(Kind kind, const std::string &message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const noexcept { return kind_; }

private:
  Kind kind_;
};

} // namespace tenuis
