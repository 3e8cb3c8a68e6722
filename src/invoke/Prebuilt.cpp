#include "invoke/Prebuilt.h"

#include "abi/Status.h"
#include "format/Fail.h"
#include "gradient/Gradient.h"
#include "runtime/Assign.h"
#include "runtime/Convert.h"

#include <list>
#include <mutex>
#include <sstream>

namespace tenuis {

using namespace notation;

namespace {

struct Decoded {
  explicit Decoded(const PrebuiltKernel &kernel) {
    auto lists = [&](std::string_view word) {
      return std::string_view(kernel.functions).find(concat(" ", word, " ")) != std::string::npos;
    };
    program = parse(kernel.expression, lists);
    Names recurring = program.mayRecur;
    std::erase_if(recurring, [&](const std::string &name) { return !lists("=" + name); });
    if (!recurring.empty())
      program = parse(kernel.expression, lists, recurring);
    // The code of release 0.1.0, which knew no `keep`, tests no subscript itself.
    for (Statement &statement : program.statements)
      walk(statement.value, [&](Expr &expr) {
        for (Subscript &subscript : expr.subscripts)
          subscript.isGuarded &= lists("keep");
      });
    Derivation derivation;
    std::istringstream words(kernel.functions);
    for (std::string word; words >> word;)
      if (word.starts_with("'"))
        derivation.operands.push_back(word.substr(1));
    if (!derivation.operands.empty())
      program = differentiate(std::move(program), derivation);
    contract = Contract::fromWords(kernel.contract, program.results.size());
    // Release 0.1.0 gave P[i,i] += d[i] fewer indices, and code that dropped the rest of P.
    if (contract.sizes.size() != program.indices.size())
      refuse("the kernel was compiled by a version that misread its update; compile it again");
    for (const IndexUse &index : program.indices)
      if (contract.sizes[index.number] != dynamicSize)
        givenSizes[index.name] = contract.sizes[index.number];
  }

  Contract contract;
  Program program;
  GivenSizes givenSizes;
};

const Decoded &decode(PrebuiltKernel &kernel) {
  if (kernel.version != PrebuiltKernel::currentVersion)
    refuse("the kernel was compiled for another version of the runtime; compile it again");
  if (!kernel.decoded.load(std::memory_order_acquire)) {
    static std::mutex mutex;
    // Never destroyed, since a kernel may be called while the process exits.
    static auto &all = *new std::list<Decoded>;
    std::scoped_lock lock(mutex);
    if (!kernel.decoded)
      kernel.decoded = &all.emplace_back(kernel);
  }
  return *static_cast<const Decoded *>(kernel.decoded.load(std::memory_order_acquire));
}

void requireSuits(const Storage &tensor, const std::string &name, const Contract::Operand &wanted) {
  const Encoding &encoding = wanted.encoding;
  auto reject = [&](Error::Kind kind, const auto &found, const auto &compiled) {
    fail(kind, "'", name, "' ", found, ", but the kernel was compiled for ", compiled);
  };
  if (tensor.type() != wanted.fill.type())
    reject(Error::Kind::Type, concat("holds ", nameOf(tensor.type())), nameOf(wanted.fill.type()));
  if (tensor.rank() != encoding.dimensionRank())
    reject(Error::Kind::Value, concat("has rank ", tensor.rank()), encoding.dimensionRank());
  if (tensor.isDense() && encoding == Encoding::dense(tensor.rank()))
    return;
  if (tensor.encoding().map != encoding.map || tensor.encoding().levelTypes != encoding.levelTypes)
    reject(Error::Kind::Value, "is " + tensor.encoding().str(), encoding.str());
  for (unsigned number = 0; number < tensor.layout().values(); ++number) {
    const Field &field = tensor.layout().fields()[number];
    size_t found = tensor.fields()[number].elementBytes();
    if (size_t bytes = field.elementBytes(encoding, tensor.type()); found != bytes)
      reject(Error::Kind::Value,
             concat("has ", field.kind == FieldKind::Positions ? "posWidth" : "crdWidth", " = ",
                    8 * found),
             8 * bytes);
  }
  if (tensor.fill() != wanted.fill)
    reject(Error::Kind::Value, "has the fill " + tensor.fill().str(), wanted.fill.str());
}

void requireSmallEnough(const Decoded &kernel, const Sizes &sizes) {
  for (size_t number = 0; number < sizes.shapes.size(); ++number)
    for (int64_t size : sizes.shapes[number])
      if (size > kernel.contract.largestSize)
        fail(Error::Kind::Overflow, "'", kernel.program.tensors[number].name,
             "' has a dimension of size ", size, ", but the kernel was compiled for at most ",
             kernel.contract.largestSize, "; give a format crdWidth = 64 to lift that limit");
}

void run(PrebuiltKernel &prebuilt, const tenuis_tensor *const *handles,
         std::span<ResultSlot> results) {
  const Decoded &kernel = decode(prebuilt);
  const Contract &contract = kernel.contract;
  size_t count = contract.operands.size();
  std::vector<const Storage *> operands(count);
  std::vector<const Shape *> shapes(count);
  for (size_t number = 0; number < count; ++number) {
    const std::string &name = kernel.program.tensors[number].name;
    operands[number] = &finishedStorageOf(handles[number], name);
    requireSuits(*operands[number], name, contract.operands[number]);
    shapes[number] = &operands[number]->shape();
  }
  Sizes sizes = inferSizes(kernel.program, shapes, kernel.givenSizes);
  requireSmallEnough(kernel, sizes);

  std::list<Storage> copies;
  for (const Storage *&operand : operands)
    if (operand->isDense() && !isRowMajor(*operand))
      operand = &copies.emplace_back(convert(*operand, Encoding::dense(operand->rank())));
  invoke(kernel.program, {prebuilt.entry, contract.results}, operands, sizes, results);
  deliver(results, contract.requestedEncodings);
}

} // namespace
} // namespace tenuis

using namespace tenuis;

tenuis_status tenuis_run_prebuilt(PrebuiltKernel *kernel, const tenuis_tensor *const *operands,
                                  tenuis_tensor **result) {
  return withStatus([&] {
    nonNull(result, "result");
    ResultSlot only;
    run(*kernel, operands, {&only, 1});
    *result = newHandle(std::move(*only.tensor));
  });
}

tenuis_status tenuis_run_prebuilt_into(PrebuiltKernel *kernel, const tenuis_tensor *const *operands,
                                       tenuis_tensor *out) {
  return withStatus([&] {
    ResultSlot only{&finishedStorageOf(out, "out")};
    run(*kernel, operands, {&only, 1});
  });
}

tenuis_status tenuis_run_prebuilt_all(PrebuiltKernel *kernel, const tenuis_tensor *const *operands,
                                      tenuis_tensor **const *results) {
  return withStatus([&] {
    const Program &program = decode(*kernel).program;
    std::vector<ResultSlot> computed(program.results.size());
    for (size_t number = 0; number < computed.size(); ++number)
      nonNull(results[number], "result_" + program.result(number).name);
    run(*kernel, operands, computed);
    // The caller gets every handle or none.
    std::vector<std::unique_ptr<tenuis_tensor, decltype(&tenuis_release)>> handles;
    handles.reserve(computed.size());
    for (ResultSlot &result : computed)
      handles.emplace_back(newHandle(std::move(*result.tensor)), tenuis_release);
    for (size_t number = 0; number < handles.size(); ++number)
      *results[number] = handles[number].release();
  });
}

tenuis_status tenuis_run_prebuilt_all_into(PrebuiltKernel *kernel,
                                           const tenuis_tensor *const *operands,
                                           tenuis_tensor *const *outs) {
  return withStatus([&] {
    const Program &program = decode(*kernel).program;
    std::vector<ResultSlot> results(program.results.size());
    for (size_t number = 0; number < results.size(); ++number)
      results[number].out = &finishedStorageOf(outs[number], "out_" + program.result(number).name);
    run(*kernel, operands, results);
  });
}
