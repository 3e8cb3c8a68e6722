// Linux's control groups, of either version, by which a container limits its processes.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace tenuis {

struct ControlGroup {
  std::filesystem::path folder;
  bool isFirstVersion;
};

/// The groups that may limit this process by a controller such as `cpu`: its own, and all around
/// that. Reads `proc` and `sys` under `root`.
std::vector<ControlGroup> controlGroups(std::string_view controller,
                                        const std::filesystem::path &root);

/// The number that a file starts with.
std::optional<size_t> readNumber(const std::filesystem::path &path);

/// How many processors' time the process may use, rounded up, if it has a quota.
std::optional<size_t> processorQuota(const std::filesystem::path &root = "/");

} // namespace tenuis
