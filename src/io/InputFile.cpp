#include "io/InputFile.h"

#include "runtime/Interrupt.h"

#include <zlib.h>

namespace tenuis {

InputFile::InputFile(const std::filesystem::path &path, Progress progress)
    : file_(gzopen(path.c_str(), "rbe"), gzclose), progress_(std::move(progress)) {
  constexpr unsigned zlibBufferBytes = 32 << 10;
  int cause = file_ ? 0 : errno;
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    cause = EISDIR;
  if (!file_ || cause)
    fail(Error::Kind::File, "cannot open ", path.string(), ": ",
         std::generic_category().message(cause));
  gzbuffer(file_.get(), zlibBufferBytes);
  if (uintmax_t bytes = std::filesystem::file_size(path, error); !error)
    bytes_ = static_cast<int64_t>(bytes);
}

size_t InputFile::read(void *target, size_t count) {
  stopIfInterrupted();
  size_t got = gzfread(target, 1, count, file_.get());
  int status = Z_OK;
  const char *message = gzerror(file_.get(), &status); // It begins with the file's name.
  if (status != Z_OK && status != Z_BUF_ERROR)
    fail(status == Z_ERRNO ? Error::Kind::File : Error::Kind::Value,
         status == Z_ERRNO ? "cannot read " : "damaged gzip stream in ", message);
  isCutOff_ = status == Z_BUF_ERROR;
  if (progress_ && bytes_ > 0)
    progress_(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(bytes_));
  return got;
}

void InputFile::seek(int64_t offset) {
  if (gzseek(file_.get(), offset, SEEK_SET) < 0)
    fail(Error::Kind::File, "a file that is read in parts must not be a pipe");
}

int64_t InputFile::seekEnd() {
  if (gzdirect(file_.get()))
    seek(bytes_);
  for (std::string block(1 << 20, 0); read(block.data(), block.size()) > 0;) {
  }
  return gztell(file_.get());
}

} // namespace tenuis
