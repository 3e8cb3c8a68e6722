// Tensors in files. The extension picks the file format.
#pragma once

#include "runtime/Storage.h"

#include <filesystem>
#include <functional>

namespace tenuis {

/// Told what fraction of a file is done, by one thread at a time.
using Progress = std::function<void(double)>;

/// A share of a file's entries, for a reader that must not hold them all. It is read as a list with
/// the whole tensor's shape.
struct FilePart {
  /// The lines that start at these bytes, or the stored values at these positions.
  int64_t begin, end;
  /// Otherwise they are only checked.
  bool keepsEntries = true;

  // The reader sets the rest.
  /// The file's entries in this part and in all, without their mirror images.
  int64_t listed = 0;
  std::optional<int64_t> promised;
  /// Otherwise coordinates are left as they are written, and the shape just holds them.
  bool statesShape = true;
};

struct ReadOptions {
  /// The type of the values; without one, the file's own (f64 for a pattern file).
  std::optional<ElementType> type;
  /// The rank that the caller expects, if known. A file with one row or column serves as a vector,
  /// and one with a single element as a scalar; any other mismatch is the caller's to report.
  std::optional<unsigned> rank;
  /// Told about each oddity that does not stop the reading.
  std::function<void(const std::string &)> warn;
  Progress progress;
  /// For a file whose `partUnits` are not zero.
  FilePart *part = nullptr;
};

void warnOnStandardError(const std::string &text);

/// Whether the extension is that of a format we know.
bool namesFileFormat(const std::filesystem::path &path);

/// A text file gives a list of entries (`Encoding::entryList`) or a row-major dense tensor, and a
/// binary one the format that it states. Throws with the file, the line and the cause.
Storage readFile(const std::filesystem::path &path, const ReadOptions &options = {});

/// Where the last part of the file ends; zero unless it can be read in parts.
int64_t partUnits(const std::filesystem::path &path);

/// Throws unless the extension is that of a format we know.
void requireFileFormat(const std::filesystem::path &path);
/// Throws unless `path` names a file format that can hold a tensor of that rank.
void requireWritable(const std::filesystem::path &path, unsigned rank);

/// Writes a tensor of any format. The file appears whole or not at all.
void writeFile(const std::filesystem::path &path, const Storage &tensor, Progress progress = {});

/// Whether `joinFiles` can write it. Throws as `requireWritable` does.
bool canJoinInto(const std::filesystem::path &path, unsigned rank);
/// Writes the entries of some files as one, holding one at a time. Each is a sorted list with the
/// whole shape, whose entries follow those of the last.
void joinFiles(const std::filesystem::path &path, std::span<const std::filesystem::path> pieces,
               int64_t entries);

} // namespace tenuis
