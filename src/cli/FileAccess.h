// Reading and writing as the commands do it: with warnings, and with progress on a terminal.
#pragma once

#include "io/Files.h"

namespace tenuis::cli {

Storage readShowingProgress(const std::string &path, ReadOptions options);
void writeShowingProgress(const std::string &path, const Storage &tensor,
                          const std::string &fileType);

/// The text of a `.expr` file, or else the argument itself.
std::string readExpression(const std::string &argument);

} // namespace tenuis::cli
