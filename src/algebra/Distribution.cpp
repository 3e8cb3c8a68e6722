// The products of a distributed sum can be far greater than the terms that were written, and then
// their rounding errors swamp the result: (x - y)^2 against x^2 - 2xy + y^2. Only the data can
// tell. So the code also sums the products' magnitudes, and where they show such a loss it computes
// the result again: in twice the precision, at the same complexity, or as written if that is no
// dearer.

#include "algebra/Distribution.h"

#include "algebra/Temporaries.h"
#include "dialect/ElementTypes.h"
#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "plan/Dependence.h"
#include "plan/Folding.h"
#include "plan/KernelTraits.h"
#include "runtime/Paths.h"
#include "runtime/Thresholds.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

unsigned precisionOf(Type type) { return cast<FloatType>(realPartOf(type)).getFPMantissaWidth(); }

Type withParts(Type type, FloatType part) {
  return isa<ComplexType>(type) ? Type(ComplexType::get(part)) : part;
}

/// The runtime cannot hold them.
bool hasSparseQuadruples(ir::KernelOp kernel) {
  return isSparse(kernel.getType()) && kernel.getType().getElementType().isF128();
}

/// The temporaries that only the kernel needs, directly or through each other, first to last.
SmallVector<ir::KernelOp> privateProducersOf(ir::KernelOp kernel) {
  llvm::SetVector<ir::KernelOp> found;
  found.insert(kernel);
  for (size_t next = 0; next < found.size(); ++next)
    for (Value input : ir::KernelOp(found[next]).getInputs())
      if (auto producer = input.getDefiningOp<ir::KernelOp>();
          producer && isPrivateTo(producer, kernel))
        found.insert(producer);
  auto producers = llvm::to_vector(llvm::drop_begin(found));
  llvm::sort(producers,
             [](Operation *one, Operation *other) { return one->isBeforeInBlock(other); });
  return producers;
}

class Distributor {
public:
  Distributor(ir::KernelOp root, const Candidate &candidate)
      : b(root), root(root), candidate(candidate), expansion(candidate.expansion),
        element(root.getType().getElementType()),
        // Two brackets lose twice the digits, which single precision has not to spare.
        working(expansion.degree > 1 ? withParts(element, b.getF64Type()) : element),
        writer(b, root, expansion, working, "part of a product distributed over a sum"),
        loops(writer.loopsOver(indicesOf(root.getResultMap()))) {}

  void run(double writtenCost, const AlgebraOptions &options) {
    SmallVector<ir::KernelOp> producers = privateProducersOf(root);
    KernelParts parts = writer.partsOver(loops);
    bool isFinal = working == element && isZeroAttribute(constantOf(parts.start));
    if (!isFinal) {
      parts.type = parts.type.clone(working);
      parts.destination = nullptr;
    }
    parts.start = b.zero(working);
    Products products = contractAll(writer);
    sum = addUp(writer, products, parts);

    parts.destination = sum;
    auto fallBack = [&](Val condition, Builder::Body again) {
      Block *fallback = nullptr;
      b.ifThen(condition, [&] {
        fallback = b.getInsertionBlock();
        again();
      });
      if (fallback) {
        giveOwnProducers(*fallback, producers);
        simplifyKernels(*fallback, {options.reassociate, /*distribute=*/false, options.plan});
      }
      return fallback;
    };
    auto [hasCancelled, isNotFinite] = test(products);
    Val needsWritten = hasCancelled;
    if (isWideningCheaper(writtenCost)) {
      // No precision takes an infinite background out again where it does not apply.
      Val isBeyondWidening = expansion.hasBackgrounds ? isNotFinite : b.boolean(false);
      Block *wider = fallBack(hasCancelled & ~isBeyondWidening, [&] { computeWider(parts); });
      // The rules may have given it sparse temporaries that the first attempt lacks.
      if (llvm::any_of(kernelsOf(*wider), hasSparseQuadruples))
        wider->getParentOp()->erase();
      else
        needsWritten = isBeyondWidening;
    }
    fallBack(needsWritten, [&] { computeAsWritten(parts); });
    replaceKernel(root, isFinal ? sum : finish());
  }

private:
  /// For each product, its factors once only the result's indices are left.
  using Products = std::vector<std::vector<Factor>>;

  Products contractAll(ProductWriter &by) {
    Products products;
    for (auto [product, elimination] : llvm::zip_equal(expansion.products, candidate.eliminations))
      products.push_back(by.contractFully(product, elimination));
    return products;
  }

  ir::KernelOp addUp(ProductWriter &by, const Products &products, const KernelParts &parts) {
    Draft draft(b, parts);
    Value total;
    for (auto [product, factors] : llvm::zip_equal(expansion.products, products)) {
      Value value = by.multiplyOut(draft, loops, factors);
      if (total)
        total = (product.isNegated ? subtractNumbers : addNumbers)(b, total, value);
      else
        total = product.isNegated ? negateNumber(b, value) : value;
    }
    // Rounding must not leave a sum of squares below zero, where its root would be NaN.
    if (expansion.sign != 0) {
      Value zero = b.zero(total.getType());
      auto isWrong = expansion.sign > 0 ? arith::CmpFPredicate::OLT : arith::CmpFPredicate::OGT;
      total = b.select(b.make<arith::CmpFOp>(isWrong, total, zero), zero, total);
    }
    return draft.finish(castNumber(b, total, working));
  }

  Value real(double number) {
    Type type = realPartOf(working);
    return b.constant(b.getFloatAttr(type, number), type);
  }

  Value sumIn(Draft &draft) {
    KernelInput input{KernelParts::of(sum).name, sum, b.zero(working), writer.partsOver(loops).map};
    return draft.read(input);
  }

  /// Reduces a term over the result's elements.
  template <typename CombiningOp>
  Value overResult(StringRef name, double start, function_ref<Value(Draft &)> term) {
    Draft draft(b, loops.indices, {}, concat(KernelParts::of(root).name, name.str()));
    draft.parts.start = real(start);
    draft.parts.note = "tests whether the distributed terms cancel";
    ir::KernelOp kernel = draft.finish(term(draft));
    setCombine(b, kernel, [&](Value one, Value other) { return b.make<CombiningOp>(one, other); });
    kernel.setReassociate(true);
    Value number = b.load(DenseView::of(b, kernel).buffer, b.index(0));
    freeAtEnd(kernel);
    return number;
  }

  /// Whether the product's magnitude is needed to bound those of all of them.
  bool isWitness(size_t number) const {
    // In a square, the squares of the addends bound the mixed products.
    if (expansion.sign != 0)
      return !expansion.products[number].isMixed;
    // One addend of a bracket is bounded by the others and by the bracket itself.
    auto costliest = std::ranges::max_element(candidate.eliminations, {}, &Elimination::cost);
    return expansion.degree > 1 || &*costliest != &candidate.eliminations[number];
  }

  /// Whether the products have cancelled, and whether that is because some are not finite.
  std::pair<Val, Val> test(const Products &products) {
    bool isDefinite = expansion.sign != 0;
    // Single precision has half the digits to lose, unless the work is done in double.
    double loss = thresholds.mostCancellation;
    if (precisionOf(element) < 53)
      loss = std::sqrt(loss);
    double tolerated = working == element ? loss : loss * 0x1p24;
    // Terms of mixed signs leave a sum far below their magnitudes, yet seldom round all one way.
    double weightOfMixedMagnitudes = 1 / std::max(loss, 1.0);
    SmallVector<std::pair<std::vector<Factor>, double>> weighted;
    for (auto [number, product] : llvm::enumerate(expansion.products)) {
      if (!isWitness(number))
        continue;
      const Elimination &order = candidate.eliminations[number];
      // The written sum of a square cannot cancel, but an inner one can.
      if (!isDefinite || !product.summed)
        weighted.emplace_back(products[number], 1);
      if (!isDefinite)
        weighted.emplace_back(writer.contractFully(product, order, ~uint64_t{0}),
                              weightOfMixedMagnitudes);
      else if (product.summed)
        weighted.emplace_back(writer.contractFully(product, order, product.summed), 1);
    }

    Value excess = overResult<arith::MaximumFOp>("_excess", -INFINITY, [&](Draft &draft) {
      Value total = multiplyNumbers(b, magnitudeOf(b, sumIn(draft)), real(-tolerated));
      for (const auto &[factors, weight] : weighted) {
        Value magnitude = writer.multiplyOut(draft, loops, factors, /*isAbsolute=*/true);
        total = addNumbers(b, total, multiplyNumbers(b, magnitude, real(weight)));
      }
      return total;
    });
    // Among terms of mixed signs some elements are small by chance, and so they are as written.
    Value allowed = real(0);
    if (!isDefinite && !loops.indices.empty()) {
      Value total = overResult<arith::AddFOp>(
          "_size", 0, [&](Draft &draft) { return magnitudeOf(b, sumIn(draft)); });
      allowed = multiplyNumbers(b, total, real(tolerated));
      for (const KernelIndex &index : loops.indices)
        allowed = b.make<arith::DivFOp>(allowed, castNumber(b, index.extent, allowed.getType()));
      // One infinite element must not excuse the others.
      allowed = addNumbers(b, allowed, subtractNumbers(b, allowed, allowed));
    }
    return {b(b.make<arith::CmpFOp>(arith::CmpFPredicate::UGT, excess, allowed)),
            b(b.make<arith::CmpFOp>(arith::CmpFPredicate::UNO, excess, excess))};
  }

  [[nodiscard]] bool needsQuadruple() const { return precisionOf(working) >= 53; }

  [[nodiscard]] bool isWideningCheaper(double writtenCost) const {
    // Twice the digits make up for two brackets. No sparse or complex tensor has quadruple ones.
    bool canWiden =
        expansion.degree <= 2 &&
        !(needsQuadruple() && (isa<ComplexType>(element) || writer.hasSparseTemporary()));
    return canWiden &&
           candidate.cost * (needsQuadruple() ? thresholds.quadrupleSlowdown : 1) < writtenCost;
  }

  void computeWider(KernelParts parts) {
    notePath(Path::WiderFallback);
    parts.note = "only if the distributed terms cancel: again, in a wider type";
    Type wide = withParts(element, needsQuadruple() ? b.getF128Type() : b.getF64Type());
    ProductWriter wider(b, root, expansion, wide, parts.note);
    addUp(wider, contractAll(wider), parts);
  }

  void computeAsWritten(KernelParts parts) {
    notePath(Path::WrittenFallback);
    KernelParts written = KernelParts::of(root);
    parts.indices = written.indices;
    parts.map = written.map;
    parts.note = "only if the distributed terms cancel: again, as written";
    Draft draft(b, parts);
    Source source = Source::of(root);
    addUpTerms(b, draft.finish(castNumber(b, draft.copy(source, root.getTermValue()), working)));
  }

  /// With copies of its own, the fallback keeps no temporary from being masked or left out.
  static void giveOwnProducers(Block &fallback, ArrayRef<ir::KernelOp> producers) {
    OpBuilder top = OpBuilder::atBlockBegin(&fallback);
    for (ir::KernelOp producer : producers) {
      auto copy = cast<ir::KernelOp>(top.clone(*producer));
      copy.setNote("only if the distributed terms cancel");
      producer.getResult().replaceUsesWithIf(
          copy, [&](OpOperand &use) { return use.getOwner()->getBlock() == &fallback; });
    }
  }

  /// Folds the sum into the root's result.
  ir::KernelOp finish() {
    Draft draft(b, writer.partsOver(loops));
    ir::KernelOp kernel = draft.finish(castNumber(b, sumIn(draft), element));
    reduceLike(kernel, root);
    freeAtEnd(sum);
    return kernel;
  }

  void freeAtEnd(ir::KernelOp temporary) {
    OpBuilder end = OpBuilder::atBlockTerminator(root->getBlock());
    bufferization::DeallocTensorOp::create(end, root.getLoc(), temporary);
  }

  Builder b;
  ir::KernelOp root, sum;
  const Candidate &candidate;
  const Expansion &expansion;
  /// The root's type, and that of the first attempt.
  Type element, working;
  ProductWriter writer;
  ProductWriter::Loops loops;
};

} // namespace

void distributeSafely(ir::KernelOp root, const Candidate &candidate, double writtenCost,
                      const AlgebraOptions &options) {
  Distributor(root, candidate).run(writtenCost, options);
}

} // namespace tenuis
