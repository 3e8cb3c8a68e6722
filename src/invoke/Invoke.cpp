#include "invoke/Invoke.h"

#include "abi/Call.h"
#include "abi/Enter.h"
#include "format/Fail.h"
#include "runtime/Assign.h"
#include "runtime/Convert.h"
#include "runtime/Interrupt.h"

#include <algorithm>

namespace tenuis {

using namespace notation;

namespace {

int64_t wordOf(const void *address) { return reinterpret_cast<int64_t>(address); }

std::vector<int64_t> wordsOf(std::span<const Storage *const> operands, const Sizes &sizes) {
  constexpr size_t usualCount = 32;
  std::vector<int64_t> words;
  words.reserve(usualCount);
  auto append = [&](const Shape &more) { words.insert(words.end(), more.begin(), more.end()); };
  for (const Storage *tensor : operands) {
    if (!tensor->isDense()) {
      words.insert(words.end(), {wordOf(tensor), wordOf(tensor->fill().data())});
      continue;
    }
    words.push_back(wordOf(tensor->values().data()));
    append(tensor->shape());
    append(tensor->strides());
  }
  append(sizes.indices);
  return words;
}

void requireSuits(const Storage &out, const TensorName &name, const Shape &shape,
                  ElementType type) {
  if (out.shape() != shape)
    refuse("the output has shape (", join(out.shape(), ", "), "), but '", name.name, "' has (",
           join(shape, ", "), ")");
  if (out.type() != type)
    fail(Error::Kind::Type, "the output holds ", nameOf(out.type()), ", but '", name.name, "' is ",
         nameOf(type));
}

Storage allocateDense(const TensorName &name, ElementType type, const Shape &shape) {
  try {
    return Storage::dense(type, shape);
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::Memory)
      throw;
  }
  double gibibytes = static_cast<double>(byteSize(type)) / (1 << 30);
  for (int64_t size : shape)
    gibibytes *= static_cast<double>(size);
  fail(Error::Kind::Memory, "the result '", name.name, "' is dense, and its shape (",
       join(shape, ", "), ") of ", nameOf(type), " needs ", gibibytes,
       " GiB, more memory than there is; --explain shows why it is dense");
}

bool canBeWrittenDirectly(const ResultSlot &result, std::span<const Storage *const> operands,
                          std::span<const ResultSlot> results) {
  auto overlapsOut = [&](const Storage *tensor) { return overlaps(*tensor, *result.out); };
  return result.out && isRowMajor(*result.out) && std::ranges::none_of(operands, overlapsOut) &&
         std::ranges::none_of(results, [&](const ResultSlot &other) {
           return &other != &result && other.out && overlapsOut(other.out);
         });
}

/// Where the code leaves a sparse result.
struct Handover {
  Storage *handle = nullptr;
  alignas(16) std::array<std::byte, 16> fill{};

  /// The code knows no unsigned types, so the type is given.
  [[nodiscard]] Storage take(ElementType type) const {
    std::vector<Buffer> fields(std::move_iterator(handle->fields().begin()),
                               std::move_iterator(handle->fields().end()));
    Storage tensor(handle->encoding(), type, handle->shape(), std::move(fields));
    tensor.setFill({type, fill.data()});
    return tensor;
  }
};

void convertUnlessIn(Storage &tensor, const Encoding &requested) {
  const Encoding &built = tensor.encoding();
  if (built.map == requested.map && built.levelTypes == requested.levelTypes)
    return;
  Encoding wanted = requested.withFittingWidths(tensor.shape(), tensor.entryCount());
  tensor = convert(std::move(tensor), wanted);
}

/// Throws if the tensor does not fit the pattern.
Storage onPatternOf(const Storage &sparse, const Storage &tensor) {
  Storage fitted = sparse.shared();
  fitted.fields().back() = sparse.values().copy();
  assignValues(fitted, tensor);
  return fitted;
}

} // namespace

void invoke(const Program &program, const KernelCode &code,
            std::span<const Storage *const> operands, const Sizes &sizes,
            std::span<ResultSlot> results) {
  std::vector<int64_t> words = wordsOf(operands, sizes);
  std::vector<Handover> handovers;
  for (size_t number = 0; number < results.size(); ++number) {
    ResultSlot &result = results[number];
    auto [type, isSparse] = code.results[number];
    const Shape &shape = sizes.shapes[program.results[number]];
    if (result.out)
      requireSuits(*result.out, program.result(number), shape, type);
    result.tensor.reset();
    if (isSparse) {
      handovers.resize(results.size());
      auto &[handle, fill] = handovers[number];
      words.insert(words.end(), {wordOf(static_cast<void *>(&handle)), wordOf(fill.data())});
      continue;
    }
    if (program.hasLateChecks || !canBeWrittenDirectly(result, operands, results))
      result.tensor = allocateDense(program.result(number), type, shape);
    words.push_back(wordOf((result.tensor ? *result.tensor : *result.out).values().data()));
  }
  // Only the code of a lone result refills an output's pattern.
  Call call(Call::Scope::Kernel, operands, results.front().out);
  call.isOutputFree = call.output() && !program.hasLateChecks &&
                      std::ranges::none_of(operands, [&](const Storage *operand) {
                        return overlaps(*operand, *call.output());
                      });
  enter(code.entry, words.data());
  call.throwIfFailed();
  for (size_t number = 0; number < handovers.size(); ++number)
    if (handovers[number].handle)
      results[number].tensor = handovers[number].take(code.results[number].element);
}

void deliver(std::span<ResultSlot> results, std::span<const std::optional<Encoding>> requested) {
  for (size_t number = 0; number < results.size(); ++number) {
    auto &[out, tensor] = results[number];
    if (!out && requested[number])
      convertUnlessIn(*tensor, *requested[number]);
    else if (out && !out->isDense() && results.size() > 1)
      tensor = onPatternOf(*out, *tensor);
  }
  // A call that is interrupted may be repeated, which must not update an operand twice.
  std::optional<Interruptible> untilAllAreWritten;
  for (auto &[out, tensor] : results) {
    if (!out || !tensor)
      continue;
    assignValues(*out, *tensor);
    tensor.reset();
    if (!untilAllAreWritten)
      untilAllAreWritten.emplace(false);
  }
}

} // namespace tenuis
