// Tensors in files. The extension picks the file format, unless a file type is given. `-` is
// standard input or output, and `FILE::/path` a place inside an HDF5 file.
#pragma once

#include "runtime/Storage.h"

#include <filesystem>
#include <functional>

namespace tenuis {

/// Told what fraction of a file is done, by one thread at a time.
using Progress = std::function<void(double)>;

/// A share of a file's entries, for a reader that must not hold them all. It is read as a list with
/// the whole tensor's shape, or if the file states none, with one that holds its own entries.
struct FilePart {
  /// The lines that start at these bytes, the stored values at these positions, or these rows.
  int64_t begin, end;
  /// Otherwise they are only checked.
  bool keepsEntries = true;

  // The reader sets the rest.
  /// The file's entries in this part and in all, without their mirror images.
  int64_t listed = 0;
  std::optional<int64_t> promised;
  /// Otherwise coordinates are left as they are written, and may count from 1.
  bool isRebased = true;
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
  /// An extension without its dot, which then counts in place of the file's own.
  std::string fileType;
  /// For a file that states no shape. A negative size is left to the file.
  Shape sizes;
  /// `readFile` takes it from the name.
  std::string group;
};

/// What the parts of a file are counted in.
struct FileUnits {
  enum class Kind : uint8_t { Bytes, Values, DenseRows };

  /// Where the last part ends; zero unless the file can be read in parts.
  int64_t count = 0;
  Kind kind = Kind::Bytes;
};

void warnOnStandardError(const std::string &text);

/// How much a name tells of the file's format. A `.csv` file may hold entries or a dense matrix.
enum class NameTells : uint8_t { Nothing, Table, Format };
NameTells whatNameTells(const std::filesystem::path &path);

/// The name without any `::/path`, and that path.
std::pair<std::filesystem::path, std::string> splitGroup(const std::filesystem::path &name);

/// A text file gives a list of entries (`Encoding::entryList`) or a row-major dense tensor, and a
/// binary one the format that it states. Throws with the file, the line and the cause.
Storage readFile(const std::filesystem::path &path, const ReadOptions &options = {});

FileUnits partUnits(const std::filesystem::path &path, const std::string &fileType = {});

/// Whether it names a format that is written, and that keeps a tensor's shape.
bool namesTensorFormat(const std::filesystem::path &path);
/// Throws unless the file format is written, and can hold a tensor of that rank.
void requireWritable(const std::filesystem::path &path, std::optional<unsigned> rank,
                     const std::string &fileType = {});

/// Writes a tensor of any format. The file appears whole or not at all.
void writeFile(const std::filesystem::path &path, const Storage &tensor, Progress progress = {},
               const std::string &fileType = {});

/// Whether `joinFiles` can write it. Throws as `requireWritable` does.
bool canJoinInto(const std::filesystem::path &path, unsigned rank);
/// Writes the entries of some files as one, holding one at a time. Each is a sorted list with the
/// whole shape, whose entries follow those of the last.
void joinFiles(const std::filesystem::path &path, std::span<const std::filesystem::path> pieces,
               int64_t entries);

} // namespace tenuis
