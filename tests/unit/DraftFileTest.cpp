// What a write does to the disk and to the file that it replaces, for each kind of writer.

#include "TestTensors.h"
#include "io/Files.h"
#include "io/Listing.h"

#include <fstream>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace {

/// Told of each file before it is synced. Returns an error number to fail with, or 0.
std::function<int(const std::filesystem::path &)> beforeSync;

} // namespace

/// The runtime calls this in place of the C library's, so no unit test waits for the disk.
extern "C" int fsync(int file) {
  errno = beforeSync ? beforeSync("/proc/self/fd/" + std::to_string(file)) : 0;
  return errno ? -1 : 0;
}

namespace tenuis::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;

/// Root may write anything, so while this lives its thread uses files as another user.
struct Unprivileged {
  Unprivileged() {
    setfsgid(nobody);
    setfsuid(nobody);
  }
  ~Unprivileged() {
    setfsuid(geteuid());
    setfsgid(getegid());
  }
};

std::string contentsOf(const fs::path &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

struct stat statusOf(const fs::path &path) {
  struct stat status{};
  EXPECT_EQ(stat(path.c_str(), &status), 0) << path;
  return status;
}

class Writing : public testing::TestWithParam<const char *> {
protected:
  Writing() {
    std::string name = testing::TempDir() + "tenuis-XXXXXX";
    folder = fs::canonical(mkdtemp(name.data()));
    fs::permissions(folder, fs::perms::all);
    file = folder / (std::string("a") + GetParam());
    other = folder / (std::string("b") + GetParam());
  }
  ~Writing() override {
    beforeSync = nullptr;
    fs::permissions(folder, fs::perms::all);
    fs::remove_all(folder);
  }

  /// A listing stands for the writers of plain bytes.
  static void write(const fs::path &path) {
    Storage tensor = listOf({2, 2}, {{0, 1}, {1, 0}}, Doubles{5, 7});
    path.extension() == ".tns" ? writeListing(path, tensor) : writeFile(path, tensor);
  }

  static bool isWritten(const fs::path &path) {
    return contentsOf(path) != old && valuesOf(as(readFile(path), "dense")) == Doubles{0, 5, 7, 0};
  }

  void createOld(mode_t mode) const {
    std::ofstream(file) << old;
    fs::permissions(file, static_cast<fs::perms>(mode));
  }

  [[nodiscard]] int64_t fileCount() const {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  /// Longer than what replaces it.
  static inline const std::string old = std::string(20000, 'x');
  fs::path folder, file, other;
};

INSTANTIATE_TEST_SUITE_P(Each, Writing, testing::Values(".mtx.gz", ".tns", ".h5", ".npz", ".npy"));

TEST_P(Writing, SyncsTheWholeFileBeforeItHasItsNameAndThenTheFolder) {
  std::vector<std::pair<ino_t, bool>> synced;
  off_t syncedBytes = 0;
  beforeSync = [&](const fs::path &path) {
    synced.emplace_back(statusOf(path).st_ino, fs::exists(file));
    if (fs::is_regular_file(path))
      syncedBytes = statusOf(path).st_size;
    return 0;
  };
  write(file);
  EXPECT_EQ(synced,
            (decltype(synced){{statusOf(file).st_ino, false}, {statusOf(folder).st_ino, true}}));
  EXPECT_EQ(syncedBytes, statusOf(file).st_size);
}

TEST_P(Writing, AFailedSyncLeavesTheOldFile) {
  createOld(0644);
  beforeSync = [](const fs::path &) { return EIO; };
  EXPECT_TRUE(failsWith([&] { write(file); }, {file, "Input/output error"}, Error::Kind::File));
  EXPECT_TRUE(contentsOf(file) == old);
  EXPECT_EQ(fileCount(), 1);
}

TEST_P(Writing, FollowsSymbolicLinksWhetherOrNotTheirTargetExists) {
  fs::create_directories(folder / "deep" / "deeper");
  fs::create_directory_symlink("deep/deeper", folder / "shortcut");
  fs::create_symlink("../.." / file.filename(), folder / "shortcut" / "link");
  fs::create_symlink("shortcut/link", other);
  for (int round = 0; round < 2; ++round) {
    write(other);
    EXPECT_TRUE(fs::is_symlink(other) && fs::is_symlink(folder / "shortcut" / "link"));
    ASSERT_TRUE(fs::exists(file));
    EXPECT_TRUE(isWritten(file));
    createOld(0644);
  }
}

TEST_P(Writing, RefusesALinkThatLeadsNowhere) {
  fs::create_symlink(file, file);
  fs::create_symlink("absent/file", other);
  EXPECT_TRUE(failsWith([&] { write(file); }, {file, "Too many levels"}, Error::Kind::File));
  EXPECT_TRUE(failsWith([&] { write(other); }, {other, "No such file"}, Error::Kind::File));
  EXPECT_TRUE(fs::is_symlink(file) && fs::is_symlink(other));
}

TEST_P(Writing, KeepsHardLinks) {
  createOld(0644);
  fs::create_hard_link(file, other);
  std::string synced;
  beforeSync = [&](const fs::path &path) {
    if (fs::equivalent(path, other))
      synced = contentsOf(other);
    return 0;
  };
  write(file);
  EXPECT_TRUE(fs::equivalent(file, other));
  EXPECT_TRUE(isWritten(other));
  EXPECT_TRUE(synced == contentsOf(file));
  EXPECT_LT(fs::file_size(file), old.size());
  EXPECT_EQ(fileCount(), 2);
}

TEST_P(Writing, RefusesAFileThatTheUserMayNotWrite) {
  Unprivileged user;
  createOld(0444);
  EXPECT_TRUE(failsWith([&] { write(file); }, {file, "Permission denied"}, Error::Kind::File));
  EXPECT_TRUE(contentsOf(file) == old);
  EXPECT_EQ(fileCount(), 1);
}

TEST_P(Writing, NeedsAWritableFolderOnlyForANewFile) {
  createOld(0666);
  fs::permissions(folder, static_cast<fs::perms>(0555));
  Unprivileged user;
  write(file);
  EXPECT_TRUE(isWritten(file));
  EXPECT_TRUE(failsWith([&] { write(other); }, {other, "Permission denied"}, Error::Kind::File));
}

TEST_P(Writing, NeedsNoReadableFolder) {
  fs::permissions(folder, static_cast<fs::perms>(0333));
  Unprivileged user;
  write(file);
  EXPECT_TRUE(isWritten(file));
}

TEST_P(Writing, KeepsAnotherUsersOwnershipAndPermissions) {
  if (geteuid() != 0)
    GTEST_SKIP() << "only root can give a file away";
  for (bool isRoot : {true, false}) {
    createOld(0606);
    ASSERT_EQ(chown(file.c_str(), 1234, 5678), 0);
    std::optional<Unprivileged> user;
    if (!isRoot)
      user.emplace();
    write(file);
    struct stat status = statusOf(file);
    EXPECT_EQ(std::tuple(status.st_uid, status.st_gid, status.st_mode & ALLPERMS),
              std::tuple(1234U, 5678U, 0606U));
    EXPECT_TRUE(isWritten(file));
  }
}

TEST_P(Writing, KeepsExtendedAttributes) {
  createOld(0644);
  if (setxattr(file.c_str(), "user.origin", "lab", 3, 0) != 0)
    GTEST_SKIP() << "the file system has no extended attributes";
  write(file);
  std::string value(3, ' ');
  getxattr(file.c_str(), "user.origin", value.data(), value.size());
  EXPECT_EQ(value, "lab");
  EXPECT_TRUE(isWritten(file));
}

TEST_P(Writing, GivesANewFileThePermissionsThatTheMaskLeaves) {
  mode_t usual = umask(027);
  write(file);
  umask(usual);
  EXPECT_EQ(statusOf(file).st_mode & ALLPERMS, 0640U);
}

} // namespace
} // namespace tenuis::test
