#include "plan/Result.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "plan/Folding.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "plan/Dependence.h"

namespace tenuis {

using namespace mlir;

namespace {

/// A sparse input, with the subscript of each level's dimension.
struct SparseInput {
  unsigned number;
  Encoding encoding;
  SmallVector<AffineExpr> subscripts;

  /// The indices some of whose values have no entry.
  uint64_t restricted = 0;
};

std::vector<SparseInput> sparseInputs(ir::KernelOp kernel) {
  std::vector<SparseInput> inputs;
  for (auto [number, tensor] : llvm::enumerate(kernel.getInputs())) {
    if (!isSparse(tensor.getType()))
      continue;
    SparseInput &input =
        inputs.emplace_back(number, sparse::encodingOf(tensor.getType()).getFormat());
    uint64_t indices = 0;
    for (Level level : input.encoding.levels()) {
      input.subscripts.push_back(
          kernel.getMap(number).getResult(input.encoding.map[level].dimension));
      indices |= indicesOf(kernel, input.subscripts.back());
      if (!input.encoding[level].isFull())
        input.restricted = indices;
    }
  }
  return inputs;
}

/// The input's encoding with the result's dimensions, if both have the same indices, each once.
std::optional<Encoding> relabelled(ir::KernelOp kernel, const SparseInput &input) {
  AffineMap own = kernel.getMap(input.number), result = kernel.getResultMap();
  if (own.getNumResults() != result.getNumResults() || !own.isProjectedPermutation() ||
      !input.encoding.isCanonical() || input.encoding.batchRank() > 0)
    return std::nullopt;
  std::vector<LevelExpr> levels;
  for (Level level : input.encoding.levels()) {
    std::optional<unsigned> dimension = result.getResultPosition(input.subscripts[level]);
    if (!dimension)
      return std::nullopt;
    levels.push_back(input.encoding.map[level]);
    levels.back().dimension = Dimension(*dimension);
  }
  Encoding encoding = input.encoding;
  encoding.map = DimLevelMap(result.getNumResults(), std::move(levels));
  return encoding;
}

/// The encoding of the operand whose pattern the result has, or the one that all operands have.
std::optional<Encoding> inherited(ir::KernelOp kernel, ArrayRef<SparseInput> inputs,
                                  const Formula &visited) {
  for (const SparseInput &input : inputs) {
    std::optional<Encoding> encoding = relabelled(kernel, input);
    if (encoding && visited == Formula::stored(input.number)) {
      encoding->positionWidth = 8 * encoding->positionBytes();
      encoding->coordinateWidth = 8 * encoding->coordinateBytes();
      return encoding;
    }
  }
  std::optional<Encoding> common;
  for (const SparseInput &input : inputs) {
    std::optional<Encoding> encoding = relabelled(kernel, input);
    if (!encoding || !encoding->levelTypes.back().canAppend())
      return std::nullopt;
    encoding->positionWidth = encoding->coordinateWidth = 0;
    if (common && common != encoding)
      return std::nullopt;
    common = encoding;
  }
  return common;
}

Value constantAt(OpBuilder &b, Location at, Attribute value, Type type) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return complex::ConstantOp::create(b, at, type, parts);
  return arith::ConstantOp::create(b, at, cast<TypedAttr>(value));
}

} // namespace

Encoding chooseResultEncoding(ir::KernelOp kernel, bool isExact) {
  Formula visited = PresenceAnalysis(kernel).visited();
  std::vector<SparseInput> inputs = sparseInputs(kernel);
  ArrayRef<AffineExpr> indices = kernel.getResultMap().getResults();
  auto rank = static_cast<unsigned>(indices.size());
  if (rank == 0 || visited.isNowhere())
    return Encoding::dense(rank);

  // A dimension is sparse if no term is present without an operand that restricts its index.
  SmallVector<unsigned> order, denseDimensions;
  bool hasSparseVector = false;
  for (auto [dimension, index] : llvm::enumerate(indices)) {
    uint64_t bit = indicesOf(kernel, index);
    auto operandIsFree = [&](unsigned number) {
      return llvm::none_of(inputs, [&](const SparseInput &input) {
        return input.number == number && (input.restricted & bit);
      });
    };
    auto testIsFree = [&](Value test) { return !(indicesOf(kernel, test) & bit); };
    bool isFree = llvm::count(indices, index) == 1 &&
                  visited.evaluate(false, true, operandIsFree, testIsFree);
    (isFree ? denseDimensions : order).push_back(dimension);
  }
  for (const SparseInput &input : inputs)
    hasSparseVector |= input.encoding.dimensionRank() == 1;
  for (Value test : visited.tests())
    hasSparseVector |= std::has_single_bit(indicesOf(kernel, test));
  if (order.empty() && isExact && !visited.isEverywhere())
    return Encoding::compressed(DimLevelMap::identity(rank), /*denseTop=*/false);
  // One sparse dimension alone, as in a matrix times a vector, leaves most rows with an entry.
  if (order.empty() || (order.size() == 1 && !hasSparseVector && !isExact))
    return Encoding::dense(rank);
  if (std::optional<Encoding> encoding = inherited(kernel, inputs, visited))
    return *encoding;

  // The first level follows the first operand whose own first level has an index of the result.
  // It is dense only if an operand has shown that its size is affordable.
  bool denseTop = false;
  for (const SparseInput &input : inputs) {
    auto *top = llvm::find_if(order, [&](unsigned d) {
      return kernel.getMap(input.number).getNumSymbols()
                 ? indicesOf(kernel, indices[d]) == indicesOf(kernel, input.subscripts[0])
                 : indices[d] == input.subscripts[0];
    });
    if (top == order.end())
      continue;
    std::rotate(order.begin(), top, top + 1);
    denseTop = input.encoding[Level(0)].isFull();
    break;
  }
  for (auto [number, tensor] : llvm::enumerate(kernel.getInputs()))
    if (!isSparse(tensor.getType()) && kernel.getMap(number).getResultPosition(indices[order[0]]))
      denseTop = true;
  denseTop &= order.size() > 1;

  size_t sparseLevels = order.size();
  order.append(denseDimensions);
  Encoding encoding = Encoding::compressed(DimLevelMap::permutation(order), denseTop);
  std::fill(encoding.levelTypes.begin() + static_cast<ptrdiff_t>(sparseLevels),
            encoding.levelTypes.end(), LevelType());
  return encoding;
}

void setResultEncoding(ir::KernelOp kernel, Encoding encoding, bool hasWidePositions) {
  auto rank = static_cast<unsigned>(kernel.getType().getRank());
  if (encoding.isAllDense())
    return;
  // Generated code pads with zero, and only levels that it builds in order.
  bool isPadded =
      encoding.levelTypes.back().isFull() && !isZeroAttribute(constantOf(kernel.getStart()));
  if (isPadded || !llvm::all_of(encoding.levelTypes, [](LevelType type) {
        return type.canAppend() || !type.isPadded();
      }))
    encoding = Encoding::compressed(DimLevelMap::identity(rank), /*denseTop=*/false);

  Shape bounds;
  for (unsigned dimension = 0; dimension < rank; ++dimension) {
    int64_t bound = kernel.getSizes()[kernel.getResultMap().getDimPosition(dimension)];
    bounds.push_back(bound < 0 ? INT64_MAX : bound - 1);
  }
  encoding = encoding.withFittingWidths(bounds, hasWidePositions ? INT64_MAX : 0);
  kernel.getResult().setType(
      kernel.getType().cloneWithEncoding(sparse::EncodingAttr::get(kernel.getContext(), encoding)));
}

Value fillOf(ir::KernelOp kernel, Value wanted) {
  PresenceAnalysis presence(kernel);
  OpBuilder b(kernel);
  Location at = kernel.getLoc();
  IRMapping absent;
  std::function<Value(Value)> whereAbsent = [&](Value value) -> Value {
    if (value.getParentBlock() != &kernel.getBody() || absent.contains(value))
      return absent.lookupOrDefault(value);
    Presence found = presence.of(value);
    if (found.fill != Presence::Fill::Uniform) // A value without a fill cannot matter here.
      return constantAt(b, at, found.constant ? found.constant : zeroAttribute(value.getType()),
                        value.getType());
    if (auto element = dyn_cast<BlockArgument>(value))
      return kernel.getFills()[element.getArgNumber()];
    Operation *op = value.getDefiningOp();
    if (auto keep = dyn_cast<ir::KeepOp>(op))
      return keep.getFill();
    for (Value operand : op->getOperands())
      absent.map(operand, whereAbsent(operand));
    return b.clone(*op, absent)->getResult(0);
  };
  return whereAbsent(wanted);
}

void deriveFill(ir::KernelOp kernel) {
  PresenceAnalysis presence(kernel);
  Value term = kernel.getTermValue();
  kernel.getStartMutable().assign(fillOf(kernel, term));

  // That the start is the term's own fill shows in the IR only when both are constants.
  if (presence.of(term).fill == Presence::Fill::Uniform) {
    Operation *yield = kernel.getBody().getTerminator();
    OpBuilder b(yield);
    yield->insertOperands(1, buildCondition(b, kernel, presence.of(term).where));
  }
}

} // namespace tenuis
