#include "io/Arrays.h"

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Elements.h"

namespace tenuis {
namespace {

/// A cast that changes no number as a complex double, and that can be undone, has lost nothing.
void requireExactCasts(const Storage &tensor, ElementType type) {
  using Complex = std::complex<double>;
  ElementType own = tensor.type();
  size_t bytes = byteSize(own);
  bool isToFloat = classOf(type) == ElementClass::Float;
  Chunks(tensor.values().size()).run([&](int64_t, int64_t begin, int64_t end) {
    std::vector<Complex> before(stripLength), cast(stripLength), after(stripLength);
    Buffer undone(bytes, stripLength);
    forEachStrip(begin, end, [&](int64_t first, int64_t count) {
      const std::byte *values = tensor.values().data(first);
      castElements(own, values, ElementType::ComplexF64, before.data(), count);
      castElements(own, values, type, cast.data(), count);
      castElements(type, cast.data(), ElementType::ComplexF64, after.data(), count);
      castElements(type, cast.data(), own, undone.data(), count);
      for (int64_t at = 0; at < count; ++at) {
        Scalar value(own, values + at * bytes);
        if (isToFloat ? before[at].imag() != 0
                      : before[at] != after[at] || value != Scalar(own, undone.data(at)))
          fail(Error::Kind::Type, nameOf(type), " cannot hold the value ", value.str());
      }
    });
  });
}

} // namespace

Storage vectorOf(ElementType type, Buffer values) {
  Shape shape{values.size()};
  return Storage::strided(type, std::move(shape), {1}, std::move(values));
}

Buffer indicesIn(Storage array, std::string_view name) {
  ElementClass kind = classOf(array.type());
  if (kind != ElementClass::Signed && kind != ElementClass::Unsigned && array.entryCount() > 0)
    refuse("'", name, "' must hold integers, not ", nameOf(array.type()));
  if (array.entryCount() == 0)
    return Buffer(sizeof(uint32_t), 0);
  Buffer indices = std::move(array.fields().back());
  bool mayBeNegative = kind == ElementClass::Signed || indices.elementBytes() == sizeof(int64_t);
  if (uint64_t largest = largestIndex(indices);
      mayBeNegative && largest > indexLimit(indices.elementBytes()) / 2)
    refuse("'", name, "' holds ", Scalar(array.type(), &largest).str(), ", which is out of range");
  return indices;
}

Buffer rootPositions(int64_t nodes) {
  Buffer positions = Buffer::zeroed(sizeof(int64_t), 2);
  positions.setIndexAt(1, nodes);
  return positions;
}

Storage tensorOfArrays(Encoding encoding, Shape shape, std::vector<Buffer> indices,
                       Storage values) {
  StorageLayout layout(encoding);
  encoding = encoding.withFittingWidths(shape, values.entryCount());
  // An index out of range is kept whole, for the check to name it.
  for (size_t field = 0; field < indices.size(); ++field) {
    bool isPositions = layout.fields()[field].kind == FieldKind::Positions;
    unsigned &width = isPositions ? encoding.positionWidth : encoding.coordinateWidth;
    if (largestIndex(indices[field]) > indexLimit(width / 8))
      width = 64;
  }
  for (size_t field = 0; field < indices.size(); ++field)
    indices[field] = ownedIndices(std::move(indices[field]),
                                  layout.fields()[field].elementBytes(encoding, values.type()));
  indices.push_back(std::move(values.fields().back()));
  Storage tensor(std::move(encoding), values.type(), std::move(shape), std::move(indices));
  tensor.setFill(values.fill());
  return verified(std::move(tensor));
}

Storage castOrRefuse(Storage tensor, ElementType type) {
  ElementClass from = classOf(tensor.type()), to = classOf(type);
  bool alwaysFits = type == tensor.type() || to == ElementClass::Bool ||
                    to == ElementClass::Complex ||
                    (to == ElementClass::Float && from != ElementClass::Complex);
  if (!alwaysFits)
    requireExactCasts(tensor, type);
  return castValues(std::move(tensor), type);
}

} // namespace tenuis
