#include "algebra/Background.h"

#include "plan/Dependence.h"
#include "plan/Result.h"

namespace tenuis {

using namespace mlir;

Background::Background(ir::KernelOp kernel, Value value, function_ref<bool(uint64_t)> isWide)
    : value(value) {
  PresenceAnalysis presence(kernel);
  auto isNarrow = [&](Value part) { return !isWide(indicesOf(kernel, part)); };
  auto hasFill = [&](Value part) { return presence.of(part).fill != Presence::Fill::None; };
  // The entries of v make A[i,j] + v[i] present in whole rows, so only A is taken to be absent.
  auto isPartlyNarrow = [&](Value part) {
    Operation *op = part.getDefiningOp();
    auto isNarrowInput = [&](unsigned input) {
      return isNarrow(kernel.getBody().getArgument(input));
    };
    return op && !isa<ir::KeepOp>(op) &&
           presence.of(part).where.evaluate(false, true, isNarrowInput, isNarrow) &&
           llvm::all_of(op->getOperands(),
                        [&](Value own) { return hasFill(own) || isNarrow(own); });
  };
  llvm::SetVector<Value> pending;
  pending.insert(value);
  for (size_t next = 0; next < pending.size(); ++next) {
    Value part = pending[next];
    Operation *op = part.getDefiningOp();
    if (!isNarrow(part) && hasFill(part) && !isPartlyNarrow(part)) {
      present = present | presence.of(part).where;
      parts.emplace_back(part, nullptr);
    } else if (!isNarrow(part) && op && !isa<ir::IndexOp>(op)) {
      pending.insert_range(op->getOperands());
    } else {
      indices |= indicesOf(kernel, part);
    }
  }
}

void Background::computeFills(ir::KernelOp kernel) {
  for (auto &[part, fill] : parts)
    fill = fillOf(kernel, part);
}

Value Background::copy(Draft &draft, Source source) const {
  source.copies.clear();
  for (auto [part, fill] : parts)
    source.copies.map(part, fill);
  return draft.copy(source, value);
}

} // namespace tenuis
