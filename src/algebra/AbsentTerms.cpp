// A reduction whose absent terms are all one value, though not a neutral one, needs only their
// number.

#include "algebra/Algebra.h"
#include "algebra/Draft.h"
#include "emit/Numbers.h"
#include "emit/ScalarBody.h"
#include "plan/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "plan/Slices.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

namespace tenuis {

using namespace mlir;

namespace {

/// The term where its sparse parts are absent, if it then depends on no reduced index.
class AbsentForm {
public:
  explicit AbsentForm(ir::KernelOp kernel)
      : kernel(kernel), presence(kernel), kept(indicesOf(kernel.getResultMap())) {}

  bool find(Value value) {
    if (!(indicesOf(kernel, value) & ~kept) || !seen.insert(value).second)
      return true;
    Presence found = presence.of(value);
    if (found.fill != Presence::Fill::None) {
      present = present | found.where;
      filled.push_back(value);
      return true;
    }
    Operation *op = value.getDefiningOp();
    return op && !isa<ir::IndexOp>(op) &&
           llvm::all_of(op->getOperands(), [&](Value operand) { return find(operand); });
  }

  Formula present = Formula::nowhere();
  /// The values that take their fills.
  SmallVector<Value> filled;

private:
  ir::KernelOp kernel;
  PresenceAnalysis presence;
  uint64_t kept;
  DenseSet<Value> seen;
};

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

/// What the absent terms, each `term`, combine to.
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

} // namespace

bool countAbsentTerms(ir::KernelOp kernel) {
  Operation *combining = combiningOp(kernel);
  AffineMap map = kernel.getResultMap();
  if (!combining || kernel.getCondition() || !hasReduction(kernel) ||
      !map.isProjectedPermutation() || !PresenceAnalysis(kernel).visited().isEverywhere() ||
      (kernel.getDestination() && kernel.getType().getEncoding()))
    return false;
  Type element = kernel.getType().getElementType();
  bool isExact = element.isIntOrIndex() || !(isAddition(combining) || isProduct(combining));
  AbsentForm form(kernel);
  if (!(isExact || kernel.getReassociate()) || !form.find(kernel.getTermValue()) ||
      form.present.isNowhere() ||
      Estimates(kernel).density(form.present) > thresholds.densestWorthCounting)
    return false;

  notePath(Path::CountingAbsentTerms);
  Builder b(kernel);
  KernelParts parts = KernelParts::of(kernel);
  SmallVector<unsigned> kept;
  for (unsigned dimension = 0; dimension < map.getNumResults(); ++dimension)
    kept.push_back(map.getDimPosition(dimension));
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

  // The last kernel loops over the result's indices alone.
  Source source = Source::of(kernel);
  for (Value value : form.filled)
    source.copies.map(value, fillOf(kernel, value));
  KernelParts last = parts;
  last.indices.clear();
  for (auto [dimension, index] : llvm::enumerate(kept)) {
    last.indices.push_back(parts.indices[index]);
    source.indices[index] = b.getAffineDimExpr(dimension);
  }
  last.map = b.getMultiDimIdentityMap(kept.size());
  last.note = "absent terms are counted, not visited";
  PointCount points(b, parts.indices, kept);
  auto all = llvm::to_vector(llvm::seq<unsigned>(kept.size()));
  Draft draft(b, last);
  Value absent = draft.copy(source, kernel.getTermValue());
  absent = combineAbsent(b, kernel, absent, points, draft.read(counts, all));
  ir::KernelOp whole = draft.finish(emitCombine(b, kernel, draft.read(values, all), absent));
  reduceLike(whole, kernel);
  replaceKernel(kernel, whole);
  return true;
}

} // namespace tenuis
