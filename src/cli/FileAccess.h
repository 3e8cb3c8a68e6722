// Reading and writing as the commands do it: with warnings, and with progress on a terminal.
#pragma once

#include "io/Files.h"

namespace tenuis::cli {

Storage readShowingProgress(const std::string &path, std::optional<ElementType> type = {},
                            std::optional<unsigned> rank = {});
void writeShowingProgress(const std::string &path, const Storage &tensor);

} // namespace tenuis::cli
