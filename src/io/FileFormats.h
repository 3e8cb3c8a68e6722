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
FileUnits unitsOfMatrixMarket(const std::filesystem::path &path, const ReadOptions &);
void writeMatrixMarket(OutputFile &file, const Storage &tensor, std::optional<Share> share);

Storage readFrostt(const std::filesystem::path &path, const ReadOptions &options);
FileUnits unitsOfFrostt(const std::filesystem::path &path, const ReadOptions &);
void writeFrostt(OutputFile &file, const Storage &tensor, std::optional<Share> share);

enum class TableKind : uint8_t { Entries, Dense, Either };
Storage readTable(const std::filesystem::path &path, const ReadOptions &options, TableKind kind);
FileUnits unitsOfTable(const std::filesystem::path &path, TableKind kind);
void writeTable(OutputFile &file, const Storage &tensor, std::optional<Share> share, TableKind kind,
                char separator);

/// Whether these three letters, in lower case, are a type such as `rua`. It is also the extension.
bool isBoeingType(std::string_view letters);
Storage readRutherfordBoeing(const std::filesystem::path &path, const ReadOptions &options);

/// Binsparse, AnnData, 10x Genomics' or a dense array, whatever the extension.
Storage readHdf5(const std::filesystem::path &path, const ReadOptions &options);
FileUnits unitsOfHdf5(const std::filesystem::path &path, const ReadOptions &options);
void writeBinsparse(OutputFile &file, const Storage &tensor, std::optional<Share> share);

Storage readNpz(const std::filesystem::path &path, const ReadOptions &options);
void writeNpz(OutputFile &file, const Storage &tensor, std::optional<Share>);

Storage readNpy(const std::filesystem::path &path, const ReadOptions &options);
void writeNpy(OutputFile &file, const Storage &tensor, std::optional<Share>);

} // namespace tenuis
