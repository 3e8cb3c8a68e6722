#include "runtime/ControlGroups.h"

#include "format/Fail.h"

#include <algorithm>
#include <fstream>

namespace tenuis {

namespace fs = std::filesystem;

std::vector<ControlGroup> controlGroups(std::string_view controller, const fs::path &root) {
  std::vector<ControlGroup> groups;
  std::ifstream file(root / "proc/self/cgroup");
  // A line is like `4:cpu,cpuacct:/job/step`. The second version lists no controllers.
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    bool isFirstVersion = !controllers.empty();
    if (isFirstVersion &&
        concat(",", controllers, ",").find(concat(",", controller, ",")) == std::string::npos)
      continue;
    // A container sees its own group as the outermost.
    fs::path folder = root / "sys/fs/cgroup" / (isFirstVersion ? controller : "");
    groups.push_back({folder, isFirstVersion});
    for (const fs::path &name : fs::path(path).relative_path())
      groups.push_back({folder /= name, isFirstVersion});
  }
  return groups;
}

std::optional<size_t> readNumber(const fs::path &path) {
  size_t number = 0;
  return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

std::optional<size_t> processorQuota(const fs::path &root) {
  std::optional<size_t> least;
  for (const auto &[folder, isFirstVersion] : controlGroups("cpu", root)) {
    // Without a quota, the first version says -1 and the second `max`.
    int64_t time = 0, period = 0;
    if (isFirstVersion) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> time;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    } else {
      std::ifstream(folder / "cpu.max") >> time >> period;
    }
    if (time > 0 && period > 0)
      least = std::min<size_t>(least.value_or(SIZE_MAX), (time - 1) / period + 1);
  }
  return least;
}

} // namespace tenuis
