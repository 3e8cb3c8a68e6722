// Pictures of where a tensor has entries.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

// They show the first two dimensions of a tensor of higher rank, and a vector as a row. Of a dense
// tensor they show the elements that are not zero.

/// Lines of Braille patterns in a frame, at most `columns` characters wide.
std::string spyText(const Storage &tensor, int columns);
/// The bytes of a PNG file whose longer side has at most `pixels`. Darker means more entries.
std::string spyPng(const Storage &tensor, int pixels);

} // namespace tenuis
