// The reader and the writer of each file format. Files.cpp chooses among them.
#pragma once

#include "io/Files.h"

namespace tenuis {

class OutputFile;

/// Where a tensor's entries lie among those of the file that it is a piece of.
struct Share {
  int64_t before, total;
  /// The files of all the pieces, for a header that depends on their values.
  std::span<const std::filesystem::path> pieces;
};

// A reader may rely on `options.warn` and `options.progress`, and a writer on a tensor that its
// format can hold.

Storage readMatrixMarket(const std::filesystem::path &path, const ReadOptions &options);
int64_t unitsOfMatrixMarket(const std::filesystem::path &path);
void writeMatrixMarket(OutputFile &file, const Storage &tensor, std::optional<Share> share);

Storage readFrostt(const std::filesystem::path &path, const ReadOptions &options);
int64_t unitsOfFrostt(const std::filesystem::path &path);
void writeFrostt(OutputFile &file, const Storage &tensor, std::optional<Share> share);

Storage readBinsparse(const std::filesystem::path &path, const ReadOptions &options);
int64_t unitsOfBinsparse(const std::filesystem::path &path);
void writeBinsparse(OutputFile &file, const Storage &tensor, std::optional<Share> share);

Storage readNpz(const std::filesystem::path &path, const ReadOptions &options);
void writeNpz(OutputFile &file, const Storage &tensor, std::optional<Share>);

Storage readNpy(const std::filesystem::path &path, const ReadOptions &options);
void writeNpy(OutputFile &file, const Storage &tensor, std::optional<Share>);

} // namespace tenuis
