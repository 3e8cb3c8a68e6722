#include "runtime/SystemMemory.h"

#include "runtime/ControlGroups.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <optional>

namespace tenuis {

namespace fs = std::filesystem;

namespace {

/// A file whose lines start with a name and a number.
std::map<std::string, size_t> readTable(const fs::path &path) {
  std::ifstream file(path);
  std::map<std::string, size_t> table;
  size_t amount = 0;
  for (std::string name, rest; file >> name >> amount && std::getline(file, rest);)
    table[name] = amount;
  return table;
}

/// The names that a version of Linux's control groups uses.
struct GroupFiles {
  const char *limit, *usage, *statPrefix;
};
constexpr GroupFiles firstVersion{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"};
constexpr GroupFiles secondVersion{"memory.max", "memory.current", ""};

void applyLimit(SystemMemory &memory, const fs::path &group, const GroupFiles &files) {
  std::optional<size_t> limit = readNumber(group / files.limit);
  if (!limit || *limit > memory.total)
    return;
  size_t used = readNumber(group / files.usage).value_or(0);
  // Cached files count as used, but give way.
  std::map<std::string, size_t> parts = readTable(group / "memory.stat");
  for (const char *cached : {"active_file", "inactive_file"})
    used -= std::min(used, parts[std::string(files.statPrefix) + cached]);
  memory = {*limit, std::min(memory.available, *limit - std::min(used, *limit))};
}

} // namespace

SystemMemory systemMemory(const fs::path &root) {
  std::map<std::string, size_t> kibibytes = readTable(root / "proc/meminfo");
  SystemMemory memory{SIZE_MAX, SIZE_MAX};
  if (kibibytes.contains("MemAvailable:"))
    memory = {(kibibytes["MemTotal:"] + kibibytes["SwapTotal:"]) << 10,
              (kibibytes["MemAvailable:"] + kibibytes["SwapFree:"]) << 10};
  for (const auto &[folder, isFirstVersion] : controlGroups("memory", root))
    applyLimit(memory, folder, isFirstVersion ? firstVersion : secondVersion);
  return memory;
}

size_t totalMemory() {
  static const size_t bytes = systemMemory().total;
  return bytes;
}

} // namespace tenuis
