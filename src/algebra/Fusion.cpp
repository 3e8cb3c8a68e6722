// Computes a temporary with its reader's subscripts. An elementwise one moves into the reader's
// body, and of a reduction only the elements that the reader picks are computed.

#include "algebra/Draft.h"
#include "algebra/Rules.h"
#include "algebra/Temporaries.h"
#include "dialect/SparseTensor.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Folding.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Whether the kernel wants nothing of the input but its elements.
bool isOnlyRead(ir::KernelOp kernel, unsigned input) {
  return !isAskedIfStored(kernel.getBody().getArgument(input)) && !kernel.isGuarded(input) &&
         !isSubscript(kernel, input);
}

bool canFuse(ir::KernelOp producer, ir::KernelOp consumer, unsigned input) {
  if (!producer || hasReduction(producer) || producer.combines() || producer.getCondition() ||
      !canRunAt(producer, consumer) || !showsItsPresence(producer) ||
      !isOnlyRead(consumer, input) ||
      std::ssize(producer.getBody().getOperations()) +
              std::ssize(consumer.getBody().getOperations()) >
          thresholds.largestFusedBody)
    return false;
  // A sparse result must have the term's own fill, and not padding or a term stored everywhere.
  PresenceAnalysis presence(producer);
  if (isSparse(producer.getType()) &&
      !(isSameConstant(presence.of(producer.getTermValue()).constant,
                       constantOf(consumer.getFills()[input])) &&
        (!isSparse(consumer.getType()) || !hasPadding(producer.getType()))))
    return false;
  // Each element must not be computed many times over.
  if (!isPrivateTo(producer, consumer) ||
      llvm::count(consumer.getInputs(), producer.getResult()) != 1)
    return Estimates(consumer).terms() <= thresholds.densestMask * Estimates(producer).terms();
  return consumer.getMap(input).isPermutation() ||
         Estimates(consumer).terms() <= Estimates(producer).terms();
}

/// Whether the subscripts pick few elements of a reduction's result.
bool picksFew(ir::KernelOp producer, ir::KernelOp consumer, unsigned input) {
  if (!producer || consumer.getMap(input).isProjectedPermutation() || !hasReduction(producer) ||
      !canRunAt(producer, consumer) || !isOnlyRead(consumer, input) ||
      producer.getExtents().size() + consumer.getExtents().size() >= maxLoopVariables / 2)
    return false;
  uint64_t indices = indicesOf(consumer, consumer.getBody().getArgument(input));
  // Neither padding nor a scalar would keep the pattern.
  if (hasPadding(producer.getType()) || (!indices && sparse::encodingOf(producer.getType())))
    return false;
  Estimates reading(consumer), producing(producer);
  double share = 1;
  for (unsigned index : membersOf(indices))
    share *= reading.size(index);
  for (unsigned index : keptIndices(producer))
    share /= producing.size(index);
  return share <= thresholds.densestMask;
}

/// The producer's elements at the consumer's subscripts, as a temporary over their indices.
ir::KernelOp picked(Builder &b, ir::KernelOp consumer, unsigned input, ArrayRef<unsigned> indices) {
  auto producer = consumer.getInputs()[input].getDefiningOp<ir::KernelOp>();
  KernelParts whole = KernelParts::of(producer);
  Extract part(b, consumer, indices, whole.name);
  KernelParts &parts = part.draft.parts;
  for (auto [number, index] : llvm::enumerate(whole.indices))
    if (!llvm::is_contained(keptIndices(producer), number))
      parts.indices.push_back(index);
  parts.map = subscriptMap(parts.indices.size(), parts.map.getResults(), b.getContext());
  parts.start = whole.start;
  parts.note = "only the elements that are picked";
  Source inner = seenThrough(
      producer, part.draft.mapOf(part.source, consumer.getMap(input)).getResults(), indices.size());
  ir::KernelOp kernel = finishWithBodyOf(part.draft, inner);
  if (isSparse(producer.getType()))
    chooseTemporaryFormat(kernel, /*isExact=*/true);
  return kernel;
}

} // namespace

bool fuseProducer(ir::KernelOp consumer) {
  if (updatesPattern(consumer))
    return false;
  for (auto [input, tensor] : llvm::enumerate(consumer.getInputs())) {
    auto producer = tensor.getDefiningOp<ir::KernelOp>();

    if (!canFuse(producer, consumer, input))
      continue;
    Builder b(consumer);
    Draft draft(b, KernelParts::of(consumer));
    Source outer = Source::of(consumer);
    Source inner =
        seenThrough(producer, draft.mapOf(outer, consumer.getMap(input)).getResults(), 0);
    outer.copies.map(consumer.getBody().getArgument(input),
                     draft.copy(inner, producer.getTermValue()));
    // The fused term may hide where it is absent, as a fill that is known only at run time does.
    Formula before = PresenceAnalysis(consumer).visited();
    ir::KernelOp fused = finishLike(draft, outer);
    if (before.isEverywhere() != PresenceAnalysis(fused).visited().isEverywhere() &&
        (isSparse(consumer.getType()) || !before.isEverywhere())) {
      fused.erase();
      continue;
    }
    notePath(Path::Fusion);
    replaceKernel(consumer, fused);
    return true;
  }
  return false;
}

bool restrictProducer(ir::KernelOp consumer) {
  if (updatesPattern(consumer))
    return false;
  for (auto [input, tensor] : llvm::enumerate(consumer.getInputs())) {
    if (!picksFew(tensor.getDefiningOp<ir::KernelOp>(), consumer, input))
      continue;
    notePath(Path::Restriction);
    Builder b(consumer);
    Value element = consumer.getBody().getArgument(input);
    SmallVector<unsigned> indices = membersOf(indicesOf(consumer, element));
    ir::KernelOp few = picked(b, consumer, input, indices);
    Draft draft(b, KernelParts::of(consumer));
    Source source = Source::of(consumer);
    source.copies.map(element, draft.read(few, indices));
    replaceKernel(consumer, finishLike(draft, source));
    return true;
  }
  return false;
}

} // namespace tenuis
