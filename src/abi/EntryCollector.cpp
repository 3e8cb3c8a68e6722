#include "abi/EntryCollector.h"

#include "format/Fail.h"
#include "runtime/Columns.h"

#include <algorithm>

namespace tenuis {

void requireInside(std::span<const int64_t> point, const Shape &shape) {
  if (point.size() != shape.size())
    refuse("a tensor of rank ", shape.size(), " cannot take ", point.size(), " coordinates");
  for (size_t dimension = 0; dimension < shape.size(); ++dimension)
    if (point[dimension] < 0 || point[dimension] >= shape[dimension])
      refuse("coordinate ", point[dimension], " is out of range for dimension ", dimension,
             ", whose size is ", shape[dimension]);
}

EntryCollector::EntryCollector(ElementType type, Shape shape)
    : type_(type), shape_(std::move(shape)), values_(byteSize(type)) {
  for (size_t dimension = 0; dimension < shape_.size(); ++dimension)
    coordinates_.emplace_back(indexBytesFor(std::ranges::max(shape_)));
}

void EntryCollector::add(std::span<const int64_t> point, const void *value) {
  requireInside(point, shape_);
  // The values grow last and give the count, so running out of memory adds nothing.
  int64_t entry = values_.size();
  for (size_t dimension = 0; dimension < point.size(); ++dimension) {
    coordinates_[dimension].resize(entry + 1);
    storeIndex(coordinates_[dimension], entry, point[dimension]);
  }
  values_.resize(entry + 1);
  std::memcpy(values_.data(entry), value, values_.elementBytes());
}

Storage EntryCollector::view() const {
  std::vector<Buffer> columns;
  columns.reserve(coordinates_.size());
  for (const Buffer &column : coordinates_)
    columns.push_back(slice(column, 0, values_.size()));
  return Storage::entryList(type_, shape_, std::move(columns), slice(values_, 0, values_.size()));
}

} // namespace tenuis
