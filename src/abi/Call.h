// The context of one call into generated code.
#pragma once

#include "runtime/Storage.h"
#include "tenuis/error.h"

#include <atomic>
#include <exception>
#include <mutex>

namespace tenuis {

/// Nothing unwinds through generated code. The runtime records a failure here, the code returns
/// early, and this object frees whatever the code still held.
class Call {
public:
  enum class Scope : uint8_t {
    /// One kernel: its operands outlive it, and it owns every block until it hands it over.
    Kernel,
    /// A whole program, which manages its own memory.
    Program,
    /// No context was set up, so a failure goes to the error handler.
    Host,
  };

  /// Becomes the thread's current call.
  explicit Call(Scope scope, std::span<const Storage *const> operands = {},
                const Storage *output = nullptr);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call();

  /// Without one, a call of scope Host that lasts as long as the thread.
  static Call &current();

  /// Makes a call current on a worker's thread for a while.
  class Visit {
  public:
    explicit Visit(Call &call);
    Visit(const Visit &) = delete;
    Visit &operator=(const Visit &) = delete;
    ~Visit();

  private:
    Call *outer_;
  };

  using Deleter = void (*)(void *);
  /// The object is deleted with the call, unless it is disowned first.
  void own(void *object, Deleter deleter);
  void disown(void *object) noexcept;

  template <typename T>
  T *own(std::unique_ptr<T> object) {
    T *raw = object.release();
    own(raw, [](void *owned) { delete static_cast<T *>(owned); });
    return raw;
  }
  template <typename T>
  std::unique_ptr<T> take(T *object) {
    disown(object);
    return std::unique_ptr<T>(object);
  }

  /// A buffer with the contents of a borrowed one that may outlive the call: a share of an
  /// operand's, if it is one and can be shared, and otherwise a copy.
  [[nodiscard]] Buffer lasting(const Buffer &borrowed) const;

  /// The tensor that the caller wants a kernel's result in, if any.
  [[nodiscard]] const Storage *output() const { return output_; }
  /// Whether a result may be written straight into it: nothing reads it, and nothing fails later.
  bool isOutputFree = false;

  /// Records the exception that is being handled, unless there is an earlier one.
  void fail() noexcept;
  [[nodiscard]] bool hasFailed() const { return hasFailed_.load(std::memory_order_relaxed); }
  void throwIfFailed() const;
  /// A host's next call starts afresh.
  void forgetReportedFailure();

private:
  Scope scope_;
  std::span<const Storage *const> operands_;
  const Storage *output_;
  std::mutex mutex_;
  std::vector<std::pair<void *, Deleter>> owned_;
  std::atomic<bool> hasFailed_ = false;
  std::exception_ptr failure_;
  Visit visit_;
};

/// Runs the body of an entry point that may fail. After a failure it returns zero.
template <typename Body>
auto guarded(Body &&body) noexcept -> decltype(body(Call::current())) {
  Call &call = Call::current();
  try {
    return body(call);
  } catch (...) {
    call.fail();
    return decltype(body(call))();
  }
}

/// The exception that is being handled, as one of ours.
Error currentError() noexcept;

using ErrorHandler = void (*)(const char *message, void *context);
/// Receives the failures of code that runs without a call. The default prints to standard error.
void setErrorHandler(ErrorHandler handler, void *context);

} // namespace tenuis
