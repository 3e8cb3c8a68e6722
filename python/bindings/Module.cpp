// The extension `tenuis._core`: its errors, its threads and the command line.

#include "NumPy.h"
#include "cli/Commands.h"
#include "runtime/BlockCache.h"
#include "runtime/Threads.h"

#include <nanobind/stl/vector.h>

namespace tenuis::python {
namespace {

/// Remedies are written for the command line.
std::string inPythonsTerms(std::string message) {
  auto replace = [&](std::string_view old, std::string_view text) {
    size_t at = message.find(old);
    if (at != std::string::npos)
      message.replace(at, old.size(), text);
    return at != std::string::npos;
  };
  replace("with --dtype", "with astype");
  for (std::string_view flag : {"--input-type ", "--output-type "})
    for (size_t at = 0; (at = message.find(flag)) != std::string::npos;) {
      size_t end = message.find_first_of(",; ", at + flag.size());
      message.insert(std::min(end, message.size()), "\"").replace(at, flag.size(), "filetype=\"");
    }
  replace("--explain shows", "Kernel.explain shows");
  if (replace("as in --size ", "as in sizes={\""))
    replace("=32", "\": 32}");
  return message;
}

PyObject *exceptionFor(Error::Kind kind) {
  switch (kind) {
  case Error::Kind::Type:
    return PyExc_TypeError;
  case Error::Kind::File:
    return PyExc_OSError;
  case Error::Kind::Memory:
    return PyExc_MemoryError;
  case Error::Kind::Internal:
    return PyExc_RuntimeError;
  default:
    return PyExc_ValueError;
  }
}

void translate(const std::exception_ptr &thrown, void *) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error &error) {
    // Unlike PyErr_SetString, this takes a file's name that is not UTF-8.
    PyErr_Format(exceptionFor(error.kind()), "%s", inPythonsTerms(error.what()).c_str());
  }
}

int runCommand(const std::vector<nb::bytes> &words) {
  std::vector<const char *> argv;
  argv.reserve(words.size());
  for (const nb::bytes &word : words)
    argv.push_back(word.c_str());
  return cli::main(static_cast<int>(argv.size()), argv.data());
}

} // namespace

} // namespace tenuis::python

NB_MODULE(_core, module) {
  using namespace tenuis::python;
  importNumPy();
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  // The first call takes locks, which a fork from another thread could leave locked.
  tenuis::threadCount();
  prepareForThreads();

  bindTensors(module);
  bindKernels(module);
  bindSteps(module);
  bindFileParts(module);
  module.attr("version") = TENUIS_VERSION;
  module.def("set_num_threads", tenuis::set_num_threads);
  module.def("set_threads_here", tenuis::setThreadCountHere);
  module.def("fit_spare_memory_to", tenuis::fitBlockCacheTo);
  module.def("get_num_threads", tenuis::threadCount);
  module.def("main", runCommand);
}
