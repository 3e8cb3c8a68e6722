// Helpers for building small tensors and for looking inside them.
#pragma once

#include "runtime/Convert.h"
#include "runtime/Threads.h"
#include "tenuis/error.h"

#include <gtest/gtest.h>

namespace tenuis::test {

using Indices = std::vector<int64_t>;
using Doubles = std::vector<double>;

template <typename T>
Buffer bufferOf(const std::vector<T> &items) {
  return Buffer::view(sizeof(T), items.data(), std::ssize(items)).copy();
}

template <typename T = double>
Storage listOf(Shape shape, const std::vector<Indices> &columns, const std::vector<T> &values) {
  std::vector<Buffer> coordinates;
  coordinates.reserve(columns.size());
  for (const Indices &column : columns)
    coordinates.push_back(bufferOf(column));
  return Storage::entryList(*elementTypeFor<T>, std::move(shape), std::move(coordinates),
                            bufferOf(values));
}

inline Storage as(const Storage &tensor, std::string_view format) {
  return convert(tensor, parseEncoding(format, tensor.rank()));
}

inline Indices indicesOf(const Buffer &buffer) {
  Indices indices;
  for (int64_t index = 0; index < buffer.size(); ++index)
    indices.push_back(buffer.indexAt(index));
  return indices;
}

template <typename T = double>
std::vector<T> valuesOf(const Storage &tensor) {
  EXPECT_EQ(tensor.type(), *elementTypeFor<T>);
  return {tensor.values().as<T>().begin(), tensor.values().as<T>().end()};
}

inline bool haveSameBits(const Storage &first, const Storage &second) {
  auto same = [](const Buffer &a, const Buffer &b) {
    return a.bytes() == b.bytes() && (!a.bytes() || !std::memcmp(a.data(), b.data(), a.bytes()));
  };
  return first.shape() == second.shape() &&
         std::ranges::equal(first.fields(), second.fields(), same);
}

/// Whether `action` throws an `Error` of that kind whose message has all of `parts`.
inline testing::AssertionResult failsWith(const std::function<void()> &action,
                                          const std::vector<std::string> &parts,
                                          Error::Kind kind = Error::Kind::Value) {
  try {
    action();
  } catch (const Error &error) {
    for (const std::string &part : parts)
      if (std::string_view(error.what()).find(part) == std::string_view::npos)
        return testing::AssertionFailure() << "'" << part << "' is not in: " << error.what();
    if (error.kind() != kind)
      return testing::AssertionFailure() << "wrong kind of error: " << error.what();
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

struct UseThreads {
  explicit UseThreads(int count) { setThreadCount(count); }
  ~UseThreads() { setThreadCount(0); }
};

} // namespace tenuis::test
