// Putting a finished file in its place on the disk.
#pragma once

#include <filesystem>
#include <set>

namespace tenuis {

/// A temporary file that becomes the target's contents. As with `cp`, symbolic links are followed,
/// an existing target must be writable, and it keeps its hard links, owner and permissions.
/// Failures are thrown as `Error`s that name the target.
class DraftFile {
public:
  explicit DraftFile(std::filesystem::path target);
  /// Among the temporary files, with no target. It is never published.
  DraftFile();
  DraftFile(const DraftFile &) = delete;
  DraftFile &operator=(const DraftFile &) = delete;
  ~DraftFile();

  /// It exists and is empty. A library may put another file under this name.
  [[nodiscard]] const std::filesystem::path &path() const { return path_; }

  /// When this returns, the target has the contents and a power cut cannot undo that.
  void publish();

  /// Without a cause, that in `errno`.
  [[noreturn]] void failToWrite(std::string cause = {}) const;

  /// For a process that is about to end: removes the drafts that it has begun.
  static void removeAll();

private:
  class Descriptor {
  public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor() { reset(-1); }
    void reset(int number);
    operator int() const { return number_; }

  private:
    int number_;
  };

  void require(bool succeeded) const;
  bool createIn(const std::filesystem::path &folder);
  [[nodiscard]] bool passesForTarget(int draft) const;
  bool renameOntoTarget();
  void copyIntoTarget();

  std::filesystem::path name_, target_, path_;
  /// Its entry in the list that `removeAll` goes through.
  std::multiset<std::filesystem::path>::iterator folder_;
  /// Open for writing, if the target exists.
  Descriptor old_;
};

} // namespace tenuis
