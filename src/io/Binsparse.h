// The tensor that a Binsparse descriptor makes of a container's arrays.
#pragma once

#include "io/BinsparseHeader.h"
#include "io/Files.h"

namespace tenuis {

class Hdf5File;

/// Gives a container's array as a dense tensor of its own type. Throws if there is none.
using ReadNamedArray = std::function<Storage(const std::string &name)>;

Storage tensorOfBinsparse(const std::string &descriptor, const ReadNamedArray &read);

/// The arrays' paths start with `prefix`.
Storage tensorOfBinsparse(BinsparseHeader header, Hdf5File &file, const std::string &prefix,
                          const ReadOptions &options);

} // namespace tenuis
