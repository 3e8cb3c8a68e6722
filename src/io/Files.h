// Tensors in files. The extension picks the file format.
#pragma once

#include "runtime/Storage.h"

#include <filesystem>
#include <functional>

namespace tenuis {

/// Told what fraction of a file is done, by one thread at a time.
using Progress = std::function<void(double)>;

struct ReadOptions {
  /// The type of the values; without one, the file's own (f64 for a pattern file).
  std::optional<ElementType> type;
  /// The rank that the caller expects, if known. A file with one row or column serves as a vector,
  /// and one with a single element as a scalar; any other mismatch is the caller's to report.
  std::optional<unsigned> rank;
  /// Told about each oddity that does not stop the reading.
  std::function<void(const std::string &)> warn;
  Progress progress;
};

void warnOnStandardError(const std::string &text);

/// Whether the extension is that of a format we know.
bool namesFileFormat(const std::filesystem::path &path);

/// A text file gives a list of entries (`Encoding::entryList`) or a row-major dense tensor, and a
/// binary one the format that it states. Throws with the file, the line and the cause.
Storage readFile(const std::filesystem::path &path, const ReadOptions &options = {});

/// Throws unless the extension is that of a format we know.
void requireFileFormat(const std::filesystem::path &path);
/// Throws unless `path` names a file format that can hold a tensor of that rank.
void requireWritable(const std::filesystem::path &path, unsigned rank);

/// Writes a tensor of any format. The file appears whole or not at all.
void writeFile(const std::filesystem::path &path, const Storage &tensor, Progress progress = {});

} // namespace tenuis
