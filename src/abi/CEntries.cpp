// The C interface: putting entries in and taking them out, one or a row at a time.

#include "abi/EntryCollector.h"
#include "abi/Status.h"
#include "format/Fail.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Entries.h"
#include "runtime/Insert.h"

using namespace tenuis;

struct tenuis_coo {
  EntryCollector entries;
};

struct tenuis_iterator {
  ElementType type;
  Entries entries;
  int64_t next = 0;
};

namespace {

tenuis_status insert(tenuis_type type, tenuis_tensor *tensor, const int64_t *coordinates,
                     const void *value) {
  return withStatus([&] {
    Storage &storage = storageOf(tensor);
    requireType(storage.type(), type);
    std::span point = arrayOf(coordinates, storage.rank(), "coordinates");
    requireInside(point, storage.shape());
    const DimLevelMap &map = storage.encoding().map;
    std::array<int64_t, 2 * maxRank> byLevel;
    for (Level level : map.levels())
      byLevel[level] = map.levelCoordinate(level, point[map[level].dimension]);
    insertEntry(storage, std::span(byLevel).first(map.levelRank()), nonNull(value, "value"));
  });
}

tenuis_status insertRow(tenuis_type type, tenuis_tensor *tensor, const int64_t *row, void *values,
                        bool *filled, int64_t *added, int64_t count) {
  return withStatus([&] {
    Storage &storage = storageOf(tensor);
    requireType(storage.type(), type);
    if (storage.rank() == 0)
      refuse("a tensor of rank 0 has no rows");
    insertExpanded(storage, arrayOf(row, storage.encoding().lastLevel(), "row"),
                   nonNull(values, "values"), nonNull(filled, "filled"),
                   arrayOf(added, count, "added"));
  });
}

tenuis_status add(tenuis_type type, tenuis_coo *coo, const int64_t *coordinates,
                  const void *value) {
  return withStatus([&] {
    EntryCollector &entries = nonNull(coo, "coo")->entries;
    requireType(entries.type(), type);
    entries.add(arrayOf(coordinates, std::ssize(entries.shape()), "coordinates"),
                nonNull(value, "value"));
  });
}

tenuis_status next(tenuis_type type, tenuis_iterator *iterator, int64_t *coordinates, void *value,
                   bool *found) {
  return withStatus([&] {
    auto &[held, entries, entry] = *nonNull(iterator, "iterator");
    requireType(held, type);
    std::span point = arrayOf(coordinates, std::ssize(entries.coordinates), "coordinates");
    nonNull(value, "value");
    *nonNull(found, "found") = entry < entries.count();
    if (!*found)
      return;
    for (size_t dimension = 0; dimension < point.size(); ++dimension)
      point[dimension] = static_cast<int64_t>(loadIndex(entries.coordinates[dimension], entry));
    std::memcpy(value, entries.values.data(entry++), byteSize(held));
  });
}

} // namespace

tenuis_status tenuis_finish(tenuis_tensor *tensor) {
  return withStatus([&] {
    Storage &storage = storageOf(tensor);
    finishInsertions(storage);
    // An insertion into an unordered level does not search it for a repeat.
    if (!storage.encoding().isCanonical())
      storage.verify();
  });
}

tenuis_status tenuis_coo_create(tenuis_type type, int rank, const int64_t *shape,
                                tenuis_coo **result) {
  return withStatus([&] {
    nonNull(result, "result");
    *result = new tenuis_coo{{fromCType(type), shapeOf(rank, shape)}};
  });
}

tenuis_status tenuis_coo_convert(const tenuis_coo *coo, const char *format,
                                 tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    Storage list = nonNull(coo, "coo")->entries.view();
    *result = newHandle(convert(list, encodingFor(list, format)));
  });
}

void tenuis_coo_release(tenuis_coo *coo) { delete coo; }

tenuis_status tenuis_iterate(const tenuis_tensor *tensor, tenuis_iterator **result) {
  return withStatus([&] {
    nonNull(result, "result");
    const Storage &storage = finishedStorageOf(tensor);
    *result = new tenuis_iterator{storage.type(), listEntries(storage)};
  });
}

void tenuis_iterator_release(tenuis_iterator *iterator) { delete iterator; }

#define TENUIS_DEFINE(type, number, suffix, T)                                                     \
  tenuis_status tenuis_insert_##suffix(tenuis_tensor *tensor, const int64_t *coordinates,          \
                                       const T *value) {                                           \
    return insert(type, tensor, coordinates, value);                                               \
  }                                                                                                \
  tenuis_status tenuis_insert_expanded_##suffix(tenuis_tensor *tensor, const int64_t *row,         \
                                                T *values, bool *filled, int64_t *added,           \
                                                int64_t count) {                                   \
    return insertRow(type, tensor, row, values, filled, added, count);                             \
  }                                                                                                \
  tenuis_status tenuis_coo_add_##suffix(tenuis_coo *coo, const int64_t *coordinates,               \
                                        const T *value) {                                          \
    return add(type, coo, coordinates, value);                                                     \
  }                                                                                                \
  tenuis_status tenuis_next_##suffix(tenuis_iterator *iterator, int64_t *coordinates, T *value,    \
                                     bool *found) {                                                \
    return next(type, iterator, coordinates, value, found);                                        \
  }
TENUIS_FOR_EACH_TYPE(TENUIS_DEFINE)
#undef TENUIS_DEFINE
