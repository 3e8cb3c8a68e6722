// Binsparse in a container other than HDF5.
#pragma once

#include "runtime/Storage.h"

#include <functional>

namespace tenuis {

/// Gives a container's array as a dense tensor of its own type. Throws if there is none.
using ReadNamedArray = std::function<Storage(const std::string &name)>;

Storage tensorOfBinsparse(const std::string &descriptor, const ReadNamedArray &read);

} // namespace tenuis
