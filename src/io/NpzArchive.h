// NumPy's .npz container: a zip archive of .npy arrays.
#pragma once

#include "io/Files.h"

#include <deque>

struct zip;

namespace tenuis {

class OutputFile;

class NpzReader {
public:
  NpzReader(const std::filesystem::path &path, Progress progress);

  /// The arrays' names, without `.npy`.
  [[nodiscard]] const std::vector<std::string> &names() const { return names_; }
  [[nodiscard]] bool has(const std::string &name) const;
  /// As `readNpyArray`. Throws if there is no such array.
  Storage read(const std::string &name, bool isString = false);

private:
  std::unique_ptr<zip, void (*)(zip *)> archive_;
  Progress progress_;
  std::vector<std::string> names_;
  double bytesRead_ = 0, bytes_ = 0;
};

/// Arrays are stored without compression, which takes ten times as long as writing them.
class NpzWriter {
public:
  explicit NpzWriter(OutputFile &file);

  /// The elements must last until `close`.
  void add(const std::string &name, std::string_view descr, const Shape &shape,
           const Buffer &elements);
  void close();

private:
  void require(bool succeeded) const;

  OutputFile &file_;
  std::deque<std::string> headers_;
  std::unique_ptr<zip, void (*)(zip *)> archive_;
};

} // namespace tenuis
