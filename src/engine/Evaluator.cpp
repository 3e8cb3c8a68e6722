#include "engine/Evaluator.h"

#include "abi/Call.h"
#include "engine/Compilation.h"
#include "engine/Jit.h"
#include "format/Fail.h"
#include "runtime/Assign.h"
#include "runtime/Convert.h"

namespace tenuis {

using namespace notation;

struct Evaluator::Compiled {
  Signature signature;
  Interface interface;
  std::string explanation;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entry;
};

struct Evaluator::Prepared {
  Sizes sizes;
  std::shared_ptr<const Compiled> compiled;
};

namespace {

constexpr size_t mostVariantsKept = 64;

using Words = llvm::SmallVector<int64_t, 32>;

int64_t wordOf(const void *address) { return reinterpret_cast<int64_t>(address); }

Words wordsOf(std::span<const Operand> operands, const Sizes &sizes) {
  Words words;
  for (const Operand &operand : operands) {
    const Storage &tensor = *operand.tensor;
    if (!tensor.isDense()) {
      words.append({wordOf(&tensor), wordOf(tensor.fill().data())});
      continue;
    }
    words.push_back(wordOf(tensor.values().data()));
    llvm::append_range(words, tensor.shape());
    llvm::append_range(words, tensor.strides());
  }
  llvm::append_range(words, sizes.indices);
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

Evaluator::Evaluator(std::string expression, EvaluationOptions options)
    : program_(parse(std::move(expression))), options_(std::move(options)) {
  if (!options_.format.empty())
    resultEncoding_ = parseEncoding(options_.format, program_.result().rank);
}

Evaluator::~Evaluator() = default;

std::shared_ptr<const Evaluator::Compiled> Evaluator::compile(Signature signature) const {
  Target target;
  target.requireRunnable();
  CompileOptions options{.plan = target.planOptions(),
                         .reassociate = true,
                         .distribute = options_.distribute,
                         .useRuntimeLibrary = options_.useRuntimeLibrary};
  options.plan.search = options_.search;
  options.plan.rankedKernel = options_.rankedKernel;
  options.plan.rank = options_.planRank;
  Compilation compilation(target, options);
  auto compiled = std::make_shared<Compiled>(std::move(signature));
  compiled->interface = compilation.translate(program_, compiled->signature, "kernel");
  compiled->explanation = compilation.sparsify();
  compiled->code = std::make_unique<LoadedCode>(compilation.generate(CodeForm::Object));
  compiled->entry = compiled->code->function<EntryPoint>("kernel");
  return compiled;
}

Evaluator::Prepared Evaluator::prepare(std::span<const Operand> operands,
                                       bool hasWidePositions) const {
  llvm::SmallVector<const Shape *> shapes;
  for (const Operand &operand : operands)
    shapes.push_back(&operand.tensor->shape());
  Sizes sizes = inferSizes(program_, shapes, options_.sizes);
  Signature signature = specialize(program_, operands, sizes);
  signature.resultEncoding = resultEncoding_;
  signature.hasWidePositions = hasWidePositions;

  std::scoped_lock lock(mutex_);
  auto found = llvm::find_if(llvm::reverse(compiled_),
                             [&](const auto &known) { return known->signature == signature; });
  if (found != compiled_.rend()) {
    std::rotate(found.base() - 1, found.base(), compiled_.end());
  } else {
    compiled_.push_back(compile(std::move(signature)));
    if (compiled_.size() > mostVariantsKept)
      compiled_.erase(compiled_.begin());
  }
  return {std::move(sizes), compiled_.back()};
}

std::string Evaluator::explain(std::span<const Operand> operands) const {
  return prepare(operands, false).compiled->explanation;
}

std::optional<Storage> Evaluator::invoke(std::span<const Operand> operands,
                                         const Storage *out) const {
  llvm::SmallVector<const Storage *> tensors;
  for (const Operand &operand : operands)
    tensors.push_back(operand.tensor);

  auto attempt = [&](bool hasWidePositions) -> std::optional<Storage> {
    auto [sizes, compiled] = prepare(operands, hasWidePositions);
    const Interface &interface = compiled->interface;
    for (auto [operand, type] : interface.narrowings) {
      Scalar number(tensors[operand]->type(), tensors[operand]->values().data());
      if (!number.convertedTo(type))
        fail(Error::Kind::Type, "'", program_.tensors[operand].name, "' is ", number.str(),
             ", which ", nameOf(type), " does not hold");
    }
    Shape &shape = sizes.shapes.back();
    if (out)
      requireSuits(*out, program_.result(), shape, interface.resultType);

    Words words = wordsOf(operands, sizes);
    std::optional<Storage> result;
    Storage *handle = nullptr;
    alignas(16) std::array<std::byte, 16> fill{};
    if (interface.resultEncoding) {
      words.append({wordOf(static_cast<void *>(&handle)), wordOf(fill.data())});
    } else {
      auto overlapsOut = [&](const Storage *tensor) { return overlaps(*tensor, *out); };
      if (!out || !isRowMajor(*out) || llvm::any_of(tensors, overlapsOut))
        result = allocateDense(program_.result(), interface.resultType, shape);
      words.push_back(wordOf((result ? *result : *out).values().data()));
    }
    Call call(Call::Scope::Kernel, tensors);
    compiled->entry(words.data());
    call.throwIfFailed();
    if (handle) {
      // The code knows no unsigned types, so the type comes from the fill.
      std::vector<Buffer> fields(std::move_iterator(handle->fields().begin()),
                                 std::move_iterator(handle->fields().end()));
      result.emplace(handle->encoding(), interface.resultType, handle->shape(), std::move(fields));
      result->setFill({interface.resultType, fill.data()});
    }
    return result;
  };
  try {
    return attempt(false);
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::Overflow)
      throw;
  }
  return attempt(true);
}

Storage Evaluator::run(std::span<const Operand> operands) const {
  Storage result = *invoke(operands, nullptr);
  if (!resultEncoding_)
    return result;
  const Encoding &built = result.encoding();
  if (built.map == resultEncoding_->map && built.levelTypes == resultEncoding_->levelTypes)
    return result;
  Encoding wanted = resultEncoding_->withFittingWidths(result.shape(), result.entryCount());
  return convert(std::move(result), wanted);
}

void Evaluator::runInto(std::span<const Operand> operands, const Storage &out) const {
  if (std::optional<Storage> result = invoke(operands, &out))
    assignValues(out, *result);
}

} // namespace tenuis
