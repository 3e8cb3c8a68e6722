// The public `Kernel` and the functions that make one, with the list of recent kernels.

#include "api/Access.h"
#include "engine/Evaluator.h"
#include "format/Fail.h"
#include "notation/Einsum.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <list>

namespace tenuis {

using detail::Access;

struct Kernel::State {
  State(const std::string &expression, EvaluationOptions options, const Evaluator *sibling)
      : evaluator(expression, std::move(options), sibling) {}

  [[nodiscard]] const Evaluator &evaluatorFor(const Operands &named) const {
    return evaluator.forOperands([&](const std::string &name) { return named.contains(name); });
  }

  [[nodiscard]] std::vector<Operand> inOrder(const Operands &named) const {
    const notation::Program &program = evaluatorFor(named).program();
    std::span wanted = program.operands();
    std::vector<Operand> operands;
    operands.reserve(wanted.size());
    for (const notation::TensorName &tensor : wanted) {
      auto found = named.find(tensor.name);
      if (found == named.end())
        program.refuseAt(tensor.place, concat("no operand is given for '", tensor.name, "'"));
      const auto &given = Access::state(found->second);
      operands.push_back({&given.storage, given.isWeak});
    }
    for (const auto &[name, tensor] : named)
      if (std::ranges::count(wanted, name, &notation::TensorName::name) == 0)
        refuse("the expression has no operand '", name, "'");
    return operands;
  }

  /// A recent kernel if one is the same, and otherwise a new one.
  [[gnu::visibility("hidden")]] static std::shared_ptr<const State>
  of(const std::string &expression, EvaluationOptions options);

  Evaluator evaluator;
};

namespace {

const Storage &writable(const Tensor &out) {
  if (!Access::state(out).isWritable)
    refuse("the output is read-only");
  return Access::state(out).storage;
}

std::pair<Kernel, Operands> prepareEinsum(const std::string &subscripts,
                                          const std::vector<Tensor> &operands,
                                          const Options &options) {
  std::vector<Shape> shapes;
  std::vector<ElementType> types;
  Operands named;
  for (const Tensor &operand : operands) {
    named.emplace(notation::einsumOperandName(shapes.size()), operand);
    shapes.push_back(operand.shape());
    types.push_back(detail::elementTypeOf(operand.dtype()));
  }
  std::string expression = notation::translateEinsum(subscripts, shapes, types).text();
  return {compile(expression, options), std::move(named)};
}

} // namespace

const Kernel::State &Kernel::state() const {
  if (!state_)
    refuse("the kernel has been moved from");
  return *state_;
}

const Evaluator &Access::evaluator(const Kernel &kernel) { return kernel.state().evaluator; }

Tensor Kernel::operator()(const Operands &operands) const {
  if (size_t count = state().evaluator.program().results.size(); count > 1)
    refuse("the expression has ", count, " results; Kernel::results gives them all");
  return Access::wrap(state().evaluatorFor(operands).run(state().inOrder(operands)));
}

void Kernel::operator()(const Operands &operands, const Tensor &out) const {
  state().evaluatorFor(operands).runInto(state().inOrder(operands), writable(out));
}

std::vector<Tensor> Kernel::results(const Operands &operands,
                                    const std::vector<std::optional<Tensor>> &out) const {
  const Evaluator &evaluator = state().evaluatorFor(operands);
  std::vector<ResultSlot> computed(out.empty() ? evaluator.program().results.size() : out.size());
  for (size_t number = 0; number < out.size(); ++number)
    if (out[number])
      computed[number].out = &writable(*out[number]);
  evaluator.run(state().inOrder(operands), computed);
  std::vector<Tensor> tensors;
  tensors.reserve(computed.size());
  for (ResultSlot &result : computed)
    if (result.out)
      tensors.push_back(*out[tensors.size()]);
    else
      tensors.push_back(Access::wrap(std::move(*result.tensor)));
  return tensors;
}

Kernel Kernel::with_formats(const std::vector<Format> &formats) const {
  const Evaluator &evaluator = state().evaluator;
  evaluator.program().requireOneForEachResult(formats.size(), "formats");
  EvaluationOptions options = evaluator.options();
  options.formats.resize(formats.size());
  std::ranges::transform(formats, options.formats.begin(), &Format::str);
  return Kernel(State::of(evaluator.program().text, std::move(options)));
}

Kernel Access::derived(const Kernel &kernel, const notation::Derivation &derivation) {
  const Evaluator &evaluator = kernel.state().evaluator;
  EvaluationOptions options = evaluator.options();
  if (derivation.givesGradients)
    options.formats.clear();
  options.derivations.push_back(derivation);
  return Kernel(Kernel::State::of(evaluator.program().text, std::move(options)));
}

Kernel Kernel::vjp(const std::vector<std::string> &operands) const {
  return Access::derived(*this, {operands});
}

std::string Kernel::explain(const Operands &operands) const {
  return state().evaluatorFor(operands).explain(state().inOrder(operands));
}

std::shared_ptr<const Kernel::State> Kernel::State::of(const std::string &expression,
                                                       EvaluationOptions options) {
  constexpr size_t mostKernelsKept = 256;
  struct Recent {
    std::mutex mutex;
    std::list<std::shared_ptr<const Kernel::State>> kernels;
  };
  // Never destroyed: unloading code needs parts of LLVM that are gone by then.
  static Recent &recent = *new Recent;

  std::scoped_lock lock(recent.mutex);
  auto &kernels = recent.kernels;
  const Evaluator *sibling = nullptr;
  EvaluationOptions resized = options;
  auto found = std::ranges::find_if(kernels, [&](const auto &kernel) {
    const Evaluator &known = kernel->evaluator;
    if (known.program().text != expression)
      return false;
    if (!sibling) {
      resized.sizes = known.options().sizes;
      sibling = resized == known.options() ? &known : nullptr;
    }
    return known.options() == options;
  });
  if (found != kernels.end())
    kernels.splice(kernels.begin(), kernels, found);
  else
    kernels.push_front(std::make_shared<Kernel::State>(expression, std::move(options), sibling));
  if (kernels.size() > mostKernelsKept)
    kernels.pop_back();
  return kernels.front();
}

Kernel compile(const std::string &expression, const Options &options) {
  EvaluationOptions wanted{.sizes = {options.sizes.begin(), options.sizes.end()},
                           .distribute = options.distribute};
  if (!options.format.str().empty())
    wanted.formats.push_back(options.format.str());
  return Kernel(Kernel::State::of(expression, std::move(wanted)));
}

Tensor evaluate(const std::string &expression, const Operands &operands, const Options &options) {
  return compile(expression, options)(operands);
}

void evaluate(const std::string &expression, const Operands &operands, const Tensor &out,
              const Options &options) {
  compile(expression, options)(operands, out);
}

Tensor einsum(const std::string &subscripts, const std::vector<Tensor> &operands,
              const Options &options) {
  auto [kernel, named] = prepareEinsum(subscripts, operands, options);
  return kernel(named);
}

void einsum(const std::string &subscripts, const std::vector<Tensor> &operands, const Tensor &out,
            const Options &options) {
  auto [kernel, named] = prepareEinsum(subscripts, operands, options);
  kernel(named, out);
}

void set_num_threads(int count) { setThreadCount(count); }

} // namespace tenuis
