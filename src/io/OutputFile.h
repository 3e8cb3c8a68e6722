// A file that appears whole or not at all.
#pragma once

#include "runtime/Buffer.h"

#include <cstdio>
#include <filesystem>

namespace tenuis {

/// Writes to a temporary file beside the target, which `commit` renames and the destructor removes.
class OutputFile {
public:
  OutputFile(const std::filesystem::path &path, bool isGzipped);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// The first half of `write`, which any thread may do: it makes `bytes` a gzip member if the file
  /// is gzipped. A series of members is a valid gzip file.
  void encode(Buffer &bytes) const;
  void writeEncoded(const Buffer &bytes);

  void commit();

private:
  /// Reports the failure in `errno`.
  [[noreturn]] void failToWrite() const;

  std::filesystem::path name_, target_, temporary_;
  bool isGzipped_;
  std::FILE *file_ = nullptr;
};

} // namespace tenuis
