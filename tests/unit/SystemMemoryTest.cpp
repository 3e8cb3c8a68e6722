#include "runtime/SystemMemory.h"
#include "runtime/ControlGroups.h"

#include <gtest/gtest.h>

#include <fstream>

namespace tenuis::test {
namespace {

namespace fs = std::filesystem;
using Bytes = std::pair<size_t, size_t>;

using FileTree = std::map<std::string, std::string>;

/// What `ask` finds under a root that holds these files.
auto answerWith(const FileTree &files, auto ask) {
  std::string root = testing::TempDir() + "tenuis-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto &[name, text] : files) {
    fs::create_directories((fs::path(root) / name).parent_path());
    std::ofstream(fs::path(root) / name) << text;
  }
  auto answer = ask(root);
  fs::remove_all(root);
  return answer;
}

/// The total and the available memory of a machine with 100 KiB, of which 60 are free.
Bytes memoryWith(FileTree files) {
  files["proc/meminfo"] =
      "MemTotal: 90 kB\nMemAvailable: 55 kB\nSwapTotal: 10 kB\nSwapFree: 5 kB\n";
  SystemMemory memory = answerWith(files, systemMemory);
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

TEST(ProcessorQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(answerWith({}, processorQuota), std::nullopt);
  EXPECT_EQ(answerWith({{"proc/self/cgroup", "1:cpu:/\n0::/\n"},
                        {"sys/fs/cgroup/cpu.max", "max 100000\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}},
                       processorQuota),
            std::nullopt);
}

TEST(ProcessorQuota, IsTheLeastOfTheGroupsRoundedUp) {
  EXPECT_EQ(answerWith({{"proc/self/cgroup", "0::/job/step:1\n"},
                        {"sys/fs/cgroup/cpu.max", "800000 100000\n"},
                        {"sys/fs/cgroup/job/cpu.max", "250000 100000\n"},
                        {"sys/fs/cgroup/job/step:1/cpu.max", "40000 10000\n"}},
                       processorQuota),
            3U);
}

TEST(ProcessorQuota, HeedsAContainerOfTheFirstVersion) {
  EXPECT_EQ(answerWith({{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/not/mounted\n"},
                        {"sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000\n"},
                        {"sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}},
                       processorQuota),
            2U);
}

} // namespace
} // namespace tenuis::test
