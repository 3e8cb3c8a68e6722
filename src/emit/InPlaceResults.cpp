// Results that have a place for every element: their buffers, and what keeps threads apart in them.

#include "dialect/SparseTensor.h"
#include "emit/EmitNest.h"
#include "emit/LoopNest.h"
#include "emit/RuntimeCalls.h"
#include "emit/ScalarBody.h"

namespace tenuis {

using namespace mlir;

namespace {

class InPlaceResult {
public:
  using Overlap = assembly::InPlace::Overlap;

  InPlaceResult(Builder &b, const Plan &plan, const ResultPlan &result)
      : b(b), plan(plan), result(result), inPlace(*result.as<assembly::InPlace>()),
        kernel(result.kernel->op), tensor(kernel.getDestination()) {
    if (!tensor)
      tensor = inPlace.patternOperand ? likeOperand(*inPlace.patternOperand)
                                      : allocateDense(b, kernel.getType(), kernel.getShape());
    target = inPlace.patternOperand ? DenseView{b.make<sparse::ValuesOp>(tensor)}
                                    : DenseView::of(b, tensor);
    if (inPlace.fillsFirst)
      fillBuffer(b, target.buffer, kernel.getStart());
  }

  /// The elements that each chunk needs for itself.
  Val sizeOfCopy() { return inPlace.overlap == Overlap::Copies ? size() : b.index(0); }

  void allocateForChunks(Val chunks) {
    Type element = kernel.getType().getElementType();
    if (inPlace.overlap == Overlap::Copies)
      aside = allocateBuffer(b, element, (chunks - 1) * size());
    if (inPlace.overlap == Overlap::Carries) {
      aside = allocateBuffer(b, element, chunks);
      places = allocateBuffer(b, b.getIndexType(), chunks, /*zeroed=*/true);
    }
  }

  std::unique_ptr<ResultWriter> writerFor(const Chunk &chunk) {
    if (inPlace.overlap == Overlap::Copies)
      return inPlaceWriter(b, plan, result, ownCopy(chunk.number), nullptr);
    std::optional<Carry> carry;
    if (inPlace.overlap == Overlap::Carries)
      carry = {b.select(chunk.number > 0, chunk.coordinates->begin, b.index(-1)),
               subBuffer(b, aside, chunk.number, b.index(1)),
               subBuffer(b, places, chunk.number, b.index(1)), neutralOf(b, kernel)};
    return inPlaceWriter(b, plan, result, target, result.storesOnce ? kernel.getStart() : Value(),
                         carry);
  }

  /// Combines the copies pairwise by the numbers of their chunks, so the bits do not depend on
  /// which thread ran which. One of `parts` equal parts of the elements is done.
  void combineCopies(Val chunks, Val part, Val parts) {
    Span elements{size() * part / parts, size() * (part + 1) / parts};
    Variable gap(b, b.index(1));
    b.whileLoop([&] { return *gap < chunks; },
                [&] {
                  b.forRange(b.index(0), (chunks + *gap - 1) / (*gap * 2), [&](Val pair) {
                    Val chunk = pair * *gap * 2;
                    combineInto(b.select(chunk > 0, copyOf(chunk), target.buffer),
                                copyOf(chunk + *gap), elements);
                  });
                  gap.set(*gap * 2);
                });
  }

  Value finish(Val chunks) {
    if (inPlace.overlap == Overlap::Carries)
      addCarries(chunks);
    for (Value buffer : {aside, places})
      if (buffer)
        freeBuffer(b, buffer);
    return tensor;
  }

  [[nodiscard]] bool hasCopies() const { return result.hasCopies(); }

private:
  Val size() { return b.sizeOf(target.buffer); }
  Value copyOf(Val chunk) { return subBuffer(b, aside, (chunk - 1) * size(), size()); }

  Value likeOperand(unsigned operand) {
    Value source = std::ranges::find(plan.model->inputs, operand, &Input::operand)->tensor();
    return likePattern(b, kernel.getType(), kernel.getShape(), source, inPlace.mayBeOutput);
  }

  /// The first chunk writes the result itself.
  DenseView ownCopy(Val chunk) {
    DenseView own = target;
    own.buffer = b.guarded(
        chunk > 0,
        [&] {
          Value copy = copyOf(chunk);
          fillBuffer(b, copy, neutralOf(b, kernel));
          return copy;
        },
        target.buffer);
    return own;
  }

  void combineInto(Value buffer, Value other, Span elements) {
    b.forRange(elements.begin, elements.end, [&](Val position) {
      b.store(emitCombine(b, kernel, b.load(buffer, position), b.load(other, position)), buffer,
              position);
    });
  }

  /// A row may span many chunks, so what rounding leaves out of one carry joins the next.
  void addCarries(Val chunks) {
    Variable rest(b, neutralOf(b, kernel)), last(b, b.index(-1));
    b.forRange(b.index(0), chunks, [&](Val chunk) {
      Val position = b.load(places, chunk) - 1;
      b.ifThen(position >= 0, [&] {
        Value element = b.load(target.buffer, position), carry = b.load(aside, chunk);
        if (!result.kernel->roundedSumBits)
          return b.store(emitCombine(b, kernel, element, carry), target.buffer, position);
        carry = b.select(position.equals(*last), emitCombine(b, kernel, carry, *rest), carry);
        SplitSum split = addWithRest(b, element, carry);
        b.store(split.sum, target.buffer, position);
        rest.set(split.rest);
        last.set(position);
      });
    });
  }

  Builder &b;
  const Plan &plan;
  const ResultPlan &result;
  const assembly::InPlace &inPlace;
  ir::KernelOp kernel;
  Value tensor;
  DenseView target;
  /// The chunks' copies or carries, and for carries the places that they belong to.
  Value aside, places;
};

} // namespace

SmallVector<Value> emitInPlace(Builder &b, const Plan &plan, const Operands &operands) {
  std::vector<std::optional<InPlaceResult>> results(plan.results.size());
  auto forEachStored = [&](function_ref<void(InPlaceResult &)> visit) {
    for (std::optional<InPlaceResult> &result : results)
      if (result)
        visit(*result);
  };
  for (auto [result, planned] : llvm::zip_equal(results, plan.results))
    if (planned.as<assembly::InPlace>())
      result.emplace(b, plan, planned);
  Val copied = b.index(0);
  forEachStored([&](InPlaceResult &result) { copied = copied + result.sizeOfCopy(); });
  Partition partition(b, plan, operands, copied);
  forEachStored([&](InPlaceResult &result) { result.allocateForChunks(partition.chunks()); });

  runLoops(b, plan, operands, partition, [&](const Chunk &chunk, unsigned number) {
    return results[number] ? results[number]->writerFor(chunk)
                           : passingWriter(b, plan.results[number]);
  });

  auto combineCopies = [&](Val part, Val parts) {
    forEachStored([&](InPlaceResult &result) {
      if (result.hasCopies())
        result.combineCopies(partition.chunks(), part, parts);
    });
  };
  if (plan.threads && !plan.threads->chunkCosts)
    b.parallel(partition.workers(),
               [&](Val worker) { combineCopies(worker, partition.workers()); });
  else
    combineCopies(b.index(0), b.index(1));
  return llvm::map_to_vector(results, [&](std::optional<InPlaceResult> &result) {
    return result ? result->finish(partition.chunks()) : Value();
  });
}

} // namespace tenuis
