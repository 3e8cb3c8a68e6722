#include "plan/KernelModel.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "format/Fail.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <bit>

namespace tenuis {

using namespace mlir;
using Part = LevelExpr::Part;

namespace {

// What is assumed of a program that gives no sizes.
constexpr double defaultSize = 2048, defaultEntriesPerRow = 16, mostDefaultEntries = 1 << 24;

RankedTensorType typeOf(ir::KernelOp kernel, unsigned tensor) {
  return tensor < kernel.getInputCount()
             ? cast<RankedTensorType>(kernel.getInputs()[tensor].getType())
             : kernel.getType();
}

/// The block size into which some tensor's format splits the index, or 1.
int64_t blockOf(ir::KernelOp kernel, unsigned index) {
  for (unsigned tensor = 0; tensor <= kernel.getInputCount(); ++tensor) {
    sparse::EncodingAttr encoding = sparse::encodingOf(typeOf(kernel, tensor));
    if (!encoding)
      continue;
    DimLevelMap map = encoding.getFormat().map;
    for (Level level : map.levels())
      if (map[level].part == Part::Offset &&
          kernel.getMap(tensor).getResult(map[level].dimension) ==
              getAffineDimExpr(index, kernel.getContext()))
        return map[level].block;
  }
  return 1;
}

void addVariables(KernelModel &model, ir::KernelOp kernel) {
  auto add = [&](LoopVariable variable) {
    model.variables.push_back(std::move(variable));
    return getAffineDimExpr(model.variables.size() - 1, kernel.getContext());
  };
  for (unsigned index = 0; index < kernel.getExtents().size(); ++index) {
    std::string name = cast<StringAttr>(kernel.getIndexNames()[index]).str();
    int64_t extent = getConstantIntValue(kernel.getExtents()[index]).value_or(dynamicSize);
    int64_t bound = extent != dynamicSize ? extent : kernel.getSizes()[index];
    double estimate = bound < 0 ? defaultSize : std::max(1.0, static_cast<double>(bound));
    bool reduces =
        !kernel.getResultMap().getResultPosition(getAffineDimExpr(index, kernel.getContext()));
    int64_t block = blockOf(kernel, index);
    if (block == 1) {
      model.indices.push_back(add({name, index, Part::Whole, 1, extent, estimate, reduces}));
      continue;
    }
    auto size = static_cast<double>(block);
    AffineExpr outer =
        add({concat(name, "/", block), index, Part::Block, block,
             extent == dynamicSize ? extent : extent / block, std::ceil(estimate / size), reduces});
    AffineExpr inner =
        add({concat(name, "%", block), index, Part::Offset, block, block, size, reduces});
    model.indices.push_back(outer * block + inner);
  }
  if (model.variables.size() > maxLoopVariables)
    refuse("the kernel has ", model.variables.size(), " loops; the limit is ", maxLoopVariables);
}

/// A bound on the magnitude of the expression.
double largestValue(const KernelModel &model, AffineExpr expr) {
  if (auto variable = dyn_cast<AffineDimExpr>(expr))
    return model.variables[variable.getPosition()].estimate - 1;
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return std::abs(static_cast<double>(constant.getValue()));
  auto binary = cast<AffineBinaryOpExpr>(expr);
  double left = largestValue(model, binary.getLHS()), right = largestValue(model, binary.getRHS());
  if (expr.getKind() == AffineExprKind::Add)
    return left + right;
  return expr.getKind() == AffineExprKind::Mul ? left * right : std::max(left, right);
}

AffineExpr levelSubscript(const KernelModel &model, const LevelExpr &level, AffineExpr subscript) {
  if (level.part == Part::Whole)
    return subscript;
  for (auto [position, variable] : llvm::enumerate(model.variables))
    if (variable.part == level.part && variable.block == level.block &&
        model.indices[variable.index] == subscript)
      return getAffineDimExpr(position, subscript.getContext());
  return level.part == Part::Block ? subscript.floorDiv(level.block) : subscript % level.block;
}

std::optional<unsigned> adjacentDimension(Value tensor, unsigned rank) {
  Value buffer = tensor ? bufferBehind(tensor) : nullptr;
  if (!buffer)
    return rank > 0 ? std::optional(rank - 1) : std::nullopt;
  SmallVector<int64_t> strides = cast<MemRefType>(buffer.getType()).getStridesAndOffset().first;
  for (unsigned dimension = rank; dimension-- > 0;)
    if (strides[dimension] == 1)
      return dimension;
  return std::nullopt;
}

TensorUse describeUse(const KernelModel &model, ir::KernelOp kernel, unsigned tensor) {
  bool isInput = tensor < kernel.getInputCount();
  RankedTensorType type = typeOf(kernel, tensor);
  sparse::EncodingAttr attribute = sparse::encodingOf(type);
  auto rank = static_cast<unsigned>(type.getRank());
  auto count = static_cast<unsigned>(model.variables.size());

  TensorUse use{.name = cast<StringAttr>(kernel.getTensorNames()[tensor]).str(),
                .isEncoded = attribute != nullptr,
                .encoding = attribute ? attribute.getFormat() : Encoding::dense(rank)};
  use.sizesAreBounds = type.hasStaticShape() || !llvm::is_contained(kernel.getSizes(), -1);
  double elements = 1, longest = 1;
  for (auto [subscript, size] : llvm::zip(kernel.getMap(tensor).getResults(), type.getShape())) {
    AffineExpr expr = subscript.replaceDims(model.indices);
    use.subscripts.emplace_back(expr, count);
    use.sizes.push_back(size == dynamicSize ? largestValue(model, expr) + 1
                                            : std::max(1.0, static_cast<double>(size)));
    elements *= use.sizes.back();
    longest = std::max(longest, use.sizes.back());
  }
  for (Level level : use.encoding.levels()) {
    const LevelExpr &expr = use.encoding.map[level];
    use.levelSubscripts.emplace_back(
        levelSubscript(model, expr, use.subscripts[expr.dimension].expr), count);
  }
  int64_t entries = isInput ? kernel.getEntries()[tensor] : -1;
  use.entries =
      entries >= 0
          ? std::max(1.0, static_cast<double>(entries))
          : std::min({std::ceil(elements / 4), longest * defaultEntriesPerRow, mostDefaultEntries});
  use.entries = use.encoding.isAllDense() ? elements : std::min(use.entries, elements);
  use.isWalkable = use.encoding.isCanonical() && use.encoding.batchRank() == 0 &&
                   !(attribute && attribute.isSlice());
  if (!attribute)
    use.adjacentDimension =
        adjacentDimension(isInput ? kernel.getInputs()[tensor] : kernel.getDestination(), rank);
  return use;
}

/// Whether the two have the same levels, which the same variables count through in full.
bool storeAlike(const TensorUse &first, const TensorUse &second) {
  auto isSameVariable = [](const Subscript &one, const Subscript &other) {
    return one.expr == other.expr && isa<AffineDimExpr>(one.expr);
  };
  uint64_t variables = 0;
  for (const Subscript &subscript : first.levelSubscripts)
    variables |= subscript.variables;
  Encoding relabelled = first.encoding;
  relabelled.map = second.encoding.map;
  return relabelled == second.encoding &&
         std::cmp_equal(std::popcount(variables), first.levelSubscripts.size()) &&
         llvm::equal(first.levelSubscripts, second.levelSubscripts, isSameVariable);
}

std::optional<unsigned> findPatternOperand(const KernelModel &model, ir::KernelOp kernel) {
  for (auto [input, use] : llvm::enumerate(model.operands)) {
    if (!model.result.isEncoded || !use.isEncoded)
      continue;
    if (kernel.getDestination() ? kernel.getInputs()[input] == kernel.getDestination() &&
                                      kernel.getMap(input) == kernel.getResultMap()
                                : use.isWalkable && storeAlike(use, model.result) &&
                                      !model.filters && model.visited == Formula::stored(input))
      return input;
  }
  return std::nullopt;
}

unsigned laneBitsOf(ir::KernelOp kernel) {
  // A vector of booleans is packed, but a buffer of them is not.
  auto isStorable = [](Type type) { return type.isIntOrIndexOrFloat() && !type.isInteger(1); };
  auto bitsOf = [](Type type) { return type.isIndex() ? 64 : type.getIntOrFloatBitWidth(); };
  Type element = kernel.getType().getElementType();
  if (!isStorable(element) || !llvm::all_of(kernel.getBody().getArgumentTypes(), isStorable))
    return 0;
  unsigned bits = bitsOf(element);
  for (Region *region : {&kernel.getTerm(), &kernel.getCombine()}) {
    for (Operation &op : region->getOps()) {
      if (isa<ir::YieldOp, ir::StoredOp, ir::IndexOp, arith::ConstantOp>(op))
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

Subscript::Subscript(AffineExpr expr, unsigned variableCount) : expr(expr) {
  for (unsigned variable = 0; variable < variableCount; ++variable) {
    if (!expr.isFunctionOfDim(variable))
      continue;
    variables |= uint64_t{1} << variable;
    AffineExpr rest = expr - getAffineDimExpr(variable, expr.getContext());
    if (!simplifyAffineExpr(rest, variableCount, 0).isFunctionOfDim(variable))
      unitVariables |= uint64_t{1} << variable;
  }
}

bool Subscript::is(unsigned variable) const {
  return expr == getAffineDimExpr(variable, expr.getContext());
}

Value bufferBehind(Value tensor) {
  auto wrapped = tensor.getDefiningOp<bufferization::ToTensorOp>();
  return wrapped ? Value(wrapped.getBuffer()) : nullptr;
}

KernelModel::KernelModel(ir::KernelOp kernel) {
  addVariables(*this, kernel);
  for (unsigned input = 0; input < kernel.getInputCount(); ++input)
    operands.push_back(describeUse(*this, kernel, input));
  result = describeUse(*this, kernel, kernel.getInputCount());

  note = kernel.getNote().value_or("");

  PresenceAnalysis presence(kernel);
  visited = hasNoPoints(kernel) ? Formula::nowhere() : presence.visited();
  for (Operation &op : kernel.getBody())
    if (auto found = presence.annihilationOf(&op); found && !visited.implies(found->where))
      annihilated[&op] = *found;
  filters = presence.filters();
  hasSideEffects = tenuis::hasSideEffects(kernel);

  Operation *combining = combiningOp(kernel);
  Type element = kernel.getType().getElementType();
  isOrdered = !combining;
  canRegroup = combining && (kernel.getReassociate() || element.isIntOrIndex());
  adds = combining && (element.isInteger(1) ? isa<arith::OrIOp>(combining) : isAddition(combining));
  if (Type part = realPartOf(element); adds && canRegroup && isa<FloatType>(part))
    roundedSumBits = part.getIntOrFloatBitWidth();
  canCollect = !hasReduction(kernel) || (combining && isSameConstant(constantOf(kernel.getStart()),
                                                                     neutralElement(combining)));
  if (element.isInteger(1) && isa_and_nonnull<arith::OrIOp, arith::AndIOp>(combining) &&
      !hasSideEffects)
    decidedBy = isa<arith::OrIOp>(combining);
  patternOperand = findPatternOperand(*this, kernel);
  updatesPattern = result.isEncoded && kernel.getDestination();
  if (updatesPattern && !patternOperand)
    refuse("a sparse destination must also be an input of the kernel, with the same subscripts");
  mayConvert = !kernel.getAsStored();
  laneBits = filters ? 0 : laneBitsOf(kernel);
  bodyOps = static_cast<unsigned>(kernel.getBody().getOperations().size());
  callsVectorMath =
      llvm::any_of(kernel.getBody(), [](Operation &op) { return !vectorFunctionOf(op).empty(); });
}

StringRef vectorFunctionOf(Operation &op) {
  static constexpr std::array<StringRef, 17> names{
      "acos", "acosh", "asin",  "asinh", "atan",  "atanh", "cos",  "cosh", "erf",
      "erfc", "exp",   "expm1", "log",   "log1p", "sin",   "sinh", "tanh"};
  StringRef name = op.getName().getStringRef();
  if (!name.consume_front("math.") || !llvm::is_contained(names, name))
    return {};
  Type element = getElementTypeOrSelf(op.getResult(0).getType());
  return element.isF32() || element.isF64() ? name : StringRef();
}

TensorUse KernelModel::converted(const TensorUse &use, Encoding encoding) {
  TensorUse result = use;
  result.encoding = std::move(encoding);
  result.isWalkable = true;
  result.levelSubscripts.clear();
  for (Level level : result.encoding.levels())
    result.levelSubscripts.push_back(use.subscripts[result.encoding.map[level].dimension]);
  return result;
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

} // namespace tenuis
