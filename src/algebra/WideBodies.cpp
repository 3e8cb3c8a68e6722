// One loop that merges very many operands takes long to compile, and does work for each of them at
// every step. So parts of such a body become kernels of their own. Nothing is regrouped.

#include "algebra/Draft.h"
#include "algebra/Rules.h"
#include "format/Fail.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "runtime/Networks.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

bool splitWideBody(ir::KernelOp kernel) {
  if (std::cmp_less_equal(kernel.getInputCount(), thresholds.mostMergedOperands) ||
      kernel.getCondition() || updatesPattern(kernel))
    return false;
  NestModel model(Member::leading(kernel));
  auto isEncoded = std::mem_fn(&TensorUse::isEncoded);
  if (llvm::count_if(model.operands, isEncoded) <= thresholds.mostMergedOperands)
    return false;
  double entries = 0;
  for (const TensorUse &use : llvm::make_filter_range(model.operands, isEncoded))
    entries += use.entries;

  Builder b(kernel);
  PresenceAnalysis presence(kernel);
  Estimates estimates(kernel);
  struct Part {
    ir::KernelOp kernel;
    SmallVector<unsigned> indices;
  };
  llvm::MapVector<Value, Part> parts;
  // For each value, the sparse inputs and the parts that it would merge.
  DenseMap<Value, llvm::SmallSetVector<Value, 4>> merged;
  auto readParts = [&](Draft &draft, Source &source, Value value) {
    for (Value own : merged[value])
      if (auto *found = parts.find(own); found != parts.end())
        source.copies.map(
            own, draft.read(found->second.kernel,
                            llvm::map_to_vector(found->second.indices, [&](unsigned index) {
                              return cast<AffineDimExpr>(source.indices[index]).getPosition();
                            })));
  };
  auto isWorthStoring = [&](Value value, ArrayRef<unsigned> indices) {
    Presence own = presence.of(value);
    double stored = estimates.density(own.where);
    for (unsigned index : indices)
      stored *= estimates.size(index);
    return own.fill == Presence::Fill::Constant && own.where.tests().empty() && !indices.empty() &&
           !value.getType().isIndex() && stored <= 2 * entries;
  };

  for (auto [input, element] : llvm::zip(kernel.getInputs(), kernel.getBody().getArguments()))
    if (isSparse(input.getType()))
      merged[element].insert(element);
  for (Operation &op : kernel.getBody().without_terminator()) {
    Value value = op.getResult(0);
    llvm::SmallSetVector<Value, 4> own;
    for (Value operand : op.getOperands())
      own.insert_range(merged[operand]);
    merged[value] = own;
    if (std::ssize(own) < std::min<int64_t>(keyTagBits, thresholds.mostMergedOperands) ||
        value == kernel.getTermValue())
      continue;
    SmallVector<unsigned> indices = membersOf(indicesOf(kernel, value));
    if (!isWorthStoring(value, indices))
      continue;
    Extract part(b, kernel, indices, concat(KernelParts::of(kernel).name, "_", parts.size() + 1));
    part.draft.parts.start = b.constant(presence.of(value).constant, value.getType());
    readParts(part.draft, part.source, value);
    ir::KernelOp made = part.draft.finish(part.draft.copy(part.source, value));
    chooseTemporaryFormat(made, /*isExact=*/true);
    parts[value] = {made, indices};
    merged[value].clear();
    merged[value].insert(value);
  }
  if (parts.empty())
    return false;
  notePath(Path::SplitWideBody);
  Draft draft(b, KernelParts::of(kernel));
  Source source = Source::of(kernel);
  readParts(draft, source, kernel.getTermValue());
  replaceKernel(kernel, finishLike(draft, source));
  return true;
}

} // namespace tenuis
