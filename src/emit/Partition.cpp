#include "emit/Partition.h"

#include "emit/RuntimeCalls.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenuis {

using namespace mlir;

Partition::Partition(Builder &b, const Plan &plan, const Operands &operands, Val chunkOverhead)
    : b(b), plan(plan), operands(operands), workers_(b.index(1)), chunks_(b.index(1)) {
  if (!plan.threads)
    return;
  extent = operands.extent(plan.loops.front().variable);
  units_ = unitsBefore(extent);
  const Threads &threads = *plan.threads;
  Val costPerUnit = b.constant(b.getF64FloatAttr(threads.costPerUnit), b.getF64Type());
  Val overhead = threads.chunkCosts ? b.index(0) : chunkOverhead;
  chunks_ = workers_ = callRuntime(b, RUNTIME(tenuis_rt_workers), units_, costPerUnit,
                                   overhead + threads.costPerWorker);
  if (!threads.chunkCosts)
    return;
  Val perChunk = b.select(workers_ > 1, b.index(threads.chunkCosts->shared),
                          b.index(threads.chunkCosts->alone));
  chunks_ = callRuntime(b, RUNTIME(tenuis_rt_chunks), units_, costPerUnit, perChunk, workers_);
}

Val Partition::unitsBefore(Val coordinate) const {
  Val sum = plan.threads->weighsCoordinates() ? coordinate : b.index(0);
  for (unsigned operand : plan.threads->operands())
    sum = sum + operands.reader(operand).entriesBefore(coordinate);
  return sum;
}

Chunk Partition::chunkOf(Val chunk) const {
  auto unitsAt = [&](Val boundary) {
    return units_ / chunks_ * boundary + units_ % chunks_ * boundary / chunks_;
  };
  // A loop of two rounds, so that the search is compiled once.
  Variable begin(b, b.index(0)), end(b, b.index(0));
  Variable boundary(b, chunk);
  b.whileLoop([&] { return *boundary <= chunk + 1; },
              [&] {
                Val target = unitsAt(*boundary) + int{plan.splitsRows()};
                auto search = [&]() -> Value {
                  if (plan.threads->operands().empty())
                    return target;
                  return b.partitionPoint(b.index(0), extent, [&](Val coordinate) {
                    return unitsBefore(coordinate) < target;
                  });
                };
                begin.set(*end);
                end.set(b.guarded((*boundary > 0) & (*boundary < chunks_), search,
                                  b.select(*boundary > 0, extent, b.index(0))));
                boundary.set(*boundary + 1);
              });
  if (!plan.splitsRows())
    return {chunk, Span{*begin, *end}};
  Val first = (*begin - 1).max(0);
  return {chunk, Span{first, *end}, Span{unitsAt(chunk) - first, unitsAt(chunk + 1) - (*end - 1)}};
}

void Partition::run(function_ref<void(EachChunk)> worker) const {
  if (!plan.threads)
    return worker([&](ChunkBody body) { body({b.index(0)}); });

  // Each worker starts with the chunk of its own number and then takes the next free one.
  Value nextFree = onStack(b, workers_.to(b.getI64Type()));
  b.parallel(workers_, [&](Val number) {
    worker([&](ChunkBody body) {
      Variable chunk(b, number);
      b.whileLoop([&] { return *chunk < chunks_; },
                  [&] {
                    body(chunkOf(*chunk));
                    auto take = [&]() -> Value {
                      Val one = b.constant(b.getI64IntegerAttr(1), b.getI64Type());
                      return b(b.make<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, one,
                                                           nextFree, ValueRange(b.index(0))))
                          .toIndex();
                    };
                    chunk.set(b.guarded(chunks_ > workers_, take, chunks_));
                  });
    });
  });
}

} // namespace tenuis
