#include "abi/Status.h"

#include "abi/Call.h"
#include "format/Fail.h"
#include "runtime/Convert.h"
#include "runtime/Threads.h"

#include <algorithm>

namespace tenuis {
namespace {

/// Unlike a string, an exception is copied without allocating.
thread_local std::optional<Error> lastError;

/// In the order of `tenuis_type`, which starts at 1.
constexpr std::array elementTypes = {
    ElementType::F64,        ElementType::F32,        ElementType::F16, ElementType::BF16,
    ElementType::I64,        ElementType::I32,        ElementType::I16, ElementType::I8,
    ElementType::ComplexF64, ElementType::ComplexF32, ElementType::U64, ElementType::U32,
    ElementType::U16,        ElementType::U8,         ElementType::Bool};

} // namespace

tenuis_status recordCurrentError() noexcept {
  switch (lastError.emplace(currentError()).kind()) {
  case Error::Kind::Value:
    return TENUIS_ERROR_VALUE;
  case Error::Kind::Type:
    return TENUIS_ERROR_TYPE;
  case Error::Kind::File:
    return TENUIS_ERROR_FILE;
  case Error::Kind::Overflow:
    return TENUIS_ERROR_OVERFLOW;
  case Error::Kind::Memory:
    return TENUIS_ERROR_MEMORY;
  case Error::Kind::Internal:
    break;
  }
  return TENUIS_ERROR_INTERNAL;
}

void refuseNull(std::string_view argument) { refuse("the argument '", argument, "' is null"); }

void requireValidCount(int64_t count, std::string_view argument) {
  if (count < 0)
    refuse("the argument '", argument, "' has the negative length ", count);
}

Shape shapeOf(int rank, const int64_t *shape) {
  if (rank < 0 || rank > static_cast<int>(maxRank))
    refuse("the rank must be from 0 to ", maxRank, ", not ", rank);
  std::span sizes = arrayOf(shape, rank, "shape");
  for (int dimension = 0; dimension < rank; ++dimension)
    if (sizes[dimension] < 0)
      refuse("dimension ", dimension, " has the negative size ", sizes[dimension]);
  return {sizes.begin(), sizes.end()};
}

Storage &storageOf(const tenuis_tensor *tensor, std::string_view argument) {
  return *reinterpret_cast<Storage *>(const_cast<tenuis_tensor *>(nonNull(tensor, argument)));
}

const Storage &finishedStorageOf(const tenuis_tensor *tensor, std::string_view argument) {
  Storage &storage = storageOf(tensor, argument);
  if (!storage.lastInserted().empty())
    refuse("the insertions into '", argument, "' are not finished; call tenuis_finish first");
  return storage;
}

tenuis_tensor *newHandle(Storage tensor) {
  return reinterpret_cast<tenuis_tensor *>(new Storage(std::move(tensor)));
}

Encoding encodingFor(const Storage &source, const char *format) {
  if (!format)
    return source.isDense() ? Encoding::dense(source.rank()) : defaultEncoding(source);
  return parseEncoding(format, source.rank())
      .withFittingWidths(source.shape(), source.entryCount());
}

ElementType fromCType(tenuis_type type) {
  auto number = static_cast<int>(type);
  if (number < 1 || number > std::ssize(elementTypes))
    fail(Error::Kind::Type, number, " is not an element type");
  return elementTypes[number - 1];
}

tenuis_type toCType(ElementType type) {
  return static_cast<tenuis_type>(std::ranges::find(elementTypes, type) - elementTypes.begin() + 1);
}

void requireType(ElementType held, tenuis_type passed) {
  if (held != fromCType(passed))
    fail(Error::Kind::Type, "wrong element type: the tensor holds ", nameOf(held),
         ", but the call is for ", nameOf(fromCType(passed)));
}

} // namespace tenuis

using namespace tenuis;

const char *tenuis_last_error() { return lastError ? lastError->what() : ""; }

void tenuis_set_error_handler(tenuis_error_handler handler, void *context) {
  setErrorHandler(handler, context);
}

int tenuis_num_threads() { return threadCount(); }

tenuis_status tenuis_set_num_threads(int count) {
  return withStatus([&] { setThreadCount(count); });
}
