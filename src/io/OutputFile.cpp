#include "io/OutputFile.h"

#include "format/Fail.h"

#include <random>
#include <utility>
#include <zlib.h>

namespace tenuis {

namespace fs = std::filesystem;

namespace {

/// Tells this process's files from those of others, on other machines too.
const std::string &unfinishedPrefix() {
  static const std::string prefix = concat(".tenuis-", std::random_device()(), "-");
  return prefix;
}

} // namespace

OutputFile::OutputFile(const fs::path &path, bool isGzipped, Progress progress)
    : name_(path), isGzipped_(isGzipped), progress_(std::move(progress)) {
  // Writing through a symbolic link replaces its target, and not the link.
  std::error_code error;
  target_ = fs::weakly_canonical(path, error);
  if (error)
    fail(Error::Kind::File, "cannot write ", name_.string(), ": ", error.message());
  fs::file_status old = fs::status(target_, error);
  if (fs::exists(old) && !fs::is_regular_file(old))
    fail(Error::Kind::File, "cannot write ", name_.string(), ": it is not a regular file");

  std::random_device random;
  temporary_ = target_.parent_path() / concat(unfinishedPrefix(), random(), ".part");
  file_ = std::fopen(temporary_.c_str(), "wxe");
  if (!file_)
    failToWrite();
  if (fs::exists(old))
    fs::permissions(temporary_, old.permissions(), error); // Some file systems have none.
}

OutputFile::~OutputFile() {
  if (file_)
    std::fclose(file_);
  if (!temporary_.empty())
    std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  Buffer piece = Buffer::view(1, bytes.data(), std::ssize(bytes));
  encode(piece);
  writeEncoded(piece);
}

void OutputFile::encode(Buffer &bytes) const {
  if (!isGzipped_)
    return;
  constexpr int gzipWindowBits = 16 + MAX_WBITS, memoryLevel = 8;
  z_stream stream{};
  // Digits hardly repeat, so the slower levels save little.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzipWindowBits, memoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    fail(Error::Kind::Memory, "out of memory while compressing ", name_.string());
  std::unique_ptr<z_stream, int (*)(z_stream *)> closer(&stream, deflateEnd);
  Buffer member(1, static_cast<int64_t>(deflateBound(&stream, bytes.bytes())));
  stream.next_in = bytes.as<Bytef>().data();
  stream.avail_in = static_cast<uInt>(bytes.bytes());
  stream.next_out = member.as<Bytef>().data();
  stream.avail_out = static_cast<uInt>(member.bytes());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_in != bytes.bytes())
    fail(Error::Kind::Internal, "zlib could not compress ", name_.string());
  member.resize(static_cast<int64_t>(stream.total_out));
  bytes = std::move(member);
}

void OutputFile::writeEncoded(const Buffer &bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.bytes(), file_) != bytes.bytes())
    failToWrite();
}

void OutputFile::report(size_t done, size_t total) const {
  if (progress_ && total > 0)
    progress_(static_cast<double>(done) / static_cast<double>(total));
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0)
    failToWrite();
  temporary_.clear();
}

void OutputFile::removeUnfinishedBeside(const fs::path &path) {
  std::error_code error;
  fs::path folder = fs::weakly_canonical(fs::absolute(path, error), error).parent_path();
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error))
    if (at->path().filename().native().starts_with(unfinishedPrefix()))
      fs::remove(at->path(), error);
}

void OutputFile::failToWrite(std::string cause) const {
  if (cause.empty())
    cause = std::generic_category().message(errno);
  fail(Error::Kind::File, "cannot write ", name_.string(), ": ", cause);
}

} // namespace tenuis
