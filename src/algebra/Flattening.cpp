#include "algebra/Flattening.h"

#include "algebra/Draft.h"
#include "algebra/Temporaries.h"
#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "plan/Estimates.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

bool needsOnlyValues(const NestModel &model, const KernelModel &kernel, unsigned operand) {
  ir::KernelOp op = kernel.op;
  bool isScalar = op.getType().getRank() == 0;
  return isPlain(op) && model.isInnermost(kernel) && op.getBody().getOps<ir::IndexOp>().empty() &&
         kernel.visited.withoutTests() == Formula::stored(operand) &&
         (isScalar ? kernel.canRegroup : kernel.patternOperand == operand);
}

/// The one operand that the loops move through, if its values are all that they need.
std::optional<unsigned> flatOperand(const Plan &plan) {
  const NestModel &model = *plan.model;
  auto moves = [](const TensorUse &use) { return use.variables() != 0; };
  if (model.selection || model.swept || llvm::count_if(model.operands, moves) != 1)
    return std::nullopt;
  unsigned operand = llvm::find_if(model.operands, moves) - model.operands.begin();
  const TensorUse &use = model.operands[operand];
  auto isStill = [&](const TensorUse &other) {
    return &other == &use || llvm::all_of(other.subscripts, [](const Subscript &subscript) {
      return isa<AffineConstantExpr>(subscript.expr);
    });
  };
  auto isFlat = [&](const KernelModel &kernel) { return needsOnlyValues(model, kernel, operand); };
  bool suits = use.isEncoded && use.isWalkable && !use.isGuarded && !use.encoding.mayHaveGaps() &&
               use.isCountedInFull() && use.levelSubscripts.size() == model.variables.size() &&
               llvm::all_of(model.operands, isStill) && llvm::all_of(model.kernels, isFlat);
  return suits ? std::optional(operand) : std::nullopt;
}

class Flattener {
public:
  Flattener(const Plan &plan, const NestModel &model, unsigned operand)
      : b(model.kernels.front().op), use(model.operands[operand]),
        pattern(std::ranges::find(model.inputs, operand, &Input::operand)->tensor()),
        count(b.sizeOf(b.make<sparse::ValuesOp>(pattern))) {
    std::vector<std::string> names;
    for (const Input &input : model.inputs) {
      if (input.operand != operand)
        continue;
      addView(input.tensor());
      names.push_back(input.name);
    }
    if (names.size() > 1)
      sharing = "; one cursor: " + join(names, ", ");
    for (const ResultPlan &planned : plan.results) {
      ir::KernelOp op = planned.kernel->op;
      if (!planned.kernel->patternOperand || !planned.kernel->isKept)
        continue;
      const auto *inPlace = planned.as<assembly::InPlace>();
      Value result = op.getDestination();
      if (!result)
        addView(result = likePattern(b, op.getType(), op.getShape(), pattern,
                                     inPlace && inPlace->mayBeOutput));
      stored[op] = result;
    }
  }

  ir::KernelOp flatten(const KernelModel &model, const NestModel &nest) {
    ir::KernelOp old = model.op;
    KernelParts parts = KernelParts::of(old);
    std::vector<KernelInput> inputs = parts.inputs;
    // The count of a temporary's entries is no bound, and a sum must be ready to be long.
    parts.indices = {{"entry", count, asCount(std::max(use.entries, 0x1p16))}};
    parts.map = AffineMap::get(1, 0, b.getContext());
    parts.note = "reads only values, as arrays" + sharing;
    if (model.patternOperand) {
      parts.map = b.getDimIdentityMap();
      parts.shape = {count};
      parts.type = flatType(old);
      parts.destination = model.isKept ? views.lookup(stored.lookup(old)) : nullptr;
      parts.note = "on the pattern of " + use.name + ", and " + parts.note;
    }
    Draft draft(b, parts);
    Source source{old,
                  SmallVector<AffineExpr>(old.getExtents().size(), b.getAffineConstantExpr(0))};
    for (auto [input, read, element] :
         llvm::zip_equal(inputs, model.reads, old.getBody().getArguments()))
      if (read.isPassedOn || &nest.operands[*read.operand] == &use)
        source.copies.map(element, draft.read({input.name, views.lookup(input.tensor), input.fill,
                                               b.getDimIdentityMap()}));
    ir::KernelOp flat = finishWithBodyOf(draft, source);
    views[old] = flat;
    if (!model.patternOperand)
      stored[old] = flat;
    return flat;
  }

  /// All that is left of a result that is never stored is the op to free it.
  void replace(ir::KernelOp old) {
    if (Value result = stored.lookup(old))
      old.replaceAllUsesWith(result);
    for (Operation *user : llvm::make_early_inc_range(old->getUsers()))
      user->erase();
    old.erase();
  }

private:
  static RankedTensorType flatType(Value tensor) {
    return RankedTensorType::get(ShapedType::kDynamic, getElementTypeOrSelf(tensor));
  }

  void addView(Value tensor) {
    if (!views.contains(tensor))
      views[tensor] = tensorOver(b, b.make<sparse::ValuesOp>(tensor), flatType(tensor), count);
  }

  Builder b;
  const TensorUse &use;
  Value pattern;
  Val count;
  std::string sharing;
  /// For each tensor on the pattern, its values. For each old kernel, what replaces its result.
  DenseMap<Value, Value> views, stored;
};

} // namespace

std::optional<Plan> flattened(const Plan &plan, const PlanOptions &options) {
  std::optional<unsigned> operand = flatOperand(plan);
  if (!options.search || options.rank || !operand)
    return std::nullopt;
  notePath(Path::Flattening);
  const NestModel &model = *plan.model;
  Flattener flattener(plan, model, *operand);
  SmallVector<Member> members;
  for (const KernelModel &kernel : model.kernels)
    members.push_back(Member::leading(flattener.flatten(kernel, model)));
  for (const KernelModel &kernel : llvm::reverse(model.kernels))
    flattener.replace(kernel.op);
  std::optional<Plan> flat = planNest(members, options);
  if (!flat)
    fail(Error::Kind::Internal, "a loop over an array of values has no plan");
  return flat;
}

} // namespace tenuis
