// A file that appears whole or not at all.
#pragma once

#include "io/DraftFile.h"
#include "io/InputFile.h"

#include <cstdio>
#include <filesystem>

namespace tenuis {

inline bool isStandardOutput(const std::filesystem::path &path) {
  return path == "-" || path == "/dev/stdout";
}

/// Writes to a draft, which `commit` publishes and the destructor removes. Standard output is
/// written as the bytes come.
class OutputFile {
public:
  OutputFile(const std::filesystem::path &path, bool isGzipped, Progress progress = {});
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// The first half of `write`, which any thread may do: it makes `bytes` a gzip member if the file
  /// is gzipped. A series of members is a valid gzip file.
  void encode(Buffer &bytes) const;
  void writeEncoded(const Buffer &bytes);

  /// For a library that writes files by name, in place of `write`.
  [[nodiscard]] const std::filesystem::path &temporaryPath();

  void report(size_t done, size_t total) const;
  /// Without a cause, that in `errno`.
  [[noreturn]] void failToWrite(std::string cause = {}) const;
  void commit();

private:
  void copy(InputFile &source);

  std::filesystem::path name_;
  std::optional<DraftFile> draft_;
  bool isGzipped_;
  Progress progress_;
  std::FILE *file_ = nullptr;
};

} // namespace tenuis
