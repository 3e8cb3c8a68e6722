// Replaces a sum of products by a sequence of smaller ones, if that is clearly cheaper.

#include "algebra/Estimates.h"
#include "algebra/Products.h"
#include "emit/Numbers.h"
#include "emit/ScalarBody.h"
#include "format/Fail.h"
#include "plan/Costs.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tenuis {

using namespace mlir;

namespace {

std::vector<FactorShape> shapesOf(const Product &product) {
  std::vector<FactorShape> shapes;
  shapes.reserve(product.factors.size());
  for (const Factor &factor : product.factors)
    shapes.push_back(factor.shape);
  return shapes;
}

SmallVector<unsigned> membersOf(uint64_t indices) {
  return llvm::filter_to_vector(llvm::seq(maxLoopVariables),
                                [&](unsigned index) { return indices >> index & 1; });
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
        for (Value source : sliceOf(factor.kernel, factor.value))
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

struct Candidate {
  Expansion expansion;
  std::vector<Elimination> eliminations;
  double cost;
};

Candidate price(ir::KernelOp kernel, Expansion expansion) {
  uint64_t kept = indicesOf(kernel.getResultMap());
  uint64_t own = llvm::maskTrailingOnes<uint64_t>(kernel.getExtents().size()) & ~kept;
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

class Rewriter {
public:
  Rewriter(ir::KernelOp root, const Expansion &expansion)
      : b(root), root(root), whole(KernelParts::of(root)), expansion(expansion) {}

  /// Each product's last kernel adds to the result of the one before.
  void run(ArrayRef<Elimination> eliminations) {
    notePath(Path::Distribution, expansion.products.size() > 1);
    ir::KernelOp last;
    for (auto [product, elimination] : llvm::zip_equal(expansion.products, eliminations)) {
      std::vector<Factor> factors = product.factors;
      for (const Contraction &step : elimination.steps)
        contract(factors, step);
      last = finish(factors, product.isNegated, last);
    }
    replaceKernel(root, last);
  }

private:
  /// The loops of one new kernel, and where each of the expansion's indices is among them.
  struct Loops {
    std::vector<KernelIndex> indices;
    SmallVector<AffineExpr> places;

    [[nodiscard]] SmallVector<unsigned> of(uint64_t wanted) const {
      return llvm::map_to_vector(membersOf(wanted), [&](unsigned index) {
        return cast<AffineDimExpr>(places[index]).getPosition();
      });
    }
  };

  Loops loopsOver(ArrayRef<Factor> factors, uint64_t more) {
    for (const Factor &factor : factors)
      more |= factor.shape.indices;
    Loops loops{.places =
                    SmallVector<AffineExpr>(expansion.indices.size(), b.getAffineConstantExpr(0))};
    for (unsigned index : membersOf(more)) {
      loops.places[index] = b.getAffineDimExpr(loops.indices.size());
      loops.indices.push_back(expansion.indices[index]);
    }
    return loops;
  }

  Value times(Value left, Value right) {
    if (!expansion.times)
      return multiplyNumbers(b, left, right);
    Operation *copy = b.clone(*expansion.times);
    copy->setOperands({left, right});
    return copy->getResult(0);
  }

  Value one() {
    Type type = whole.type.getElementType();
    return expansion.times ? b.constant(neutralElement(expansion.times), type)
                           : castNumber(b, b.index(1), type);
  }

  Value multiplyOut(Draft &draft, const Loops &loops, ArrayRef<Factor> factors) {
    Value product;
    for (bool divides : {false, true}) {
      for (const Factor &factor : factors) {
        if (factor.divides != divides || !factor.kernel)
          continue;
        Source source{factor.kernel, llvm::map_to_vector(factor.indices, [&](AffineExpr index) {
                        return index.replaceDims(loops.places);
                      })};
        Value value = factor.value ? draft.copy(source, factor.value)
                                   : draft.read(factor.kernel, loops.of(factor.shape.indices));
        if (divides)
          product = b.make<arith::DivFOp>(product ? product : one(), value);
        else
          product = product ? times(product, value) : value;
      }
    }
    return product ? product : one();
  }

  void contract(std::vector<Factor> &factors, const Contraction &step) {
    notePath(Path::ContractionOrder);
    std::vector<Factor> taken;
    uint64_t left = 0;
    for (unsigned number : llvm::reverse(step.factors)) {
      taken.insert(taken.begin(), factors[number]);
      left |= factors[number].shape.indices & ~step.summed;
      factors.erase(factors.begin() + number);
    }
    Loops loops = loopsOver(taken, 0);
    Value neutral = neutralOf(b, root);
    Draft draft(b, loops.indices, loops.of(left), concat(whole.name, "_", ++temporaries));
    draft.parts.start = neutral;
    ir::KernelOp temporary = draft.finish(multiplyOut(draft, loops, taken));
    reduceLike(temporary, root);
    chooseTemporaryFormat(temporary, /*isExact=*/isSparse(whole.type));
    factors.push_back({.kernel = temporary, .shape = {left, 1}});
  }

  ir::KernelOp finish(ArrayRef<Factor> factors, bool isNegated, ir::KernelOp before) {
    Loops loops = loopsOver(factors, indicesOf(whole.map));
    KernelParts parts = whole;
    parts.indices = loops.indices;
    parts.map = whole.map.replaceDimsAndSymbols(
        ArrayRef(loops.places).take_front(whole.indices.size()), {}, loops.indices.size(), 0);
    if (expansion.products.size() > 1)
      parts.note = concat("one of the ", expansion.products.size(),
                          " terms of a product distributed over a sum");
    if (before) {
      parts.destination = before;
      parts.start = nullptr;
    }
    Draft draft(b, parts);
    Value term = multiplyOut(draft, loops, factors);
    ir::KernelOp kernel = draft.finish(isNegated ? negateNumber(b, term) : term);
    reduceLike(kernel, root);
    return kernel;
  }

  Builder b;
  ir::KernelOp root;
  KernelParts whole;
  const Expansion &expansion;
  int temporaries = 0;
};

} // namespace

bool reorderProducts(ir::KernelOp kernel, const AlgebraOptions &options) {
  Operation *plus = combiningOp(kernel);
  Type element = kernel.getType().getElementType();
  if (!plus || kernel.getCondition() || PresenceAnalysis(kernel).visited().isNowhere() ||
      !hasReduction(kernel) || !kernel.getResultMap().isProjectedPermutation() ||
      !(kernel.getReassociate() || element.isIntOrIndex()) ||
      (kernel.getDestination() && kernel.getType().getEncoding()))
    return false;
  std::optional<Expansion> plain = expand(kernel, Depth::Factors, options);
  if (!plain)
    return false;
  uint64_t everyIndex = llvm::maskTrailingOnes<uint64_t>(kernel.getExtents().size());
  double toBeat = (fusedCost(shapesOf(plain->products.front()), everyIndex, plain->sizes) +
                   producerCost(kernel, *plain)) /
                  thresholds.marginToReorder;

  std::optional<Candidate> best;
  for (Depth depth : {Depth::Factors, Depth::Producers, Depth::Addends}) {
    if (depth == Depth::Addends && (!options.distribute || kernel.getType().getEncoding()))
      break;
    std::optional<Expansion> expansion =
        depth == Depth::Factors ? plain : expand(kernel, depth, options);
    // Without a product in the term, only a sum says what multiplying is.
    if (!expansion || (!expansion->times && !isAddition(plus)))
      continue;
    Candidate candidate = price(kernel, std::move(*expansion));
    if (candidate.cost * (candidate.eliminations.size() > 1 ? thresholds.marginToDistribute : 1) <
        toBeat) {
      toBeat = candidate.cost / thresholds.marginToReorder;
      best = std::move(candidate);
    }
  }
  if (best)
    Rewriter(kernel, best->expansion).run(best->eliminations);
  return best.has_value();
}

} // namespace tenuis
