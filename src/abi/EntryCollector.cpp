#include "abi/EntryCollector.h"

#include "format/Fail.h"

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
    : type_(type), shape_(std::move(shape)), entries_(Entries::none(type, shape_)) {}

void EntryCollector::add(std::span<const int64_t> point, const void *value) {
  requireInside(point, shape_);
  entries_.add(point, value);
}

Storage EntryCollector::view() const {
  std::vector<Buffer> columns;
  columns.reserve(shape_.size());
  for (const Buffer &column : entries_.coordinates)
    columns.push_back(slice(column, 0, entries_.count()));
  return Storage::entryList(type_, shape_, std::move(columns),
                            slice(entries_.values, 0, entries_.count()));
}

} // namespace tenuis
