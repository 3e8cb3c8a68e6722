// The entry points for failures, buffers and threads.

#include "abi/Call.h"
#include "abi/Enter.h"
#include "abi/Generated.h"
#include "format/Fail.h"
#include "runtime/Memory.h"
#include "runtime/Networks.h"
#include "runtime/Paths.h"
#include "runtime/Slots.h"
#include "runtime/Sort.h"
#include "runtime/Threads.h"
#include "runtime/Thresholds.h"

#include "runtime/Best.h"
#include "runtime/BlockCache.h"
#include <algorithm>

using namespace tenuis;

namespace {

void *owned(Call &call, void *block) {
  call.own(block, freeBytes);
  return block;
}

template <size_t Bytes>
void fillWith(void *data, int64_t count, const void *value) {
  using Element = std::array<std::byte, Bytes>;
  std::fill_n(static_cast<Element *>(data), count, Element(*static_cast<const Element *>(value)));
}

void fill(void *data, int64_t count, const void *value, int64_t elementBytes) {
  if (elementBytes == 16)
    return fillWith<16>(data, count, value);
  withIndexType(elementBytes, [&]<typename Word>(Word word) {
    std::memcpy(&word, value, sizeof word);
    std::fill_n(static_cast<Word *>(data), count, word);
  });
}

int64_t sharesOf(int64_t units, double costPerUnit, int64_t costPerShare, int64_t most) {
  double shares = static_cast<double>(units) * costPerUnit / static_cast<double>(costPerShare);
  return shares < static_cast<double>(most) ? static_cast<int64_t>(shares) : most;
}

} // namespace

bool tenuis_rt_failed() { return Call::current().hasFailed(); }
void tenuis_rt_enter() { Call::current().forgetReportedFailure(); }

void tenuis_try_abort() {
  guarded([](Call &) { refuse("an assertion in the program failed"); });
}

void tenuis_try_refuse(const char *message) {
  guarded([&](Call &) { refuse(message); });
}

void tenuis_try_refuse_with(const char *message, const int64_t *numbers, int64_t count) {
  guarded([&](Call &) {
    std::string text = message;
    for (int64_t number : std::span(numbers, count)) {
      size_t open = text.find('{'), length = text.find('}') + 1 - open;
      text.replace(open, length,
                   length > 2 ? concat(static_cast<uint64_t>(number)) : concat(number));
    }
    refuse(text);
  });
}

void tenuis_try_position_overflow(int64_t position, int64_t width) {
  guarded([&](Call &) {
    fail(Error::Kind::Overflow, "position ", position, " does not fit a width of ", width,
         " bits; use a greater posWidth");
  });
}

void tenuis_try_coordinate_overflow(int64_t coordinate, int64_t width) {
  guarded([&](Call &) {
    fail(Error::Kind::Overflow, "coordinate ", coordinate, " does not fit a width of ", width,
         " bits; use a greater crdWidth");
  });
}

void tenuis_try_uneven_block(int64_t size, int64_t block) {
  guarded([&](Call &) { refuse("size ", size, " is not a multiple of its block size ", block); });
}

void tenuis_try_full_block(int64_t n, int64_t m) {
  guarded([&](Call &) {
    refuse("a block of a structured[", n, ", ", m, "] level cannot hold more than ", n, " entries");
  });
}

void tenuis_try_out_of_bounds(int64_t index, int64_t size) {
  guarded([&](Call &) {
    refuse("out of bounds: an access at index ", index, " leaves a buffer of ", size, " elements");
  });
}

void tenuis_try_require_length(int64_t length, int64_t needed) {
  if (length < needed || needed < 0)
    guarded(
        [&](Call &) { refuse("a buffer has ", length, " elements, but ", needed, " are needed"); });
}

void *tenuis_try_malloc(int64_t bytes) { return tenuis_try_allocate(bytes, 1); }

void *tenuis_try_allocate(int64_t count, int64_t elementBytes) {
  return guarded(
      [&](Call &call) { return owned(call, allocateBytes(multiplyCounts(count, elementBytes))); });
}

void *tenuis_try_allocate_zeroed(int64_t count, int64_t elementBytes) {
  return guarded([&](Call &call) {
    return owned(call, allocateZeroedBytes(multiplyCounts(count, elementBytes)));
  });
}

void *tenuis_try_reallocate(void *owner, void *data, int64_t oldCount, int64_t count,
                            int64_t elementBytes) {
  return guarded([&](Call &call) {
    // The old address is disowned first, since another thread may be given it at once.
    call.disown(owner);
    std::unique_ptr<void, Call::Deleter> old(owner, freeBytes);
    Buffer buffer = owner == data ? Buffer::adopt(elementBytes, old.release(), oldCount, oldCount)
                                  : Buffer::view(elementBytes, data, oldCount);
    buffer.reserve(count);
    return owned(call, buffer.release());
  });
}

void tenuis_rt_free(void *owner) {
  Call::current().disown(owner);
  freeBytes(owner);
}

void tenuis_rt_free_cleared(void *owner, int64_t bytes) {
  Call::current().disown(owner);
  cacheBlock(owner, bytes);
}

int64_t tenuis_rt_grown_capacity(int64_t capacity, int64_t needed) {
  constexpr int64_t doubledBelow = int64_t{1} << 61;
  capacity = std::max<int64_t>(capacity, 1);
  while (capacity < std::min(needed, doubledBelow))
    capacity *= 2;
  return std::max(capacity, needed);
}

int64_t tenuis_try_multiply(int64_t first, int64_t second) {
  return guarded([&](Call &) { return multiplyCounts(first, second); });
}

void tenuis_try_fill(void *data, int64_t count, const void *value, int64_t elementBytes) {
  int64_t bytesPerThread = thresholds.filledBytesPerThread;
  if (count * elementBytes < 2 * bytesPerThread)
    return fill(data, count, value, elementBytes);
  guarded([&](Call &) {
    int64_t parts = std::min<int64_t>(threadCount(), count * elementBytes / bytesPerThread);
    notePath(Path::ThreadedFill, parts > 1);
    runTasks(parts, [&](int64_t part) {
      int64_t first = count / parts * part, end = part + 1 == parts ? count : first + count / parts;
      forEachStep(first, end, [&](int64_t from, int64_t to) {
        fill(static_cast<std::byte *>(data) + from * elementBytes, to - from, value, elementBytes);
      });
    });
  });
}

void tenuis_try_sort(int64_t count, const Column *columns, int64_t keys, int64_t payloads) {
  guarded([&](Call &) {
    std::span all(columns, keys + payloads);
    sortEntries(count, all.first(keys), all.last(payloads));
  });
}

int64_t tenuis_rt_offer(Contender *heap, int64_t capacity, int64_t size, int64_t key,
                        int64_t coordinate, int64_t valueBits) {
  return offer(std::span(heap, capacity), size, {key, coordinate, valueBits});
}

void tenuis_rt_sort_best(Contender *heap, int64_t size) { sortByCoordinate(std::span(heap, size)); }

int64_t tenuis_rt_sort_with_places(int64_t *slots, int64_t count, int64_t size,
                                   int64_t vectorBits) {
  return sortWithPlaces(std::span(slots, count), size, vectorBits);
}

void tenuis_rt_sort_slots(int64_t *slots, int64_t count, const uint8_t *filled, int64_t size,
                          int64_t vectorBits) {
  sortSlots(std::span(slots, count), std::span(filled, size), vectorBits);
}

#if defined(__x86_64__)
int64_t tenuis_rt_unite(const void *left, int64_t leftCount, int64_t leftKind, const void *right,
                        int64_t rightCount, int64_t rightKind, uint32_t *keys, int64_t vectorBits) {
  return unite({left, leftCount, leftKind % 2 != 0, static_cast<uint32_t>(leftKind / 2)},
               {right, rightCount, rightKind % 2 != 0, static_cast<uint32_t>(rightKind / 2)}, keys,
               vectorBits);
}
#endif

int64_t tenuis_rt_workers(int64_t units, double costPerUnit, int64_t costPerWorker) {
  // Asking for the thread count first reads files, which small work can do without.
  int64_t worthwhile = sharesOf(units, costPerUnit, costPerWorker, units);
  return worthwhile < 2 ? 1 : std::min<int64_t>(worthwhile, threadCount());
}

int64_t tenuis_rt_chunks(int64_t units, double costPerUnit, int64_t costPerChunk, int64_t workers) {
  constexpr int64_t most = 1 << 15;
  int64_t chunks = sharesOf(units, costPerUnit, costPerChunk, std::min(most, units));
  notePath(Path::SeveralChunksPerWorker, chunks / workers > 1);
  return workers * std::max<int64_t>(1, chunks / workers);
}

void tenuis_try_parallel(int64_t workers, void (*worker)(int64_t, void *), void *environment) {
  guarded([&](Call &call) {
    if (workers == 1)
      return enter(worker, 0, environment);
    notePath(Path::SeveralWorkers);
    runTasks(workers, [&](int64_t number) {
      Call::Visit visit(call);
      enter(worker, number, environment);
    });
  });
}
