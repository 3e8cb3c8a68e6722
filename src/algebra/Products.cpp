#include "algebra/Products.h"

#include "algebra/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

#include <map>

namespace tenuis {

using namespace mlir;

namespace {

constexpr size_t mostProducts = 32, mostFactors = 64;

/// Whether `times` distributes over `plus`.
bool formsSemiring(Operation *plus, Operation *times) {
  if (isAddition(plus))
    return isa<arith::MulFOp, arith::MulIOp, complex::MulOp>(times);
  if (isa<arith::MinimumFOp>(plus))
    return isa<arith::AddFOp, arith::MaximumFOp>(times);
  if (isa<arith::MaximumFOp>(plus))
    return isa<arith::AddFOp, arith::MinimumFOp>(times);
  return (isa<arith::OrIOp>(plus) && isa<arith::AndIOp>(times)) ||
         (isa<arith::AndIOp>(plus) && isa<arith::OrIOp>(times));
}

class Expander {
public:
  using Sum = std::vector<Product>;

  Expander(ir::KernelOp root, Depth depth, const AlgebraOptions &options)
      : root(root), plus(combiningOp(root)), depth(depth), options(options) {}

  std::optional<Expansion> run() {
    addIndices(root, 0);
    result.products = expand(Source::of(root), root.getTermValue());
    return isTooLarge ? std::nullopt : std::optional(std::move(result));
  }

private:
  struct Facts {
    explicit Facts(ir::KernelOp kernel) : presence(kernel), estimates(kernel) {}
    PresenceAnalysis presence;
    Estimates estimates;
  };

  Facts &factsOf(ir::KernelOp kernel) { return facts.try_emplace(kernel, kernel).first->second; }

  /// Adds the kernel's indices but for those in `known`, and returns the new ones.
  uint64_t addIndices(ir::KernelOp kernel, uint64_t known) {
    uint64_t added = 0;
    for (auto [number, index] : llvm::enumerate(KernelParts::of(kernel).indices)) {
      if (known >> number & 1)
        continue;
      isTooLarge |= result.indices.size() + 1 >= maxLoopVariables;
      if (isTooLarge)
        break;
      added |= uint64_t{1} << result.indices.size();
      KernelIndex fresh = index;
      while (llvm::any_of(result.indices,
                          [&](const KernelIndex &other) { return other.name == fresh.name; }))
        fresh.name += "'";
      result.indices.push_back(fresh);
      result.sizes.push_back(factsOf(kernel).estimates.size(number));
    }
    return added;
  }

  bool mayRegroup(Operation *op) const {
    auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
    return options.reassociate || !flags ||
           bitEnumContainsAll(flags.getFastMathFlagsAttr().getValue(),
                              arith::FastMathFlags::reassoc);
  }

  Factor whole(const Source &source, Value value) {
    Facts &known = factsOf(source.kernel);
    Presence presence = known.presence.of(value);
    bool annihilates =
        isSameConstant(presence.constant, neutralElement(plus)) && !presence.where.isNowhere();
    Factor factor{source.kernel,
                  source.indices,
                  value,
                  {0, annihilates ? known.estimates.density(presence.where) : 1, annihilates}};
    uint64_t own = indicesOf(source.kernel, value);
    for (auto [index, expr] : llvm::enumerate(source.indices))
      if (own >> index & 1)
        factor.shape.indices |= indicesOf(AffineMap::get(result.indices.size(), 0, expr));
    return factor;
  }

  Sum multiply(const Sum &left, const Sum &right) {
    Sum products;
    isTooLarge |= left.size() * right.size() > mostProducts;
    for (const Product &first : left) {
      for (const Product &second : right) {
        isTooLarge |= first.factors.size() + second.factors.size() > mostFactors;
        if (isTooLarge)
          return {};
        Product &product = products.emplace_back(first);
        llvm::append_range(product.factors, second.factors);
        product.summed |= second.summed;
        product.isNegated ^= second.isNegated;
      }
    }
    return products;
  }

  static Sum negated(Sum sum) {
    for (Product &product : sum)
      product.isNegated = !product.isNegated;
    return sum;
  }

  /// The sum that an input is, if its producer can be taken in.
  std::optional<Sum> expandProducer(const Source &source, BlockArgument element) {
    ir::KernelOp reader = source.kernel;
    auto producer = reader.getInputs()[element.getArgNumber()].getDefiningOp<ir::KernelOp>();
    if (depth == Depth::Factors || !producer || !isPrivateTo(producer, root) ||
        producer.getCondition())
      return std::nullopt;
    Operation *combining = combiningOp(producer);
    bool isSameSum = combining && combining->getName() == plus->getName() &&
                     isSameConstant(constantOf(producer.getStart()), neutralElement(plus));
    // A dense result hides where it is absent, and taking it in would change a sparse pattern.
    bool keepsPattern = !isSparse(root.getType()) || isSparse(producer.getType()) ||
                        factsOf(producer).presence.visited().isEverywhere();
    if (!(isSameSum || (!producer.combines() && !hasReduction(producer))) || !keepsPattern)
      return std::nullopt;
    auto first = static_cast<unsigned>(result.indices.size());
    AffineMap map =
        reader.getMap(element.getArgNumber()).replaceDimsAndSymbols(source.indices, {}, first, 0);
    uint64_t summed = addIndices(producer, indicesOf(producer.getResultMap()));
    if (isTooLarge)
      return Sum();
    Sum sum = expand(seenThrough(producer, map.getResults(), first), producer.getTermValue());
    for (Product &product : sum)
      product.summed |= summed;
    return sum;
  }

  Sum expand(const Source &source, Value value) {
    ir::KernelOp kernel = source.kernel;
    Operation *op = value.getDefiningOp();
    if (isTooLarge)
      return {};
    if (value.getParentBlock() != &kernel.getBody())
      return {{{whole(source, value)}}};
    if (!op)
      return expandProducer(source, cast<BlockArgument>(value))
          .value_or(Sum{{{whole(source, value)}}});
    auto operand = [&](unsigned number) { return expand(source, op->getOperand(number)); };

    if (formsSemiring(plus, op) && mayRegroup(op) &&
        (!result.times || result.times->getName() == op->getName())) {
      result.times = op;
      Sum left = operand(0);
      return multiply(left, operand(1));
    }
    if (!isAddition(plus) || !mayRegroup(op))
      return {{{whole(source, value)}}};
    if (isa<arith::NegFOp, complex::NegOp>(op))
      return negated(operand(0));
    if (isa<arith::DivFOp>(op)) {
      Factor divisor = whole(source, op->getOperand(1));
      Presence presence = factsOf(kernel).presence.of(divisor.value);
      divisor.divides = true;
      if (presence.fill == Presence::Fill::None || presence.where.isNowhere())
        return multiply(operand(0), {{{divisor}}});
    }
    Factor factor = whole(source, value);
    bool subtracts = isa<arith::SubFOp, arith::SubIOp, complex::SubOp>(op);
    if (depth != Depth::Addends || !(isAddition(op) || subtracts) || factor.shape.mayBeAbsent ||
        !factor.shape.indices)
      return {{{factor}}};
    Sum sum = operand(0);
    llvm::append_range(sum, subtracts ? negated(operand(1)) : operand(1));
    isTooLarge |= sum.size() > mostProducts;
    return sum;
  }

  ir::KernelOp root;
  Operation *plus;
  Depth depth;
  const AlgebraOptions &options;
  std::map<Operation *, Facts> facts;
  Expansion result;
  bool isTooLarge = false;
};

} // namespace

std::optional<Expansion> expand(ir::KernelOp kernel, Depth depth, const AlgebraOptions &options) {
  return Expander(kernel, depth, options).run();
}

} // namespace tenuis
