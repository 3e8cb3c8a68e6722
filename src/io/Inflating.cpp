#include "io/Inflating.h"

#include "runtime/Interrupt.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>
#include <zlib.h>

namespace tenuis {
namespace {

/// `start` is the place in `elements` of the chunk's first element, and may lie before them.
bool inflateChunk(const ChunkLayout &layout, const Buffer &stored, const Buffer &scratch,
                  int64_t start, const Buffer &elements) {
  uLongf length = scratch.bytes();
  if (uncompress(scratch.as<Bytef>().data(), &length, stored.as<Bytef>().data(), stored.bytes()) !=
          Z_OK ||
      length != scratch.bytes())
    return false;
  int64_t from = std::max<int64_t>(-start, 0);
  int64_t count = std::min(layout.elementsInChunk, elements.size() - start) - from;
  size_t width = elements.elementBytes();
  std::byte *target = elements.data(start + from);
  if (!layout.isShuffled)
    std::memcpy(target, scratch.data(from), count * width);
  for (size_t byte = 0; layout.isShuffled && byte < width; ++byte) {
    const std::byte *plane = scratch.data() + byte * layout.elementsInChunk + from;
    for (int64_t at = 0; at < count; ++at)
      target[at * width + byte] = plane[at];
  }
  return true;
}

} // namespace

bool inflateChunks(const ChunkLayout &layout, const ReadChunk &read, int64_t first,
                   const Buffer &elements) {
  constexpr int64_t elementsInRound = 1 << 21, mostChunksInRound = 1024;
  int64_t step = layout.elementsInChunk, end = first + elements.size();
  std::vector<Buffer> stored(
      std::clamp<int64_t>(elementsInRound / step, threadCount(), mostChunksInRound));
  std::atomic<bool> isSound = true;
  for (int64_t start = first - first % step; start < end && isSound;) {
    stopIfInterrupted();
    int64_t count = std::min(std::ssize(stored), (end - start + step - 1) / step);
    for (int64_t chunk = 0; chunk < count; ++chunk)
      if (!read(start + chunk * step, stored[chunk]))
        return false;
    std::atomic<int64_t> next = 0;
    runTasks(std::min<int64_t>(count, threadCount()), [&](int64_t) {
      Buffer scratch(elements.elementBytes(), step);
      for (int64_t chunk = 0; (chunk = next++) < count;)
        if (!inflateChunk(layout, stored[chunk], scratch, start + chunk * step - first, elements))
          isSound = false;
    });
    start += count * step;
  }
  return isSound;
}

} // namespace tenuis
