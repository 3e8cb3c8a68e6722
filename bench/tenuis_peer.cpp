// Tenuis as one of the benchmark's contestants: a C face on the evaluator, for ctypes.

#include "abi/Call.h"
#include "engine/Evaluator.h"
#include "runtime/Convert.h"
#include "runtime/Optimize.h"
#include "runtime/Restructure.h"
#include "runtime/Threads.h"

#include <algorithm>

using namespace tenuis;

namespace {

std::string lastError;
EvaluationOptions options;

struct Kernel {
  Evaluator evaluator;
  /// For each of the program's operands, its place among the caller's.
  std::vector<size_t> places{};

  std::vector<Operand> operands(const Storage *const *tensors) const {
    std::vector<Operand> ordered;
    ordered.reserve(places.size());
    for (size_t place : places)
      ordered.push_back({tensors[place]});
    return ordered;
  }
};

template <typename Body>
void *orNull(Body body) {
  try {
    return body();
  } catch (...) {
    lastError = currentError().what();
    return nullptr;
  }
}

} // namespace

extern "C" {

void *tb_tensor(const char *format, const char *dtype, int rank, const int64_t *shape, int count,
                void *const *data, const int64_t *sizes) {
  return orNull([&] {
    Encoding encoding = std::string_view(format) == "entries" ? Encoding::entryList(rank)
                                                              : parseEncoding(format, rank);
    encoding = encoding.withFittingWidths({shape, shape + rank}, 0);
    ElementType type = parseElementType(dtype);
    StorageLayout layout(encoding);
    // The caller keeps the arrays alive as long as any result that shares them.
    auto keeper = std::make_shared<bool>();
    std::vector<Buffer> fields;
    fields.reserve(count);
    for (int field = 0; field < count; ++field)
      fields.push_back(Buffer::view(layout.fields()[field].elementBytes(encoding, type),
                                    data[field], sizes[field], keeper));
    return new Storage(encoding, type, Shape(shape, shape + rank), std::move(fields));
  });
}

/// A copy in another format, whose absent entries are `fill`.
void *tb_convert(const Storage *tensor, const char *format, double fill) {
  return orNull([&] {
    Storage result = convert(
        *tensor, parseEncoding(format, tensor->rank()).withFittingWidths(tensor->shape(), 0));
    result.setFill(Scalar::of(fill));
    for (Buffer &field : result.fields())
      field.makeShareable();
    return new Storage(std::move(result));
  });
}

/// A copy for products with the matrix, or with its transpose.
void *tb_optimize(const Storage *matrix, bool isTransposed) {
  return orNull([&] {
    std::vector<unsigned> axes{isTransposed, !isTransposed};
    Storage best = optimized(transposed(*matrix, axes));
    for (Buffer &field : best.fields())
      field.makeShareable();
    return new Storage(transposed(best, axes));
  });
}

/// Applies to the kernels that are compiled from now on.
void tb_configure(bool useRuntimeLibrary, unsigned rankedKernel, unsigned planRank) {
  options = {
      .useRuntimeLibrary = useRuntimeLibrary, .rankedKernel = rankedKernel, .planRank = planRank};
}

const char *tb_explain(const Kernel *kernel, const Storage *const *tensors) {
  static std::string plan;
  plan = kernel->evaluator.explain(kernel->operands(tensors));
  return plan.c_str();
}

void *tb_compile(const char *expression, const char *format, int count, const char *const *names,
                 const Storage *const *tensors) {
  options.formats.assign(format && *format ? 1 : 0, format ? format : "");
  return orNull([&] {
    std::unique_ptr<Kernel> kernel(new Kernel{Evaluator(expression, options)});
    const notation::Program &program = kernel->evaluator.program();
    for (unsigned operand = 0; operand < program.operandCount; ++operand)
      kernel->places.push_back(std::find(names, names + count, program.tensors[operand].name) -
                               names);
    (void)kernel->evaluator.explain(kernel->operands(tensors));
    return kernel.release();
  });
}

void *tb_run(const Kernel *kernel, const Storage *const *tensors, Storage *out) {
  return orNull([&] {
    if (!out)
      return new Storage(kernel->evaluator.run(kernel->operands(tensors)));
    kernel->evaluator.runInto(kernel->operands(tensors), *out);
    return out;
  });
}

int tb_fields(const Storage *tensor) { return static_cast<int>(tensor->fields().size()); }

void *tb_field(const Storage *tensor, int field, int64_t *size, int64_t *elementBytes) {
  const Buffer &buffer = tensor->fields()[field];
  *size = buffer.size();
  *elementBytes = static_cast<int64_t>(buffer.elementBytes());
  return buffer.data();
}

void tb_free(Storage *tensor) { delete tensor; }
void tb_set_threads(int count) { setThreadCount(count); }
const char *tb_error() { return lastError.c_str(); }
}
