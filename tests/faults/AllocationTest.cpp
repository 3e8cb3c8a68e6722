// Fails each allocation of an operation in turn, on whichever thread makes it. This program
// replaces malloc, so it is not built with a sanitizer.

#include "runtime/BlockCache.h"

#include <gtest/gtest.h>
#include <tenuis/tenuis.h>

#include <algorithm>
#include <atomic>
#include <random>

namespace {

std::atomic<int64_t> liveBlocks = 0, callsUntilFailure = -1;

bool isDue() { return callsUntilFailure-- == 0; }

void *counted(void *block) {
  liveBlocks += block != nullptr;
  return block;
}

} // namespace

extern "C" {
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void __libc_free(void *block);

void *malloc(size_t bytes) { return isDue() ? nullptr : counted(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t bytes) {
  return isDue() ? nullptr : counted(__libc_calloc(count, bytes));
}
void *aligned_alloc(size_t alignment, size_t bytes) {
  return isDue() ? nullptr : counted(__libc_memalign(alignment, bytes));
}
void *realloc(void *block, size_t bytes) {
  return !block ? malloc(bytes) : isDue() ? nullptr : __libc_realloc(block, bytes);
}
void free(void *block) {
  liveBlocks -= block != nullptr;
  __libc_free(block);
}
}

using namespace tenuis;

namespace {

Tensor randomMatrix(int32_t size, size_t entries) {
  std::mt19937 draw(1);
  std::vector<int32_t> rows(entries), columns(entries);
  for (std::vector<int32_t> *axis : {&rows, &columns})
    std::ranges::generate(*axis, [&] { return draw() % size; });
  return Tensor::from_coords({rows, columns}, std::vector<double>(entries, 1), {size, size});
}

void failEachAllocationOf(const std::function<Tensor()> &operation) {
  fitBlockCacheTo(0);
  set_num_threads(2);
  const Tensor expected = operation();
  auto attempt = [&](int64_t number) {
    std::optional<Tensor> result;
    callsUntilFailure = number;
    try {
      result = operation();
    } catch (const Error &error) {
      EXPECT_EQ(error.kind(), Error::Kind::Memory) << number << ": " << error.what();
    } catch (const std::bad_alloc &) { // Ignored: it is as good an answer.
    }
    bool hasFailed = callsUntilFailure.exchange(-1) < 0;
    EXPECT_TRUE(result || hasFailed);
    EXPECT_TRUE(!result || std::ranges::equal(result->values(), expected.values())) << number;
    return hasFailed;
  };
  auto attemptAll = [&] {
    int64_t number = 0;
    while (attempt(number))
      number += 1 + number / 64;
    return number;
  };
  // The first round also sets up what threads and libraries keep for good.
  EXPECT_GT(attemptAll(), 0);
  int64_t before = liveBlocks;
  attemptAll();
  EXPECT_LE(liveBlocks, before);
  EXPECT_FALSE(attempt(INT64_MAX));
}

class Expression : public testing::TestWithParam<const char *> {};

TEST_P(Expression, SurvivesEachFailedAllocation) {
  Tensor matrix = randomMatrix(20'000, 100'000);
  failEachAllocationOf([&] { return evaluate(GetParam(), {{"A", matrix}}); });
}

INSTANTIATE_TEST_SUITE_P(, Expression,
                         testing::Values("C[i,j] = A[i,k] * A[k,j]", "C[i,j] = A[i,j] + A[j,i]",
                                         "y[j] = A[i,j] * A[i,k]", "t = A[i,j] * A[j,k] * A[i,k]",
                                         "C[j,k,i] = A[i,j] * A[i,k]"));

TEST(SeveralResults, SurviveEachFailedAllocation) {
  Tensor matrix = randomMatrix(200, 1000);
  Kernel kernel =
      compile("S[i,j] = A[i,j] + A[j,i]; y[i] = S[i,j]; T[i,j] = S[i,j] * y[j]; return S, y, T")
          .with_formats({{}, {}, "bsr(2,2)"});
  failEachAllocationOf([&] { return kernel.results({{"A", matrix}}).back(); });
}

TEST(Compiler, SurvivesAFailedAllocation) {
  Tensor matrix = randomMatrix(9, 20);
  auto sumTimes = [&](int64_t factor) {
    return evaluate("s = " + std::to_string(factor) + " * A[i,j]", {{"A", matrix}}).values()[0];
  };
  sumTimes(1);
  callsUntilFailure = INT64_MAX;
  sumTimes(2);
  int64_t calls = INT64_MAX - callsUntilFailure.exchange(-1), failures = 0;
  for (int64_t number = 3; number < calls; number += calls / 40) {
    callsUntilFailure = number;
    try {
      sumTimes(number);
    } catch (const Error &error) {
      failures += error.kind() == Error::Kind::Memory;
    } catch (const std::bad_alloc &) {
      ++failures;
    }
    callsUntilFailure = -1;
  }
  EXPECT_GT(failures, 30);
  EXPECT_EQ(sumTimes(3), 60);
}

TEST(Conversion, SurvivesEachFailedAllocation) {
  Tensor matrix = randomMatrix(20'000, 200'000);
  for (const char *format : {"dcsc", "bsr(2,2)"})
    failEachAllocationOf([&] { return matrix.asformat(format); });
}

} // namespace
