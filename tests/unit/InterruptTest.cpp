#include "runtime/Interrupt.h"
#include "TestTensors.h"
#include "io/Files.h"
#include "runtime/Restructure.h"

#include <numeric>
#include <thread>

// The linker marks the ends of a section so.
extern "C" const std::byte __start_endless[], __stop_endless[];

namespace tenuis::test {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t handled = 0;

void pressCtrlC() { (void)std::raise(SIGINT); }

/// Whether `work` fails by the signal that it raises, and the host's handler then gets that once.
bool isStopped(const std::function<void()> &work) {
  handled = 0;
  auto before = std::signal(SIGINT, [](int) { handled = handled + 1; });
  bool hasFired = false, hasFailed = false;
  try {
    InterruptWatch watch(hasFired);
    work();
  } catch (const std::exception &) {
    hasFailed = true;
  }
  (void)std::signal(SIGINT, before);
  EXPECT_TRUE(hasFired);
  EXPECT_EQ(handled, 1);
  return hasFailed;
}

Storage reversedDiagonal(int64_t size) {
  Indices rising(size);
  std::iota(rising.begin(), rising.end(), 0);
  return listOf({size, size}, {{rising.rbegin(), rising.rend()}, rising}, Doubles(size, 1));
}

TEST(Interrupt, StopsConversions) {
  UseThreads threads(3);
  Storage list = reversedDiagonal(50'000), matrix = as(list, "csr");
  Storage dense = as(reversedDiagonal(30), "dense");
  for (const std::function<void()> &work : std::vector<std::function<void()>>{
           [&] { as(list, "dcsr"); }, [&] { as(matrix, "csc"); }, [&] { as(dense, "csr"); },
           [&] { pruned(matrix); }, [&] { castValues(matrix.shared(), ElementType::F32); },
           [&] { forEachEntry(matrix, [](auto, auto) {}); }}) {
    EXPECT_TRUE(isStopped([&] { pressCtrlC(), work(); }));
    EXPECT_NO_THROW(work());
  }
}

TEST(Interrupt, StopsEveryTask) {
  UseThreads threads(3);
  EXPECT_TRUE(isStopped([] {
    runTasks(3, [](int64_t task) {
      if (task == 0)
        pressCtrlC();
      while (true)
        stopIfInterrupted();
    });
  }));
}

/// Like generated code, it tests nothing and calls nothing.
[[gnu::section("endless"), clang::disable_sanitizer_instrumentation]]
__attribute__((no_sanitize("coverage"))) void spin(void *hasBegun) {
  while (true)
    *static_cast<volatile bool *>(hasBegun) = true;
}

TEST(Interrupt, AbandonsCodeThatTestsNothing) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "the sanitizer holds a signal back until the thread runs its checks";
#endif
  EXPECT_TRUE(isStopped([] {
    AbandonableCode code({__start_endless, __stop_endless});
    bool hasBegun = false;
    std::jthread user([&] {
      while (!std::atomic_ref(hasBegun))
        std::this_thread::yield();
      pressCtrlC();
    });
    runAbandonably(spin, &hasBegun);
  }));
}

TEST(Interrupt, StopsFilesHalfWayAndLeavesTheOldOne) {
  std::string folder = testing::TempDir() + "tenuis-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  UseThreads threads(1);
  Storage old = as(reversedDiagonal(300), "csr");
  for (const char *name : {"a.mtx", "a.tns.gz", "a.npz", "a.npy", "a.bsp.h5"}) {
    SCOPED_TRACE(name);
    fs::path path = fs::path(folder) / name;
    Storage large = as(reversedDiagonal(path.extension() == ".npy" ? 1000 : 70'000), "csr");
    auto onProgress = [](double) { pressCtrlC(); };
    writeFile(path, old);
    EXPECT_TRUE(isStopped([&] { writeFile(path, large, onProgress); }));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
    EXPECT_TRUE(haveSameBits(as(readFile(path), "csr"), old));
    writeFile(path, large);
    EXPECT_TRUE(isStopped([&] { readFile(path, {.progress = onProgress}); }));
    fs::remove(path);
  }
  fs::remove(folder);
}

} // namespace
} // namespace tenuis::test
