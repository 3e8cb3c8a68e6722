#include "io/NpzArchive.h"

#include "io/InputFile.h"
#include "io/Npy.h"
#include "io/OutputFile.h"
#include "runtime/Interrupt.h"

#include <algorithm>
#include <zip.h>

namespace tenuis {
namespace {

constexpr std::string_view memberExtension = ".npy";

std::string describeZipError(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  return text;
}

} // namespace

NpzReader::NpzReader(const std::filesystem::path &path, Progress progress)
    : archive_(nullptr, zip_discard), progress_(std::move(progress)) {
  int code = 0;
  archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
  if (!archive_)
    refuse("the file is cut off, damaged or no .npz archive (", describeZipError(code), ")");
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive_.get(), index, 0, &member) != 0)
      refuse("the archive is damaged (", zip_strerror(archive_.get()), ")");
    if (std::string_view name = member.name; name.ends_with(memberExtension)) {
      names_.emplace_back(name.substr(0, name.size() - memberExtension.size()));
      bytes_ += static_cast<double>(member.size);
    }
  }
}

bool NpzReader::has(const std::string &name) const { return std::ranges::count(names_, name) > 0; }

Storage NpzReader::read(const std::string &name, bool isString) {
  if (!has(name))
    refuse("the array '", name, "' is missing");
  std::string memberName = concat(name, memberExtension);
  return blamingFile(memberName, [&] {
    std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> member(
        zip_fopen(archive_.get(), memberName.c_str(), 0), zip_fclose);
    if (!member)
      refuse("the archive cannot be read (", zip_strerror(archive_.get()), ")");
    auto readBytes = [&](void *target, size_t count) {
      stopIfInterrupted();
      zip_int64_t got = zip_fread(member.get(), target, count);
      if (got < 0)
        refuse("the archive is damaged (", zip_file_strerror(member.get()), ")");
      bytesRead_ += static_cast<double>(got);
      if (progress_)
        progress_(bytesRead_ / bytes_);
      return static_cast<size_t>(got);
    };
    return readNpyArray(readBytes, isString);
  });
}

NpzWriter::NpzWriter(OutputFile &file) : file_(file), archive_(nullptr, zip_discard) {
  int code = 0;
  archive_.reset(zip_open(file.temporaryPath().c_str(), ZIP_TRUNCATE, &code));
  if (!archive_)
    file_.failToWrite(describeZipError(code));
}

void NpzWriter::require(bool succeeded) const {
  if (!succeeded)
    file_.failToWrite(zip_strerror(archive_.get()));
}

void NpzWriter::add(const std::string &name, std::string_view descr, const Shape &shape,
                    const Buffer &elements) {
  std::string &header = headers_.emplace_back(npyHeader(descr, shape));
  const zip_buffer_fragment_t parts[] = {
      {reinterpret_cast<zip_uint8_t *>(header.data()), header.size()},
      {elements.as<zip_uint8_t>().data(), elements.bytes()}};
  zip_source_t *source = zip_source_buffer_fragment(archive_.get(), parts, std::size(parts), 0);
  require(source != nullptr);
  zip_int64_t index =
      zip_file_add(archive_.get(), concat(name, memberExtension).c_str(), source, 0);
  if (index < 0)
    zip_source_free(source);
  // With a fixed date, equal tensors give equal files.
  constexpr zip_uint16_t firstDosDate = 1 << 5 | 1;
  require(index >= 0 && zip_set_file_compression(archive_.get(), index, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_dostime(archive_.get(), index, 0, firstDosDate, 0) == 0);
}

void NpzWriter::close() {
  constexpr int steps = 100;
  auto report = [](zip_t *, double done, void *file) {
    static_cast<OutputFile *>(file)->report(static_cast<size_t>(done * steps), steps);
  };
  zip_register_progress_callback_with_state(archive_.get(), 1.0 / steps, report, nullptr, &file_);
  auto cancel = [](zip_t *, void *) -> int { return isInterrupted(); };
  zip_register_cancel_callback_with_state(archive_.get(), cancel, nullptr, nullptr);
  require(zip_close(archive_.get()) == 0);
  std::ignore = archive_.release();
}

} // namespace tenuis
