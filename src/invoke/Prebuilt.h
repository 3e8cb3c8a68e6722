// Kernels that were compiled ahead of time, and so cannot adapt to their operands.
#pragma once

#include "invoke/Invoke.h"
#include "tenuis/runtime.h"

#include <atomic>

namespace tenuis {

/// What such a kernel takes and gives.
struct Contract {
  struct Operand {
    Encoding encoding;
    /// It has the operand's type.
    Scalar fill{ElementType::F64};
  };
  std::vector<Operand> operands;
  /// For each index, the size that is compiled in, or `dynamicSize`.
  std::vector<int64_t> sizes;
  int64_t largestSize;
  std::vector<ResultType> results;
  std::vector<std::optional<Encoding>> requestedEncodings;

  [[nodiscard]] std::vector<int64_t> toWords() const;
  static Contract fromWords(const int64_t *words, size_t resultCount);
};

/// A static variable of the kernel's object file.
struct PrebuiltKernel {
  /// Changes whenever this layout, a contract's words or the calls of generated code do.
  static constexpr int64_t currentVersion = 1;

  int64_t version;
  const char *expression;
  /// The words of the expression that name functions, `=name` for each statement that recurs, and
  /// `'name` for each operand whose gradient is a result, each between two spaces.
  const char *functions;
  const int64_t *contract;
  EntryPoint entry;
  /// What the first call made of the above.
  std::atomic<const void *> decoded;
};

} // namespace tenuis

extern "C" {
tenuis_status tenuis_run_prebuilt(tenuis::PrebuiltKernel *kernel,
                                  const tenuis_tensor *const *operands, tenuis_tensor **result);
tenuis_status tenuis_run_prebuilt_into(tenuis::PrebuiltKernel *kernel,
                                       const tenuis_tensor *const *operands, tenuis_tensor *out);
// The same for a kernel with several results.
tenuis_status tenuis_run_prebuilt_all(tenuis::PrebuiltKernel *kernel,
                                      const tenuis_tensor *const *operands,
                                      tenuis_tensor **const *results);
tenuis_status tenuis_run_prebuilt_all_into(tenuis::PrebuiltKernel *kernel,
                                           const tenuis_tensor *const *operands,
                                           tenuis_tensor *const *outs);
}
