// One array in NumPy's format, as a file of its own or as a member of an archive.
#pragma once

#include "runtime/Storage.h"

#include <functional>

namespace tenuis {

/// Reads up to `count` bytes, and returns how many: fewer only at the end.
using ReadBytes = std::function<size_t(void *target, size_t count)>;

/// A row-major dense tensor. A string of ASCII letters is given as their codes.
Storage readNpyArray(const ReadBytes &read, bool isString = false);

/// What precedes the elements, which are row-major. `descr` is NumPy's code for their type.
std::string npyHeader(std::string_view descr, const Shape &shape);
std::string npyDescr(ElementType type);

} // namespace tenuis
