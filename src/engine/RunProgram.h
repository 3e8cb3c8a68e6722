#pragma once

#include <string>
#include <vector>

namespace tenuis {

struct RunOptions {
  std::string entry = "main";
  bool useRuntimeLibrary = false;
  bool distribute = true;
  std::vector<std::string> sharedLibraries;
};

/// Compiles an MLIR file and calls a function without arguments. Throws if either step fails.
void runProgram(const std::string &path, const RunOptions &options);

} // namespace tenuis
