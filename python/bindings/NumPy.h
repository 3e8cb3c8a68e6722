// NumPy's arrays as ours and ours as NumPy's, without copies.
#pragma once

#include "Bindings.h"

namespace tenuis::python {

void importNumPy();

nb::object dtypeObject(ElementType type);
/// Throws unless Tenuis has the type.
DType dtypeFrom(nb::handle dtype);

/// A view, if the object is exactly an `ndarray` that a kernel can read where it lies. Only with
/// `keepsAlive` may it outlast the array.
std::optional<Storage> viewOf(nb::handle object, bool keepsAlive = false);
bool isWritable(nb::handle array);
/// A contiguous `ndarray`, which is kept alive.
Array elementsOf(nb::handle array);

/// An `ndarray` that holds on to the buffer. Strides are in elements; none means row-major.
nb::object arrayOver(Buffer elements, ElementType type, const Shape &shape,
                     const Shape &strides = {}, bool isWritable = true);
nb::object scalarObject(const Scalar &value);

} // namespace tenuis::python
