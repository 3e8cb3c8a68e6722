// The bytes of a file, gzipped or not.
#pragma once

#include "format/Fail.h"
#include "io/Files.h"

struct gzFile_s;

namespace tenuis {

inline bool isStandardInput(const std::filesystem::path &path) { return path == "-"; }
/// What messages call a file that is read.
inline std::string shownName(const std::filesystem::path &path) {
  return isStandardInput(path) ? "standard input" : path.string();
}

class InputFile {
public:
  /// Throws if the file cannot be opened.
  explicit InputFile(const std::filesystem::path &path, Progress progress = {});

  /// Returns how many bytes were read: fewer than `count` only at the end.
  size_t read(void *target, size_t count);

  /// These two count decompressed bytes, so a gzipped file is read up to that place.
  void seek(int64_t offset);
  int64_t seekEnd();

  /// Whether a gzip stream has ended before its time.
  [[nodiscard]] bool isCutOff() const { return isCutOff_; }
  /// Bytes on disk, or 0 if that is not known.
  [[nodiscard]] int64_t bytes() const { return bytes_; }

private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file_;
  Progress progress_;
  int64_t bytes_ = 0;
  bool isCutOff_ = false;
};

/// Runs `body`, and starts the message of any error with the name of a file or of a part of one.
template <typename Body>
auto blamingFile(const std::filesystem::path &name, Body body) {
  try {
    return body();
  } catch (const Error &error) {
    fail(error.kind(), shownName(name), ": ", error.what());
  }
}

} // namespace tenuis
