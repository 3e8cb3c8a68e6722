#include <gtest/gtest.h>
#include <tenuis/tenuis.h>

#include <atomic>
#include <thread>

namespace {

std::atomic<int> compilations = 0;

void awaitCompilations(int count) {
  for (int goal = compilations + count; compilations < goal;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

[[noreturn]] void exitWhileCompiling() {
  // This runs after the destructors of whatever a compilation makes.
  (void)std::atexit([] { awaitCompilations(2); });
  std::thread([] {
    for (;; ++compilations)
      (void)tenuis::evaluate("s = 2 * a + " + std::to_string(compilations), {{"a", 1.5}});
  }).detach();
  awaitCompilations(1);
  std::exit(0);
}

TEST(Exit, AnotherThreadMayStillCompile) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWhileCompiling(), testing::ExitedWithCode(0), "");
}

} // namespace
