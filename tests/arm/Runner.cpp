// Runs one case of the differential test with nothing but the runtime, as an emulated CPU must.
//
// Usage: tenuis-kernel-runner OPERANDS RESULTS THREADS REUSES_RESULTS [THRESHOLD VALUE]...
//
// Its folder holds kernel.so and operand0, operand1, ...; it adds result0, result1, ... It prints
// the paths that the runtime took, or else the kernel's error.

#include "Exchange.h"
#include "abi/Status.h"
#include "format/Fail.h"
#include "runtime/Paths.h"
#include "runtime/Threads.h"
#include "runtime/Thresholds.h"

#include <dlfcn.h>
#include <iostream>

namespace tenuis::test {
namespace {

using Handles = std::vector<tenuis_tensor *>;

void call(const char *name, const Handles &operands, Handles &results) {
  void *library = dlopen("./kernel.so", RTLD_NOW);
  if (!library)
    refuse(dlerror());
  using Function = tenuis_status (*)(tenuis_tensor *const *, tenuis_tensor **);
  if (reinterpret_cast<Function>(dlsym(library, name))(operands.data(), results.data()))
    refuse(tenuis_last_error());
}

void run(const std::vector<std::string> &words) {
  Handles operands(std::stoi(words.at(1))), results(std::stoi(words.at(2)));
  setThreadCount(std::stoi(words.at(3)));
  Thresholds moved;
  for (size_t word = 5; word < words.size(); word += 2)
    moved.set(words[word], std::stod(words.at(word + 1)));
  overrideThresholds(moved);

  for (size_t number = 0; number < operands.size(); ++number)
    operands[number] = newHandle(loadTensor(concat("operand", number)));
  call("run", operands, results);
  if (std::stoi(words.at(4))) {
    for (tenuis_tensor *result : results) {
      const Buffer &values = storageOf(result).values();
      std::fill_n(values.data(), values.bytes(), std::byte{1});
    }
    call("run_into", operands, results);
  }
  for (size_t number = 0; number < results.size(); ++number)
    saveTensor(concat("result", number), storageOf(results[number]));
  std::cout << collectPaths();
}

} // namespace
} // namespace tenuis::test

int main(int count, char **words) try {
  tenuis::test::run({words, words + count});
} catch (const std::exception &error) {
  std::cout << error.what();
  return 1;
}
