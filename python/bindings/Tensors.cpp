// `Handle`, which is the C++ API's `Tensor`, and files. _core.pyi documents them.

#include "NumPy.h"
#include "io/OutputFile.h"
#include "io/SpyPlot.h"
#include "runtime/Columns.h"
#include "runtime/Entries.h"
#include "runtime/Optimize.h"
#include "runtime/Restructure.h"
#include "runtime/Runs.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace tenuis::python {
namespace {

const Storage &storageOf(const Tensor &tensor) { return Access::state(tensor).storage; }

std::vector<Array> elementsOfEach(const nb::list &arrays) {
  std::vector<Array> all;
  for (nb::handle array : arrays)
    all.push_back(elementsOf(array));
  return all;
}

Tensor fromDense(nb::handle array) {
  std::optional<Storage> view = viewOf(array, /*keepsAlive=*/true);
  if (!view)
    throw nb::type_error("expected an aligned NumPy array of numbers");
  return Access::wrap(std::move(*view), isWritable(array));
}

/// Other libraries want signed indices, which the usual widths allow.
nb::list arraysOf(const Tensor &tensor, bool areIndicesWritable) {
  const auto &[storage, canWrite, isWeak] = Access::state(tensor);
  nb::list arrays;
  if (storage.isDense()) {
    arrays.append(arrayOver(storage.values().share(), storage.type(), storage.shape(),
                            storage.strides(), canWrite));
    return arrays;
  }
  int64_t largest = std::max(std::ranges::max(storage.shape()) - 1, storage.entryCount());
  for (unsigned number = 0; number < storage.layout().values(); ++number) {
    const Buffer &field = storage.fields()[number];
    const Field &role = storage.layout().fields()[number];
    // What coordinates are computed from may use every bit.
    bool isSigned =
        static_cast<uint64_t>(largest) <= indexLimit(field.elementBytes()) / 2 &&
        (role.kind == FieldKind::Positions || storage.encoding()[role.level].listsCoordinates());
    ElementClass kind = isSigned ? ElementClass::Signed : ElementClass::Unsigned;
    arrays.append(arrayOver(field.share(), *elementTypeOf(kind, field.elementBytes()),
                            {field.size()}, {}, areIndicesWritable));
  }
  arrays.append(
      arrayOver(storage.values().share(), storage.type(), {storage.entryCount()}, {}, canWrite));
  return arrays;
}

nb::tuple entriesOf(const Tensor &tensor) {
  const Storage &storage = storageOf(tensor);
  auto [table, values] = unlocked([&] {
    Entries entries = listEntries(storage);
    Buffer rows(sizeof(int64_t), storage.rank() * entries.count());
    for (unsigned row = 0; row < storage.rank(); ++row)
      loadIndices(entries.coordinates[row], 0, entries.count(),
                  rows.as<uint64_t>().data() + row * entries.count());
    return std::pair(std::move(rows), owned(std::move(entries.values)));
  });
  int64_t count = values.size();
  return nb::make_tuple(arrayOver(std::move(table), ElementType::I64, {storage.rank(), count}),
                        arrayOver(std::move(values), storage.type(), {count}));
}

nb::object locate(const Tensor &tensor, const nb::list &coords) {
  const Storage &storage = storageOf(tensor);
  std::vector<Buffer> columns;
  for (const Array &array : elementsOfEach(coords))
    columns.push_back(Access::buffer(array));
  if (storage.isDense() || columns.size() != storage.rank())
    refuse("points need a coordinate for each dimension of a sparse tensor");
  for (size_t axis = 0; axis < columns.size(); ++axis)
    if (columns[axis].elementBytes() != sizeof(int64_t) ||
        columns[axis].size() != columns[0].size() ||
        !areBelow(columns[axis], storage.shape()[axis]))
      refuse("the points' coordinates along axis ", axis, " do not suit the tensor");
  int64_t count = columns[0].size();
  return arrayOver(unlocked([&] { return locateEntries(storage, columns); },
                            count > 1 ? OnInterrupt::Stop : OnInterrupt::Finish),
                   ElementType::I64, {count});
}

bool isIn(const Tensor &tensor, const std::string &format) {
  const Encoding &own = storageOf(tensor).encoding();
  Encoding wanted = parseEncoding(format, own.dimensionRank());
  wanted.positionWidth = wanted.positionWidth ? wanted.positionWidth : own.positionWidth;
  wanted.coordinateWidth = wanted.coordinateWidth ? wanted.coordinateWidth : own.coordinateWidth;
  return wanted == own;
}

std::optional<Tensor> joined(const std::vector<const Tensor *> &parts, unsigned axis) {
  std::vector<LevelRun> runs;
  Shape first = parts.at(0)->shape();
  for (const Tensor *tensor : parts) {
    first.at(axis) = tensor->shape().at(axis);
    if (tensor->shape() != first)
      refuse("the parts differ in another size than the one that is joined");
    runs.push_back({&storageOf(*tensor), 0, first[axis]});
  }
  std::optional<Storage> whole = unlocked([&] { return joinRuns(runs, axis); });
  return whole ? std::optional(Access::wrap(std::move(*whole))) : std::nullopt;
}

/// Kernels copy index arrays that nothing keeps alive, so here the values keep everything alive.
Tensor borrowed(const Tensor &tensor) {
  Storage view = storageOf(tensor).shared();
  for (Buffer &field : view.fields())
    field =
        Buffer::view(field.elementBytes(), field.data(), field.size(),
                     &field == &view.fields().back() ? std::make_shared<Tensor>(tensor) : nullptr);
  return Access::wrap(std::move(view), Access::state(tensor).isWritable);
}

std::optional<Tensor> borrowArrays(const nb::list &indices, nb::handle values, const Shape &shape,
                                   const std::string &format) {
  Tensor tensor = Access::wrap(
      detail::unverifiedView(elementsOfEach(indices), elementsOf(values), shape, format), false);
  try {
    unlocked([&] { storageOf(tensor).verify(); }, OnInterrupt::Finish);
  } catch (const Error &) {
    return std::nullopt;
  }
  return borrowed(tensor);
}

bool isBorrowed(const Tensor &tensor) {
  const Storage &storage = storageOf(tensor);
  return !storage.isDense() && std::ranges::any_of(storage.fields(), [](const Buffer &field) {
    return field.size() > 0 && !field.isShareable();
  });
}

Tensor optimizedCopy(const Tensor &tensor) {
  return unlocked([&] {
    Storage best = optimized(storageOf(tensor).shared());
    bool isCopy = best.values().ownsMemory();
    Tensor result = Access::wrap(std::move(best));
    return isCopy ? result : result.astype(result.dtype());
  });
}

nb::tuple readWithWarnings(const std::filesystem::path &path, const std::string &format,
                           nb::handle dtype, const std::optional<Shape> &shape,
                           const std::string &filetype) {
  std::optional<DType> type = dtype.is_none() ? std::nullopt : std::optional(dtypeFrom(dtype));
  std::vector<std::string> warnings;
  auto readWhole = [&] {
    warnings.clear();
    Tensor found = read(path, {.format = format,
                               .dtype = type,
                               .shape = shape,
                               .filetype = filetype,
                               .warn = [&](const std::string &text) { warnings.push_back(text); }});
    return found.dtype() == DType::BFloat16 ? found.astype(DType::Float32) : found;
  };
  std::error_code ignored;
  Tensor tensor =
      unlocked(readWhole, isStandardInput(path) || std::filesystem::is_other(path, ignored)
                              ? OnInterrupt::StopForGood
                              : OnInterrupt::Stop);
  return nb::make_tuple(tensor, warnings);
}

} // namespace

void bindTensors(nb::module_ &module) {
  using Self = const Tensor &;
  using Text = const std::string &;
  nb::class_<Tensor>(module, "Handle")
      .def_prop_ro("shape", [](Self self) { return nb::tuple(nb::cast(self.shape())); })
      .def_prop_ro("ndim", &Tensor::ndim)
      .def_prop_ro("dtype", [](Self self) { return dtypeObject(storageOf(self).type()); })
      .def_prop_ro("nnz", &Tensor::nnz)
      .def_prop_ro("nbytes", &Tensor::nbytes)
      .def_prop_ro("format", [](Self self) { return self.format().str(); })
      .def_prop_ro("exact_format",
                   [](Self self) { return storageOf(self).encoding().strWithWidths(); })
      .def_prop_ro("fill", [](Self self) { return scalarObject(storageOf(self).fill()); })
      .def_prop_ro("is_dense", [](Self self) { return storageOf(self).isDense(); })
      .def_prop_ro("is_borrowed", isBorrowed)
      .def("borrowed", borrowed)
      .def("is_in", isIn)
      .def("arrays", [](Self self) { return arraysOf(self, /*areIndicesWritable=*/false); })
      .def("give_away", [](Self self) { return arraysOf(self, /*areIndicesWritable=*/true); })
      .def("locate", locate)
      .def("entries", entriesOf)
      .def("transpose", &Tensor::transpose)
      .def("with_fill", [](Self self, nb::handle fill) { return self.with_fill(fromDense(fill)); })
      .def("prune", [](Self self) { return unlocked([&] { return self.prune(); }); })
      .def("optimized", optimizedCopy)
      .def("asformat",
           [](Self self, Text format) { return unlocked([&] { return self.asformat(format); }); })
      .def("astype",
           [](Self self, nb::handle dtype) {
             return unlocked([&, type = dtypeFrom(dtype)] { return self.astype(type); });
           })
      .def("png", [](Self self, int pixels) {
        std::string png = unlocked([&] { return spyPng(storageOf(self), pixels); });
        return nb::bytes(png.data(), png.size());
      });

  module.def("dense", fromDense);
  module.def("join", joined);
  module.def("borrow_arrays", borrowArrays);
  module.def("from_arrays", [](const nb::list &indices, nb::handle values, const Shape &shape,
                               Text format) {
    std::vector<Array> arrays = elementsOfEach(indices);
    Array elements = elementsOf(values);
    return unlocked([&] { return Tensor::from_arrays(arrays, elements, shape, format); });
  });
  module.def("from_coords", [](const nb::list &coords, nb::handle values, const Shape &shape,
                               Text format, nb::handle fill) {
    std::vector<Array> arrays = elementsOfEach(coords);
    Array elements = elementsOf(values);
    Tensor absent = fromDense(fill);
    return unlocked([&] { return Tensor::from_coords(arrays, elements, shape, format, absent); });
  });
  module.def("read", readWithWarnings, nb::arg("path"), nb::arg("format"), nb::arg("dtype").none(),
             nb::arg("shape").none(), nb::arg("filetype"));
  module.def("write", [](const std::filesystem::path &path, Self tensor, Text filetype) {
    unlocked([&] { write(path, tensor, filetype); },
             isStandardOutput(path) ? OnInterrupt::StopForGood : OnInterrupt::Stop);
  });
}

} // namespace tenuis::python
