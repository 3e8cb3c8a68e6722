// What the tests of the public API share.
#pragma once

#include <gtest/gtest.h>
#include <tenuis/tenuis.h>

using Values = std::vector<double>;
using Indices = std::vector<int32_t>;

/// 1 0 2
/// 0 3 0
inline tenuis::Tensor smallMatrix() {
  return tenuis::Tensor::from_arrays({Indices{0, 2, 3}, Indices{0, 2, 1}}, Values{1, 2, 3}, {2, 3},
                                     "csr");
}

template <typename Action>
testing::AssertionResult refuses(const Action &action, std::string_view words) {
  try {
    (void)action();
  } catch (const tenuis::Error &error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_REFUSED(words, ...) EXPECT_TRUE(refuses([&] { return __VA_ARGS__; }, words))
