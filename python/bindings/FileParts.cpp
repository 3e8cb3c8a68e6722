// Files in parts, for Dask's workers. _core.pyi documents them.

#include "NumPy.h"
#include "io/Files.h"
#include "runtime/Convert.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace tenuis::python {
namespace {

using Path = std::filesystem::path;

nb::tuple readPart(const Path &path, const std::string &filetype, const Shape &sizes,
                   nb::handle dtype, int64_t begin, int64_t end, bool keeps) {
  FilePart part{begin, end, keeps};
  std::vector<std::string> warnings;
  ReadOptions options{.warn = [&](const std::string &text) { warnings.push_back(text); },
                      .part = &part,
                      .fileType = filetype,
                      .sizes = sizes};
  if (!dtype.is_none())
    options.type = detail::elementTypeOf(dtypeFrom(dtype));
  Tensor tensor = unlocked([&] {
    warnings.clear();
    Storage list = readFile(path, options);
    ElementType type = list.type() == ElementType::BF16 ? ElementType::F32 : list.type();
    return Access::wrap(castValues(std::move(list), type));
  });
  return nb::make_tuple(tensor, nb::make_tuple(part.listed, part.promised, part.isRebased),
                        warnings);
}

} // namespace

void bindFileParts(nb::module_ &module) {
  using namespace nb::literals;
  module.def("units_of_file", [](const Path &path, const std::string &filetype) {
    constexpr std::array kinds{"bytes", "values", "rows"};
    FileUnits units = unlocked([&] { return partUnits(path, filetype); });
    return nb::make_tuple(units.count, kinds.at(static_cast<size_t>(units.kind)));
  });
  module.def("file_of", [](const Path &path) { return splitGroup(path).first; });
  module.def("read_part", readPart, "path"_a, "filetype"_a, "sizes"_a, "dtype"_a.none(), "begin"_a,
             "end"_a, "keeps"_a);
  module.def("can_join_into", canJoinInto);
  module.def("join_files", [](const Path &path, const std::vector<Path> &pieces, int64_t entries) {
    unlocked([&] { joinFiles(path, pieces, entries); });
  });
}

} // namespace tenuis::python
