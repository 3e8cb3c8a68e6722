// Reading and writing tensors in files.

#include "io/Files.h"
#include "api/Access.h"
#include "format/Fail.h"
#include "runtime/Convert.h"

#include <algorithm>

namespace tenuis {

using detail::Access;

Tensor detail::readWith(const std::filesystem::path &path, const ReadSettings &settings) {
  const auto &[format, dtype, shape, filetype, warn] = settings;
  ReadOptions options{.warn = warn ? warn : warnOnStandardError, .fileType = filetype};
  if (dtype)
    options.type = elementTypeOf(*dtype);
  if (!format.str().empty())
    options.rank = impliedRank(format.str());
  if (shape) {
    if (std::ranges::any_of(*shape, [](int64_t size) { return size < 0; }))
      refuse("the shape (", join(*shape, ", "), ") has a negative size");
    options.sizes = *shape;
    options.rank = shape->size();
  }
  Storage tensor = readFile(path, options);
  if (shape && tensor.shape() != *shape)
    refuse(path.string(), ": the file's shape is (", join(tensor.shape(), ", "), "), not (",
           join(*shape, ", "), ")");
  std::optional<Encoding> encoding;
  if (!format.str().empty())
    encoding = parseEncoding(format.str(), tensor.rank());
  return Access::wrap(tenuis::inFormat(std::move(tensor), encoding));
}

Tensor read(const std::filesystem::path &path, const Format &format, std::optional<DType> dtype,
            const std::function<void(const std::string &)> &warn) {
  return detail::readWith(path, {.format = format, .dtype = dtype, .warn = warn});
}

void write(const std::filesystem::path &path, const Tensor &tensor) { write(path, tensor, ""); }

void write(const std::filesystem::path &path, const Tensor &tensor, const std::string &filetype) {
  writeFile(path, Access::state(tensor).storage, {}, filetype);
}

} // namespace tenuis
