// The statements of array operations, and parts of a tensor. _core.pyi documents them.

#include "notation/Steps.h"
#include "NumPy.h"
#include "format/Fail.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace tenuis::python {
namespace {

using namespace notation;

template <typename Items>
nb::tuple tupleOf(const Items &items) {
  return nb::tuple(nb::cast(items));
}

nb::tuple fieldsOf(const Step &step, nb::handle dtype) {
  nb::list subscripts;
  for (const Subscripts &own : step.subscripts)
    subscripts.append(tupleOf(own));
  return nb::make_tuple(tupleOf(step.shape), dtype, tupleOf(step.left), step.right,
                        nb::tuple(subscripts), tupleOf(step.sized));
}

nb::tuple fieldsOf(const TypedStep &typed) { return fieldsOf(typed.step, dtypeObject(typed.type)); }

ElementType typeOf(nb::handle dtype) { return detail::elementTypeOf(dtypeFrom(dtype)); }

/// From an integer or a `range`.
AxisCut cutOf(nb::handle key) {
  if (!PyRange_Check(key.ptr()))
    return {.start = nb::cast<int64_t>(key), .dropsAxis = true};
  return {nb::cast<int64_t>(key.attr("start")), static_cast<int64_t>(nb::len(key)),
          nb::cast<int64_t>(key.attr("step"))};
}

nb::tuple selection(const Shape &shape, nb::handle dtype, const nb::tuple &given,
                    const Shape &listedShape) {
  std::vector<AxisKey> keys;
  for (nb::handle key : given)
    if (nb::isinstance<nb::tuple>(key))
      keys.emplace_back(nb::cast<ListedKey>(key.attr("dimensions")));
    else
      keys.emplace_back(cutOf(key));
  return fieldsOf(indexingStep(shape, keys, listedShape), dtype);
}

std::optional<Tensor> part(const Tensor &tensor, const nb::tuple &keys) {
  std::vector<AxisCut> cuts;
  for (nb::handle key : keys)
    cuts.push_back(cutOf(key));
  std::optional<Storage> copy =
      unlocked([&] { return copiedPart(Access::state(tensor).storage, cuts); });
  return copy ? std::optional(Access::wrap(std::move(*copy))) : std::nullopt;
}

} // namespace

void bindSteps(nb::module_ &module) {
  using Shapes = const std::vector<Shape> &;
  using Text = const std::string &;
  module.def("broadcast_shape", [](Shapes shapes) { return tupleOf(broadcastShape(shapes)); });
  module.def("pointwise_step", [](Text right, nb::handle dtype, Shapes shapes) {
    return fieldsOf(pointwiseStep(right, shapes), dtype);
  });
  module.def("reduction_step", [](Text reduction, Text term, nb::handle dtype, const Shape &shape,
                                  const std::vector<unsigned> &axes) {
    return fieldsOf(reductionStep(reduction, term, shape, axes), dtype);
  });
  module.def("einsum_step", [](Text subscripts, Shapes shapes, const nb::list &dtypes) {
    std::vector<ElementType> types;
    for (nb::handle dtype : dtypes)
      types.push_back(typeOf(dtype));
    return fieldsOf(einsumStep(subscripts, shapes, types));
  });
  module.def("matmul_step", [](Shapes shapes, const nb::list &dtypes) {
    return fieldsOf(matmulStep(shapes.at(0), shapes.at(1), {typeOf(dtypes[0]), typeOf(dtypes[1])}));
  });
  module.def("selection_step", selection);
  module.def("may_give_sparse",
             [](const Subscripts &left, const std::vector<Subscripts> &subscripts,
                const std::vector<unsigned> &sparseRanks) {
               return mayGiveSparse(left, subscripts, sparseRanks);
             });
  module.attr("telling_numbers") =
      nb::frozenset(nb::cast(std::vector(tellingNumbers.begin(), tellingNumbers.end())));
  module.def("copied_part", part);
  module.def("suits_parts", [](const Tensor &tensor) {
    return suitsParts(Access::state(tensor).storage.encoding());
  });
}

} // namespace tenuis::python
