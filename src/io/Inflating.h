// Unpacking the gzipped chunks of an array on all threads, which HDF5 would do on one.
#pragma once

#include "runtime/Buffer.h"

#include <functional>

namespace tenuis {

struct ChunkLayout {
  int64_t elementsInChunk;
  /// A chunk holds the first byte of every element, then the second, and so on.
  bool isShuffled;
};

/// Gives the stored bytes of the chunk that starts at an element, or false if it cannot.
using ReadChunk = std::function<bool(int64_t start, Buffer &stored)>;

/// Fills `elements` with those of the array from `first` on. False if any chunk is not as expected.
/// Only the calling thread reads.
bool inflateChunks(const ChunkLayout &layout, const ReadChunk &read, int64_t first,
                   const Buffer &elements);

} // namespace tenuis
