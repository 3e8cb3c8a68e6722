#include "runtime/Storage.h"

#include "format/Fail.h"
#include "runtime/Columns.h"
#include "runtime/Entries.h"
#include "runtime/Memory.h"

#include <algorithm>

namespace tenuis {
namespace {

void requireValidSizes(const Shape &shape) {
  for (size_t dimension = 0; dimension < shape.size(); ++dimension)
    if (shape[dimension] < 0)
      refuse("dimension ", dimension, " has the negative size ", shape[dimension]);
}

Shape checkedLevelShape(const Encoding &encoding, const Shape &shape) {
  if (shape.size() != encoding.dimensionRank())
    refuse("the format ", encoding.str(), " is for rank ", encoding.dimensionRank(),
           ", but the shape has rank ", shape.size());
  requireValidSizes(shape);
  return encoding.map.levelShape(shape);
}

Shape compactStrides(const DimLevelMap &map, const Shape &levelShape) {
  Shape strides(levelShape.size());
  uint64_t stride = 1; // Only a tensor without elements can make it wrap.
  for (Level level : map.levels() | std::views::reverse) {
    strides[map[level].dimension] = static_cast<int64_t>(stride);
    stride *= levelShape[level];
  }
  return strides;
}

Storage rowMajor(ElementType type, Shape shape, Buffer values) {
  std::vector<Buffer> fields;
  fields.push_back(std::move(values));
  Encoding encoding = Encoding::dense(shape.size());
  return {std::move(encoding), type, std::move(shape), std::move(fields)};
}

} // namespace

int64_t elementCount(std::span<const int64_t> shape) {
  if (std::ranges::count(shape, 0))
    return 0;
  int64_t count = 1;
  for (int64_t size : shape)
    count = multiplyCounts(count, size);
  return count;
}

Storage::Storage(Encoding encoding, ElementType type, Shape shape, std::vector<Buffer> fields)
    : encoding_(std::move(encoding)), layout_(encoding_), shape_(std::move(shape)),
      levelShape_(checkedLevelShape(encoding_, shape_)), fill_(type),
      isDense_(encoding_.isAllDense() && encoding_.map.isPermutation()),
      fields_(std::move(fields)) {
  if (fields_.size() != layout_.size())
    refuse("the format ", encoding_.str(), " has ", layout_.size(), " buffers, not ",
           fields_.size());
  if (isDense_)
    strides_ = compactStrides(encoding_.map, levelShape_);
}

Storage Storage::empty(Encoding encoding, Shape shape, const Scalar &fill) {
  Entries none{std::vector<Buffer>(encoding.levelRank()), Buffer(byteSize(fill.type()), 0)};
  std::vector<Buffer> fields =
      assembleFields(std::move(none), Buffer(), encoding, checkedLevelShape(encoding, shape), fill);
  Storage tensor(std::move(encoding), fill.type(), std::move(shape), std::move(fields));
  tensor.fill_ = fill;
  return tensor;
}

Storage Storage::dense(ElementType type, Shape shape) {
  requireValidSizes(shape);
  Buffer values(byteSize(type), elementCount(shape));
  return rowMajor(type, std::move(shape), std::move(values));
}

Storage Storage::strided(ElementType type, Shape shape, Shape strides, Buffer values) {
  if (strides.size() != shape.size())
    refuse("a tensor of rank ", shape.size(), " cannot have ", strides.size(), " strides");
  Storage tensor = rowMajor(type, std::move(shape), std::move(values));
  tensor.strides_ = std::move(strides);
  return tensor;
}

Storage Storage::entryList(ElementType type, Shape shape, std::vector<Buffer> coordinates,
                           Buffer values) {
  if (coordinates.size() != shape.size())
    refuse("a tensor of rank ", shape.size(), " needs as many lists of coordinates, not ",
           coordinates.size());
  if (shape.empty()) { // Without a level to list them in, the entries are added up now.
    Entries entries{{}, std::move(values)};
    addDuplicates(entries, type);
    return scalar(entries.count() ? Scalar(type, entries.values.data()) : Scalar(type));
  }
  for (const Buffer &column : coordinates) {
    if (column.size() != values.size())
      refuse("there are ", values.size(), " values, but a list of ", column.size(), " coordinates");
    if (column.elementBytes() != coordinates.front().elementBytes())
      refuse("the lists of coordinates must all have one width");
  }
  Encoding encoding = Encoding::entryList(shape.size());
  encoding.positionWidth = 64;
  encoding.coordinateWidth = 8 * coordinates.front().elementBytes();
  std::vector<Buffer> fields = std::move(coordinates);
  fields.insert(fields.begin(), Buffer::zeroed(encoding.positionBytes(), 2));
  fields.front().setIndexAt(1, values.size());
  fields.push_back(std::move(values));
  return {std::move(encoding), type, std::move(shape), std::move(fields)};
}

Storage Storage::scalar(const Scalar &value) {
  return rowMajor(value.type(), {}, filled(value, 1));
}

Storage Storage::shared() const {
  std::vector<Buffer> views;
  views.reserve(fields_.size());
  for (const Buffer &field : fields_)
    views.push_back(field.share());
  Storage view(encoding_, type(), shape_, std::move(views));
  view.strides_ = strides_;
  view.fill_ = fill_;
  return view;
}

bool Storage::isCompact() const {
  if (!isDense_ || entryCount() == 0)
    return true;
  int64_t compact = 1;
  for (Level level : encoding_.levels() | std::views::reverse) {
    if (levelShape_[level] > 1 && strides_[encoding_.map[level].dimension] != compact)
      return false;
    compact *= levelShape_[level];
  }
  return true;
}

void Storage::setFill(const Scalar &fill) {
  std::optional<Scalar> converted = fill.convertedTo(type());
  if (!converted)
    fail(Error::Kind::Type, "the fill ", fill.str(), " does not fit in ", nameOf(type()),
         "; choose another type with --dtype");
  fill_ = *converted;
}

int64_t Storage::batchCount() const {
  return elementCount(std::span(levelShape_).first(encoding_.batchRank()));
}

Buffer Storage::batchShare(const Buffer &field, int64_t batch) const {
  int64_t share = field.size() / batchCount();
  return slice(field, batch * share, share);
}

int64_t Storage::entryCount() const { return isDense_ ? elementCount(shape_) : values().size(); }

size_t Storage::bytes() const {
  if (isDense_)
    return entryCount() * byteSize(type());
  size_t total = 0;
  for (const Buffer &field : fields_)
    total += field.bytes();
  return total;
}

} // namespace tenuis
