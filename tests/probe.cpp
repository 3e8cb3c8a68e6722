// Lets the Python property tests reach the evaluator in their own process, and choose its paths.

#include "abi/Call.h"
#include "arm/Exchange.h"
#include "engine/Evaluator.h"
#include "engine/Export.h"
#include "format/Fail.h"
#include "runtime/Convert.h"
#include "runtime/Paths.h"
#include "runtime/Threads.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace tenuis;

namespace {

std::string text;
std::vector<ResultSlot> results;

/// As `Settings` in probe.py.
struct Settings {
  /// The results' formats are separated by line ends.
  const char *formats, *cpu;
  int threads;
  bool search, distribute, useRuntimeLibrary, checksBounds;
  /// The results are spoilt, and computed again into the same tensors.
  bool reusesResult;
  /// A line for each, with the names of its operands.
  const char *derivations;
  /// If not null, the kernel is compiled ahead of time into the folder, and this runs it there.
  bool (*runElsewhere)(int operandCount);
  const char *folder;
};

template <typename Body>
Storage *orNull(Body body) {
  try {
    return new Storage(body());
  } catch (...) {
    text = currentError().what();
    return nullptr;
  }
}

void runHere(const Evaluator &evaluator, std::span<const Operand> operands,
             const Settings &settings) {
  text = evaluator.explain(operands);
  evaluator.run(operands, results);
  if (!settings.reusesResult)
    return;
  std::vector<ResultSlot> again;
  for (const ResultSlot &result : results) {
    std::fill_n(result.tensor->values().data(), result.tensor->values().bytes(), std::byte{1});
    again.push_back({&*result.tensor});
  }
  evaluator.run(operands, again);
}

/// Whether a call will find the size of this index from an operand's shape.
bool indexesOperand(const notation::Program &program, unsigned index) {
  bool isFound = false;
  for (const notation::Statement &statement : program.statements)
    walk(statement.value, [&](const notation::Expr &expr) {
      for (const notation::Subscript &subscript : expr.subscripts)
        isFound |= expr.tensor < program.operandCount && subscript.isPlain() &&
                   subscript.terms[0].index.number == index;
    });
  return isFound;
}

/// Unlike `tenuis compile`, this knows the operands, so small cases reach the paths of large ones.
void runAheadOfTime(const Evaluator &evaluator, std::span<const Operand> operands,
                    const Settings &settings) {
  const notation::Program &program = evaluator.program();
  const EvaluationOptions &options = evaluator.options();
  std::filesystem::path folder = settings.folder;
  std::vector<OperandFacts> facts(operands.size());
  std::vector<const Shape *> shapes;
  for (auto [number, operand] : llvm::enumerate(operands)) {
    const Storage &given = *operand.tensor;
    Storage tensor =
        given.isDense() ? convert(given, Encoding::dense(given.rank())) : given.shared();
    test::saveTensor(folder / concat("operand", number), tensor);
    facts[number].read({&tensor, operand.isWeak});
    shapes.push_back(&given.shape());
  }
  SharedPatterns(program).find(operands, facts);
  notation::Signature signature =
      specialize(program, facts, inferSizes(program, shapes, options.sizes));
  for (auto [type, operand] : llvm::zip_equal(signature.operands, facts))
    if (type.encoding)
      type.fill = operand.fill;
  for (const notation::IndexUse &index : program.indices)
    if (auto given = options.sizes.find(index.name);
        given != options.sizes.end() && !indexesOperand(program, index.number))
      signature.indices[index.number] = {given->second, given->second};
  for (auto [number, format] : llvm::enumerate(options.formats))
    if (!format.empty())
      signature.resultEncodings[number] = parseEncoding(format, program.result(number).rank);

  Target target(options.cpu);
  CompileOptions choices{.plan = target.planOptions(),
                         .reassociate = true,
                         .distribute = options.distribute,
                         .useRuntimeLibrary = options.useRuntimeLibrary,
                         .checksBounds = options.checksBounds};
  choices.plan.hasLongRows = signature.hasLongRows;
  choices.plan.search = options.search;
  Compilation compilation(target, choices);
  Exported exported = exportKernel(compilation, program, signature, INT64_MAX, "kernel");
  std::ofstream(folder / "kernel.o") << exported.object;
  std::ofstream(folder / "kernel.h") << exported.header;
  if (!settings.runElsewhere(static_cast<int>(operands.size())))
    refuse("the kernel failed elsewhere");
  for (auto [number, result] : llvm::enumerate(results))
    result.tensor = test::loadTensor(folder / concat("result", number));
}

} // namespace

extern "C" {

/// The last error or plan.
const char *probe_text() { return text.c_str(); }

/// A null name restores them all. Returns false for an unknown one.
bool probe_set_threshold(const char *name, double value) {
  Thresholds values = name ? thresholds : Thresholds();
  try {
    if (name)
      values.set(name, value);
  } catch (const Error &) {
    return false;
  }
  overrideThresholds(values);
  return true;
}

const char *probe_thresholds() { return (text = thresholds.str()).c_str(); }
const char *probe_paths() { return (text = collectPaths()).c_str(); }

Storage *probe_dense(const char *type, int rank, const int64_t *shape, const int64_t *strides,
                     const void *values) {
  return orNull([&] {
    ElementType element = parseElementType(type);
    return Storage::strided(
        element, Shape(shape, shape + rank), Shape(strides, strides + rank),
        Buffer::view(byteSize(element), values, elementCount({shape, shape + rank})));
  });
}

/// `coordinates` has a row for each dimension.
Storage *probe_sparse(const char *format, const char *type, int rank, const int64_t *shape,
                      int64_t count, const int64_t *coordinates, const void *values,
                      const void *fill) {
  return orNull([&] {
    ElementType element = parseElementType(type);
    std::vector<Buffer> columns(rank);
    for (int dimension = 0; dimension < rank; ++dimension)
      columns[dimension] = Buffer::view(sizeof(int64_t), coordinates + dimension * count, count);
    Storage list = Storage::entryList(element, Shape(shape, shape + rank), std::move(columns),
                                      Buffer::view(byteSize(element), values, count));
    list.setFill({element, fill});
    // Some take a detour, so that conversions from a sorted format are drawn too.
    if (rank == 2 && count % 3 == 0)
      list = convert(list, Encoding::coo(DimLevelMap::permutation(std::array{1U, 0U})));
    return convert(list, parseEncoding(format, rank).withFittingWidths(list.shape(), count));
  });
}

/// A matrix with compressed rows, from its arrays as they are.
Storage *probe_rows(const char *format, const char *type, const int64_t *shape, int64_t rows,
                    const uint32_t *starts, const uint32_t *columns, const void *values,
                    const void *fill) {
  return orNull([&] {
    ElementType element = parseElementType(type);
    Encoding encoding = parseEncoding(format, 2);
    encoding.positionWidth = encoding.coordinateWidth = 32;
    std::vector<Buffer> fields;
    fields.push_back(Buffer::view(sizeof(uint32_t), starts, rows + 1).copy());
    fields.push_back(Buffer::view(sizeof(uint32_t), columns, starts[rows]).copy());
    fields.push_back(Buffer::view(byteSize(element), values, starts[rows]).copy());
    Storage matrix(encoding, element, Shape(shape, shape + 2), std::move(fields));
    matrix.setFill({element, fill});
    matrix.verify();
    return matrix;
  });
}

/// A tensor with other values, over the very index arrays of one that must outlive it.
Storage *probe_with_values(const Storage *pattern, const Storage *values) {
  return orNull([&] {
    std::vector<Buffer> fields;
    for (const Buffer &field : pattern->fields())
      fields.push_back(field.share());
    fields.back() = values->values().copy();
    Storage tensor(pattern->encoding(), values->type(), pattern->shape(), std::move(fields));
    tensor.setFill(values->fill());
    return tensor;
  });
}

/// An operand of rank 0 is a plain number. Indices named by one letter each get `sizes`. Returns
/// the first result, and `probe_later_result` the others.
Storage *probe_run(const char *expression, const Settings *settings, const char *const *names,
                   const Storage *const *tensors, int count, const char *indices,
                   const int64_t *sizes) {
  return orNull([&] {
    EvaluationOptions options{.distribute = settings->distribute,
                              .search = settings->search,
                              .useRuntimeLibrary = settings->useRuntimeLibrary};
    for (llvm::StringRef format : llvm::split(settings->formats, '\n'))
      options.formats.push_back(format.str());
    for (llvm::StringRef line : llvm::split(settings->derivations, '\n'))
      if (!line.empty())
        for (auto &varied = options.derivations.emplace_back().operands;
             llvm::StringRef name : llvm::split(line, ' '))
          varied.push_back(name.str());
    options.checksBounds |= settings->checksBounds;
    if (*settings->cpu)
      options.cpu = settings->cpu;
    for (; *indices; ++indices)
      options.sizes[std::string(1, *indices)] = *sizes++;
    Evaluator written(expression, options);
    const Evaluator &evaluator = written.forOperands(
        [&](const std::string &name) { return std::count(names, names + count, name) > 0; });
    std::vector<Operand> operands(evaluator.program().operandCount);
    for (size_t number = 0; number < operands.size(); ++number) {
      const std::string &name = evaluator.program().tensors[number].name;
      const Storage *tensor = tensors[std::find(names, names + count, name) - names];
      operands[number] = {tensor, tensor->rank() == 0};
    }
    setThreadCount(settings->threads);
    text.clear();
    results.clear();
    results.resize(evaluator.program().results.size());
    (settings->runElsewhere ? runAheadOfTime : runHere)(evaluator, operands, *settings);
    for (const ResultSlot &result : results)
      result.tensor->verify();
    return std::move(*results.front().tensor);
  });
}

Storage *probe_later_result(int number) {
  return orNull([&] { return std::move(*results.at(number).tensor); });
}

const char *probe_type(const Storage *tensor) { return nameOf(tensor->type()).data(); }
int probe_rank(const Storage *tensor) { return static_cast<int>(tensor->rank()); }
int64_t probe_entries(const Storage *tensor) { return tensor->entryCount(); }

void probe_read(const Storage *tensor, int64_t *shape, int64_t *coordinates, std::byte *values,
                void *fill) {
  size_t bytes = byteSize(tensor->type());
  std::ranges::copy(tensor->shape(), shape);
  std::memcpy(fill, tensor->fill().data(), bytes);
  forEachEntry(*tensor, [&](std::span<const int64_t> point, const std::byte *value) {
    coordinates = std::ranges::copy(point, coordinates).out;
    values = std::copy_n(value, bytes, values);
  });
}

void probe_free(Storage *tensor) { delete tensor; }
}
