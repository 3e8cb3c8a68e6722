#include "runtime/SystemMemory.h"

#include <gtest/gtest.h>

#include <fstream>

namespace tenuis::test {
namespace {

namespace fs = std::filesystem;
using Bytes = std::pair<size_t, size_t>;

/// The total and the available memory of a machine with 100 KiB, of which 60 are free.
Bytes memoryWith(std::map<std::string, std::string> files) {
  std::string root = testing::TempDir() + "tenuis-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  files["proc/meminfo"] =
      "MemTotal: 90 kB\nMemAvailable: 55 kB\nSwapTotal: 10 kB\nSwapFree: 5 kB\n";
  for (const auto &[name, text] : files) {
    fs::create_directories((fs::path(root) / name).parent_path());
    std::ofstream(fs::path(root) / name) << text;
  }
  SystemMemory memory = systemMemory(root);
  fs::remove_all(root);
  return {memory.total, memory.available};
}

TEST(SystemMemory, IsTheMachinesWithoutALimit) {
  EXPECT_EQ(memoryWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            Bytes(100 << 10, 60 << 10));
}

TEST(SystemMemory, HeedsAnOuterGroupAndCountsCachedFilesAsFree) {
  EXPECT_EQ(memoryWith({{"proc/self/cgroup", "0::/job/step\n"},
                        {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                        {"sys/fs/cgroup/job/memory.max", "9000\n"},
                        {"sys/fs/cgroup/job/memory.current", "5000\n"},
                        {"sys/fs/cgroup/job/memory.stat", "anon 7\ninactive_file 1000\n"}}),
            Bytes(9000, 5000));
}

TEST(SystemMemory, HeedsAContainerOfTheFirstVersion) {
  EXPECT_EQ(memoryWith({{"proc/self/cgroup", "5:cpu:/\n4:memory:/not/mounted/here\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"},
                        {"sys/fs/cgroup/memory/memory.usage_in_bytes", "9500\n"}}),
            Bytes(9000, 0));
}

} // namespace
} // namespace tenuis::test
