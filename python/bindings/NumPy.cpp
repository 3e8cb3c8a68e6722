#include "NumPy.h"

#include "format/Fail.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace tenuis::python {
namespace {

PyArray_Descr *newDescr(ElementType type) {
  // In the order of `ElementType`.
  constexpr std::array numbers{NPY_BOOL,   NPY_INT8,    NPY_INT16,   NPY_INT32,     NPY_INT64,
                               NPY_UINT8,  NPY_UINT16,  NPY_UINT32,  NPY_UINT64,    NPY_HALF,
                               NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64, NPY_COMPLEX64, NPY_COMPLEX128};
  NPY_TYPES number = numbers[static_cast<size_t>(type)];
  if (number == NPY_NOTYPE)
    fail(Error::Kind::Type, "NumPy has no ", nameOf(type), "; cast to float32");
  return PyArray_DescrFromType(number);
}

std::optional<ElementType> typeOf(const PyArray_Descr *descr) {
  // In the order of `ElementClass`.
  size_t kind = std::string_view("buifc").find(descr->kind);
  if (kind == std::string_view::npos || !PyArray_ISNBO(descr->byteorder) ||
      descr->type_num >= NPY_USERDEF)
    return std::nullopt;
  return elementTypeOf(static_cast<ElementClass>(kind), PyDataType_ELSIZE(descr));
}

PyArrayObject *asArray(nb::handle object) {
  if (!PyArray_Check(object.ptr()))
    throw nb::type_error("expected a NumPy array");
  return reinterpret_cast<PyArrayObject *>(object.ptr());
}

std::shared_ptr<const void> keeperOf(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject *owner) {
            nb::gil_scoped_acquire acquire;
            sleepingIfPythonExits([&] { Py_DECREF(owner); });
          }};
}

nb::object stealOrThrow(PyObject *object) {
  if (!object)
    throw nb::python_error();
  return nb::steal(object);
}

} // namespace

void importNumPy() {
  if (PyArray_ImportNumPyAPI() < 0)
    throw nb::python_error();
}

nb::object dtypeObject(ElementType type) {
  return stealOrThrow(reinterpret_cast<PyObject *>(newDescr(type)));
}

DType dtypeFrom(nb::handle dtype) {
  std::optional<ElementType> type;
  if (PyArray_DescrCheck(dtype.ptr()))
    type = typeOf(reinterpret_cast<PyArray_Descr *>(dtype.ptr()));
  if (!type)
    fail(Error::Kind::Type, "a tensor cannot hold ", nb::str(dtype).c_str());
  return detail::dtypeOf(*type);
}

std::optional<Storage> viewOf(nb::handle object, bool keepsAlive) {
  if (!PyArray_CheckExact(object.ptr()))
    return std::nullopt;
  PyArrayObject *array = asArray(object);
  std::optional<ElementType> type = typeOf(PyArray_DESCR(array));
  auto rank = static_cast<unsigned>(PyArray_NDIM(array));
  if (!type || !PyArray_ISALIGNED(array) || rank > maxRank)
    return std::nullopt;
  npy_intp bytes = PyArray_ITEMSIZE(array);
  Shape shape(PyArray_DIMS(array), PyArray_DIMS(array) + rank), strides(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    strides[axis] = PyArray_STRIDE(array, axis) / bytes;
    if (shape[axis] > 1 && strides[axis] * bytes != PyArray_STRIDE(array, axis))
      return std::nullopt;
  }
  return Storage::strided(*type, std::move(shape), std::move(strides),
                          Buffer::view(bytes, PyArray_DATA(array), PyArray_SIZE(array),
                                       keepsAlive ? keeperOf(object) : nullptr));
}

bool isWritable(nb::handle array) { return PyArray_ISWRITEABLE(asArray(array)); }

Array elementsOf(nb::handle object) {
  PyArrayObject *array = asArray(object);
  if (!PyArray_ISCARRAY_RO(array))
    throw nb::value_error("expected a contiguous array");
  std::span bytes(static_cast<const std::byte *>(PyArray_DATA(array)), PyArray_NBYTES(array));
  return Access::array(bytes, dtypeFrom(reinterpret_cast<PyObject *>(PyArray_DESCR(array))),
                       isWritable(object), keeperOf(object));
}

nb::object arrayOver(Buffer elements, ElementType type, const Shape &shape, const Shape &strides,
                     bool isWritable) {
  std::array<npy_intp, maxRank> byteStrides{};
  for (size_t axis = 0; axis < strides.size(); ++axis)
    byteStrides[axis] = strides[axis] * static_cast<npy_intp>(byteSize(type));
  nb::object array = stealOrThrow(
      PyArray_NewFromDescr(&PyArray_Type, newDescr(type), static_cast<int>(shape.size()),
                           shape.data(), strides.empty() ? nullptr : byteStrides.data(),
                           elements.data(), isWritable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (!elements.data())
    return array;
  nb::capsule owner(new Buffer(std::move(elements)),
                    [](void *buffer) noexcept { delete static_cast<Buffer *>(buffer); });
  if (PyArray_SetBaseObject(asArray(array), owner.release().ptr()) < 0)
    throw nb::python_error();
  return array;
}

nb::object scalarObject(const Scalar &value) {
  nb::object descr = dtypeObject(value.type());
  return stealOrThrow(PyArray_Scalar(const_cast<void *>(value.data()),
                                     reinterpret_cast<PyArray_Descr *>(descr.ptr()), nullptr));
}

} // namespace tenuis::python
