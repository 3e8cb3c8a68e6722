#include "engine/Evaluator.h"

#include "engine/Compilation.h"
#include "engine/Jit.h"
#include "format/Fail.h"
#include "invoke/Invoke.h"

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
    KernelCode code{compiled->entry, interface.resultType, interface.resultEncoding.has_value()};
    return tenuis::invoke(program_, code, tensors, sizes, out);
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
  return inRequestedFormat(*invoke(operands, nullptr), resultEncoding_);
}

void Evaluator::runInto(std::span<const Operand> operands, const Storage &out) const {
  invoke(operands, &out);
}

} // namespace tenuis
