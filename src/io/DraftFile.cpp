// A draft is renamed onto its target, so that a reader or a crash sees the old file or the new one.
// Where that would lose something of the old file, or is not allowed, it is copied into it instead.

#include "io/DraftFile.h"

#include "format/Fail.h"
#include "runtime/Interrupt.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <map>
#include <mutex>
#include <random>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utility>

namespace tenuis {

namespace fs = std::filesystem;

namespace {

/// Held while a target is half overwritten.
std::mutex copyInProgress;

/// The folder of each draft that exists.
std::multiset<fs::path> draftFolders;
std::mutex draftFoldersMutex;

/// Tells this process's files from those of others, on other machines too.
const std::string &draftPrefix() {
  static const std::string prefix = concat(".tenuis-", std::random_device()(), "-");
  return prefix;
}

/// The file that opening `path` would write, whether or not it exists.
fs::path followLinks(const fs::path &path) {
  constexpr int mostLinks = 40; // Linux's limit.
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int count = 0; count < mostLinks && fs::is_symlink(place, error); ++count)
    place = place.parent_path() / fs::read_symlink(place, error);
  return place;
}

/// Access control lists are among them.
std::map<std::string, std::string> extendedAttributes(int file) {
  std::map<std::string, std::string> attributes;
  std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
  ssize_t length = flistxattr(file, names.data(), names.size());
  for (ssize_t at = 0; at < length;) {
    std::string name = names.c_str() + at;
    ssize_t bytes = fgetxattr(file, name.c_str(), value.data(), value.size());
    attributes[name] = value.substr(0, std::max<ssize_t>(bytes, 0));
    at += std::ssize(name) + 1;
  }
  return attributes;
}

} // namespace

void DraftFile::Descriptor::reset(int number) {
  if (int old = std::exchange(number_, number); old >= 0)
    close(old);
}

DraftFile::DraftFile(fs::path target) : name_(std::move(target)), target_(followLinks(name_)) {
  std::error_code ignored;
  if (fs::file_status old = fs::status(name_, ignored); exists(old) && !is_regular_file(old))
    failToWrite("it is not a regular file");
  old_.reset(open(name_.c_str(), O_WRONLY | O_CLOEXEC));
  require(old_ >= 0 || errno == ENOENT);
  if (createIn(target_.parent_path()))
    return;
  // A file may be writable in a folder that is not.
  require(old_ >= 0 && (errno == EACCES || errno == EPERM || errno == EROFS));
  if (!createIn(fs::temp_directory_path(ignored)))
    failToWrite("neither its folder nor that for temporary files (TMPDIR) can take a new file");
}

DraftFile::DraftFile() : name_("a temporary file (in TMPDIR)") {
  std::error_code error;
  fs::path folder = fs::temp_directory_path(error);
  if (error)
    failToWrite(error.message());
  require(createIn(folder));
}

DraftFile::~DraftFile() {
  if (!path_.empty())
    unlink(path_.c_str());
  std::scoped_lock lock(draftFoldersMutex);
  draftFolders.erase(folder_);
}

bool DraftFile::createIn(const fs::path &folder) {
  fs::path path = folder / concat(draftPrefix(), std::random_device()(), ".part");
  // The old file may be private.
  mode_t mode = old_ >= 0 || target_.empty() ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  std::scoped_lock lock(draftFoldersMutex);
  folder_ = draftFolders.insert(folder);
  Descriptor created(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (created >= 0)
    path_ = std::move(path);
  else
    draftFolders.erase(folder_);
  return created >= 0;
}

void DraftFile::publish() {
  if (!renameOntoTarget())
    copyIntoTarget();
}

/// Gives the draft the old file's owner and permissions. False if the two still differ.
bool DraftFile::passesForTarget(int draft) const {
  struct stat old{};
  require(fstat(old_, &old) == 0);
  return old.st_nlink == 1 && path_.parent_path() == target_.parent_path() &&
         fchown(draft, old.st_uid, old.st_gid) == 0 && fchmod(draft, old.st_mode & ALLPERMS) == 0 &&
         extendedAttributes(draft) == extendedAttributes(old_);
}

bool DraftFile::renameOntoTarget() {
  Descriptor draft(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  require(draft >= 0);
  if (old_ >= 0 && !passesForTarget(draft))
    return false;
  // Most of the waiting happens in steps, since `fsync` cannot be interrupted.
  constexpr off_t stepBytes = 32 << 20;
  constexpr unsigned writeAndWait =
      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
  for (off_t at = 0, end = lseek(draft, 0, SEEK_END); at + stepBytes < end; at += stepBytes) {
    stopIfInterrupted();
    require(sync_file_range(draft, at, stepBytes, writeAndWait) == 0 || errno == ENOSYS);
  }
  require(fsync(draft) == 0);
  if (rename(path_.c_str(), target_.c_str()) != 0) {
    require(old_ >= 0 && errno == EBUSY); // The file itself is mounted, as into a container.
    return false;
  }
  path_.clear();
  // A folder may be writable but not readable, and some file systems cannot sync one.
  Descriptor folder(open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  require(folder >= 0 ? fsync(folder) == 0 || errno == EINVAL : syncfs(draft) == 0);
  return true;
}

void DraftFile::copyIntoTarget() {
  std::scoped_lock lock(copyInProgress);
  Descriptor draft(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  require(draft >= 0 && fstat(draft, &status) == 0);
  // With the room taken first, a full disk leaves the old contents.
  require(status.st_size == 0 || fallocate(old_, FALLOC_FL_KEEP_SIZE, 0, status.st_size) == 0 ||
          errno == EOPNOTSUPP);
  for (ssize_t sent = -1; sent != 0;) {
    sent = sendfile(old_, draft, nullptr, status.st_size);
    require(sent >= 0 || errno == EINTR);
  }
  require(ftruncate(old_, status.st_size) == 0 && fsync(old_) == 0);
}

void DraftFile::removeAll() {
  // Never unlocked, so that no other thread begins a draft or a copy before the end.
  std::lock(copyInProgress, draftFoldersMutex);
  std::error_code error;
  for (const fs::path &folder : draftFolders)
    for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error))
      if (at->path().filename().native().starts_with(draftPrefix()))
        fs::remove(at->path(), error);
}

void DraftFile::require(bool succeeded) const {
  if (!succeeded)
    failToWrite();
}

void DraftFile::failToWrite(std::string cause) const {
  if (cause.empty())
    cause = std::generic_category().message(errno);
  fail(Error::Kind::File, "cannot write ", name_.string(), ": ", cause);
}

} // namespace tenuis
