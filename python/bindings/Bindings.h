// What the files of the extension share.
#pragma once

#include "api/Access.h"

#include <nanobind/nanobind.h>

#include <shared_mutex>

namespace tenuis::python {

namespace nb = nanobind;
using detail::Access;

void bindTensors(nb::module_ &module);
void bindKernels(nb::module_ &module);
void bindFileParts(nb::module_ &module);

/// Held alone while the process forks, so that the child inherits no lock of ours.
std::shared_mutex &forkLock();

/// Runs `work` without the GIL. It must not drop the last reference to a Python object.
template <typename Work>
auto unlocked(Work work) {
  nb::gil_scoped_release release;
  std::shared_lock lock(forkLock());
  return work();
}

} // namespace tenuis::python
