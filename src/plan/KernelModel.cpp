#include "plan/KernelModel.h"

#include "dialect/ElementTypes.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <bit>

namespace tenuis {

using namespace mlir;

namespace {

unsigned laneBitsOf(ir::KernelOp kernel) {
  auto isStorable = [](Type type) { return type.isIntOrIndexOrFloat(); };
  auto bitsOf = [](Type type) { return type.isIndex() ? 64 : type.getIntOrFloatBitWidth(); };
  Type element = kernel.getType().getElementType();
  if (!isStorable(element) || !llvm::all_of(kernel.getBody().getArgumentTypes(), isStorable))
    return 0;
  // A boolean takes a byte of its buffer.
  unsigned bits = std::max(8U, bitsOf(element));
  for (Region *region : {&kernel.getTerm(), &kernel.getCombine()}) {
    for (Operation &op : region->getOps()) {
      if (isa<ir::YieldOp, ir::StoredOp, ir::IndexOp, ir::KeepOp, arith::ConstantOp>(op))
        continue;
      // Lanes past the end of a loop compute on made-up values, so no op may trap.
      if (!op.hasTrait<OpTrait::Vectorizable>() || !isPure(&op) || op.getNumResults() != 1)
        return 0;
      for (Type type : op.getOperandTypes()) {
        if (!type.isIntOrIndexOrFloat())
          return 0;
        bits = std::max(bits, bitsOf(type));
      }
    }
  }
  return bits > 64 ? 0 : std::bit_ceil(bits);
}

} // namespace

KernelModel::KernelModel(ir::KernelOp op, std::vector<Read> reads)
    : op(op), reads(std::move(reads)) {
  PresenceAnalysis presence(op);
  visited = hasNoPoints(op) ? Formula::nowhere() : overOperands(presence.visited());
  for (Operation &scalarOp : op.getBody()) {
    std::optional<Presence> found = presence.annihilationOf(&scalarOp);
    if (found)
      found->where = overOperands(found->where);
    if (found && !visited.withoutTests().implies(found->where))
      annihilated[&scalarOp] = *found;
  }
  filters = presence.filters();

  Operation *combining = combiningOp(op);
  Type element = op.getType().getElementType();
  isOrdered = !combining;
  canRegroup = combining && (op.getReassociate() || element.isIntOrIndex());
  adds = combining && (element.isInteger(1) ? isa<arith::OrIOp>(combining) : isAddition(combining));
  if (Type part = realPartOf(element); adds && canRegroup && isa<FloatType>(part))
    roundedSumBits = part.getIntOrFloatBitWidth();
  canCollect = !hasReduction(op) || op.getDistinct() ||
               (combining && isSameConstant(constantOf(op.getStart()), neutralElement(combining)));
  updatesPattern = tenuis::updatesPattern(op);
  laneBits = filters || decidingValue(op) ? 0 : laneBitsOf(op);
  bodyOps = static_cast<unsigned>(op.getBody().getOperations().size());
  callsVectorMath = llvm::any_of(
      op.getBody(), [](Operation &scalarOp) { return !vectorFunctionOf(scalarOp).empty(); });
}

Formula KernelModel::overOperands(const Formula &formula) const {
  auto stored = [&](unsigned input) {
    std::optional<unsigned> operand = reads[input].operand;
    return operand ? Formula::stored(*operand) : Formula::everywhere();
  };
  return formula.evaluate(Formula::nowhere(), Formula::everywhere(), stored, Formula::passes);
}

std::optional<std::vector<std::vector<unsigned>>> KernelModel::resultCounters() const {
  std::vector<std::vector<unsigned>> counters;
  uint64_t seen = 0;
  for (const Subscript &subscript : result.levelSubscripts) {
    counters.emplace_back();
    uint64_t fresh = subscript.variables & ~seen;
    if (fresh && !isa<AffineDimExpr>(subscript.expr) &&
        !llvm::is_contained(indices, subscript.expr))
      return std::nullopt;
    for (; fresh; fresh &= fresh - 1)
      counters.back().push_back(std::countr_zero(fresh));
    seen |= subscript.variables;
  }
  return counters;
}

std::optional<bool> decidingValue(ir::KernelOp kernel) {
  Operation *combining = combiningOp(kernel);
  if (!kernel.getType().getElementType().isInteger(1) ||
      !isa_and_nonnull<arith::OrIOp, arith::AndIOp>(combining) || hasSideEffects(kernel))
    return std::nullopt;
  return isa<arith::OrIOp>(combining);
}

StringRef vectorFunctionOf(Operation &op) {
  static constexpr std::array<StringRef, 22> names{
      "acos", "acosh", "asin",  "asinh", "atan",  "atan2", "atanh", "cos", "cosh", "erf", "erfc",
      "exp",  "exp2",  "expm1", "log",   "log1p", "log2",  "powf",  "sin", "sinh", "tan", "tanh"};
  StringRef name = op.getName().getStringRef();
  if (!name.consume_front("math.") || !llvm::is_contained(names, name))
    return {};
  Type element = getElementTypeOrSelf(op.getResult(0).getType());
  if (!element.isF32() && !element.isF64())
    return {};
  return name == "powf" ? "pow" : name;
}

} // namespace tenuis
