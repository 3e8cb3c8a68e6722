#include "runtime/OpenMp.h"

#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <sstream>
#include <string_view>
#include <vector>

namespace tenuis {
namespace {

/// The first of a list of positive numbers, such as `8` or `4,2`.
std::optional<int> firstOfCounts(const char *text) {
  std::istringstream words(text);
  std::optional<int> first;
  for (int count = 0; words >> count && count > 0;) {
    first = first.value_or(count);
    if (char separator = 0; !(words >> separator) || separator != ',')
      return words ? std::nullopt : first;
  }
  return std::nullopt;
}

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *found) {
        static_cast<std::vector<std::string> *>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

struct OpenMp {
  std::optional<int> variable;
  int (*maxThreads)() = nullptr;
  int processorCount = 0;
  cpu_set_t places{};

  OpenMp() {
    const char *text = std::getenv("OMP_NUM_THREADS");
    variable = text ? firstOfCounts(text) : std::nullopt;
    // LLVM's and Intel's libraries abort the process when they meet a malformed variable.
    bool isMalformed = text && !variable;
    for (const std::string &path : loadedLibraries()) {
      std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
      bool isStrict = name.starts_with("libomp.") || name.starts_with("libomp-") ||
                      name.starts_with("libiomp5");
      if (name.starts_with("libgomp") || (isStrict && !isMalformed))
        if (void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD); library && bind(library))
          return;
    }
  }

  bool bind(void *library) {
    auto find = [&]<typename Function>(Function &function, const char *symbol) {
      function = reinterpret_cast<Function>(dlsym(library, symbol));
      return function != nullptr;
    };
    int (*countProcessors)() = nullptr, (*countPlaces)() = nullptr, (*sizeOfPlace)(int) = nullptr;
    void (*listPlace)(int, int *) = nullptr;
    if (!find(countProcessors, "omp_get_num_procs") || !find(countPlaces, "omp_get_num_places") ||
        !find(sizeOfPlace, "omp_get_place_num_procs") ||
        !find(listPlace, "omp_get_place_proc_ids") || !find(maxThreads, "omp_get_max_threads"))
      return false;
    processorCount = countProcessors();
    for (int place = 0; place < countPlaces(); ++place) {
      std::vector<int> processors(sizeOfPlace(place));
      listPlace(place, processors.data());
      for (int processor : processors)
        CPU_SET(processor, &places);
    }
    return true;
  }
};

const OpenMp &openMp() {
  static const OpenMp bound;
  return bound;
}

} // namespace

std::optional<int> openMpThreadCount() {
  const OpenMp &api = openMp();
  if (!api.maxThreads)
    return api.variable;
  int count = api.maxThreads();
  return api.variable || count != api.processorCount ? std::optional(count) : std::nullopt;
}

cpu_set_t usableProcessors() {
  cpu_set_t processors{};
  sched_getaffinity(0, sizeof processors, &processors);
  CPU_OR(&processors, &processors, &openMp().places);
  return processors;
}

} // namespace tenuis
