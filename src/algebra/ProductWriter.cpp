#include "algebra/ProductWriter.h"

#include "dialect/ElementTypes.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "plan/Dependence.h"
#include "plan/Folding.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tenuis {

using namespace mlir;

namespace {

Source sourceOf(const Factor &factor, const ProductWriter::Loops &loops) {
  return {factor.kernel, llvm::map_to_vector(factor.indices, [&](AffineExpr index) {
            return index.replaceDims(loops.places);
          })};
}

} // namespace

uint64_t indicesIn(ArrayRef<Factor> factors) {
  uint64_t indices = 0;
  for (const Factor &factor : factors)
    indices |= factor.shape.indices;
  return indices;
}

SmallVector<unsigned> ProductWriter::Loops::of(uint64_t wanted) const {
  return llvm::map_to_vector(membersOf(wanted), [&](unsigned index) {
    return cast<AffineDimExpr>(places[index]).getPosition();
  });
}

ProductWriter::ProductWriter(Builder &b, ir::KernelOp root, const Expansion &expansion,
                             Type element, std::string note)
    : b(b), root(root), whole(KernelParts::of(root)), expansion(expansion), element(element),
      note(std::move(note)), adds(isAddition(combiningOp(root))) {}

std::string ProductWriter::nextName() { return concat(whole.name, "_", ++temporaries); }

ProductWriter::Loops ProductWriter::loopsOver(uint64_t indices) const {
  Loops loops{.places =
                  SmallVector<AffineExpr>(expansion.indices.size(), b.getAffineConstantExpr(0))};
  for (unsigned index : membersOf(indices)) {
    loops.places[index] = b.getAffineDimExpr(loops.indices.size());
    loops.indices.push_back(expansion.indices[index]);
  }
  return loops;
}

KernelParts ProductWriter::partsOver(const Loops &loops) const {
  KernelParts parts = whole;
  parts.indices = loops.indices;
  parts.map = whole.map.replaceDimsAndSymbols(
      ArrayRef(loops.places).take_front(whole.indices.size()), {}, loops.indices.size(), 0);
  if (!note.empty())
    parts.note = note;
  return parts;
}

Value ProductWriter::times(Value left, Value right) {
  if (adds)
    return multiplyNumbers(b, left, right);
  Operation *copy = b.clone(*expansion.times);
  copy->setOperands({left, right});
  return copy->getResult(0);
}

Value ProductWriter::identity(Operation *op, int64_t ofNumbers, Type type) {
  if (adds)
    return ofNumbers ? castNumber(b, b.index(ofNumbers), type) : Value(b.zero(type));
  return b.constant(neutralElement(op), type);
}

void ProductWriter::reduce(ir::KernelOp kernel) {
  if (adds)
    addUpTerms(b, kernel);
  else
    reduceLike(kernel, root);
}

Val ProductWriter::areReached(Draft &draft, const Loops &loops, ArrayRef<Factor> factors) {
  Val all = b.boolean(true);
  for (const Factor &factor : factors)
    if (factor.termCounts)
      all = all & b.isNonzero(draft.read(factor.termCounts, loops.of(factor.countedIndices)));
  return all;
}

Value ProductWriter::valueOf(Draft &draft, const Loops &loops, const Factor &factor) {
  if (!factor.value)
    return draft.read(factor.kernel, loops.of(factor.shape.indices));
  Source source = sourceOf(factor, loops);
  if (!factor.background)
    return draft.copy(source, factor.value);
  Value background = factor.background->copy(draft, source);
  if (factor.isBackground)
    return background;
  // In a wider type the difference is exact.
  Value difference = subtractNumbers(b, castNumber(b, draft.copy(source, factor.value), element),
                                     castNumber(b, background, element));
  return b.make<ir::KeepOp>(element, draft.holds(source, factor.present), difference,
                            b.zero(element), /*follows=*/false);
}

Value ProductWriter::multiplyOut(Draft &draft, const Loops &loops, ArrayRef<Factor> factors,
                                 bool isAbsolute) {
  Type type = isAbsolute ? realPartOf(element) : element;
  Value product;
  for (bool divides : {false, true}) {
    for (const Factor &factor : factors) {
      if (factor.divides != divides || !factor.kernel)
        continue;
      Value value = valueOf(draft, loops, factor);
      value = castNumber(b, isAbsolute ? magnitudeOf(b, value) : value, type);
      if (divides)
        product = b.make<arith::DivFOp>(product ? product : identity(nullptr, 1, type), value);
      else
        product = product ? times(product, value) : value;
    }
  }
  return b.select(areReached(draft, loops, factors),
                  product ? product : identity(expansion.times, 1, type),
                  identity(combiningOp(root), 0, type));
}

/// A dense temporary holds zero where no term reached it, but there it must annihilate as its
/// absent factors would have. So its terms are counted, over the indices of those factors alone.
void ProductWriter::trackPresence(Factor &temporary, ArrayRef<Factor> taken) {
  uint64_t indices = 0;
  bool isTracked = false;
  for (const Factor &factor : taken) {
    indices |= factor.shape.mayBeAbsent ? factor.shape.indices : factor.countedIndices;
    isTracked |= factor.termCounts || (factor.shape.mayBeAbsent && !temporary.shape.mayBeAbsent);
  }
  if (!isTracked)
    return;
  notePath(Path::TrackedPresence);
  Loops loops = loopsOver(indices);
  temporary.countedIndices = indices & temporary.shape.indices;
  Draft draft(b, loops.indices, loops.of(temporary.countedIndices), nextName());
  draft.parts.start = b.index(0);
  draft.parts.note = "counts terms, so that an empty sum does not meet a zero divisor";
  Val isPresent = b.boolean(true);
  for (const Factor &factor : taken) {
    if (!factor.shape.mayBeAbsent)
      continue;
    if (Source source = sourceOf(factor, loops); factor.value) {
      isPresent = isPresent & draft.holds(source, factor.present);
    } else {
      Value stored = draft.read(factor.kernel, loops.of(factor.shape.indices));
      isPresent = isPresent & Value(b.make<ir::StoredOp>(b.getI1Type(), stored));
    }
  }
  temporary.termCounts = draft.finish(areReached(draft, loops, taken).toIndex(), isPresent);
  addUpTerms(b, temporary.termCounts);
  chooseTemporaryFormat(temporary.termCounts, /*isExact=*/false);
}

void ProductWriter::step(std::vector<Factor> &factors, const Contraction &contraction,
                         bool isAbsolute) {
  std::vector<Factor> taken;
  for (unsigned number : llvm::reverse(contraction.factors)) {
    taken.insert(taken.begin(), factors[number]);
    factors.erase(factors.begin() + number);
  }
  Loops loops = loopsOver(indicesIn(taken));
  Factor temporary{.shape = {indicesIn(taken) & ~contraction.summed, 1},
                   .mayBeInfinite = llvm::any_of(taken, std::mem_fn(&Factor::mayBeInfinite))};
  Draft draft(b, loops.indices, loops.of(temporary.shape.indices), nextName());
  Value term = multiplyOut(draft, loops, taken, isAbsolute);
  draft.parts.start = identity(combiningOp(root), 0, term.getType());
  draft.parts.note = note;
  temporary.kernel = draft.finish(term);
  reduce(temporary.kernel);
  chooseTemporaryFormat(temporary.kernel, /*isExact=*/isSparse(whole.type));
  hasSparseTemporary_ |= temporary.shape.mayBeAbsent = isSparse(temporary.kernel.getType());
  if (llvm::any_of(factors, std::mem_fn(&Factor::mayBeInfinite)))
    trackPresence(temporary, taken);
  factors.push_back(temporary);
}

std::vector<Factor> ProductWriter::contract(const Product &product, const Elimination &elimination,
                                            uint64_t absoluteFrom) {
  std::vector<Factor> factors = product.factors;
  uint64_t summed = 0;
  for (const Contraction &contraction : elimination.steps) {
    notePath(Path::ContractionOrder);
    summed |= contraction.summed;
    step(factors, contraction, (summed & absoluteFrom) != 0);
  }
  return factors;
}

std::vector<Factor> ProductWriter::contractFully(const Product &product,
                                                 const Elimination &elimination,
                                                 uint64_t absoluteFrom) {
  std::vector<Factor> factors = contract(product, elimination, absoluteFrom);
  uint64_t lacking = ~indicesOf(whole.map);
  if (uint64_t summed = indicesIn(factors) & lacking) {
    auto all = llvm::seq<unsigned>(factors.size());
    step(factors, {{all.begin(), all.end()}, summed},
         (indicesIn(product.factors) & lacking & absoluteFrom) != 0);
  }
  return factors;
}

} // namespace tenuis
