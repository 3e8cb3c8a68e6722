// The entry points by which the runtime lowering builds a tensor behind its handle.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "runtime/Insert.h"

using namespace tenuis;

void tenuis_try_insert(Storage *tensor, const int64_t *levelCoordinates, const void *value) {
  guarded([&](Call &) {
    insertEntry(*tensor, {levelCoordinates, tensor->encoding().levelRank()}, value);
  });
}

void tenuis_try_reserve_row(Storage *tensor, int64_t count, RowWords *room) {
  guarded([&](Call &) {
    reserveRow(*tensor, count);
    std::span<Buffer> buffers = tensor->fields().last(2);
    *room = {buffers[0].data(), buffers[1].data(), buffers[1].size()};
  });
}

void tenuis_try_append_row(Storage *tensor, const int64_t *rowCoordinates, int64_t count) {
  guarded(
      [&](Call &) { appendRow(*tensor, {rowCoordinates, tensor->encoding().lastLevel()}, count); });
}

void tenuis_rt_finish_insertions(Storage *tensor) { finishInsertions(*tensor); }
