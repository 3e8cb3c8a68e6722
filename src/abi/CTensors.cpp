// The C interface: making whole tensors, and looking inside them.

#include "abi/MlirAbi.h"
#include "abi/Status.h"
#include "format/Fail.h"
#include "io/Files.h"
#include "runtime/Convert.h"
#include "runtime/Memory.h"

using namespace tenuis;

namespace {

/// The most entries that a tensor can come to hold, duplicates aside.
int64_t mostEntries(const Shape &shape) {
  int64_t count = 1;
  for (int64_t size : shape)
    if (__builtin_mul_overflow(count, size, &count))
      return INT64_MAX;
  return count;
}

Buffer viewOf(const void *data, int64_t size, size_t elementBytes, std::string_view argument) {
  arrayOf(static_cast<const std::byte *>(data), size, argument);
  return Buffer::view(elementBytes, data, size);
}

Storage viewSparse(ElementType type, const char *format, Shape shape,
                   std::span<const tenuis_indices> indices, Buffer values) {
  Encoding encoding = parseEncoding(nonNull(format, "format"), shape.size());
  StorageLayout layout(encoding);
  if (indices.size() != layout.values())
    refuse("the format ", encoding.str(), " has ", layout.values(),
           " arrays of positions and coordinates, not ", indices.size());
  std::vector<Buffer> fields;
  for (unsigned index = 0; index < indices.size(); ++index) {
    auto [data, size, width] = indices[index];
    bool isPositions = layout.fields()[index].kind == FieldKind::Positions;
    unsigned &stated = isPositions ? encoding.positionWidth : encoding.coordinateWidth;
    if (width != 8 && width != 16 && width != 32 && width != 64)
      refuse("indices[", index, "] must have a width of 8, 16, 32 or 64, not ", width);
    if (stated != 0 && stated != static_cast<unsigned>(width))
      refuse("indices[", index, "] has a width of ", width, ", but the tensor's ",
             isPositions ? "positions" : "coordinates", " have ", stated, " bits");
    stated = width;
    fields.push_back(viewOf(data, size, width / 8, concat("indices[", index, "].data")));
  }
  fields.push_back(std::move(values));
  Storage tensor(std::move(encoding), type, std::move(shape), std::move(fields));
  tensor.verify();
  return tensor;
}

Storage viewDense(ElementType type, Shape shape, const int64_t *strides, const void *values) {
  int64_t count = elementCount(shape);
  if (!strides)
    return viewSparse(type, "dense", std::move(shape), {},
                      viewOf(values, count, byteSize(type), "values"));
  int64_t extent = count > 0 ? 1 : 0;
  for (size_t dimension = 0; dimension < shape.size() && count > 0; ++dimension)
    if (__builtin_add_overflow(
            extent, multiplyCounts(shape[dimension] - 1, std::max<int64_t>(strides[dimension], 0)),
            &extent))
      refuse("the strides reach beyond any array");
  Shape steps(strides, strides + shape.size());
  return Storage::strided(type, std::move(shape), std::move(steps),
                          viewOf(values, extent, byteSize(type), "values"));
}

tenuis_status view(tenuis_type type, const char *format, int rank, const int64_t *shape,
                   const tenuis_indices *indices, int indexCount, const void *values,
                   int64_t valueCount, tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    ElementType element = fromCType(type);
    *result = newHandle(viewSparse(element, format, shapeOf(rank, shape),
                                   arrayOf(indices, indexCount, "indices"),
                                   viewOf(values, valueCount, byteSize(element), "values")));
  });
}

tenuis_status viewDense(tenuis_type type, int rank, const int64_t *shape, const int64_t *strides,
                        const void *values, tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    *result = newHandle(viewDense(fromCType(type), shapeOf(rank, shape), strides, values));
  });
}

tenuis_status setFill(tenuis_type type, tenuis_tensor *tensor, const void *fill) {
  return withStatus([&] {
    Storage &storage = storageOf(tensor);
    requireType(storage.type(), type);
    storage.setFill(Scalar(storage.type(), nonNull(fill, "fill")));
  });
}

tenuis_status getFill(tenuis_type type, const tenuis_tensor *tensor, void *fill) {
  return withStatus([&] {
    const Storage &storage = storageOf(tensor);
    requireType(storage.type(), type);
    std::memcpy(nonNull(fill, "fill"), storage.fill().data(), byteSize(storage.type()));
  });
}

tenuis_status getValues(tenuis_type type, const tenuis_tensor *tensor, void *values,
                        int64_t *count) {
  return withStatus([&] {
    const Storage &storage = finishedStorageOf(tensor);
    requireType(storage.type(), type);
    nonNull(values, "values");
    *nonNull(count, "count") = storage.entryCount();
    void *first = storage.values().data();
    std::memcpy(values, &first, sizeof first);
  });
}

Level levelWith(const Storage &tensor, int number, bool (LevelType::*has)() const,
                std::string_view what) {
  const Encoding &encoding = tensor.encoding();
  if (number < 0 || number >= static_cast<int>(encoding.levelRank()))
    refuse("the format ", encoding.str(), " has no level ", number);
  Level level(number);
  if (!(encoding[level].*has)())
    refuse("level ", level, " is ", encoding[level].str(), ", so it has no ", what);
  return level;
}

tenuis_indices indicesFrom(const Buffer &buffer, int64_t wanted) {
  int64_t first = std::min(wanted, buffer.size());
  return {buffer.data(first), buffer.size() - first, static_cast<int>(8 * buffer.elementBytes())};
}

} // namespace

tenuis_status tenuis_create(tenuis_type type, const char *format, int rank, const int64_t *shape,
                            tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    Shape sizes = shapeOf(rank, shape);
    Encoding encoding =
        parseEncoding(nonNull(format, "format"), rank).withFittingWidths(sizes, mostEntries(sizes));
    *result =
        newHandle(Storage::empty(std::move(encoding), std::move(sizes), Scalar(fromCType(type))));
  });
}

tenuis_status tenuis_convert(const tenuis_tensor *tensor, const char *format,
                             tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    const Storage &source = finishedStorageOf(tensor);
    *result = newHandle(convert(source, encodingFor(source, nonNull(format, "format"))));
  });
}

tenuis_status tenuis_read(const char *path, tenuis_type type, const char *format,
                          tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    ReadOptions options{.warn = warnOnStandardError};
    if (type != TENUIS_ANY_TYPE)
      options.type = fromCType(type);
    if (format)
      options.rank = impliedRank(format);
    Storage read = readFile(nonNull(path, "path"), options);
    std::optional<Encoding> encoding;
    if (format)
      encoding = parseEncoding(format, read.rank());
    *result = newHandle(inFormat(std::move(read), encoding));
  });
}

tenuis_status tenuis_write(const char *path, const tenuis_tensor *tensor) {
  return withStatus([&] { writeFile(nonNull(path, "path"), finishedStorageOf(tensor)); });
}

void tenuis_release(tenuis_tensor *tensor) {
  auto *storage = reinterpret_cast<Storage *>(tensor);
  forgetRearrangedCoordinates(storage);
  delete storage;
}

tenuis_status tenuis_type_of(const tenuis_tensor *tensor, tenuis_type *type) {
  return withStatus([&] { *nonNull(type, "type") = toCType(storageOf(tensor).type()); });
}

tenuis_status tenuis_shape(const tenuis_tensor *tensor, int *rank, const int64_t **shape) {
  return withStatus([&] {
    const Storage &storage = storageOf(tensor);
    nonNull(rank, "rank");
    *nonNull(shape, "shape") = storage.shape().data();
    *rank = static_cast<int>(storage.rank());
  });
}

tenuis_status tenuis_format(const tenuis_tensor *tensor, const char **format) {
  return withStatus([&] {
    thread_local std::string text;
    nonNull(format, "format");
    text = storageOf(tensor).encoding().str();
    *format = text.c_str();
  });
}

tenuis_status tenuis_strides(const tenuis_tensor *tensor, const int64_t **strides) {
  return withStatus([&] {
    const Storage &storage = storageOf(tensor);
    if (!storage.isDense())
      refuse("only a dense tensor has strides, and this one is ", storage.encoding().str());
    *nonNull(strides, "strides") = storage.strides().data();
  });
}

tenuis_status tenuis_positions(const tenuis_tensor *tensor, int level, tenuis_indices *positions) {
  return withStatus([&] {
    const Storage &storage = finishedStorageOf(tensor);
    Level checked = levelWith(storage, level, &LevelType::hasPositions, "positions");
    *nonNull(positions, "positions") = indicesFrom(storage.positions(checked), 0);
  });
}

tenuis_status tenuis_coordinates(const tenuis_tensor *tensor, int level,
                                 tenuis_indices *coordinates, int64_t *stride) {
  return withStatus([&] {
    const Storage &storage = finishedStorageOf(tensor);
    Level checked = levelWith(storage, level, &LevelType::hasCoordinates, "coordinates");
    CoordinatePlace place = storage.layout().coordinates(checked);
    nonNull(coordinates, "coordinates");
    *nonNull(stride, "stride") = place.stride;
    *coordinates = indicesFrom(storage.coordinates(checked), place.offset);
  });
}

#define TENUIS_DEFINE(type, number, suffix, T)                                                     \
  tenuis_status tenuis_view_##suffix(                                                              \
      const char *format, int rank, const int64_t *shape, const tenuis_indices *indices,           \
      int index_count, const T *values, int64_t value_count, tenuis_tensor **result) {             \
    return view(type, format, rank, shape, indices, index_count, values, value_count, result);     \
  }                                                                                                \
  tenuis_status tenuis_view_dense_##suffix(int rank, const int64_t *shape, const int64_t *strides, \
                                           const T *values, tenuis_tensor **result) {              \
    return viewDense(type, rank, shape, strides, values, result);                                  \
  }                                                                                                \
  tenuis_status tenuis_set_fill_##suffix(tenuis_tensor *tensor, const T *fill) {                   \
    return setFill(type, tensor, fill);                                                            \
  }                                                                                                \
  tenuis_status tenuis_fill_##suffix(const tenuis_tensor *tensor, T *fill) {                       \
    return getFill(type, tensor, fill);                                                            \
  }                                                                                                \
  tenuis_status tenuis_values_##suffix(const tenuis_tensor *tensor, T **values, int64_t *count) {  \
    return getValues(type, tensor, values, count);                                                 \
  }
TENUIS_FOR_EACH_TYPE(TENUIS_DEFINE)
#undef TENUIS_DEFINE
