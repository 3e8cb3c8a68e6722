// The little of HDF5 that matrices need. The library is loaded by the first file that is opened.
#pragma once

#include "runtime/Storage.h"

#include <filesystem>
#include <mutex>

namespace tenuis {

/// A file's groups, datasets and attributes, by their paths. HDF5 is not safe for threads, so only
/// one of these exists at a time, and others wait.
class Hdf5File {
public:
  enum class Mode : uint8_t { Read, Create, Update };

  Hdf5File(const std::filesystem::path &path, Mode mode);
  Hdf5File(const Hdf5File &) = delete;
  Hdf5File &operator=(const Hdf5File &) = delete;
  ~Hdf5File();

  [[nodiscard]] bool hasGroup(const std::string &name) const;
  [[nodiscard]] bool hasDataset(const std::string &name) const;
  /// The names in a group; of a very large one, only the first.
  [[nodiscard]] std::vector<std::string> members(const std::string &group) const;

  [[nodiscard]] std::optional<std::string> attribute(const std::string &object,
                                                     const char *name) const;
  /// An attribute that lists a few integers.
  [[nodiscard]] std::optional<Shape> sizesIn(const std::string &object, const char *name) const;

  struct Outline {
    /// None unless it holds plain numbers.
    std::optional<ElementType> type;
    Shape shape;
  };
  [[nodiscard]] Outline outline(const std::string &name) const;
  /// Elements in row-major order, which are whole rows if there are several dimensions.
  struct Stretch {
    int64_t first, count;
  };
  [[nodiscard]] int64_t length(const std::string &name) const;
  /// A vector of the dataset's own type: all of it, or a stretch.
  [[nodiscard]] Storage read(const std::string &name, std::optional<Stretch> stretch = {});
  /// How much of the file `read` has read.
  [[nodiscard]] double fractionRead() const;

  void setAttribute(const char *name, const std::string &text) const;
  /// The elements are integers, or floats of 32 or 64 bits. They go to the place `first` of a
  /// dataset of `total` elements, which is created if that place is 0.
  void write(const std::string &name, ElementType type, const Buffer &elements, int64_t first,
             int64_t total) const;
  /// Throws if what was written cannot be saved.
  void close();

private:
  class Quiet;

  std::unique_lock<std::mutex> lock_;
  std::unique_ptr<Quiet> quiet_;
  int64_t file_ = -1;
  uint64_t bytes_ = 0, bytesRead_ = 0;
};

} // namespace tenuis
