// Replaces a sum of products by a sequence of smaller ones, if that is clearly cheaper.

#include "algebra/Distribution.h"
#include "algebra/Rules.h"
#include "algebra/Temporaries.h"
#include "dialect/ElementTypes.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "plan/Costs.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "plan/Schedule.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

std::vector<FactorShape> shapesOf(const Product &product) {
  std::vector<FactorShape> shapes;
  shapes.reserve(product.factors.size());
  for (auto [number, factor] : llvm::enumerate(product.factors)) {
    shapes.push_back(factor.shape);
    // The two sides of a square are present together, so the second is no further filter.
    for (const Factor &earlier : ArrayRef(product.factors).take_front(number))
      if (factor.value && earlier.value == factor.value &&
          earlier.shape.indices == factor.shape.indices &&
          earlier.isBackground == factor.isBackground)
        shapes.back().density = 1;
  }
  return shapes;
}

/// The work of the temporaries that the factors still read, and that would go with them.
double producerCost(ir::KernelOp root, const Expansion &expansion) {
  DenseMap<Operation *, double> costs;
  std::function<void(ir::KernelOp, double)> add = [&](ir::KernelOp producer, double share) {
    if (!producer || !isPrivateTo(producer, root))
      return;
    Estimates estimates(producer);
    double &cost = costs[producer];
    cost =
        std::max(cost, share * (estimates.terms() + estimates.resultEntries()) * cost::denseTerm +
                           thresholds.kernelCost);
    for (Value input : producer.getInputs())
      add(input.getDefiningOp<ir::KernelOp>(), 1);
  };
  for (const Product &product : expansion.products) {
    for (Factor factor : product.factors) {
      // Under a sparse factor with the same indices, a producer will be masked.
      double share = 1;
      for (const Factor &other : product.factors)
        if (!(other.shape.indices & ~factor.shape.indices) && other.value != factor.value)
          share = std::min(share, other.shape.density);
      if (factor.value)
        for (Value source : ancestorsOf(factor.kernel, factor.value))
          if (auto element = dyn_cast<BlockArgument>(source))
            add(factor.kernel.getInputs()[element.getArgNumber()].getDefiningOp<ir::KernelOp>(),
                share);
    }
  }
  double total = 0;
  for (auto [producer, cost] : costs)
    total += cost;
  return total;
}

Candidate price(ir::KernelOp kernel, Expansion expansion) {
  uint64_t kept = indicesOf(kernel.getResultMap());
  uint64_t own = allIndicesOf(kernel) & ~kept;
  Candidate candidate{.cost = producerCost(kernel, expansion)};
  for (Product &product : expansion.products) {
    // An index that no factor has is still summed over.
    uint64_t unused = own | product.summed;
    for (const Factor &factor : product.factors)
      unused &= ~factor.shape.indices;
    for (unsigned index : membersOf(unused))
      product.factors.push_back({.shape = {uint64_t{1} << index, 1}});
    candidate.eliminations.push_back(
        cheapestElimination(shapesOf(product), kept, expansion.sizes, isSparse(kernel.getType())));
    candidate.cost += candidate.eliminations.back().cost;
  }
  candidate.expansion = std::move(expansion);
  return candidate;
}

/// Each product's last kernel adds to the result of the one before.
void writeProducts(ir::KernelOp root, const Candidate &candidate) {
  const Expansion &expansion = candidate.expansion;
  Builder b(root);
  ProductWriter writer(b, root, expansion, root.getType().getElementType());
  ir::KernelOp last;
  for (auto [product, elimination] : llvm::zip_equal(expansion.products, candidate.eliminations)) {
    std::vector<Factor> factors = writer.contract(product, elimination);
    auto loops = writer.loopsOver(indicesIn(factors) | indicesOf(root.getResultMap()));
    KernelParts parts = writer.partsOver(loops);
    if (expansion.products.size() > 1)
      parts.note = concat("one of the ", expansion.products.size(),
                          " terms of a product distributed over a sum");
    if (last) {
      parts.destination = last;
      parts.start = nullptr;
    }
    Draft draft(b, parts);
    Value term = writer.multiplyOut(draft, loops, factors);
    last = draft.finish(product.isNegated ? negateNumber(b, term) : term);
    reduceLike(last, root);
  }
  replaceKernel(root, last);
}

struct Reordering {
  std::optional<Candidate> best;
  double writtenCost = 0;
  /// The products may cancel, and so need a guard.
  bool isGuarded = false;

  [[nodiscard]] double cost() const { return best ? best->cost : writtenCost; }
};

/// Products are added up in a dense tensor, so for a sparse result nothing is distributed.
Reordering cheapestReordering(ir::KernelOp kernel, const AlgebraOptions &options) {
  Operation *plus = combiningOp(kernel);
  Type element = kernel.getType().getElementType();
  std::optional<Expansion> plain = expand(kernel, Depth::Factors, options);
  if (!plain)
    return {};
  double writtenCost =
      fusedCost(shapesOf(plain->products.front()), allIndicesOf(kernel), plain->sizes) +
      producerCost(kernel, *plain);
  double toBeat = writtenCost / thresholds.marginToReorder;
  bool rounds = isAddition(plus) && !element.isIntOrIndex();
  Type part = realPartOf(element);
  bool mayDistribute = options.distribute && !kernel.getType().getEncoding() &&
                       (!rounds || part.isF32() || part.isF64());

  std::optional<Candidate> best;
  for (Depth depth :
       {Depth::Factors, Depth::Producers, Depth::Unions, Depth::Addends, Depth::Backgrounds}) {
    if (depth >= Depth::Unions && !mayDistribute)
      break;
    std::optional<Expansion> expansion =
        depth == Depth::Factors ? plain : expand(kernel, depth, options);
    // Without a product in the term, only a sum says what multiplying is.
    if (!expansion || (!expansion->times && !isAddition(plus)))
      continue;
    bool isDistributed = rounds ? expansion->isDistributed() : expansion->products.size() > 1;
    if (isDistributed && !mayDistribute)
      continue;
    // Sparing a merge saves only a constant factor, and so its guard must be cheap beside the work.
    bool sparesMerge = depth == Depth::Unions;
    if (sparesMerge && (expansion->degree > 1 || expansion->products.size() == 1 ||
                        writtenCost < thresholds.leastCostWorthTuning))
      continue;
    double margin = sparesMerge ? thresholds.marginToReorder : thresholds.marginToDistribute;
    Candidate candidate = price(kernel, std::move(*expansion));
    if (candidate.cost * (isDistributed ? margin : 1) < toBeat) {
      toBeat = candidate.cost / thresholds.marginToReorder;
      best = std::move(candidate);
    }
  }
  bool isGuarded = best && rounds && best->expansion.isDistributed();
  return {std::move(best), writtenCost, isGuarded};
}

/// Whether a sparse result would take not much more memory if it were dense.
bool couldBeDense(ir::KernelOp kernel) {
  NestModel model(Member::leading(kernel));
  return (model.visited.isEverywhere() && !topOf(kernel)) ||
         canAffordTable(model, model.kernels.front().result.elements());
}

/// Makes the kernel's result dense. Its users get a copy of the elements that some term reaches.
void storeThroughDense(ir::KernelOp kernel, const AlgebraOptions &options) {
  notePath(Path::ThroughDense);
  Builder b(kernel->getNextNode());
  SmallVector<unsigned> kept = keptIndices(kernel);
  ir::KernelOp reached;
  if (Formula visited = PresenceAnalysis(kernel).visited(); !visited.isEverywhere()) {
    KernelParts parts = KernelParts::of(kernel);
    Draft draft(b, parts.indices, kept, parts.name + "_pattern");
    draft.parts.start = b.boolean(false);
    Source source = Source::of(kernel);
    reached = draft.finish(draft.holds(source, visited));
    addUpTerms(b, reached);
  }
  Epilogue copying(b, kernel);
  kernel.getResult().setType(kernel.getType().dropEncoding());
  Value element = copying.read(kernel, kept);
  ir::KernelOp copy =
      copying.draft.finish(element, reached ? buildTest(b, copying.read(reached, kept)) : nullptr);
  kernel.getResult().replaceAllUsesExcept(copy, copy);
  if (reached && !reorderProducts(reached, options))
    countRepeatedTerms(reached);
}

} // namespace

bool reorderProducts(ir::KernelOp kernel, const AlgebraOptions &options) {
  RankedTensorType type = kernel.getType();
  if (!combiningOp(kernel) || kernel.getCondition() ||
      PresenceAnalysis(kernel).visited().isNowhere() || !hasReduction(kernel) ||
      !kernel.getResultMap().isProjectedPermutation() ||
      !(kernel.getReassociate() || type.getElementType().isIntOrIndex()) || updatesPattern(kernel))
    return false;
  Reordering found = cheapestReordering(kernel, options);
  if (type.getEncoding() && couldBeDense(kernel)) {
    kernel.getResult().setType(type.dropEncoding());
    Reordering dense = cheapestReordering(kernel, options);
    kernel.getResult().setType(type);
    if (dense.best && dense.cost() * thresholds.marginToDistribute < found.cost()) {
      storeThroughDense(kernel, options);
      found = std::move(dense);
    }
  }
  if (!found.best)
    return false;
  notePath(Path::Distribution, found.best->expansion.isDistributed());
  notePath(Path::SplitBackground, found.best->expansion.hasBackgrounds);
  if (found.isGuarded)
    distributeSafely(kernel, *found.best, found.writtenCost, options);
  else
    writeProducts(kernel, *found.best);
  return true;
}

} // namespace tenuis
