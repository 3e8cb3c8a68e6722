// The public `Tensor`: its properties, views of its arrays, and copies of it.

#include "api/Access.h"
#include "format/Fail.h"
#include "runtime/Convert.h"
#include "runtime/Restructure.h"

#include <algorithm>

namespace tenuis {

using detail::Access;
using detail::onlyValue;

namespace {

/// In the order of `DType`, which is fixed for good.
constexpr std::array elementTypes{
    ElementType::Bool, ElementType::I8,         ElementType::I16,       ElementType::I32,
    ElementType::I64,  ElementType::U8,         ElementType::U16,       ElementType::U32,
    ElementType::U64,  ElementType::F16,        ElementType::BF16,      ElementType::F32,
    ElementType::F64,  ElementType::ComplexF32, ElementType::ComplexF64};

/// A plain number has no width, so it is kept in the widest type of its class.
Scalar widest(const Scalar &number) {
  switch (classOf(number.type())) {
  case ElementClass::Bool:
    return number;
  case ElementClass::Float:
    return *number.convertedTo(ElementType::F64);
  case ElementClass::Complex:
    return *number.convertedTo(ElementType::ComplexF64);
  default:
    return number.convertedTo(ElementType::I64).value_or(number);
  }
}

Scalar heldIn(ElementType type, const Scalar &value) {
  std::optional<Scalar> converted = value.convertedTo(type);
  if (!converted)
    fail(Error::Kind::Type, nameOf(type), " cannot hold ", value.str());
  return *converted;
}

} // namespace

ElementType detail::elementTypeOf(DType dtype) {
  auto number = static_cast<size_t>(dtype);
  if (number >= elementTypes.size())
    fail(Error::Kind::Type, number, " is not a DType");
  return elementTypes[number];
}

Scalar detail::onlyValue(const Storage &tensor) {
  if (tensor.rank() != 0)
    refuse("expected a number, but the tensor has shape (", join(tensor.shape(), ", "), ")");
  return {tensor.type(), tensor.values().data()};
}

DType detail::dtypeOf(ElementType type) {
  return static_cast<DType>(std::ranges::find(elementTypes, type) - elementTypes.begin());
}

Tensor Access::wrap(Storage storage, bool isWritable, bool isWeak) {
  // A result with an operand's pattern then shares its index arrays.
  for (Buffer &field : storage.fields())
    if (field.ownsMemory())
      field.makeShareable();
  return Tensor(std::make_shared<const Tensor::State>(std::move(storage), isWritable, isWeak));
}

Tensor::Tensor(DType dtype, const void *number)
    : Tensor(Access::wrap(Storage::scalar(widest({detail::elementTypeOf(dtype), number})),
                          /*isWritable=*/false, /*isWeak=*/true)) {}

const Tensor::State &Tensor::state() const {
  if (!state_)
    refuse("the tensor has been moved from");
  return *state_;
}

const Shape &Tensor::shape() const { return state().storage.shape(); }
int64_t Tensor::nnz() const { return state().storage.entryCount(); }
size_t Tensor::nbytes() const { return state().storage.bytes(); }
Format Tensor::format() const { return state().storage.encoding().str(); }
Tensor Tensor::fillTensor() const { return Access::wrap(Storage::scalar(state().storage.fill())); }

DType Tensor::dtype() const { return detail::dtypeOf(state().storage.type()); }

void Tensor::readItem(DType dtype, void *value) const {
  ElementType type = detail::elementTypeOf(dtype);
  std::memcpy(value, heldIn(type, onlyValue(state().storage)).data(), byteSize(type));
}

void *Tensor::valueData(DType dtype, bool toWrite) const {
  const Storage &tensor = state().storage;
  if (ElementType type = detail::elementTypeOf(dtype); type != tensor.type())
    fail(Error::Kind::Type, "the tensor holds ", nameOf(tensor.type()), ", not ", nameOf(type),
         "; astype converts it");
  if (toWrite && !state().isWritable)
    refuse("the tensor is read-only; ask for values<const T>()");
  if (!tensor.isCompact())
    refuse("the values of a strided view are not in order; asformat(\"dense\") copies them");
  return tensor.values().data();
}

std::span<const std::byte> Tensor::indexBytes(int level, bool isPositions, size_t width) const {
  const Storage &tensor = state().storage;
  const std::vector<LevelType> &levels = tensor.encoding().levelTypes;
  const char *what = isPositions ? "positions" : "coordinates";
  if (level < 0 || level >= std::ssize(levels) ||
      !(isPositions ? levels[level].hasPositions() : levels[level].hasCoordinates()))
    refuse("a ", tensor.encoding().str(), " tensor has no ", what, " at level ", level);
  if (!isPositions && tensor.layout().coordinates(Level(level)).stride != 1)
    refuse("the coordinates at level ", level, " are interleaved with others; use coords()");
  const Buffer &field =
      isPositions ? tensor.positions(Level(level)) : tensor.coordinates(Level(level));
  if (field.elementBytes() != width)
    fail(Error::Kind::Type, "the ", what, " have ", 8 * field.elementBytes(), " bits, not ",
         8 * width);
  return {field.data(), field.bytes()};
}

std::vector<std::vector<int64_t>> Tensor::coords() const {
  std::vector<std::vector<int64_t>> columns(shape().size());
  forEachEntry(state().storage, [&](std::span<const int64_t> point, const std::byte *) {
    for (size_t dimension = 0; dimension < point.size(); ++dimension)
      columns[dimension].push_back(point[dimension]);
  });
  return columns;
}

Tensor Tensor::asformat(const Format &format) const {
  return Access::wrap(detail::inFormat(state().storage.shared(), format));
}

Tensor Tensor::astype(DType dtype) const {
  const Storage &tensor = state().storage;
  ElementType type = detail::elementTypeOf(dtype);
  (void)heldIn(type, tensor.fill());
  Storage cast = castValues(tensor.shared(), type);
  if (!cast.isCompact())
    return asformat({});
  // A copy must not depend on memory that the caller may free.
  for (Buffer &field : cast.fields())
    if (!field.ownsMemory())
      field = field.copy();
  return Access::wrap(std::move(cast));
}

Tensor Tensor::prune() const { return Access::wrap(pruned(state().storage)); }

Tensor Tensor::transpose(std::vector<int> axes) const {
  auto all = std::views::iota(0, ndim());
  if (axes.empty())
    std::ranges::reverse_copy(all, std::back_inserter(axes));
  if (!std::ranges::is_permutation(axes, all))
    refuse("(", join(axes, ", "), ") is not an order of the tensor's ", ndim(), " dimensions");
  return Access::wrap(transposed(state().storage, {axes.begin(), axes.end()}), state().isWritable);
}

Tensor Tensor::with_fill(const Tensor &number) const {
  Storage view = state().storage.shared();
  view.setFill(heldIn(view.type(), onlyValue(number.state().storage)));
  return Access::wrap(std::move(view), state().isWritable);
}

} // namespace tenuis
