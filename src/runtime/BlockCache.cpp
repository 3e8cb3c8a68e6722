#include "runtime/BlockCache.h"

#include "runtime/SystemMemory.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <mutex>
#include <pthread.h>
#include <span>

namespace tenuis {

namespace {

constexpr size_t leastBytes = size_t{32} << 10, mostBytes = size_t{512} << 20;
/// Smaller blocks are pieces and workspaces, whose sizes vary and whose total is modest.
constexpr size_t largeBytes = size_t{4} << 20;

#if __has_feature(address_sanitizer)
constexpr bool isEnabled = false; // It would hide a use after free.
#else
constexpr bool isEnabled = true;
#endif

struct Block {
  void *address;
  size_t bytes, zeroBytes;
};

std::mutex mutex;
/// The oldest first.
std::array<Block, 48> blocks;
size_t count = 0, heldBytes = 0, capacityBytes = 0;

void *remove(size_t number) {
  Block block = blocks[number];
  std::shift_left(blocks.begin() + number, blocks.begin() + count--, 1);
  heldBytes -= block.bytes;
  return block.address;
}

struct Lifetime {
  Lifetime() noexcept {
    capacityBytes = isEnabled ? std::min(mostBytes, totalMemory() / 16) : 0;
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  }
  Lifetime(const Lifetime &) = delete;
  Lifetime &operator=(const Lifetime &) = delete;
  ~Lifetime() {
    std::scoped_lock lock(mutex);
    capacityBytes = 0;
    while (count > 0)
      std::free(remove(0));
  }
};
[[clang::always_destroy]] const Lifetime lifetime;

} // namespace

void *takeCachedBlock(size_t bytes, bool zeroed) noexcept {
  if (bytes < leastBytes)
    return nullptr;
  std::unique_lock lock(mutex);
  // Zeros are kept for those who want them: a loop of small calls would spend its time on clearing.
  auto rankOf = [&](const Block &block) {
    return std::pair((block.zeroBytes >= bytes) != zeroed, block.bytes);
  };
  size_t best = count, most = bytes < largeBytes ? 4 * bytes : bytes + bytes / 4;
  for (size_t number = 0; number < count; ++number) {
    const Block &block = blocks[number];
    bool isSpared = !zeroed && block.zeroBytes > 0 && bytes < largeBytes;
    if (block.bytes >= bytes && block.bytes <= most && !isSpared &&
        (best == count || rankOf(block) <= rankOf(blocks[best])))
      best = number;
  }
  if (best < count) {
    bool mustClear = zeroed && blocks[best].zeroBytes < bytes;
    void *address = remove(best);
    lock.unlock();
    return mustClear ? std::memset(address, 0, bytes) : address;
  }
  for (size_t goal = heldBytes - std::min(heldBytes, bytes);
       bytes >= largeBytes && heldBytes > goal;)
    std::free(remove(0));
  return nullptr;
}

void fitBlockCacheTo(size_t memoryBytes) noexcept {
  std::scoped_lock lock(mutex);
  capacityBytes = std::min(capacityBytes, memoryBytes / 16);
  while (heldBytes > capacityBytes)
    std::free(remove(0));
}

void cacheBlock(void *block, size_t zeroBytes) noexcept {
  size_t bytes = block ? malloc_usable_size(block) : 0;
  if (bytes < leastBytes)
    return std::free(block);
  std::scoped_lock lock(mutex);
  if (bytes > capacityBytes)
    return std::free(block);
  while (count == blocks.size() || heldBytes + bytes > capacityBytes)
    std::free(remove(0));
  blocks[count++] = {block, bytes, zeroBytes};
  heldBytes += bytes;
}

} // namespace tenuis
