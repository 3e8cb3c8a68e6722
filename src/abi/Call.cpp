#include "abi/Call.h"

#include "runtime/Interrupt.h"

#include <algorithm>
#include <cstdio>
#include <tuple>
#include <utility>

namespace tenuis {

namespace {

thread_local Call *currentCall = nullptr;
/// Made beforehand, since copying it needs no memory.
const Error outOfMemory(Error::Kind::Memory, "out of memory");

struct Reporter {
  std::mutex mutex;
  ErrorHandler handler = nullptr;
  void *context = nullptr;
} reporter;

void report(const char *message) {
  std::unique_lock lock(reporter.mutex);
  auto [handler, context] = std::pair(reporter.handler, reporter.context);
  lock.unlock();
  if (handler)
    handler(message, context);
  else
    (void)std::fprintf(stderr, "tenuis: error: %s\n", message);
}

} // namespace

void setErrorHandler(ErrorHandler handler, void *context) {
  std::scoped_lock lock(reporter.mutex);
  reporter.handler = handler;
  reporter.context = context;
}

Error currentError() noexcept {
  try {
    throw;
  } catch (const Error &error) {
    return error;
  } catch (const std::bad_alloc &) {
    return outOfMemory;
  } catch (const std::exception &error) {
    return {Error::Kind::Internal, error.what()};
  } catch (...) {
    return {Error::Kind::Internal, "unknown failure"};
  }
}

Call::Visit::Visit(Call &call) : outer_(std::exchange(currentCall, &call)) {}
Call::Visit::~Visit() { currentCall = outer_; }

Call::Call(Scope scope, std::span<const Storage *const> operands, const Storage *output)
    : scope_(scope), operands_(operands), output_(output), visit_(*this) {}

Call::~Call() {
  for (auto [object, deleter] : owned_)
    deleter(object);
}

Call &Call::current() {
  if (currentCall)
    return *currentCall;
  thread_local Call host(Scope::Host);
  return host;
}

void Call::own(void *object, Deleter deleter) {
  if (scope_ != Scope::Kernel)
    return;
  std::unique_ptr<void, Deleter> untilListed(object, deleter);
  std::scoped_lock lock(mutex_);
  owned_.emplace_back(object, deleter);
  std::ignore = untilListed.release();
}

void Call::disown(void *object) noexcept {
  if (scope_ != Scope::Kernel)
    return;
  std::scoped_lock lock(mutex_);
  std::erase_if(owned_, [&](const auto &owned) { return owned.first == object; });
}

Buffer Call::lasting(const Buffer &borrowed) const {
  for (const Storage *operand : operands_)
    for (const Buffer &field : operand->fields())
      if (field.isShareable() && field.data() == borrowed.data() &&
          field.bytes() == borrowed.bytes() && field.size() == borrowed.size())
        return field.share();
  return borrowed.copy();
}

void Call::fail() noexcept {
  {
    std::scoped_lock lock(mutex_);
    if (scope_ != Scope::Host && !failure_)
      failure_ = std::make_exception_ptr(currentError());
    hasFailed_ = true;
  }
  if (scope_ == Scope::Host)
    report(currentError().what());
}

void Call::throwIfFailed() const {
  if (!failure_)
    return;
  stopIfInterrupted();
  std::rethrow_exception(failure_);
}

void Call::forgetReportedFailure() {
  if (scope_ == Scope::Host)
    hasFailed_ = false;
}

} // namespace tenuis
