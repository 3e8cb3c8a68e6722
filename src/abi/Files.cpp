// The entry points behind `sparse_tensor.new` and `sparse_tensor.out`.

#include "io/Files.h"
#include "abi/Call.h"
#include "abi/Generated.h"
#include "format/Descriptor.h"
#include "format/Fail.h"
#include "io/Listing.h"
#include "runtime/Convert.h"

#include <cstdio>
#include <cstdlib>

using namespace tenuis;

namespace {

const char *requireName(const char *path) {
  if (!path)
    refuse("the file's name is a null pointer");
  return path;
}

} // namespace

extern "C" const char *getTensorFilename(int64_t number) {
  return guarded([&](Call &) -> const char * {
    std::string variable = concat("TENSOR", number);
    const char *name = std::getenv(variable.c_str());
    if (!name)
      refuse("the program takes a file's name from the environment variable ", variable,
             ", which is not set");
    return name;
  });
}

Storage *tenuis_try_read(const int64_t *descriptor, const int64_t *shape, const char *path) {
  return guarded([&](Call &call) {
    auto [encoding, type] = readDescriptor(descriptor);
    Storage read =
        readFile(requireName(path), {type, encoding.dimensionRank(), warnOnStandardError});
    if (read.rank() != encoding.dimensionRank())
      refuse(path, ": the file has rank ", read.rank(), ", but the program expects rank ",
             encoding.dimensionRank());
    for (Dimension dimension : encoding.map.dimensions())
      if (shape[dimension] != dynamicSize && shape[dimension] != read.shape()[dimension])
        refuse(path, ": dimension ", dimension, " has size ", read.shape()[dimension],
               ", but the program expects ", shape[dimension]);
    if (!read.fill().isZero() && !read.isDense()) // A program's absent entries are zero.
      read = convert(std::move(read), Encoding::dense(read.rank()));
    read.setFill(Scalar());
    return call.own(std::make_unique<Storage>(convert(std::move(read), encoding)));
  });
}

void tenuis_try_write(const Storage *tensor, const char *path) {
  guarded([&](Call &) { writeListing(requireName(path), *tensor); });
}
