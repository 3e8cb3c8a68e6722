// A dense product can be taken in tiles only while a strip of it stays in the cache. So one with a
// longer sum, such as the Gram matrix of a tall matrix, is taken a block of that sum at a time.

#include "algebra/Draft.h"
#include "algebra/Prices.h"
#include "algebra/Rules.h"
#include "emit/ScalarBody.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

/// The terms in a block; 0 unless the kernel is such a product.
int64_t blockLength(ir::KernelOp kernel, ArrayRef<unsigned> reduced) {
  NestModel model(Member::leading(kernel));
  const KernelModel &own = model.kernels.front();
  auto isPlainArray = [](const TensorUse &use) {
    return !use.isEncoded && llvm::none_of(use.subscripts, std::mem_fn(&Subscript::gatheredBy));
  };
  if (reduced.size() != 1 || !own.canRegroup || own.result.isEncoded ||
      own.result.subscripts.size() < 2 || !model.visited.isEverywhere() ||
      !llvm::all_of(model.operands, isPlainArray))
    return 0;
  double terms = Estimates(kernel).size(reduced.front()), entries = 0;
  for (const TensorUse &use : model.operands)
    entries += use.entries;
  // The blocks' results must not far outgrow the operands.
  for (double length : {thresholds.longestPackedStrip / 16, thresholds.longestPackedStrip / 2})
    if (terms > thresholds.longestPackedStrip &&
        terms / length * own.result.elements() <= 2 * entries)
      return static_cast<int64_t>(length);
  return 0;
}

} // namespace

bool splitLongProduct(ir::KernelOp kernel, const PlanOptions &options) {
  if (!options.vectorBits || !kernel.getResultMap().isProjectedPermutation() ||
      kernel.getCondition() || kernel.getExtents().size() + 1 >= maxLoopVariables)
    return false;
  SmallVector<unsigned> reduced =
      membersOf(allIndicesOf(kernel) & ~indicesOf(kernel.getResultMap()));
  int64_t length = blockLength(kernel, reduced);
  if (length < 1)
    return false;

  Builder b(kernel);
  KernelParts whole = KernelParts::of(kernel);
  unsigned step = reduced.front(), block = whole.indices.size();
  SmallVector<unsigned> kept = keptIndices(kernel), withBlock{block};
  withBlock.append(kept);
  Val blocks = b(whole.indices[step].extent) / length,
      inBlocks = (blocks * length).to(b.getI64Type());
  Value neutral = neutralOf(b, kernel);
  auto reduce = [&](Draft &draft, Value term, Value condition = {}) {
    draft.parts.start = neutral;
    ir::KernelOp made = draft.finish(term, condition);
    reduceLike(made, kernel);
    return made;
  };

  std::vector<KernelIndex> indices = whole.indices;
  indices.push_back(
      {indices[step].name + "_block", blocks, asCount(Estimates(kernel).size(step)) / length + 1});
  indices[step] = {indices[step].name, b.index(length), length};
  Draft each(b, indices, withBlock, whole.name + "_blocks");
  Source blocked = Source::of(kernel);
  blocked.indices[step] = b.getAffineDimExpr(block) * length + b.getAffineDimExpr(step);
  ir::KernelOp parts = reduce(each, each.copy(blocked, kernel.getTermValue()));

  Extract adding(b, parts, llvm::to_vector(llvm::concat<unsigned>(kept, MutableArrayRef(block))),
                 whole.name + "_sum", 1);
  SmallVector<unsigned> places{static_cast<unsigned>(kept.size())};
  llvm::append_range(places, llvm::seq<unsigned>(kept.size()));
  ir::KernelOp sum = reduce(adding.draft, adding.draft.read(parts, places));
  if (!keepIfCheaper({parts, sum}, plannedCost(kernel, options), options))
    return false;

  notePath(Path::SplitLongProduct);
  Draft tail(b, whole.indices, kept, whole.name + "_rest");
  Source source = Source::of(kernel);
  Value term = tail.copy(source, kernel.getTermValue());
  ir::KernelOp rest =
      reduce(tail, term, buildTest(b, tail.valueOf(b.getAffineDimExpr(step)) >= inBlocks));
  Epilogue last(b, kernel);
  Value first = last.read(sum, kept), second = last.read(rest, kept);
  ir::KernelOp joined = last.draft.finish(emitCombine(b, kernel, first, second));
  reduceLike(joined, kernel);
  replaceKernel(kernel, joined);
  return true;
}

} // namespace tenuis
