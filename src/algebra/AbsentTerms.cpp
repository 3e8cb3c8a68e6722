// Terms of a reduction that are all one value need only their number: the absent ones, if that
// value is not neutral, and those along an index on which they do not depend.

#include "algebra/Background.h"
#include "algebra/Draft.h"
#include "algebra/Rules.h"
#include "emit/Numbers.h"
#include "emit/ScalarBody.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

namespace tenuis {

using namespace mlir;

namespace {

bool isProduct(Operation *op) { return isa<arith::MulFOp, arith::MulIOp, complex::MulOp>(op); }

/// The number of points in the reduced indices, which 64 bits may be too few for.
struct PointCount {
  Val wrapped;
  Value rough;
  Val isExact;

  PointCount(Builder &b, ArrayRef<KernelIndex> indices, ArrayRef<unsigned> kept)
      : wrapped(b.index(1)), rough(castNumber(b, wrapped, b.getF64Type())) {
    for (auto [number, index] : llvm::enumerate(indices)) {
      if (llvm::is_contained(kept, number))
        continue;
      wrapped = wrapped * index.extent;
      rough = multiplyNumbers(b, rough, castNumber(b, index.extent, b.getF64Type()));
    }
    Value limit = b.constant(b.getF64FloatAttr(0x1p62), b.getF64Type());
    isExact = b(b.make<arith::CmpFOp>(arith::CmpFPredicate::OLT, rough, limit));
  }
};

/// By squaring, which is exact where the repeated product is, as a real power is not.
Value powerOf(Builder &b, Value one, Value base, Val exponent) {
  Variable result(b, one), square(b, base), left(b, exponent);
  b.whileLoop([&] { return *left > 0; },
              [&] {
                result.set(
                    b.select((*left & 1) > 0, multiplyNumbers(b, *result, *square), *result));
                square.set(multiplyNumbers(b, *square, *square));
                left.set(*left / 2);
              });
  return *result;
}

/// What the terms at all but `present` of the points, each `term`, combine to.
Value combineAbsent(Builder &b, ir::KernelOp kernel, Value term, const PointCount &points,
                    Value present) {
  Operation *combining = combiningOp(kernel);
  Type type = term.getType();
  Value neutral = neutralOf(b, kernel), result = term;
  Val count = points.wrapped - present, isOdd = count & 1;
  if (isa<arith::XOrIOp>(combining))
    result = b.select(isOdd > 0, term, neutral);
  else if (isProduct(combining))
    result = powerOf(b, neutral, term, b.select(points.isExact, count, isOdd + (int64_t{1} << 62)));
  else if (isAddition(combining) && type.isIntOrIndex())
    result = b(term) * count.to(type);
  else if (isAddition(combining))
    result = multiplyNumbers(
        b, term,
        b.select(points.isExact, castNumber(b, count, type), castNumber(b, points.rough, type)));
  return b.select((count > 0) | ~points.isExact, result, neutral);
}

bool canCountTerms(ir::KernelOp kernel) {
  Operation *combining = combiningOp(kernel);
  return combining && hasReduction(kernel) && kernel.getResultMap().isProjectedPermutation() &&
         !updatesPattern(kernel) &&
         (kernel.getReassociate() || kernel.getType().getElementType().isIntOrIndex() ||
          !(isAddition(combining) || isProduct(combining)));
}

} // namespace

bool countRepeatedTerms(ir::KernelOp kernel) {
  if (!canCountTerms(kernel) || PresenceAnalysis(kernel).visited().isNowhere())
    return false;
  Value condition = kernel.getCondition();
  uint64_t used =
      indicesOf(kernel, kernel.getTermValue()) | (condition ? indicesOf(kernel, condition) : 0);
  uint64_t all = allIndicesOf(kernel);
  uint64_t kept = indicesOf(kernel.getResultMap());
  double repeats = 1;
  for (unsigned index : membersOf(all & ~used))
    repeats *= Estimates(kernel).size(index);
  bool hasPattern =
      isSparse(kernel.getType()) && !PresenceAnalysis(kernel).visited().isEverywhere();
  // A scalar could not tell whether it had any term.
  if (repeats <= std::max(1.0, thresholds.marginToDistribute) || (hasPattern && !(used & kept)))
    return false;

  notePath(Path::CountingRepeatedTerms);
  Builder b(kernel);
  KernelParts parts = KernelParts::of(kernel);
  auto own = llvm::filter_to_vector(keptIndices(kernel),
                                    [&](unsigned index) { return used >> index & 1; });
  SmallVector<unsigned> loops = own;
  llvm::append_range(loops, membersOf(used & ~kept));
  Extract once(b, kernel, loops, parts.name + "_once", loops.size() - own.size());
  once.draft.parts.start = neutralOf(b, kernel);
  ir::KernelOp inner = finishWithBodyOf(once.draft, once.source);
  if (hasPattern)
    chooseTemporaryFormat(inner, /*isExact=*/true);

  PointCount points(b, parts.indices, membersOf(used | kept));
  Epilogue last(b, kernel);
  last.draft.parts.note = "equal terms are counted, not visited";
  Value element = last.read(inner, own);
  Value isReached = hasPattern ? b.make<ir::StoredOp>(b.getI1Type(), element) : Value();
  if (all & ~used & ~kept)
    element = combineAbsent(b, kernel, element, points, b.index(0));
  ir::KernelOp whole = last.draft.finish(element, isReached);
  reduceLike(whole, kernel);
  replaceKernel(kernel, whole);
  return true;
}

bool countAbsentTerms(ir::KernelOp kernel) {
  if (!canCountTerms(kernel) || kernel.getCondition())
    return false;
  uint64_t reduced = ~indicesOf(kernel.getResultMap());
  Formula visited = PresenceAnalysis(kernel).visited();
  // The elements for which every term is visited: all, or those at the entries of a sparse v in
  // sum(j: f(A[i,j] + v[i])).
  Formula wholly = visited.evaluate(
      Formula::nowhere(), Formula::everywhere(),
      [&](unsigned input) {
        return indicesOf(kernel, kernel.getBody().getArgument(input)) & reduced
                   ? Formula::nowhere()
                   : Formula::stored(input);
      },
      [](Value) { return Formula::nowhere(); });
  if (wholly.isNowhere() || !visited.tests().empty())
    return false;
  Background form(kernel, kernel.getTermValue(),
                  [&](uint64_t indices) { return (indices & reduced) != 0; });
  Estimates estimates(kernel);
  if ((form.indices & reduced) || form.present.isNowhere() ||
      estimates.density(form.present) >
          thresholds.densestWorthCounting * estimates.density(wholly) ||
      !form.present.implies(visited) || !visited.implies(form.present | wholly))
    return false;
  bool hasPattern = isSparse(kernel.getType()) && !visited.isEverywhere();

  notePath(Path::CountingAbsentTerms);
  Builder b(kernel);
  KernelParts parts = KernelParts::of(kernel);
  SmallVector<unsigned> kept = keptIndices(kernel);
  auto reducePresent = [&](const std::string &name, Value start,
                           function_ref<Value(Draft &, Source &)> term) {
    Draft draft(b, parts.indices, kept, parts.name + name);
    draft.parts.start = start;
    Source source = Source::of(kernel);
    Value value = term(draft, source);
    return draft.finish(value, draft.holds(source, form.present));
  };
  Value neutral = neutralOf(b, kernel);
  ir::KernelOp values = reducePresent("_present", neutral, [&](Draft &draft, Source &source) {
    return draft.copy(source, kernel.getTermValue());
  });
  reduceLike(values, kernel);
  ir::KernelOp counts =
      reducePresent("_count", b.index(0), [&](Draft &, Source &) { return b.index(1); });
  addUpTerms(b, counts);
  if (hasPattern)
    for (ir::KernelOp temporary : {values, counts})
      chooseTemporaryFormat(temporary, /*isExact=*/true);

  form.computeFills(kernel);
  PointCount points(b, parts.indices, kept);
  Epilogue last(b, kernel);
  last.draft.parts.note = "absent terms are counted, not visited";
  Value absent = form.copy(last.draft, last.source);
  absent = combineAbsent(b, kernel, absent, points, last.read(counts, kept));
  Value element = last.read(values, kept), isReached;
  if (hasPattern)
    isReached =
        b(b.make<ir::StoredOp>(b.getI1Type(), element)) | last.draft.holds(last.source, wholly);
  if (!visited.isEverywhere())
    absent = b.select(last.draft.holds(last.source, wholly), absent, neutral);
  ir::KernelOp whole = last.draft.finish(emitCombine(b, kernel, element, absent), isReached);
  reduceLike(whole, kernel);
  replaceKernel(kernel, whole);
  return true;
}

} // namespace tenuis
