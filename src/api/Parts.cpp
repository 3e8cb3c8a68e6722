// Elements, slices and the entries of a tensor.

#include "api/Program.h"
#include "format/Fail.h"
#include "io/Arrays.h"
#include "io/Summary.h"
#include "runtime/Convert.h"

#include <algorithm>
#include <ostream>

namespace tenuis {

using detail::Access;

namespace {

Shape shapeOf(std::span<const AxisCut> cuts) {
  Shape shape;
  for (const AxisCut &cut : cuts)
    if (!cut.dropsAxis)
      shape.push_back(cut.length);
  return shape;
}

Tensor denseView(const Tensor &tensor, std::span<const AxisCut> cuts) {
  const auto &[whole, isWritable, isWeak] = Access::state(tensor);
  Shape shape = shapeOf(cuts), strides;
  bool isEmpty = std::ranges::count(shape, 0) > 0;
  int64_t origin = 0, reach = 1;
  for (size_t axis = 0; axis < cuts.size(); ++axis) {
    origin += cuts[axis].start * whole.strides()[axis];
    if (cuts[axis].dropsAxis)
      continue;
    strides.push_back(cuts[axis].step * whole.strides()[axis]);
    reach += std::max<int64_t>((cuts[axis].length - 1) * strides.back(), 0);
  }
  Buffer values = Buffer::view(byteSize(whole.type()), whole.values().data(isEmpty ? 0 : origin),
                               isEmpty ? 0 : reach, std::make_shared<Tensor>(tensor));
  return Access::wrap(Storage::strided(whole.type(), shape, strides, std::move(values)),
                      isWritable);
}

Tensor compiledPart(const Tensor &tensor, std::span<const AxisCut> cuts, const Format &format) {
  detail::Node node{
      .step = notation::indexingStep(tensor.shape(),
                                     std::vector<notation::AxisKey>(cuts.begin(), cuts.end()), {}),
      .inputs = {Access::node(tensor)}};
  for (size_t axis = 0; axis < cuts.size(); ++axis)
    if (!cuts[axis].isAllOf(tensor.shape()[axis]))
      node.inputs.push_back(Access::node(Tensor::dense(std::vector{cuts[axis].start}, {1})));
  return Access::wrap(std::make_shared<const detail::Node>(std::move(node))).eval(format);
}

} // namespace

AxisCut Access::cut(const Slice &slice, size_t axis, int64_t size) {
  if (slice.dropsAxis_) {
    int64_t index = *slice.start_;
    if (index < -size || index >= size)
      refuse("index ", index, " is out of bounds for axis ", axis, " with size ", size);
    return {.start = index < 0 ? index + size : index, .dropsAxis = true};
  }
  int64_t step = std::max(slice.step_, -INT64_MAX);
  if (step == 0)
    refuse("the step of a slice cannot be zero");
  // Going backwards, -1 is the place before the first.
  int64_t least = step > 0 ? 0 : -1, most = size + least;
  auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, least, most) : otherwise;
  };
  int64_t start = bound(slice.start_, step > 0 ? least : most);
  int64_t distance = (bound(slice.stop_, step > 0 ? most : least) - start) * (step > 0 ? 1 : -1);
  if (distance <= 0)
    return {.length = 0};
  int64_t length = (distance - 1) / std::abs(step) + 1;
  return {start, length, length > 1 ? step : 1};
}

const Tensor Tensor::slice(const std::vector<Slice> &slices) const {
  const Storage &whole = state().storage;
  if (slices.size() > whole.rank())
    refuse("there are ", slices.size(), " indices for a tensor of rank ", whole.rank());
  std::vector<AxisCut> cuts;
  cuts.reserve(whole.rank());
  for (size_t axis = 0; axis < whole.rank(); ++axis)
    cuts.push_back(Access::cut(axis < slices.size() ? slices[axis] : Slice(), axis, shape()[axis]));
  if (whole.isDense())
    return denseView(*this, cuts);
  Shape sizes = shapeOf(cuts);
  bool keepsFormat = sizes.size() == whole.rank() && suitsParts(whole.encoding());
  Format format =
      keepsFormat ? Encoding{whole.encoding().map, whole.encoding().levelTypes}.str() : "csf";
  if (std::ranges::count(sizes, 0) > 0)
    return Access::wrap(
        Storage::empty(parseEncoding(format.str(), sizes.size()).withFittingWidths(sizes, 0), sizes,
                       whole.fill()));
  if (std::optional<Storage> copy = copiedPart(whole, cuts))
    return Access::wrap(std::move(*copy));
  Tensor part = compiledPart(*this, cuts, format);
  if (keepsFormat || sizes.size() != 2)
    return part;
  const Storage &tree = part.state().storage;
  return Access::wrap(convert(tree, defaultEncoding(tree)));
}

Tensor Tensor::element(const std::vector<int64_t> &point) const {
  if (std::ssize(point) != ndim())
    refuse("an element of a tensor of rank ", ndim(), " needs as many indices, not ", point.size());
  return slice({point.begin(), point.end()});
}

std::pair<Tensor, Tensor> Tensor::listed(DType dtype) const {
  const Storage &tensor = state().storage;
  Buffer points(sizeof(int64_t), tensor.entryCount() * tensor.rank());
  Buffer values(byteSize(tensor.type()), tensor.entryCount());
  int64_t count = 0;
  forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
    std::ranges::copy(point, points.as<int64_t>().begin() + count * tensor.rank());
    std::memcpy(values.data(count++), value, values.elementBytes());
  });
  values.resize(count);
  return {Access::wrap(vectorOf(ElementType::I64, std::move(points))),
          Access::wrap(castOrRefuse(vectorOf(tensor.type(), std::move(values)),
                                    detail::elementTypeOf(dtype)))};
}

std::ostream &Tensor::print(std::ostream &stream) const {
  std::string text = summarize(state().storage);
  text.pop_back();
  return stream << text;
}

} // namespace tenuis
