#include "runtime/Threads.h"

#include <atomic>
#include <cfenv>
#include <gtest/gtest.h>
#include <thread>

namespace tenuis {
namespace {

class Threads : public testing::Test {
  void SetUp() override { setThreadCount(4); }
  void TearDown() override { setThreadCount(0); }
};

TEST_F(Threads, EachTaskRunsOnceWhileCallersCompeteAndNest) {
  constexpr int callers = 3, calls = 300, tasks = 7;
  std::array<std::array<std::atomic<int>, tasks>, callers> runs{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(callers);
    for (auto &own : runs)
      threads.emplace_back([&own] {
        for (int call = 0; call < calls; ++call)
          runTasks(tasks, [&](int64_t task) { runTasks(2, [&](int64_t) { ++own[task]; }); });
      });
  }
  for (const auto &own : runs)
    for (const std::atomic<int> &count : own)
      EXPECT_EQ(count, 2 * calls);
}

TEST_F(Threads, ACallDoesNotWaitForWorkersThatServeAnother) {
  std::atomic<bool> hasStarted = false, mayEnd = false;
  std::jthread other([&] {
    runTasks(4, [&](int64_t) {
      hasStarted = true;
      hasStarted.notify_all();
      mayEnd.wait(false);
    });
  });
  hasStarted.wait(false);
  std::atomic<int> done = 0;
  runTasks(4, [&](int64_t) { ++done; });
  EXPECT_EQ(done, 4);
  mayEnd = true;
  mayEnd.notify_all();
}

TEST_F(Threads, TheLowestTasksExceptionIsRethrown) {
  for (int call = 0; call < 100; ++call) {
    try {
      runTasks(9, [](int64_t task) {
        if (task >= 2)
          throw std::runtime_error(std::to_string(task));
      });
      FAIL();
    } catch (const std::runtime_error &error) {
      EXPECT_STREQ(error.what(), "2");
    }
  }
}

TEST_F(Threads, TasksRoundAsTheirCallerDoes) {
  runTasks(4, [](int64_t) {});
  std::fesetround(FE_UPWARD);
  std::atomic<int> others = 0;
  for (int call = 0; call < 100; ++call)
    runTasks(4, [&](int64_t) { others += std::fegetround() != FE_UPWARD; });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(others, 0);
}

} // namespace
} // namespace tenuis
