#include "io/Triangles.h"

#include "format/Fail.h"
#include "io/TextInput.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"

#include <algorithm>

namespace tenuis {
namespace {

Scalar mirrored(const Scalar &value, std::string_view symmetry) {
  return withElementType(value.type(), [&]<typename T>(T) {
    T number = value.as<T>();
    if constexpr (isComplex<T>)
      if (symmetry == "hermitian")
        return Scalar::of(std::conj(number));
    if (symmetry != "skew_symmetric")
      return value;
    if constexpr (std::is_integral_v<T>)
      if (std::is_unsigned_v<T> ? number != 0 : number == std::numeric_limits<T>::min())
        fail(Error::Kind::Type, "the matrix is skew-symmetric, but ", nameOf(value.type()),
             " cannot hold the negative of ", value.str());
    return Scalar::of(static_cast<T>(-number));
  });
}

} // namespace

Storage expandTriangle(const Storage &triangle, std::string_view structure) {
  bool isLower = structure.ends_with("_lower");
  std::string_view symmetry = structure.substr(0, structure.rfind('_'));
  if (!(isLower || structure.ends_with("_upper")) ||
      (symmetry != "symmetric" && symmetry != "skew_symmetric" && symmetry != "hermitian"))
    refuse("the structure ", quote(structure), " is not one of Binsparse's");
  const Shape &shape = triangle.shape();
  if (shape.size() != 2 || shape[0] != shape[1])
    refuse("only a square matrix can be ", symmetry, ", but the shape is ", join(shape, " x "));
  if (mirrored(triangle.fill(), symmetry) != triangle.fill())
    refuse("a ", symmetry, " matrix cannot have the fill ", triangle.fill().str());

  Entries listed = listEntries(triangle);
  std::vector<Buffer> points;
  points.emplace_back(indexBytesFor(shape[0]), 2 * listed.count());
  points.emplace_back(indexBytesFor(shape[0]), 2 * listed.count());
  Buffer values(byteSize(triangle.type()), 2 * listed.count());
  int64_t count = 0;
  auto add = [&](uint64_t row, uint64_t column, const Scalar &value) {
    storeIndex(points[0], count, row);
    storeIndex(points[1], count, column);
    std::memcpy(values.data(count++), value.data(), values.elementBytes());
  };
  const Encoding &encoding = triangle.encoding();
  for (int64_t entry = 0; entry < listed.count(); ++entry) {
    uint64_t row = loadIndex(listed.coordinates[0], entry);
    uint64_t column = loadIndex(listed.coordinates[1], entry);
    Scalar value(triangle.type(), listed.values.data(entry));
    if (isLower ? row < column : row > column) {
      // A dense level has room for the other triangle, whose contents mean nothing.
      if (encoding[encoding.lastLevel()].isFull())
        continue;
      refuse("the structure is ", structure, ", but entry (", row, ", ", column,
             "), counted from 0, lies in the other triangle");
    }
    add(row, column, value);
    if (row != column)
      add(column, row, mirrored(value, symmetry));
  }
  for (Buffer *column : {&points[0], &points[1], &values})
    column->resize(count);
  Storage whole = Storage::entryList(triangle.type(), shape, std::move(points), std::move(values));
  whole.setFill(triangle.fill());
  Encoding same{encoding.map, encoding.levelTypes};
  return convert(std::move(whole), same.withFittingWidths(shape, count));
}

} // namespace tenuis
