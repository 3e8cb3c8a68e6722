// A file holds a digest of its name and of the rest, then the explanation, a zero byte and the
// object.

#include "engine/KernelCache.h"

#include "abi/Generated.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

namespace tenuis {

namespace {

namespace files = llvm::sys::fs;

constexpr size_t mostFiles = 2048, mostBytesInFile = 256 << 10;
/// LLVM's pruning looks only at files whose names start so.
constexpr llvm::StringLiteral prefix = "llvmcache-";

std::string digestOf(llvm::StringRef first, llvm::StringRef second) {
  llvm::BLAKE3 hasher;
  hasher.update(first);
  hasher.update(second);
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// The ELF notes, among which is the build ID, of the binary that holds the address.
std::string buildNotes(const void *address) {
  struct Search {
    uintptr_t address;
    std::string notes;
  } search{reinterpret_cast<uintptr_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info *binary, size_t, void *data) {
        auto &[wanted, notes] = *static_cast<Search *>(data);
        llvm::ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
        uintptr_t own = wanted - binary->dlpi_addr;
        if (llvm::none_of(segments, [&](auto &each) { return own - each.p_vaddr < each.p_memsz; }))
          return 0;
        for (const auto &each : segments)
          if (each.p_type == PT_NOTE)
            notes.append(reinterpret_cast<const char *>(binary->dlpi_addr + each.p_vaddr),
                         each.p_memsz);
        return 1;
      },
      &search);
  return search.notes;
}

std::string cacheFolder() {
  if (const char *chosen = std::getenv("TENUIS_CACHE_DIR"))
    return chosen;
  // As the XDG specification says, a path that is not absolute counts as unset.
  if (const char *caches = std::getenv("XDG_CACHE_HOME"); caches && *caches == '/')
    return caches + std::string("/tenuis");
  llvm::SmallString<128> home;
  if (llvm::sys::path::home_directory(home) && home.starts_with("/"))
    return std::string(home) + "/.cache/tenuis";
  return {};
}

} // namespace

KernelCache::KernelCache(std::string_view key) : folder_(cacheFolder()) {
  static const std::string build = buildNotes(reinterpret_cast<const void *>(&digestOf)) +
                                   buildNotes(reinterpret_cast<const void *>(&tenuis_rt_failed));
  name_ = prefix.str() + digestOf(build, key);
}

std::optional<CachedKernel> KernelCache::load() const {
  int file = -1;
  if (folder_.empty() || files::openFileForRead(folder_ + "/" + name_, file))
    return std::nullopt;
  llvm::scope_exit closing([&] { close(file); });
  files::file_status status;
  if (files::status(file, status) || status.getUser() != geteuid() ||
      (status.permissions() & (files::group_write | files::others_write)))
    return std::nullopt;
  auto contents =
      llvm::MemoryBuffer::getOpenFile(file, name_, status.getSize(), false, /*IsVolatile=*/true);
  if (!contents)
    return std::nullopt;
  auto [digest, body] = (*contents)->getBuffer().split('\n');
  if (digest != digestOf(name_, body))
    return std::nullopt;
  auto [explanation, object] = body.split('\0');
  return CachedKernel{explanation.str(), object.str()};
}

void KernelCache::store(const CachedKernel &kernel) const {
  std::string body = kernel.explanation + '\0' + kernel.object;
  if (folder_.empty() || body.size() > mostBytesInFile ||
      files::create_directories(folder_, true, files::owner_all))
    return;
  // LLVM's temporary files would take a `%` in the folder's name for a placeholder.
  std::string unfinished = folder_ + "/" + prefix.str() + "part-XXXXXX";
  int file = mkostemp(unfinished.data(), O_CLOEXEC);
  if (file < 0)
    return;
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << digestOf(name_, body) << '\n' << body;
  stream.close();
  bool isWhole = !stream.has_error();
  stream.clear_error(); // Or its destructor would end the process.
  if (!isWhole || files::rename(unfinished, folder_ + "/" + name_))
    std::ignore = files::remove(unfinished);

  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(10);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeFiles = mostFiles;
  // A limit in bytes would end the process if the disk could not be asked for its free space.
  policy.MaxSizePercentageOfAvailableSpace = 0;
  llvm::pruneCache(folder_, policy);
}

} // namespace tenuis
