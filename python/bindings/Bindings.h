// What the files of the extension share.
#pragma once

#include "Unlocked.h"
#include "api/Access.h"

#include <nanobind/nanobind.h>

namespace tenuis::python {

namespace nb = nanobind;
using detail::Access;

void bindTensors(nb::module_ &module);
void bindKernels(nb::module_ &module);
void bindSteps(nb::module_ &module);
void bindFileParts(nb::module_ &module);

} // namespace tenuis::python
