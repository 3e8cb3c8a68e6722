#include "engine/Evaluator.h"

#include "engine/Compilation.h"
#include "engine/Exhaustion.h"
#include "engine/Jit.h"
#include "engine/KernelCache.h"
#include "format/Fail.h"
#include "gradient/Gradient.h"
#include "runtime/Interrupt.h"

namespace tenuis {

using namespace notation;

struct Evaluator::Compiled {
  Signature signature;
  Thresholds thresholds;
  Interface interface;
  std::string explanation;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entry;
};

struct Evaluator::Variants {
  std::mutex mutex;
  /// The most recently used comes last.
  std::vector<std::shared_ptr<const Compiled>> compiled;
};

struct Evaluator::Prepared {
  Request request;
  Sizes sizes;
  /// The points of the statement that has the most.
  double points;
  std::shared_ptr<const Compiled> compiled;
};

namespace {

constexpr size_t mostVariantsKept = 64;

Program programOf(std::string expression, const EvaluationOptions &options) {
  Program program = parse(std::move(expression), isFunction, options.recurring);
  for (const Derivation &derivation : options.derivations)
    program = differentiate(std::move(program), derivation);
  return program;
}

/// Code cannot build every format, and a gradient is to have its operand's.
std::vector<std::optional<Encoding>>
withFormatsOfGradients(const Program &program, std::span<const Storage *const> operands,
                       std::vector<std::optional<Encoding>> encodings) {
  for (auto [result, encoding] : llvm::zip_equal(program.results, encodings)) {
    const Expr &value = program.statements[result - program.operandCount].value;
    if (encoding || !value.isCallOf("like"))
      continue;
    if (const Storage &operand = *operands[value.arguments.front().tensor]; !operand.isDense())
      encoding = operand.encoding();
  }
  return encodings;
}

double mostPointsOf(const Program &program, const Sizes &sizes) {
  double most = 1;
  for (const Statement &statement : program.statements) {
    double points = 1;
    for (unsigned index = statement.firstIndex; index < statement.endIndex; ++index)
      points *= static_cast<double>(std::max<int64_t>(sizes.indices[index], 1));
    most = std::max(most, points);
  }
  return most;
}

} // namespace

Evaluator::Evaluator(std::string expression, EvaluationOptions options, const Evaluator *sibling)
    : program_(programOf(std::move(expression), options)), options_(std::move(options)),
      sharedPatterns_(program_),
      variants_(sibling ? sibling->variants_ : std::make_shared<Variants>()) {
  resultEncodings_.resize(program_.results.size());
  if (!options_.formats.empty())
    program_.requireOneForEachResult(options_.formats.size(), "formats");
  for (auto [number, format] : llvm::enumerate(options_.formats))
    if (!format.empty())
      resultEncodings_[number] = parseEncoding(format, program_.result(number).rank);
}

Evaluator::~Evaluator() = default;

const Evaluator &
Evaluator::forOperands(llvm::function_ref<bool(const std::string &)> isGiven) const {
  Names missing;
  for (const std::string &name : program_.mayRecur)
    if (!isGiven(name))
      missing.insert(name);
  if (missing.empty())
    return *this;
  std::scoped_lock lock(mutex_);
  std::unique_ptr<Evaluator> &known = recurring_[missing];
  if (!known) {
    EvaluationOptions options = options_;
    options.recurring.merge(missing);
    known = std::make_unique<Evaluator>(program_.text, std::move(options));
  }
  return *known;
}

std::shared_ptr<const Evaluator::Compiled> Evaluator::compile(Signature signature) const {
  Target target(options_.cpu);
  target.requireRunnable();
  CompileOptions options{.plan = target.planOptions(),
                         .reassociate = true,
                         .distribute = options_.distribute,
                         .useRuntimeLibrary = options_.useRuntimeLibrary,
                         .checksBounds = options_.checksBounds};
  options.plan.hasVectorMath = hasVectorMath();
  options.plan.trustsBounds = true;
  options.plan.hasLongRows = signature.hasLongRows;
  options.plan.refillsOutput = signature.refillsOutput;
  options.plan.search = options_.search;
  options.plan.rankedKernel = options_.rankedKernel;
  options.plan.rank = options_.planRank;
  Compilation compilation(target, options);
  auto compiled = std::make_shared<Compiled>(std::move(signature), thresholds);
  compiled->interface = compilation.translate(program_, compiled->signature, "kernel");
  KernelCache cache(compilation.key());
  std::optional<CachedKernel> kernel = cache.load();
  if (!kernel) {
    kernel = {compilation.sparsify(), compilation.generate(CodeForm::Object)};
    cache.store(*kernel);
  }
  compiled->explanation = std::move(kernel->explanation);
  compiled->code = std::make_unique<LoadedCode>(kernel->object);
  compiled->entry = compiled->code->function<EntryPoint>("kernel");
  return compiled;
}

std::shared_ptr<const Evaluator::Prepared> Evaluator::prepare(std::span<const Operand> operands,
                                                              bool hasWidePositions,
                                                              bool refillsOutput) const {
  std::scoped_lock lock(mutex_);
  request_.operands.resize(operands.size());
  for (auto [facts, operand] : llvm::zip_equal(request_.operands, operands))
    facts.read(operand);
  sharedPatterns_.find(operands, request_.operands);
  request_.hasWidePositions = hasWidePositions;
  request_.refillsOutput = refillsOutput;
  request_.thresholds = thresholds;
  for (const std::shared_ptr<const Prepared> &recent : recent_)
    if (recent && recent->request == request_)
      return recent;
  std::shared_ptr<const Prepared> prepared = prepareAnew(request_);
  std::shift_right(recent_.begin(), recent_.end(), 1);
  return recent_.front() = std::move(prepared);
}

Sizes Evaluator::sizesFor(std::span<const OperandFacts> operands) const {
  llvm::SmallVector<const Shape *> shapes;
  for (const OperandFacts &operand : operands)
    shapes.push_back(&operand.shape);
  return inferSizes(program_, shapes, options_.sizes);
}

std::shared_ptr<const Evaluator::Prepared> Evaluator::prepareAnew(const Request &request) const {
  Sizes sizes = sizesFor(request.operands);
  Signature signature = specialize(program_, request.operands, sizes);
  signature.resultEncodings = resultEncodings_;
  signature.hasWidePositions = request.hasWidePositions;
  signature.refillsOutput = request.refillsOutput;

  std::scoped_lock lock(variants_->mutex);
  auto &variants = variants_->compiled;
  auto found = llvm::find_if(llvm::reverse(variants), [&](const auto &known) {
    return known->signature == signature && known->thresholds == request.thresholds;
  });
  if (found != variants.rend()) {
    std::rotate(found.base() - 1, found.base(), variants.end());
  } else {
    withinMemory([&] { variants.push_back(compile(std::move(signature))); });
    if (variants.size() > mostVariantsKept)
      variants.erase(variants.begin());
  }
  double points = mostPointsOf(program_, sizes);
  return std::make_shared<Prepared>(request, std::move(sizes), points, variants.back());
}

std::string Evaluator::explain(std::span<const Operand> operands) const {
  return prepare(operands, false)->compiled->explanation;
}

std::vector<Evaluator::Outline> Evaluator::outline(std::span<const Operand> operands) const {
  std::vector<OperandFacts> facts(operands.size());
  for (auto [own, operand] : llvm::zip_equal(facts, operands))
    own.read(operand);
  Sizes sizes = sizesFor(facts);
  Signature signature = specialize(program_, facts, sizes);
  signature.resultEncodings = resultEncodings_;
  Interface interface;
  withinMemory([&] {
    interface = Compilation(Target(options_.cpu), {}).translate(program_, signature, "kernel");
  });
  std::vector<Outline> outlines;
  for (auto [number, tensor] : llvm::enumerate(program_.results))
    outlines.push_back({sizes.shapes[tensor], interface.results[number].element,
                        resultEncodings_[number].value_or(interface.encodings[number])});
  return outlines;
}

bool Evaluator::isBrief(std::span<const Operand> operands) const {
  // At worst every point is visited, at about a nanosecond for each character of the expression.
  constexpr double mostWork = 1 << 26;
  constexpr int64_t mostEntries = 1 << 20;
  auto isLike = [](const OperandFacts &facts, const Operand &operand) {
    return facts.shape == operand.tensor->shape() && operand.tensor->entryCount() <= mostEntries;
  };
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock)
    return false;
  for (const std::shared_ptr<const Prepared> &recent : recent_)
    if (recent && std::ranges::equal(recent->request.operands, operands, isLike))
      return recent->points * static_cast<double>(program_.text.size()) <= mostWork;
  return false;
}

void Evaluator::run(std::span<const Operand> operands, std::span<ResultSlot> results) const {
  program_.requireOneForEachResult(results.size(), "outputs");
  llvm::SmallVector<const Storage *> tensors;
  for (const Operand &operand : operands)
    tensors.push_back(operand.tensor);

  auto attempt = [&](bool hasWidePositions, bool refillsOutput = false) {
    std::shared_ptr<const Prepared> prepared = prepare(operands, hasWidePositions, refillsOutput);
    const Compiled *compiled = prepared->compiled.get();
    const Interface &interface = compiled->interface;
    for (auto [operand, type] : interface.narrowings) {
      Scalar number(tensors[operand]->type(), tensors[operand]->values().data());
      if (!number.convertedTo(type))
        fail(Error::Kind::Type, "'", program_.tensors[operand].name, "' is ", number.str(),
             ", which ", nameOf(type), " does not hold");
    }
    AbandonableCode abandonable(compiled->code->instructions());
    invoke(program_, {compiled->entry, interface.results}, tensors, prepared->sizes, results);
  };
  const Storage *loneOut = results.size() == 1 ? results.front().out : nullptr;
  if (loneOut && !loneOut->isDense() && loneOut->fill().isZero()) {
    try {
      attempt(false, /*refillsOutput=*/true);
      return deliver(results, resultEncodings_);
    } catch (const Error &) { // Ignored: the general way may succeed, or else tells more.
    }
  }
  try {
    attempt(false);
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::Overflow)
      throw;
    attempt(/*hasWidePositions=*/true);
  }
  if (program_.derivations.empty())
    return deliver(results, resultEncodings_);
  deliver(results, withFormatsOfGradients(program_, tensors, resultEncodings_));
}

Storage Evaluator::run(std::span<const Operand> operands) const {
  ResultSlot only;
  run(operands, {&only, 1});
  return std::move(*only.tensor);
}

void Evaluator::runInto(std::span<const Operand> operands, const Storage &out) const {
  ResultSlot only{&out};
  run(operands, {&only, 1});
}

} // namespace tenuis
