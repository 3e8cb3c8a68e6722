// MLIR's ABI: a tensor's sizes and buffers, and insertion.

#include "abi/Call.h"
#include "abi/MlirAbi.h"
#include "abi/Status.h"
#include "format/Fail.h"
#include "runtime/Columns.h"
#include "runtime/Insert.h"

#include <map>

using namespace tenuis;

namespace {

/// The code borrows these copies, so they last as long as their tensor.
struct Rearranged {
  using LevelRange = std::pair<unsigned, unsigned>;
  std::mutex mutex;
  std::map<const Storage *, std::map<LevelRange, Buffer>> copies;
};

/// Never destroyed, since a host may release tensors while the process ends.
Rearranged &rearranged() {
  static auto *all = new Rearranged;
  return *all;
}

Storage &typed(Storage *tensor, ElementType type) {
  requireType(nonNull(tensor, "tensor")->type(), toCType(type));
  return *tensor;
}

int64_t sizeAt(const Shape &sizes, uint64_t axis, std::string_view kind) {
  if (axis >= sizes.size())
    refuse("the tensor has no ", kind, " ", axis);
  return sizes[axis];
}

/// A level whose buffers are about to be read.
Level readableLevel(Storage *tensor, uint64_t level) {
  sizeAt(nonNull(tensor, "tensor")->levelShape(), level, "level");
  finishInsertions(*tensor);
  return Level(level);
}

void requireWidth(const Buffer &buffer, unsigned width) {
  if (buffer.elementBytes() != bytesOfWidth(width))
    fail(Error::Kind::Type, "the buffer has indices of ", 8 * buffer.elementBytes(),
         " bits, but the call is for ", 8 * bytesOfWidth(width));
}

VectorMemref values(Storage *tensor, ElementType type) {
  return guarded([&](Call &) {
    if (!typed(tensor, type).isCompact())
      refuse("MLIR's code cannot read a view with strides");
    return VectorMemref::of(tensor->values());
  });
}

VectorMemref positions(Storage *tensor, uint64_t number, unsigned width) {
  return guarded([&](Call &) {
    Level level = readableLevel(tensor, number);
    if (!tensor->encoding()[level].hasPositions())
      return VectorMemref::of(nullptr, 0);
    requireWidth(tensor->positions(level), width);
    return VectorMemref::of(tensor->positions(level));
  });
}

enum class Levels : uint8_t { One, ToTheLast };

VectorMemref coordinates(Storage *tensor, uint64_t number, Levels levels, unsigned width) {
  return guarded([&](Call &) {
    Level first = readableLevel(tensor, number);
    if (!tensor->encoding()[first].hasCoordinates())
      return VectorMemref::of(nullptr, 0);
    unsigned end = levels == Levels::One ? first + 1 : tensor->encoding().levelRank();
    const Buffer &stored = tensor->coordinates(first);
    requireWidth(stored, width);
    if (tensor->layout().coordinates(first).stride == end - first)
      return VectorMemref::of(stored);

    Buffer fresh = interleaveCoordinates(*tensor, first, end);
    std::scoped_lock lock(rearranged().mutex);
    Buffer &kept = rearranged().copies[tensor][{first, end}];
    // The code may still hold a view from an earlier call.
    if (kept.bytes() != fresh.bytes())
      kept = std::move(fresh);
    else if (!std::equal(fresh.data(), fresh.data(fresh.size()), kept.data()))
      std::memcpy(kept.data(), fresh.data(), fresh.bytes());
    return VectorMemref::of(kept);
  });
}

std::span<const int64_t> levelCoordinates(const Storage &tensor, const VectorMemref &point) {
  if (point.size != tensor.encoding().levelRank())
    refuse("a tensor with ", tensor.encoding().levelRank(), " levels cannot take ", point.size,
           " coordinates");
  return point.elements();
}

void insert(Storage *tensor, ElementType type, const VectorMemref &point,
            const MemrefHeader &value) {
  guarded([&](Call &) {
    Storage &target = typed(tensor, type);
    insertEntry(target, levelCoordinates(target, point), firstElement(value, byteSize(type)));
  });
}

void insertRow(Storage *tensor, ElementType type, const VectorMemref &point,
               const VectorMemref &workspace, const VectorMemref &filled, const VectorMemref &added,
               uint64_t count) {
  size_t bytes = byteSize(type);
  bool isInserted = guarded([&](Call &) {
    Storage &target = typed(tensor, type);
    if (count > static_cast<uint64_t>(added.size))
      refuse("a row cannot have ", count, " entries in a list of ", added.size);
    insertExpanded(target, levelCoordinates(target, point).first(target.encoding().lastLevel()),
                   firstElement(workspace, bytes), filled.elements<bool>().data(),
                   added.elements().first(count));
    return true;
  });
  if (!isInserted) { // The next row counts on a clean workspace.
    std::fill_n(firstElement(workspace, bytes), workspace.size * bytes, std::byte{});
    std::ranges::fill(filled.elements<bool>(), false);
  }
}

} // namespace

Buffer tenuis::interleaveCoordinates(const Storage &tensor, Level first, unsigned end) {
  const StorageLayout &layout = tensor.layout();
  int64_t nodes = tensor.coordinates(first).size() / layout.coordinates(first).stride;
  int64_t levels = end - first;
  Buffer result(tensor.encoding().coordinateBytes(), nodes * levels);
  for (Level level : Level::range(first, end)) {
    if (level > first && tensor.encoding()[level].kind != LevelKind::Singleton)
      refuse("level ", level, " is not a singleton, so its coordinates cannot be interleaved");
    auto [field, offset, stride] = layout.coordinates(level);
    for (int64_t node = 0; node < nodes; ++node)
      storeIndex(result, node * levels + (level - first),
                 loadIndex(tensor.fields()[field], node * stride + offset));
  }
  return result;
}

void tenuis::forgetRearrangedCoordinates(const Storage *tensor) noexcept {
  std::scoped_lock lock(rearranged().mutex);
  rearranged().copies.erase(tensor);
}

extern "C" {

int64_t sparseLvlSize(const Storage *tensor, uint64_t level) {
  return guarded(
      [&](Call &) { return sizeAt(nonNull(tensor, "tensor")->levelShape(), level, "level"); });
}

int64_t sparseDimSize(const Storage *tensor, uint64_t dimension) {
  return guarded(
      [&](Call &) { return sizeAt(nonNull(tensor, "tensor")->shape(), dimension, "dimension"); });
}

void endLexInsert(Storage *tensor) {
  guarded([&](Call &) { finishInsertions(*nonNull(tensor, "tensor")); });
}

#define TENUIS_DEFINE_FOR_TYPE(Suffix, type, ...)                                                  \
  void _mlir_ciface_sparseValues##Suffix(VectorMemref *result, Storage *tensor) {                  \
    *result = values(tensor, type);                                                                \
  }                                                                                                \
  void _mlir_ciface_lexInsert##Suffix(Storage *tensor, const VectorMemref *point,                  \
                                      const MemrefHeader *value) {                                 \
    insert(tensor, type, *point, *value);                                                          \
  }                                                                                                \
  void _mlir_ciface_expInsert##Suffix(Storage *tensor, const VectorMemref *point,                  \
                                      const VectorMemref *workspace, const VectorMemref *filled,   \
                                      const VectorMemref *added, uint64_t count) {                 \
    insertRow(tensor, type, *point, *workspace, *filled, *added, count);                           \
  }
TENUIS_FOR_EACH_MLIR_TYPE(TENUIS_DEFINE_FOR_TYPE, )

#define TENUIS_DEFINE_FOR_WIDTH(width)                                                             \
  void _mlir_ciface_sparsePositions##width(VectorMemref *result, Storage *tensor,                  \
                                           uint64_t level) {                                       \
    *result = positions(tensor, level, width);                                                     \
  }                                                                                                \
  void _mlir_ciface_sparseCoordinates##width(VectorMemref *result, Storage *tensor,                \
                                             uint64_t level) {                                     \
    *result = coordinates(tensor, level, Levels::One, width);                                      \
  }                                                                                                \
  void _mlir_ciface_sparseCoordinatesBuffer##width(VectorMemref *result, Storage *tensor,          \
                                                   uint64_t level) {                               \
    *result = coordinates(tensor, level, Levels::ToTheLast, width);                                \
  }
TENUIS_FOR_EACH_MLIR_WIDTH(TENUIS_DEFINE_FOR_WIDTH)
}
