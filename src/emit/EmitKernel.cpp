// What surrounds the loops for each way of assembling a result: its storage and the threads.

#include "emit/EmitKernel.h"

#include "dialect/SparseTensor.h"
#include "emit/LoopNest.h"
#include "emit/Partition.h"
#include "emit/RuntimeCalls.h"
#include "emit/ScalarBody.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

class KernelEmitter {
public:
  KernelEmitter(Builder &b, ir::KernelOp kernel, const Plan &plan)
      : b(b), kernel(kernel), plan(plan), operands(b, kernel, plan), type(kernel.getType()),
        shape(kernel.getShape()), start(kernel.getStart()) {}

  Value run() {
    switch (plan.assembly) {
    case Assembly::Dense:
      return dense();
    case Assembly::Pattern:
      return onPattern();
    case Assembly::Refill:
      return refilled();
    case Assembly::Counting:
      return counted();
    case Assembly::Collect:
      return collected();
    default:
      return inserted(type);
    }
  }

private:
  using MakeWriter = function_ref<std::unique_ptr<ResultWriter>(const Chunk &)>;

  void runLoops(const Partition &partition, MakeWriter makeWriter) {
    partition.run([&](Partition::EachChunk eachChunk) {
      LoopNest nest(b, kernel, plan, operands);
      eachChunk([&](const Chunk &chunk) { nest.emit(*makeWriter(chunk), chunk); });
      nest.release();
    });
  }

  Value dense() {
    Value result =
        kernel.getDestination() ? kernel.getDestination() : allocateDense(b, type, shape);
    writeInPlace(DenseView::of(b, result));
    return result;
  }

  Value onPattern() {
    Value result = kernel.getDestination();
    if (!result)
      result = createInRuntime(b, "tenuis_try_like", type, shape,
                               kernel.getInputs()[*plan.model->patternOperand]);
    writeInPlace({b.make<sparse::ValuesOp>(result)});
    return result;
  }

  void writeInPlace(const DenseView &target) {
    bool isPrivate = plan.threading == Threading::Private;
    if (start && (!plan.storesAll || isPrivate))
      fillBuffer(b, target.buffer, start);
    if (isPrivate)
      return writePrivately(target);
    if (plan.splitsRows && plan.accumulateFrom == 1)
      return writeWithCarries(target);
    runLoops(Partition(b, plan, operands), [&](const Chunk &) {
      return inPlaceWriter(b, plan, target, plan.storesOnce ? start : nullptr);
    });
  }

  void writeWithCarries(const DenseView &target) {
    Partition partition(b, plan, operands);
    Value elements = allocateBuffer(b, type.getElementType(), partition.chunks());
    Value places = allocateBuffer(b, b.getIndexType(), partition.chunks(), /*zeroed=*/true);
    runLoops(partition, [&](const Chunk &chunk) {
      Carry carry{b.select(chunk.number > 0, chunk.coordinates->begin, b.index(-1)),
                  subBuffer(b, elements, chunk.number, b.index(1)),
                  subBuffer(b, places, chunk.number, b.index(1)), neutralOf(b, kernel)};
      return inPlaceWriter(b, plan, target, plan.storesOnce ? start : nullptr, carry);
    });
    // A row may span many chunks, so what rounding leaves out of one carry joins the next.
    Variable rest(b, neutralOf(b, kernel)), last(b, b.index(-1));
    b.forRange(b.index(0), partition.chunks(), [&](Val chunk) {
      Val position = b.load(places, chunk) - 1;
      b.ifThen(position >= 0, [&] {
        Value element = b.load(target.buffer, position), carry = b.load(elements, chunk);
        if (!plan.model->roundedSumBits)
          return b.store(emitCombine(b, kernel, element, carry), target.buffer, position);
        carry = b.select(position.equals(*last), emitCombine(b, kernel, carry, *rest), carry);
        SplitSum split = addWithRest(b, element, carry);
        b.store(split.sum, target.buffer, position);
        rest.set(split.rest);
        last.set(position);
      });
    });
    freeBuffer(b, elements);
    freeBuffer(b, places);
  }

  /// The first chunk writes the result itself. The copies are combined pairwise by the numbers of
  /// their chunks, so the bits do not depend on which thread ran which.
  void writePrivately(const DenseView &target) {
    Val size = b.sizeOf(target.buffer);
    Partition partition(b, plan, operands, type.getRank() == 0 ? Val() : size);
    Value copies = allocateBuffer(b, type.getElementType(), (partition.chunks() - 1) * size);
    auto copyOf = [&](Val chunk) { return subBuffer(b, copies, (chunk - 1) * size, size); };
    runLoops(partition, [&](const Chunk &chunk) {
      DenseView own = target;
      own.buffer = b.guarded(
          chunk.number > 0,
          [&] {
            Value copy = copyOf(chunk.number);
            fillBuffer(b, copy, neutralOf(b, kernel));
            return copy;
          },
          target.buffer);
      return inPlaceWriter(b, plan, own, nullptr);
    });

    auto combineCopies = [&](Span elements) {
      Variable gap(b, b.index(1));
      b.whileLoop([&] { return *gap < partition.chunks(); },
                  [&] {
                    Val pairs = (partition.chunks() + *gap - 1) / (*gap * 2);
                    b.forRange(b.index(0), pairs, [&](Val pair) {
                      Val chunk = pair * *gap * 2;
                      Value own = b.select(chunk > 0, copyOf(chunk), target.buffer);
                      combineInto(own, copyOf(chunk + *gap), elements);
                    });
                    gap.set(*gap * 2);
                  });
    };
    if (type.getRank() == 0) {
      combineCopies({b.index(0), size});
    } else {
      Val workers = partition.workers();
      b.parallel(workers, [&](Val worker) {
        combineCopies({size * worker / workers, size * (worker + 1) / workers});
      });
    }
    freeBuffer(b, copies);
  }

  void combineInto(Value buffer, Value other, Span elements) {
    b.forRange(elements.begin, elements.end, [&](Val position) {
      b.store(emitCombine(b, kernel, b.load(buffer, position), b.load(other, position)), buffer,
              position);
    });
  }

  Value refilled() {
    Value result = createInRuntime(b, "tenuis_try_like_output", type, shape, {});
    LevelReader matrix(b, result);
    Partition(b, plan, operands).run([&](Partition::EachChunk eachChunk) {
      LoopNest nest(b, kernel, plan, operands);
      Value table =
          allocateBuffer(b, b.getIntegerType(matrix.encoding().positionWidth == 32 ? 32 : 64),
                         matrix.size(Level(1)), /*zeroed=*/true);
      eachChunk([&](const Chunk &chunk) {
        Span rows = chunk.coordinates.value_or(Span{b.index(0), matrix.size(Level(0))});
        Span entries = matrix.children(Level(1), rows);
        b.forRange(entries.begin, entries.end,
                   [&](Val position) { b.store(start, matrix.values(), position); });
        nest.emit(*refillWriter(b, plan, matrix, table, start), chunk);
      });
      freeBuffer(b, table);
      nest.release();
    });
    return result;
  }

  Value counted() {
    Val rows = operands.extent(plan.loops[1].variable);
    Partition partition(b, plan, operands, rows);
    Value counts = allocateBuffer(b, b.getIndexType(), rows * partition.chunks(), /*zeroed=*/true);
    auto pass = [&](const LevelReader *matrix) {
      runLoops(partition, [&](const Chunk &chunk) {
        return countingWriter(b, plan, subBuffer(b, counts, chunk.number * rows, rows), matrix,
                              start);
      });
    };
    pass(nullptr);
    Value result =
        createInRuntime(b, "tenuis_try_from_counts", type, shape, {counts, partition.chunks()});
    LevelReader matrix(b, result);
    pass(&matrix);
    freeBuffer(b, counts);
    return result;
  }

  Value collected() {
    const TensorUse &result = plan.model->result;
    Encoding list = Encoding::entryList(type.getRank());
    if (result.encoding.map.isPermutation())
      list.map = result.encoding.map;
    if (result.sizesAreBounds && *llvm::max_element(result.sizes) <= 0x1p31)
      list.coordinateWidth = 32;
    Value entries =
        inserted(type.cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), list)));
    if (plan.combinesWhole)
      entries = combineDuplicates(entries);
    return createInRuntime(b, "tenuis_try_assemble", type, shape, entries, /*gives=*/true);
  }

  /// Sorts a list of entries, and replaces it by one with a single entry for each point.
  Value combineDuplicates(Value list) {
    callRuntime(b, "tenuis_try_sort_in_place", list);
    LevelReader sorted(b, list);
    const DimLevelMap &map = sorted.encoding().map;
    Val count = b.sizeOf(sorted.values());
    Variable tensor(b, emptySparse(b, cast<RankedTensorType>(list.getType()), shape, count));
    Variable next(b, b.index(0));
    b.whileLoop([&] { return *next < count; },
                [&] {
                  SmallVector<Value> point(map.dimensionRank());
                  for (Level level : map.levels())
                    point[map[level].dimension] = sorted.coordinateAt(level, *next);
                  auto isAtPoint = [&] {
                    Val same = b.boolean(true);
                    for (Level level : map.levels())
                      same = same &
                             sorted.coordinateAt(level, *next).equals(point[map[level].dimension]);
                    return same;
                  };
                  Accumulator element(b, kernel, b.load(sorted.values(), *next), plan.plainTerms);
                  next.set(*next + 1);
                  b.whileLoop([&] { return b.guarded(*next < count, isAtPoint, b.boolean(false)); },
                              [&] {
                                element.combine(b.load(sorted.values(), *next));
                                element.count(b.index(1));
                                next.set(*next + 1);
                              });
                  tensor.set(b.make<tensor::InsertOp>(element.result(), *tensor, point));
                });
    b.make<bufferization::DeallocTensorOp>(list);
    return b.make<sparse::LoadOp>(*tensor, /*hasInserts=*/true);
  }

  /// The first level's coordinate where the outermost loop's variable has this value.
  Val firstLevelCoordinate(Val variable) {
    Point point = operands.origin();
    point.variables[plan.loops.front().variable] = variable;
    return point.evaluate(b, plan.model->result.levelSubscripts.front().expr);
  }

  /// A piece with a dense first level spans only its chunk, and counts from the chunk's start.
  std::pair<Value, Val> emptyPiece(RankedTensorType whole, std::optional<Span> chunk,
                                   Value expected) {
    Encoding encoding = sparse::encodingOf(whole).getFormat();
    if (!chunk || !encoding[Level(0)].isFull())
      return {emptySparse(b, whole, shape, expected), b.index(0)};
    const LevelExpr &top = encoding.map[Level(0)];
    Val first = firstLevelCoordinate(chunk->begin);
    SmallVector<Value> sizes = shape;
    sizes[top.dimension] = (firstLevelCoordinate(chunk->end) - first) * top.block;
    SmallVector<int64_t> known(whole.getShape());
    known[top.dimension] = ShapedType::kDynamic;
    return {emptySparse(b, whole.clone(known), sizes, expected), first};
  }

  /// Builds a tensor along an insertion chain, or with threads one chain for each chunk.
  Value inserted(RankedTensorType built) {
    Partition partition(b, plan, operands);
    Value result, join, yield;
    Val expected;
    if (plan.threading == Threading::Pieces) {
      constexpr double greatestGuess = 4;
      yield = staticWord(b);
      Value guess = b.constant(
          b.getF64FloatAttr(std::min(plan.resultEntriesPerUnit, greatestGuess)), b.getF64Type());
      Val total = callRuntime(b, "tenuis_rt_expected_entries", {yield, partition.units(), guess},
                              b.getIndexType());
      join = callRuntime(b, "tenuis_try_start_join",
                         {descriptorOf(b, built), onStack(b, shape), partition.chunks(), total},
                         pointerType(b));
      expected = (total / partition.chunks() * 2).min(total);
    }
    partition.run([&](Partition::EachChunk eachChunk) {
      LoopNest nest(b, kernel, plan, operands);
      std::optional<Workspace> workspace = expandWorkspace(built, join != nullptr);
      eachChunk([&](const Chunk &chunk) {
        auto [empty, first] = emptyPiece(built, chunk.coordinates, expected);
        Variable tensor(b, empty);
        Chain chain{tensor, first};
        nest.emit(*(workspace ? workspaceWriter(b, plan, chain, *workspace, start)
                              : appendWriter(b, plan, chain, start)),
                  chunk);
        result = b.make<sparse::LoadOp>(*tensor, /*hasInserts=*/true);
        if (plan.combinesPieces)
          result = combineDuplicates(result);
        if (join)
          giveToRuntime(b, "tenuis_try_add_piece", {join, chunk.number, result});
      });
      nest.release();
    });
    if (!join)
      return result;
    return b.make<ir::OpenOp>(
        built,
        callRuntime(b, "tenuis_try_end_join", {join, yield, partition.units()}, pointerType(b)),
        /*takes=*/true);
  }

  /// A thread's workspace outlives its pieces, so it is expanded from a tensor of its own.
  std::optional<Workspace> expandWorkspace(RankedTensorType built, bool inPieces) {
    if (plan.assembly != Assembly::Workspace)
      return std::nullopt;
    std::optional<Span> noRows;
    if (inPieces)
      noRows = {b.index(0), b.index(0)};
    Value model = emptyPiece(built, noRows, {}).first;
    auto flat = [](Type element) { return MemRefType::get(ShapedType::kDynamic, element); };
    auto expanded = b.make<sparse::ExpandOp>(flat(built.getElementType()), flat(b.getI1Type()),
                                             flat(b.getIndexType()), b.getIndexType(), model);
    b.make<bufferization::DeallocTensorOp>(model);
    return Workspace{expanded.getValues(), expanded.getFilled(), expanded.getAdded()};
  }

  Builder &b;
  ir::KernelOp kernel;
  const Plan &plan;
  Operands operands;
  RankedTensorType type;
  SmallVector<Value> shape;
  Value start;
};

} // namespace

void emitKernel(ir::KernelOp kernel, const Plan &plan) {
  Builder b(kernel);
  kernel.replaceAllUsesWith(KernelEmitter(b, kernel, plan).run());
  kernel.erase();
}

} // namespace tenuis
