// Tensors from the caller's memory.

#include "api/Access.h"
#include "format/Fail.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <algorithm>

namespace tenuis {

using detail::Access;

namespace {

Buffer integerBuffer(const Array &array) {
  ElementType type = Access::type(array);
  if (classOf(type) != ElementClass::Signed && classOf(type) != ElementClass::Unsigned)
    fail(Error::Kind::Type, "positions and coordinates must be integers, not ", nameOf(type));
  return Access::buffer(array);
}

/// Indices are read as unsigned, so a negative one could pass for a large valid one. Those that
/// would be below `reach` are refused.
void refuseNegatives(const std::vector<Array> &arrays, uint64_t reach = UINT64_MAX) {
  for (const Array &array : arrays) {
    ElementType type = Access::type(array);
    uint64_t most = indexLimit(byteSize(type)) / 2;
    if (classOf(type) != ElementClass::Signed || reach <= most)
      continue;
    if (uint64_t largest = largestIndex(Access::buffer(array)); largest > most)
      refuse("a position or coordinate is negative: ", Scalar(type, &largest).str());
  }
}

void takeWidths(Encoding &encoding, const StorageLayout &layout, std::span<const Buffer> indices) {
  for (size_t number = 0; number < indices.size(); ++number) {
    bool isPositions = layout.fields()[number].kind == FieldKind::Positions;
    unsigned &width = isPositions ? encoding.positionWidth : encoding.coordinateWidth;
    auto found = static_cast<unsigned>(8 * indices[number].elementBytes());
    if (width != 0 && width != found)
      fail(Error::Kind::Type, "index array ", number, " has ", found, " bits, but the tensor's ",
           isPositions ? "positions" : "coordinates", " have ", width);
    width = found;
  }
}

} // namespace

Array Access::array(std::span<const std::byte> bytes, DType dtype, bool isWritable,
                    std::shared_ptr<const void> owner) {
  Array array;
  array.bytes_ = bytes;
  array.dtype_ = dtype;
  array.isWritable_ = isWritable;
  array.owner_ = std::move(owner);
  return array;
}

ElementType Access::type(const Array &array) { return elementTypeOf(array.dtype_); }

Buffer Access::buffer(const Array &array) {
  size_t width = byteSize(type(array));
  return Buffer::view(width, array.bytes_.data(), static_cast<int64_t>(array.bytes_.size() / width),
                      array.owner_);
}

Tensor Tensor::dense(const Array &values, Shape shape, Shape strides) {
  ElementType type = Access::type(values);
  Buffer buffer = Access::buffer(values);
  bool isRowMajor = strides.empty();
  if (isRowMajor) {
    Encoding encoding = Encoding::dense(shape.size());
    strides = Storage(encoding, type, shape, std::vector<Buffer>(1)).strides();
  }
  Storage unplaced = Storage::strided(type, shape, strides, Buffer());
  unplaced.encoding().verify();

  // The elements on either side of the one with coordinates 0.
  __int128 before = 0, after = unplaced.entryCount() > 0 ? 1 : 0;
  for (size_t dimension = 0; dimension < shape.size() && after > 0; ++dimension) {
    __int128 reach = __int128{shape[dimension] - 1} * strides[dimension];
    reach < 0 ? before -= reach : after += reach;
  }
  if (isRowMajor ? after != buffer.size() : before + after > buffer.size())
    refuse(buffer.size(), " values do not suit shape (", join(shape, ", "), ") with strides (",
           join(strides, ", "), ")");
  auto origin = static_cast<int64_t>(before);
  Buffer placed = Buffer::view(buffer.elementBytes(), buffer.data(origin),
                               static_cast<int64_t>(after), std::make_shared<Array>(values));
  return Access::wrap(
      Storage::strided(type, std::move(shape), std::move(strides), std::move(placed)),
      Access::isWritable(values));
}

Tensor Tensor::zeros(Shape shape, DType dtype) {
  Encoding encoding = Encoding::dense(shape.size());
  encoding.verify();
  return Access::wrap(
      Storage::empty(std::move(encoding), std::move(shape), Scalar(detail::elementTypeOf(dtype))));
}

Storage detail::unverifiedView(const std::vector<Array> &indices, const Array &values, Shape shape,
                               const Format &format) {
  Encoding encoding = parseEncoding(format.str(), shape.size());
  StorageLayout layout(encoding);
  if (indices.size() != layout.values())
    refuse("the format ", encoding.str(), " has ", layout.values(), " index arrays, not ",
           indices.size());
  std::vector<Buffer> fields;
  std::ranges::transform(indices, std::back_inserter(fields), integerBuffer);
  takeWidths(encoding, layout, fields);
  fields.push_back(Access::buffer(values));
  int64_t reach = fields.back().size();
  for (int64_t size : shape)
    reach = std::max(reach, size);
  refuseNegatives(indices, reach);
  return {std::move(encoding), Access::type(values), std::move(shape), std::move(fields)};
}

Tensor Tensor::from_arrays(const std::vector<Array> &indices, const Array &values, Shape shape,
                           const Format &format) {
  Storage tensor = detail::unverifiedView(indices, values, std::move(shape), format);
  const std::byte *given = tensor.values().data();
  try {
    tensor = verified(std::move(tensor));
  } catch (const Error &) {
    refuseNegatives(indices); // That is the clearer message.
    throw;
  }
  bool isCopy = tensor.values().data() != given;
  return Access::wrap(std::move(tensor), isCopy || Access::isWritable(values));
}

Tensor Tensor::from_coords(const std::vector<Array> &coords, const Array &values, Shape shape,
                           const Format &format, const Tensor &fill) {
  std::vector<Buffer> columns;
  std::ranges::transform(coords, std::back_inserter(columns), integerBuffer);
  refuseNegatives(coords);
  Storage list = Storage::entryList(Access::type(values), std::move(shape), std::move(columns),
                                    Access::buffer(values).copy());
  list.verify("coordinate");
  list.setFill(detail::onlyValue(Access::state(fill).storage));
  return Access::wrap(detail::inFormat(std::move(list), format));
}

} // namespace tenuis
