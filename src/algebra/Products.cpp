#include "algebra/Products.h"

#include "algebra/Temporaries.h"
#include "dialect/ElementTypes.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <bit>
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

bool isNonzeroConstant(Value value) {
  return constantOf(value) && !isZeroAttribute(constantOf(value));
}

/// 1 or -1 if a real value is a square times constants, and otherwise 0.
int signOf(Value value) {
  if (auto literal = dyn_cast_or_null<FloatAttr>(constantOf(value)))
    return literal.getValue().isNegative() ? -1 : 1;
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<arith::NegFOp>(op))
    return -signOf(op->getOperand(0));
  if (isa_and_nonnull<arith::MulFOp>(op) && op->getOperand(0) == op->getOperand(1))
    return 1;
  if (!isa_and_nonnull<arith::MulFOp, arith::DivFOp>(op))
    return 0;
  int left = signOf(op->getOperand(0));
  return left ? left * signOf(op->getOperand(1)) : 0;
}

/// Whether the value, in a body or outside one, may be infinite or NaN though no operand is.
bool mayBeInfinite(Value value) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (auto kernel = dyn_cast_or_null<ir::KernelOp>(op)) {
      sources.insert(kernel.getTermValue());
    } else if (op) {
      bool divides = isa<arith::DivFOp, arith::RemFOp, complex::DivOp>(op);
      if (divides && !isNonzeroConstant(op->getOperand(1)))
        return true;
      if (isa<complex::LogOp, complex::Log1pOp, complex::PowOp, complex::ExpOp>(op) ||
          (isa<math::MathDialect>(op->getDialect()) && !isa<math::AbsFOp, math::AbsIOp>(op)))
        return true;
      sources.insert_range(op->getOperands());
    } else if (auto reader = dyn_cast<ir::KernelOp>(source.getParentBlock()->getParentOp())) {
      if (unsigned input = cast<BlockArgument>(source).getArgNumber();
          input < reader.getInputCount())
        sources.insert(reader.getInputs()[input]);
    }
  }
  return false;
}

class Expander {
public:
  using Sum = std::vector<Product>;

  Expander(ir::KernelOp root, Depth depth, const AlgebraOptions &options)
      : root(root), plus(combiningOp(root)), depth(depth), options(options) {}

  std::optional<Expansion> run() {
    addIndices(root, 0);
    result.products = expand(Source::of(root), root.getTermValue());
    for (const Product &product : result.products)
      result.degree = std::max(result.degree, product.degree);
    result.sign = signOf(root.getTermValue());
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
    factor.present = presence.where;
    if (presence.fill != Presence::Fill::None)
      factor.shape.unlikeFill = known.estimates.density(presence.where);
    factor.shape.isMerged = annihilates && known.estimates.isUnion(presence.where);
    factor.mayBeInfinite = !value.getType().isIntOrIndex() && mayBeInfinite(value);
    factor.shape.indices = seenFrom(source, indicesOf(source.kernel, value));
    return factor;
  }

  /// Some indices of the source's kernel, as the expansion's.
  uint64_t seenFrom(const Source &source, uint64_t own) const {
    uint64_t indices = 0;
    for (auto [index, expr] : llvm::enumerate(source.indices))
      if (own >> index & 1)
        indices |= indicesOf(AffineMap::get(result.indices.size(), 0, expr));
    return indices;
  }

  /// A factor that no op of the semiring takes apart.
  Sum leaf(const Source &source, Value value) {
    Factor factor = whole(source, value);
    if (depth != Depth::Backgrounds || !isAddition(plus))
      return {{{factor}}};
    Facts &known = factsOf(source.kernel);
    Background background(source.kernel, value,
                          [](uint64_t indices) { return std::popcount(indices) > 1; });
    double density = known.estimates.density(background.present);
    auto fill = dyn_cast_or_null<FloatAttr>(known.presence.of(value).constant);
    if (background.present.isNowhere() ||
        (factor.shape.mayBeAbsent && factor.present.implies(background.present)) ||
        density > thresholds.densestWorthCounting * factor.shape.density ||
        seenFrom(source, background.indices) == factor.shape.indices ||
        (fill && !fill.getValue().isFinite()))
      return {{{factor}}};
    result.hasBackgrounds = true;
    background.computeFills(source.kernel);
    factor.present = background.present;
    factor.background = background;
    Factor rest = factor;
    rest.shape = {factor.shape.indices, density, /*mayBeAbsent=*/true};
    factor.shape = {seenFrom(source, background.indices), 1};
    factor.isBackground = true;
    return opened({{{rest}}, {{factor}}});
  }

  Sum multiply(const Sum &left, const Sum &right, bool isSquare = false) {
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
        product.degree += second.degree;
        product.isMixed |=
            second.isMixed || (isSquare && &first - left.data() != &second - right.data());
      }
    }
    return products;
  }

  static Sum negated(Sum sum) {
    for (Product &product : sum)
      product.isNegated = !product.isNegated;
    return sum;
  }

  static Sum opened(Sum sum) {
    for (Product &product : sum)
      product.degree = std::max(product.degree, 1U);
    return sum;
  }

  /// The sum that an input is, if its producer can be taken in.
  std::optional<Sum> expandProducer(const Source &source, BlockArgument element) {
    ir::KernelOp reader = source.kernel;
    auto producer = reader.getInputs()[element.getArgNumber()].getDefiningOp<ir::KernelOp>();
    if (depth == Depth::Factors || !producer || !isPrivateTo(producer, root) ||
        producer.getCondition() || reader.getMap(element.getArgNumber()).getNumSymbols() ||
        reader.isGuarded(element.getArgNumber()))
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
    return summed ? opened(sum) : sum;
  }

  Sum expand(const Source &source, Value value) {
    ir::KernelOp kernel = source.kernel;
    Operation *op = value.getDefiningOp();
    if (isTooLarge)
      return {};
    if (value.getParentBlock() != &kernel.getBody())
      return {{{whole(source, value)}}};
    if (!op) {
      std::optional<Sum> sum = expandProducer(source, cast<BlockArgument>(value));
      return sum ? *sum : leaf(source, value);
    }
    auto operand = [&](unsigned number) { return expand(source, op->getOperand(number)); };

    if (formsSemiring(plus, op) && mayRegroup(op) &&
        (!result.times || result.times->getName() == op->getName())) {
      result.times = op;
      Sum left = operand(0);
      return multiply(left, operand(1), op->getOperand(0) == op->getOperand(1));
    }
    if (!isAddition(plus) || !mayRegroup(op))
      return {{{whole(source, value)}}};
    if (isa<arith::NegFOp, complex::NegOp>(op))
      return negated(operand(0));
    if (isa<arith::DivFOp>(op)) {
      Factor divisor = whole(source, op->getOperand(1));
      Presence presence = factsOf(kernel).presence.of(divisor.value);
      divisor.divides = true;
      divisor.mayBeInfinite = !isNonzeroConstant(divisor.value);
      if (presence.fill == Presence::Fill::None || presence.where.isNowhere())
        return multiply(operand(0), {{{divisor}}});
    }
    Factor factor = whole(source, value);
    bool subtracts = isa<arith::SubFOp, arith::SubIOp, complex::SubOp>(op);
    bool opens = depth == Depth::Unions ? factor.shape.isMerged
                                        : depth >= Depth::Addends && !factor.shape.mayBeAbsent;
    if (!opens || !(isAddition(op) || subtracts) || !factor.shape.indices)
      return leaf(source, value);
    Sum sum = operand(0);
    llvm::append_range(sum, subtracts ? negated(operand(1)) : operand(1));
    isTooLarge |= sum.size() > mostProducts;
    return opened(sum);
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
