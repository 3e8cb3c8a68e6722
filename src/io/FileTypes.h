// The table of file formats, and finding one by a file's name or type.
#pragma once

#include "io/FileFormats.h"

namespace tenuis {

struct FileFormat {
  /// With its dot. A format without one is only chosen by its file type.
  std::string_view extension, name;
  Storage (*read)(const std::filesystem::path &, const ReadOptions &);
  /// Null if it is only read.
  void (*write)(OutputFile &, const Storage &, std::optional<Share>) = nullptr;
  /// Null unless it is read in parts and, if it is written, written in pieces.
  FileUnits (*units)(const std::filesystem::path &, const ReadOptions &) = nullptr;
  unsigned leastRank = 0, mostRank = 2;
  /// Whether its writer takes any tensor as it is, even one whose absent entries are not zero.
  bool holdsFill = false;
  /// It is read from start to end, so it may be gzipped or come through a pipe.
  bool isStream = true;
  /// Set for a table, which holds no shape and no complex numbers.
  std::optional<TableKind> table;
};

struct FileType {
  const FileFormat &format;
  bool isGzipped;
};

/// By `fileType` unless that is empty, and otherwise by the name. Throws if it is unknown.
FileType fileTypeOf(const std::filesystem::path &path, const std::string &fileType);

/// The same, but it also throws unless the format is written and holds such a tensor.
FileType fileTypeToWrite(const std::filesystem::path &path, const std::string &fileType,
                         std::optional<unsigned> rank, const Scalar &fill = Scalar());

} // namespace tenuis
