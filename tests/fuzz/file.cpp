// A file with the extension EXTENSION. What is accepted must be a valid tensor.
//
// Zip and HDF5 are other people's, so for them an input lists the members of a sound container.
// Each is a name, a line end, the bytes of a .npy file or of an attribute, and the separator.

#include "Fuzz.h"
#include "io/Hdf5File.h"
#include "io/Npy.h"
#include "io/OutputFile.h"
#include "runtime/Convert.h"

#include <fstream>
#include <unistd.h>
#include <zip.h>

using namespace tenuis;

namespace {

constexpr std::string_view extension = EXTENSION, separator = "\n=====\n";

void writeZip(const std::filesystem::path &path, std::string_view input) {
  zip_t *archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  while (!input.empty()) {
    std::string name(takeUpTo(input, "\n"));
    std::string_view bytes = takeUpTo(input, separator);
    zip_source_t *source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    zip_int64_t index = zip_file_add(archive, name.c_str(), source, 0);
    if (index < 0)
      zip_source_free(source);
    else
      zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive) != 0)
    zip_discard(archive);
}

void writeHdf5(const std::filesystem::path &path, std::string_view input) {
  Hdf5File file(path, Hdf5File::Mode::Create);
  while (!input.empty()) {
    std::string name(takeUpTo(input, "\n"));
    std::string_view bytes = takeUpTo(input, separator);
    if (name == "binsparse" || name == "encoding-type") {
      file.setAttribute(name.c_str(), std::string(bytes));
      continue;
    }
    Storage array = readNpyArray([&](void *target, size_t count) {
      size_t copied = bytes.copy(static_cast<char *>(target), count);
      bytes.remove_prefix(copied);
      return copied;
    });
    if (classOf(array.type()) != ElementClass::Complex && array.type() != ElementType::F16)
      file.write(name, array.type(), array.values(), 0, array.entryCount());
  }
}

} // namespace

void fuzz(std::string_view input) {
  static const std::filesystem::path path = std::to_string(getpid()) + std::string(extension);
  if (extension == ".npz")
    writeZip(path, input);
  else if (extension.starts_with(".h5"))
    writeHdf5(path, input);
  else
    std::ofstream(path, std::ios::binary) << input;

  ReadOptions options;
  if (input.size() % 4 == 0)
    options.type = input.size() % 8 ? ElementType::I8 : ElementType::F32;
  if (input.size() % 5 == 0)
    options.rank = input.size() % 2;
  if (extension == ".csv")
    options.fileType = std::array{"csv", "edges", "dense"}[input.size() % 3];
  if (input.size() % 7 == 0)
    options.sizes = {9, -1};
  Storage tensor = inFormat(readFile(path, options), std::nullopt);
  try {
    tensor.verify();
  } catch (const Error &error) {
    throw Error(Error::Kind::Internal, error.what());
  }
}
