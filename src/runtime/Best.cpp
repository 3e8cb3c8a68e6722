#include "runtime/Best.h"

#include <algorithm>

namespace tenuis {

int64_t offer(std::span<Contender> heap, int64_t size, Contender contender) {
  auto beats = [](const Contender &one, const Contender &other) {
    return one.key != other.key ? one.key > other.key : one.coordinate < other.coordinate;
  };
  if (heap.empty())
    return INT64_MAX;
  if (size < std::ssize(heap)) {
    heap[size] = contender;
    std::ranges::push_heap(heap.first(size + 1), beats);
  } else if (beats(contender, heap.front())) {
    std::ranges::pop_heap(heap, beats);
    heap.back() = contender;
    std::ranges::push_heap(heap, beats);
  }
  return heap.front().key;
}

void sortByCoordinate(std::span<Contender> kept) {
  std::ranges::sort(kept, {}, &Contender::coordinate);
}

} // namespace tenuis
