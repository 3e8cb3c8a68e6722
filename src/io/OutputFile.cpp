#include "io/OutputFile.h"

#include "format/Fail.h"
#include "runtime/Interrupt.h"

#include <utility>
#include <zlib.h>

namespace tenuis {

OutputFile::OutputFile(const std::filesystem::path &path, bool isGzipped, Progress progress)
    : name_(path), isGzipped_(isGzipped), progress_(std::move(progress)),
      file_(isStandardOutput(path) ? stdout
                                   : std::fopen(draft_.emplace(path).path().c_str(), "r+e")) {
  if (!file_)
    failToWrite();
}

OutputFile::~OutputFile() {
  if (file_ && file_ != stdout)
    std::fclose(file_);
}

const std::filesystem::path &OutputFile::temporaryPath() {
  return draft_ ? draft_->path() : draft_.emplace().path();
}

void OutputFile::failToWrite(std::string cause) const {
  if (draft_)
    draft_->failToWrite(std::move(cause));
  fail(Error::Kind::File, "cannot write to standard output: ",
       cause.empty() ? std::generic_category().message(errno) : cause);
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
  stopIfInterrupted();
  if (std::fwrite(bytes.data(), 1, bytes.bytes(), file_) != bytes.bytes())
    failToWrite();
}

void OutputFile::report(size_t done, size_t total) const {
  if (progress_ && total > 0)
    progress_(static_cast<double>(done) / static_cast<double>(total));
}

void OutputFile::commit() {
  if (file_ != stdout) {
    if (std::fclose(std::exchange(file_, nullptr)) != 0)
      failToWrite();
    return draft_->publish();
  }
  if (draft_) {
    InputFile finished(draft_->path());
    draft_.reset(); // First, since a closed pipe ends the process.
    copy(finished);
  }
  if (std::fflush(stdout) != 0)
    failToWrite();
}

void OutputFile::copy(InputFile &source) {
  for (Buffer block(1, 1 << 20); block.size() > 0; writeEncoded(block))
    block.resize(static_cast<int64_t>(source.read(block.data(), block.bytes())));
}

} // namespace tenuis
