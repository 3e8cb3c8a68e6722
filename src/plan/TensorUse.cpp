#include "plan/TensorUse.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

#include <bit>
#include <numeric>

namespace tenuis {

using namespace mlir;

Subscript::Subscript(AffineExpr expr, unsigned variableCount, ArrayRef<uint64_t> ofInputs)
    : expr(expr) {
  for (auto [input, own] : llvm::enumerate(ofInputs))
    if (expr.isFunctionOfSymbol(input))
      variables = gatheredBy |= own;
  for (unsigned variable = 0; variable < variableCount; ++variable) {
    if (!expr.isFunctionOfDim(variable) || uses(variable))
      continue;
    variables |= uint64_t{1} << variable;
    AffineExpr rest = expr - getAffineDimExpr(variable, expr.getContext());
    if (!simplifyAffineExpr(rest, variableCount, ofInputs.size()).isFunctionOfDim(variable))
      unitVariables |= uint64_t{1} << variable;
  }
}

bool Subscript::is(unsigned variable) const {
  return expr == getAffineDimExpr(variable, expr.getContext());
}

TensorUse TensorUse::converted(Encoding target) const {
  TensorUse result = *this;
  result.encoding = std::move(target);
  result.isWalkable = true;
  result.hasUnsortedRows = false;
  result.levelSubscripts.clear();
  for (Level level : result.encoding.levels())
    result.levelSubscripts.push_back(subscripts[result.encoding.map[level].dimension]);
  return result;
}

TensorUse TensorUse::asIfSorted() const {
  TensorUse result = *this;
  LevelType &row = result.encoding.levelTypes.back();
  result.isWalkable = row.ordered = row.unique = true;
  return result;
}

uint64_t TensorUse::variables() const {
  uint64_t all = 0;
  for (const Subscript &subscript : subscripts)
    all |= subscript.variables;
  return all;
}

bool TensorUse::isAdjacent(unsigned variable) const {
  std::optional<unsigned> adjacent = adjacentDimension;
  if (isEncoded && encoding[encoding.lastLevel()].isFull())
    adjacent = encoding.lastLevel();
  auto hasIt = [&](const Subscript &subscript) { return subscript.uses(variable); };
  return adjacent && levelSubscripts[*adjacent].stepsWith(variable) &&
         llvm::count_if(levelSubscripts, hasIt) == 1;
}

double TensorUse::elements() const {
  return std::reduce(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

double TensorUse::levelSize(Level level) const {
  const LevelExpr &expr = encoding.map[level];
  auto block = static_cast<double>(expr.block);
  return expr.part == LevelExpr::Part::Offset ? block : std::ceil(sizes[expr.dimension] / block);
}

bool TensorUse::isCountedInFull() const {
  uint64_t counting = 0;
  for (const Subscript &subscript : levelSubscripts)
    counting |= llvm::isa<mlir::AffineDimExpr>(subscript.expr) ? subscript.variables : 0;
  return std::cmp_equal(std::popcount(counting), levelSubscripts.size());
}

bool TensorUse::hasLevelsOf(const TensorUse &other) const {
  Encoding relabelled = encoding;
  relabelled.map = other.encoding.map;
  return relabelled == other.encoding && levelSubscripts == other.levelSubscripts;
}

Value bufferBehind(Value tensor) {
  auto wrapped = tensor.getDefiningOp<bufferization::ToTensorOp>();
  return wrapped ? Value(wrapped.getBuffer()) : nullptr;
}

} // namespace tenuis
