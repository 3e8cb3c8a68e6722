// MLIR's ABI: reading and writing files.

#include "abi/Call.h"
#include "abi/EntryCollector.h"
#include "abi/Generated.h"
#include "abi/MlirAbi.h"
#include "abi/Status.h"
#include "format/Descriptor.h"
#include "format/Fail.h"
#include "io/Listing.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <algorithm>

using namespace tenuis;

namespace {

/// The entries are gathered first, so that the file appears whole or not at all.
struct Writer {
  std::string path;
  Shape shape;
  std::optional<EntryCollector> entries;
};

/// Returns whether the entries are in the order of their level coordinates.
bool readToBuffers(const MlirReader *reader, const VectorMemref &toLevels, unsigned width,
                   ElementType type, const VectorMemref &coordinates, const VectorMemref &values) {
  return guarded([&](Call &) {
    const Storage *entries = nonNull(reader, "reader")->entries.get();
    if (!entries)
      return true;
    requireType(entries->type(), toCType(type));
    DimLevelMap map = decodeMlirMap(entries->rank(), toLevels);
    int64_t count = entries->entryCount(), levels = map.levelRank();
    if (values.size < count || coordinates.size < count * levels)
      refuse("the buffers are too short for the file's ", count, " entries");
    size_t indexBytes = bytesOfWidth(width), valueBytes = byteSize(type);
    Buffer target = Buffer::view(indexBytes, firstElement(coordinates, indexBytes), count * levels);
    // After a failure the code still follows these coordinates.
    std::fill_n(target.data(), target.bytes(), std::byte{});
    std::copy_n(entries->values().data(), count * valueBytes, firstElement(values, valueBytes));
    bool isSorted = true;
    Shape point(levels), previous(levels);
    for (int64_t entry = 0; entry < count; ++entry) {
      for (Level level : map.levels()) {
        const Buffer &column = entries->coordinates(Level(map[level].dimension));
        point[level] = map.levelCoordinate(level, column.indexAt(entry));
        requireIndexFits(point[level], indexBytes, "coordinate");
        storeIndex(target, entry * levels + level, point[level]);
      }
      isSorted &= previous <= point;
      previous.swap(point);
    }
    return isSorted;
  });
}

void writeEntry(Writer *writer, ElementType type, const VectorMemref &point,
                const MemrefHeader &value) {
  guarded([&](Call &) {
    if (!nonNull(writer, "writer")->entries)
      writer->entries.emplace(type, writer->shape);
    requireType(writer->entries->type(), toCType(type));
    writer->entries->add(point.elements(), firstElement(value, byteSize(type)));
  });
}

} // namespace

extern "C" {

/// A size of 0 in `expected` is left to the file.
MlirReader *_mlir_ciface_createCheckedSparseTensorReader(const char *path,
                                                         const VectorMemref *expected,
                                                         uint32_t valueType) {
  return guarded([&](Call &call) {
    std::span sizes = expected->elements();
    auto reader = std::make_unique<MlirReader>(Shape(sizes.begin(), sizes.end()));
    guarded([&](Call &) {
      Shape shape = reader->shape;
      std::ranges::replace(shape, 0, dynamicSize);
      std::vector descriptor =
          describe(Encoding::entryList(shape.size()), decodeMlirType(valueType));
      reader->entries = call.take(tenuis_try_read(descriptor.data(), shape.data(), path));
      if (reader->entries)
        reader->shape = reader->entries->shape();
    });
    return reader.release();
  });
}

void _mlir_ciface_getSparseTensorReaderDimSizes(VectorMemref *result, const MlirReader *reader) {
  *result = guarded([&](Call &) {
    const Shape &shape = nonNull(reader, "reader")->shape;
    return VectorMemref::of(shape.data(), std::ssize(shape));
  });
}

int64_t getSparseTensorReaderNSE(const MlirReader *reader) {
  return guarded([&](Call &) {
    return nonNull(reader, "reader")->entries ? reader->entries->entryCount() : 0;
  });
}

void delSparseTensorReader(MlirReader *reader) { delete reader; }

/// An empty path is standard output.
void *createSparseTensorWriter(const char *path) {
  return guarded([&](Call &) { return new Writer{nonNull(path, "path")}; });
}

void _mlir_ciface_outSparseTensorWriterMetaData(void *writer, uint64_t /*rank*/,
                                                uint64_t /*entries*/, const VectorMemref *shape) {
  guarded([&](Call &) {
    std::span sizes = shape->elements();
    static_cast<Writer *>(nonNull(writer, "writer"))->shape.assign(sizes.begin(), sizes.end());
  });
}

void delSparseTensorWriter(void *handle) {
  std::unique_ptr<Writer> writer(static_cast<Writer *>(handle));
  guarded([&](Call &) {
    if (!nonNull(writer.get(), "writer")->entries)
      writer->entries.emplace(ElementType::F64, writer->shape);
    writeListing(writer->path, writer->entries->view());
  });
}

#define TENUIS_DEFINE_WRITE(Suffix, type, ...)                                                     \
  void _mlir_ciface_outSparseTensorWriterNext##Suffix(                                             \
      void *writer, uint64_t /*rank*/, const VectorMemref *point, const MemrefHeader *value) {     \
    writeEntry(static_cast<Writer *>(writer), type, *point, *value);                               \
  }
TENUIS_FOR_EACH_MLIR_TYPE(TENUIS_DEFINE_WRITE, )

#define TENUIS_DEFINE_READ(Suffix, type, width)                                                    \
  bool _mlir_ciface_getSparseTensorReaderReadToBuffers##width##Suffix(                             \
      const MlirReader *reader, const VectorMemref *toLevels,                                      \
      const VectorMemref * /*toDimensions*/, const VectorMemref *coordinates,                      \
      const VectorMemref *values) {                                                                \
    return readToBuffers(reader, *toLevels, width, type, *coordinates, *values);                   \
  }
#define TENUIS_DEFINE_READS(width) TENUIS_FOR_EACH_MLIR_TYPE(TENUIS_DEFINE_READ, width)
TENUIS_FOR_EACH_MLIR_WIDTH(TENUIS_DEFINE_READS)
}
