// Moving a tensor's entries into another format, with no generated code.
//
// This is the general conversion, and works where there is no compiler, as for files and the C API.
// `lower/ConversionToKernel.cpp` is the other, and says why it exists.
#pragma once

#include "runtime/Storage.h"

#include <functional>

namespace tenuis {

/// Calls `visit(dimension coordinates, address of the value)` for each stored entry, in storage
/// order. Every element of a dense tensor is an entry.
void forEachEntry(const Storage &tensor,
                  const std::function<void(std::span<const int64_t>, const std::byte *)> &visit);

/// The same tensor in `target`, sorted and with duplicates added up in their stored order. Stored
/// zeros stay, except that from a dense tensor to a sparse one the entries equal to the fill are
/// dropped. Padding holds the fill. Widths are taken as they are: what does not fit is an error.
Storage convert(const Storage &source, const Encoding &target);
/// The same, but the buffers that `source` owns are reused where they can be.
Storage convert(Storage &&source, const Encoding &target);

/// Converts to `format`, with widths that fit where it states none. Without a format, a list of
/// entries gets the default and any other tensor stays as it is.
Storage inFormat(Storage tensor, const std::optional<Encoding> &format);

/// Checks buffers that come from outside. Those that only break their format's promises of order
/// or uniqueness are replaced by a sorted copy with the duplicates added up.
Storage verified(Storage tensor);

/// The same tensor with its values cast as NumPy's `astype` does. Throws if the fill does not fit.
/// Where the format allows duplicates, they are added up first.
Storage castValues(Storage source, ElementType type);

/// The format in which a list of entries is kept when the user names none: CSR for a matrix (DCSR
/// when most rows are empty), CSF for a higher rank and compressed for a vector. Its widths fit.
Encoding defaultEncoding(const Storage &entryList);

} // namespace tenuis
