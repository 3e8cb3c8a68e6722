#include "emit/Accumulator.h"

#include "emit/ScalarBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

#include <deque>

namespace tenuis {

using namespace mlir;

SplitSum addWithRest(Builder &b, Value total, Value term) {
  if (Type type = total.getType(); isa<ComplexType>(type)) {
    SplitSum real = addWithRest(b, b.make<complex::ReOp>(total), b.make<complex::ReOp>(term));
    SplitSum imaginary = addWithRest(b, b.make<complex::ImOp>(total), b.make<complex::ImOp>(term));
    return {b.make<complex::CreateOp>(type, real.sum, imaginary.sum),
            b.make<complex::CreateOp>(type, real.rest, imaginary.rest)};
  }
  Value sum = b.make<arith::AddFOp>(total, term);
  Value rest = b.make<arith::SubFOp>(term, b.make<arith::SubFOp>(sum, total));
  Value zeroIfFinite = b.make<arith::SubFOp>(sum, sum);
  Value isFinite = b.make<arith::CmpFOp>(arith::CmpFPredicate::ORD, zeroIfFinite, zeroIfFinite);
  return {sum, b.select(isFinite, rest, b.zero(rest.getType()))};
}

Accumulator::Accumulator(Builder &b, ir::KernelOp kernel, Value initial, int64_t plainTerms)
    : b(b), kernel(kernel), plainTerms(plainTerms), block(b, initial) {
  if (!plainTerms)
    return;
  total.emplace(b, b.broadcast(neutralOf(b, kernel), laneCount(initial)));
  termsLeft.emplace(b, b.index(plainTerms));
}

void Accumulator::combine(Value term, Value mask) {
  Value next = emitCombine(b, kernel, *block, term);
  block.set(mask ? b.select(mask, next, *block) : next);
}

void Accumulator::endBlock(Variable &sum) {
  SplitSum split = addWithRest(b, *sum, *block);
  sum.set(split.sum);
  block.set(split.rest);
}

void Accumulator::count(Val terms) {
  if (!total)
    return;
  termsLeft->set(**termsLeft - terms);
  b.ifThen(b.rarely(**termsLeft <= 0), [&] {
    endBlock(*total);
    termsLeft->set(b.index(plainTerms));
  });
}

void Accumulator::inBlocks(Builder &b, ArrayRef<Accumulator *> sums, Span span, int64_t length,
                           function_ref<void(Span)> addTerms) {
  std::deque<Variable> totals;
  for (Accumulator *sum : sums)
    totals.emplace_back(b, b.broadcast(neutralOf(b, sum->kernel), laneCount(**sum)));
  b.forRange(span.begin, span.end, length, [&](Val first) {
    addTerms({first, (first + length).min(span.end)});
    for (auto [sum, total] : llvm::zip_equal(sums, totals))
      sum->endBlock(total);
  });
  for (auto [sum, total] : llvm::zip_equal(sums, totals))
    sum->block.set(emitCombine(b, sum->kernel, *total, **sum));
}

Value Accumulator::result() const {
  return total ? emitCombine(b, kernel, **total, *block) : Value(*block);
}

} // namespace tenuis
