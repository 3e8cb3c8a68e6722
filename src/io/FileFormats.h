// The reader and the writer of each file format. Files.cpp chooses among them.
#pragma once

#include "io/Files.h"

namespace tenuis {

class OutputFile;

// A reader may rely on `options.warn` and `options.progress`, and a writer on a tensor that its
// format can hold.

Storage readMatrixMarket(const std::filesystem::path &path, const ReadOptions &options);
void writeMatrixMarket(OutputFile &file, const Storage &tensor);

Storage readFrostt(const std::filesystem::path &path, const ReadOptions &options);
void writeFrostt(OutputFile &file, const Storage &tensor);

Storage readBinsparse(const std::filesystem::path &path, const ReadOptions &options);
void writeBinsparse(OutputFile &file, const Storage &tensor);

Storage readNpz(const std::filesystem::path &path, const ReadOptions &options);
void writeNpz(OutputFile &file, const Storage &tensor);

Storage readNpy(const std::filesystem::path &path, const ReadOptions &options);
void writeNpy(OutputFile &file, const Storage &tensor);

} // namespace tenuis
