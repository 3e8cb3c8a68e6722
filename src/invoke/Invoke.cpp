#include "invoke/Invoke.h"

#include "abi/Call.h"
#include "abi/Enter.h"
#include "format/Fail.h"
#include "runtime/Assign.h"
#include "runtime/Convert.h"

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

} // namespace

std::optional<Storage> invoke(const Program &program, const KernelCode &code,
                              std::span<const Storage *const> operands, const Sizes &sizes,
                              const Storage *out) {
  const Shape &shape = sizes.shapes.back();
  if (out)
    requireSuits(*out, program.result(), shape, code.resultType);

  std::vector<int64_t> words = wordsOf(operands, sizes);
  std::optional<Storage> result;
  Storage *handle = nullptr;
  alignas(16) std::array<std::byte, 16> fill{};
  if (code.isResultSparse) {
    words.insert(words.end(), {wordOf(static_cast<void *>(&handle)), wordOf(fill.data())});
  } else {
    auto overlapsOut = [&](const Storage *tensor) { return overlaps(*tensor, *out); };
    if (!out || !isRowMajor(*out) || std::ranges::any_of(operands, overlapsOut))
      result = allocateDense(program.result(), code.resultType, shape);
    words.push_back(wordOf((result ? *result : *out).values().data()));
  }
  Call call(Call::Scope::Kernel, operands, out);
  enter(code.entry, words.data());
  call.throwIfFailed();
  if (handle) {
    // The code knows no unsigned types, so the type comes from the fill.
    std::vector<Buffer> fields(std::move_iterator(handle->fields().begin()),
                               std::move_iterator(handle->fields().end()));
    result.emplace(handle->encoding(), code.resultType, handle->shape(), std::move(fields));
    result->setFill({code.resultType, fill.data()});
  }
  if (!out)
    return result;
  if (result)
    assignValues(*out, *result);
  return std::nullopt;
}

Storage inRequestedFormat(Storage result, const std::optional<Encoding> &requested) {
  const Encoding &built = result.encoding();
  if (!requested || (built.map == requested->map && built.levelTypes == requested->levelTypes))
    return result;
  Encoding wanted = requested->withFittingWidths(result.shape(), result.entryCount());
  return convert(std::move(result), wanted);
}

} // namespace tenuis
