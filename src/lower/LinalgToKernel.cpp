// Decides what a linalg op's output means when an operand is sparse, and builds the kernel.

#include "dialect/ElementTypes.h"
#include "dialect/KernelBuilder.h"
#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "lower/Semiring.h"
#include "lower/Stages.h"
#include "lower/ToKernel.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

bool isFresh(Value tensor) {
  auto allocation = tensor.getDefiningOp<bufferization::AllocTensorOp>();
  return tensor.getDefiningOp<tensor::EmptyOp>() || (allocation && !allocation.getCopy());
}

Value convertTo(Builder &b, Value tensor, Attribute encoding) {
  return b.make<sparse::ConvertOp>(
      cast<RankedTensorType>(tensor.getType()).cloneWithEncoding(encoding), tensor);
}

/// A body of the form `combine(output element, term)`.
struct Reduction {
  Operation *op = nullptr;
  Value term;

  static Reduction of(linalg::LinalgOp op, Value previous) {
    Operation *last = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
    if (!last || !previous.hasOneUse() || *previous.user_begin() != last || !last->hasOneUse())
      return {};
    unsigned side = previous.use_begin()->getOperandNumber();
    bool subtracts = isa<arith::SubFOp, arith::SubIOp, complex::SubOp>(last) && side == 0 &&
                     !previous.getType().isInteger(1);
    if (side > 1 || !(subtracts || isa<sparse::ReduceOp>(last) || neutralElement(last)))
      return {};
    return {last, last->getOperand(1 - side)};
  }
};

class Translation {
public:
  Translation(linalg::LinalgOp op, const CompileOptions &options)
      : b(op), op(op), options(options), output(op.getDpsInitOperand(0)), init(output->get()),
        type(cast<RankedTensorType>(init.getType())), previous(op.getMatchingBlockArgument(output)),
        isSparseResult(sparse::encodingOf(type)) {}

  /// False if the op reduces onto a sparse tensor that already has entries.
  bool run() {
    AffineMap map = op.getMatchingIndexingMap(output);
    bool isElementwise = map.isPermutation(), isTemporary = isTemporaryOfSparseOps(op);
    bool hasContents = isSparseResult && !isFresh(init);
    if (isElementwise && !isTemporary && (hasContents || !isSparseResult))
      readOutputInPlaceOfSameInputs(map);
    bool readsOldEntries = hasContents && !previous.use_empty() && isElementwise;
    if (!readsOldEntries)
      reduction = Reduction::of(op, previous);
    bool readsOutput = !previous.use_empty() && !isa_and_nonnull<sparse::ReduceOp>(reduction.op);
    bool isAllDense = hasContents && !isSparse(type);
    if (hasContents && readsOutput && !isElementwise && !isAllDense)
      return false;

    KernelParts parts{.name = "out", .type = type, .map = map, .shape = shapeOf(b, init)};
    addIndicesAndInputs(parts);
    if (readsOldEntries || isAllDense)
      parts.inputs.push_back({"old", init, b.zero(type.getElementType()), map});
    if (!readsOutput || isFresh(init) || (isSparseResult && !isAllDense))
      parts.start = b.zero(type.getElementType());
    if (isAllDense)
      parts.destination = init;
    if (isTemporary)
      parts.start = b.zero(type.getElementType());
    else if (!isSparseResult)
      parts.destination = b.make<ir::WritableOp>(type, init);
    kernel = createKernel(b, b.getLoc(), parts);
    buildBody(readsOldEntries, isSparseResult && isFresh(init) && isElementwise);
    if (hasContents && !isAllDense)
      updateInPlaceIfPatternIsKept(readsOldEntries);
    finish();
    return true;
  }

private:
  /// `ins(x) outs(x)` reads each element just before it is written, so it needs no copy.
  void readOutputInPlaceOfSameInputs(AffineMap map) {
    for (OpOperand *input : op.getDpsInputOperands())
      if (input->get() == init && op.getMatchingIndexingMap(input) == map)
        op.getMatchingBlockArgument(input).replaceAllUsesWith(previous);
  }

  bool isRead(OpOperand *input) {
    return isa<RankedTensorType>(input->get().getType()) && op.payloadUsesValueFromOperand(input);
  }

  /// The size of a dimension that the loop alone subscripts; a static one if there is any.
  Value extentOf(unsigned loop) {
    Value extent;
    for (OpOperand &operand : op->getOpOperands()) {
      std::optional<unsigned> dimension =
          op.getMatchingIndexingMap(&operand).getResultPosition(b.getAffineDimExpr(loop));
      if (dimension && (!extent || op.getShape(&operand)[*dimension] != ShapedType::kDynamic))
        extent = shapeOf(b, operand.get())[*dimension];
    }
    if (!extent)
      refuse("no operand gives the size of loop ", loop);
    return extent;
  }

  void addIndicesAndInputs(KernelParts &parts) {
    for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
      parts.indices.push_back({concat("d", loop), extentOf(loop)});
    for (OpOperand *input : op.getDpsInputOperands())
      if (isRead(input))
        parts.inputs.push_back({concat("in", input->getOperandNumber()), input->get(),
                                b.zero(getElementTypeOrSelf(input->get().getType())),
                                op.getMatchingIndexingMap(input)});
  }

  void buildBody(bool readsOldEntries, bool startsEmpty) {
    OpBuilder::InsertionGuard guard(b);
    Block &body = kernel.getBody();
    b.setInsertionPointToEnd(&body);
    SemiringCopier copier(b, kernel);
    unsigned next = 0;
    for (OpOperand *input : op.getDpsInputOperands())
      copier.map(op.getMatchingBlockArgument(input),
                 isRead(input) ? body.getArgument(next++) : input->get());
    if (startsEmpty && !isa_and_nonnull<sparse::ReduceOp>(reduction.op)) {
      copier.mapToMissing(previous);
      reduction = {};
    } else if (readsOldEntries) {
      copier.map(previous, body.getArgument(next));
    } else if (!reduction.op && !previous.use_empty()) {
      copier.map(previous, body.addArgument(previous.getType(), b.getLoc()));
    }
    for (Operation &scalar : op.getBlock()->without_terminator())
      if (&scalar != reduction.op)
        copier.copy(scalar);

    Value original = reduction.op ? reduction.term : op.getBlock()->getTerminator()->getOperand(0);
    SmallVector<Value> yielded{copier[original]};
    if (isa_and_nonnull<sparse::ReduceOp>(reduction.op))
      yielded.push_back(copier.isStored(original));
    else if (Value condition = copier.condition(original))
      yielded.push_back(condition);
    if (reduction.op)
      buildCombine(copier, yielded.front());
    b.make<ir::YieldOp>(yielded);
  }

  void buildCombine(SemiringCopier &copier, Value &term) {
    bool subtracts = isa<arith::SubFOp, arith::SubIOp, complex::SubOp>(reduction.op);
    if (subtracts)
      term = negateNumber(b, term);
    auto custom = dyn_cast<sparse::ReduceOp>(reduction.op);
    if (custom) {
      Value identity = copier[custom.getIdentity()];
      if (identity.getParentBlock() == &kernel.getBody())
        refuse("the identity of sparse_tensor.reduce must not depend on the loops");
      kernel.getStartMutable().assign(identity);
    }
    setCombine(b, kernel, [&](Value element, Value next) -> Value {
      if (subtracts)
        return addNumbers(b, element, next);
      SmallVector<Value> sides{element, next};
      if (reduction.op->getOperand(0) != previous)
        std::swap(sides[0], sides[1]);
      if (custom)
        return copier.inlineRegion(custom.getRegion(), sides);
      Operation *copy = b.clone(*reduction.op);
      copy->setOperands(sides);
      return copy->getResult(0);
    });
    for (Operation &scalar : kernel.getCombine().getOps())
      for (Value operand : scalar.getOperands())
        if (operand.getParentBlock() == &kernel.getBody())
          refuse("the region of sparse_tensor.reduce must not use values of the loop body");
    auto flags = dyn_cast<arith::ArithFastMathInterface>(reduction.op);
    kernel.setReassociate(options.reassociate ||
                          (flags && bitEnumContainsAll(flags.getFastMathFlagsAttr().getValue(),
                                                       arith::FastMathFlags::reassoc)));
  }

  /// A kernel whose only sparse operand is its output rewrites that tensor's values.
  void updateInPlaceIfPatternIsKept(bool readsOldEntries) {
    auto isEncoded = [](Value input) { return sparse::encodingOf(input.getType()) != nullptr; };
    if (!readsOldEntries || llvm::count_if(kernel.getInputs(), isEncoded) != 1)
      return;
    PresenceAnalysis presence(kernel);
    sparse::EncodingAttr encoding = sparse::encodingOf(type);
    if (presence.visited() == Formula::stored(kernel.getInputCount() - 1) && !presence.filters() &&
        !encoding.isSlice()) {
      kernel.getDestinationMutable().assign(init);
      kernel.getStartMutable().clear();
    }
  }

  /// The result takes the place of the empty tensor that it was computed into.
  void finish() {
    Value result = kernel;
    bool replacesEmpty = isSparseResult && isFresh(init);
    if (replacesEmpty && PresenceAnalysis(kernel).visited().isNowhere() &&
        init.getParentBlock() == op->getBlock()) {
      kernel.erase();
      return replaceOp(op, init);
    }
    replaceOp(op, result);
    if (!replacesEmpty)
      return;
    for (OpOperand &use : llvm::make_early_inc_range(init.getUses())) {
      Operation *user = use.getOwner();
      if (isa<bufferization::DeallocTensorOp>(user) && user->getBlock() == kernel->getBlock() &&
          kernel->isBeforeInBlock(user))
        use.set(result);
    }
  }

  Builder b;
  linalg::LinalgOp op;
  const CompileOptions &options;
  OpOperand *output;
  Value init;
  RankedTensorType type;
  Value previous;
  bool isSparseResult;
  Reduction reduction;
  ir::KernelOp kernel;
};

/// Always right, and for the rare ops that no kernel expresses: the sparse outputs are computed
/// densely, and with `inputsToo` the inputs are made dense as well.
void makeDense(linalg::LinalgOp op, bool inputsToo) {
  Builder b(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Attribute encoding = sparse::encodingOf(operand.get().getType());
    if (!encoding || (!inputsToo && op.isDpsInput(&operand)))
      continue;
    b.setInsertionPoint(op);
    operand.set(convertTo(b, operand.get(), nullptr));
    b.setInsertionPointAfter(op);
    Value temporary = operand.get();
    if (op.isDpsInit(&operand)) {
      temporary = op.getTiedOpResult(&operand);
      temporary.setType(operand.get().getType());
      Value compressed = convertTo(b, temporary, encoding);
      temporary.replaceAllUsesExcept(compressed, compressed.getDefiningOp());
    }
    b.make<bufferization::DeallocTensorOp>(temporary);
  }
}

} // namespace

bool isTemporaryOfSparseOps(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInits() != 1 || op->use_empty())
    return false;
  Value init = op.getDpsInits()[0];
  auto fill = init.getDefiningOp<linalg::FillOp>();
  SplatElementsAttr splat;
  bool startsFromNothing =
      matchPattern(init, m_Constant(&splat))
          ? isZeroAttribute(splat.getSplatValue<Attribute>())
          : init.hasOneUse() &&
                (isFresh(init) || (fill && isZeroAttribute(constantOf(fill.value())) &&
                                   isFresh(fill.output()) && fill.output().hasOneUse()));
  auto isSparseReader = [&](OpOperand &use) {
    auto reader = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return use.getOwner()->getBlock() == op->getBlock() &&
           (isa<bufferization::DeallocTensorOp>(use.getOwner()) ||
            (reader && reader.isDpsInput(&use) && reader.getNumDpsInits() == 1 &&
             touchesSparse(reader)));
  };
  return !sparse::encodingOf(init.getType()) && startsFromNothing &&
         llvm::any_of(op->getUsers(), llvm::IsaPred<linalg::LinalgOp>) &&
         llvm::all_of(op->getUses(), isSparseReader);
}

void linalgToKernel(linalg::LinalgOp op, const CompileOptions &options) {
  if (!op.hasPureTensorSemantics())
    refuse("a linalg op with a sparse operand must work on tensors alone");
  if (op.getNumDpsInits() != 1)
    return makeDense(op, /*inputsToo=*/true);
  if (Translation(op, options).run())
    return;
  makeDense(op, /*inputsToo=*/false);
  Translation(op, options).run();
}

} // namespace tenuis
