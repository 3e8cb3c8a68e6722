#include "io/InputFile.h"

#include "runtime/Interrupt.h"

#include <fcntl.h>
#include <zlib.h>

namespace tenuis {
namespace {

gzFile openToRead(const std::filesystem::path &path) {
  return isStandardInput(path) ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb")
                               : gzopen(path.c_str(), "rbe");
}

} // namespace

InputFile::InputFile(const std::filesystem::path &path, Progress progress)
    : name_(shownName(path)), file_(openToRead(path), gzclose), progress_(std::move(progress)) {
  constexpr unsigned zlibBufferBytes = 32 << 10;
  int cause = file_ ? 0 : errno;
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    cause = EISDIR;
  if (!file_ || cause)
    fail(Error::Kind::File, "cannot open ", name_, ": ", std::generic_category().message(cause));
  gzbuffer(file_.get(), zlibBufferBytes);
  if (uintmax_t bytes = std::filesystem::file_size(path, error); !error)
    bytes_ = static_cast<int64_t>(bytes);
}

size_t InputFile::read(void *target, size_t count) {
  stopIfInterrupted();
  size_t got = gzfread(target, 1, count, file_.get());
  int status = Z_OK;
  std::string_view message = gzerror(file_.get(), &status); // It begins with zlib's name for it.
  if (status != Z_OK && status != Z_BUF_ERROR)
    fail(status == Z_ERRNO ? Error::Kind::File : Error::Kind::Value,
         status == Z_ERRNO ? "cannot read " : "damaged gzip stream in ", name_,
         message.substr(std::min(message.rfind(": "), message.size())));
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
