// What the C entry points share: statuses for exceptions, and checks of their arguments.
#pragma once

#include "runtime/Storage.h"
#include "tenuis/runtime.h"

namespace tenuis {

/// Makes the exception that is being handled the thread's last error.
tenuis_status recordCurrentError() noexcept;

/// Runs the body of a C entry point.
template <typename Body>
tenuis_status withStatus(Body &&body) noexcept {
  try {
    body();
    return TENUIS_OK;
  } catch (...) {
    return recordCurrentError();
  }
}

[[noreturn]] void refuseNull(std::string_view argument);

template <typename T>
T *nonNull(T *pointer, std::string_view argument) {
  if (!pointer)
    refuseNull(argument);
  return pointer;
}

void requireValidCount(int64_t count, std::string_view argument);

/// An array without elements may be null.
template <typename T>
std::span<T> arrayOf(T *data, int64_t count, std::string_view argument) {
  requireValidCount(count, argument);
  return {count > 0 ? nonNull(data, argument) : data, static_cast<size_t>(count)};
}

Shape shapeOf(int rank, const int64_t *shape);

/// A handle is the address of a `Storage`. Constness is the entry point's to keep.
Storage &storageOf(const tenuis_tensor *tensor, std::string_view argument = "tensor");
/// The same, but refuses a tensor whose insertions are not finished.
const Storage &finishedStorageOf(const tenuis_tensor *tensor, std::string_view argument = "tensor");
/// The caller of the entry point takes it over.
tenuis_tensor *newHandle(Storage tensor);

/// The format of that name, with widths that fit the source. A null name leaves the choice to us.
Encoding encodingFor(const Storage &source, const char *format);

ElementType fromCType(tenuis_type type);
tenuis_type toCType(ElementType type);
/// Throws a type error unless values of type `passed` suit a tensor of type `held`.
void requireType(ElementType held, tenuis_type passed);

} // namespace tenuis
