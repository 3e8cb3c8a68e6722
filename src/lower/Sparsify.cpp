// Turns linalg ops and conversions on sparse tensors into kernels, and kernels into loops.
//
// Ensures: no kernel is left, nor any linalg op with a sparse operand. The loops read tensors
// through their buffers and build them along insertion chains.

#include "algebra/Algebra.h"
#include "algebra/Flattening.h"
#include "algebra/Nests.h"
#include "dialect/SparseTensor.h"
#include "emit/EmitNest.h"
#include "emit/RuntimeFunction.h"
#include "lower/CopyBeforeUpdate.h"
#include "lower/Stages.h"
#include "lower/ToKernel.h"
#include "plan/Estimates.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

void lowerNest(const Plan &plan, const CompileOptions &options);
void passOnEstimate(const ResultPlan &result);

void lowerConversion(sparse::ConvertOp convert, const CompileOptions &options,
                     const CopyEstimates &estimates = {}) {
  CompileOptions quiet = options;
  quiet.explanation = nullptr;
  quiet.plan.rank = 0;
  quiet.plan.refillsOutput = false;
  if (ir::KernelOp copy = conversionToKernel(convert, estimates)) {
    Plan plan = planKernel(copy, quiet.plan);
    passOnEstimate(plan.results.front());
    lowerNest(plan, quiet);
  }
}

/// Gives the kernels the converted operands that their plan reads, which live from `first` to
/// `last`.
void convertOperands(const Plan &plan, Operation *first, Operation *last,
                     const CompileOptions &options) {
  OpBuilder b(first);
  llvm::MapVector<std::pair<Value, Type>, std::pair<sparse::ConvertOp, CopyEstimates>> conversions;
  for (const Input &input : plan.model->inputs) {
    const OperandPlan &operand = plan.operands[input.operand];
    if (!operand.isConverted)
      continue;
    Type type =
        cast<RankedTensorType>(input.tensor().getType())
            .cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), operand.use.encoding));
    auto &[convert, estimates] = conversions[{input.tensor(), type}];
    if (!convert) {
      b.setInsertionPoint(first);
      convert = sparse::ConvertOp::create(b, first->getLoc(), type, input.tensor());
      estimates = CopyEstimates::of(operand.use);
      b.setInsertionPointAfter(last);
      bufferization::DeallocTensorOp::create(b, first->getLoc(), convert);
    }
    for (OpOperand *use : input.uses)
      use->set(convert);
  }
  for (auto &[convert, estimates] : llvm::make_second_range(conversions))
    lowerConversion(convert, options, estimates);
}

/// Tells the kernels that read the result how many entries to expect.
void passOnEstimate(const ResultPlan &result) {
  ir::KernelOp kernel = result.kernel->op;
  for (Operation *user : kernel->getUsers()) {
    auto reader = dyn_cast<ir::KernelOp>(user);
    if (!reader)
      continue;
    SmallVector<int64_t> entries(reader.getEntries());
    for (auto [input, count] : llvm::zip_equal(reader.getInputs(), entries))
      if (input == kernel)
        count = asCount(result.entries);
    reader.setEntries(entries);
  }
}

void report(const Plan &plan, const CompileOptions &options) {
  noteFeatures(plan);
  if (options.explanation)
    *options.explanation += explain(plan);
}

void lowerSweep(ir::SweepOp sweep, const CompileOptions &options) {
  std::vector<Plan> plans;
  for (auto kernel : sweep.getSteps().getOps<ir::KernelOp>()) {
    report(plans.emplace_back(planKernel(kernel, options.plan)), options);
    convertOperands(plans.back(), sweep, sweep, options);
  }
  emitSweep(sweep, plans);
}

void lowerNest(const Plan &plan, const CompileOptions &options) {
  report(plan, options);
  if (plan.onlyConverts()) {
    ir::KernelOp kernel = plan.model->kernels.front().op;
    OpBuilder b(kernel);
    auto convert =
        sparse::ConvertOp::create(b, kernel.getLoc(), kernel.getType(), kernel.getInputs()[0]);
    replaceOp(kernel, convert.getResult());
    return lowerConversion(convert, options, CopyEstimates::of(plan.operands[0].use));
  }
  convertOperands(plan, plan.model->kernels.front().op, plan.model->kernels.back().op, options);
  emitNest(plan);
}

bool isResultOfCall(Operation *op) {
  return op->hasOneUse() && isa<ir::CallOp>(*op->user_begin()) &&
         cast<ir::CallOp>(*op->user_begin()).getCallee() == RUNTIME(tenuis_try_keep).name;
}

LogicalResult simplifyEachBlock(ModuleOp module, const CompileOptions &options) {
  llvm::SetVector<Block *> blocks;
  module.walk([&](ir::KernelOp kernel) { blocks.insert(kernel->getBlock()); });
  for (Block *block : blocks) {
    try {
      widenHalfSums(*block);
      if (options.plan.search && !isa<ir::SweepOp>(block->getParentOp()))
        simplifyKernels(*block, {options.reassociate, options.distribute, options.plan});
      for (ir::PinOp pin : llvm::make_early_inc_range(block->getOps<ir::PinOp>()))
        pin.erase();
    } catch (const Error &error) {
      return block->getParentOp()->emitError(error.what());
    }
  }
  return success();
}

} // namespace

LogicalResult sparsify(ModuleOp module, const CompileOptions &options) {
  auto isSparseLinalg = [](Operation *op) {
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    return structured && (touchesSparse(op) || isTemporaryOfSparseOps(structured));
  };
  auto toKernel = [&](Operation *op) { linalgToKernel(cast<linalg::LinalgOp>(op), options); };
  unsigned kernels = 0;
  // Kernels that have joined an earlier one's nest are gone when their turn comes.
  DenseSet<Operation *> joined;
  auto toLoops = [&](Operation *op) {
    if (joined.contains(op) || isa<ir::SweepOp>(op->getParentOp()))
      return;
    CompileOptions own = options;
    own.plan.rank = kernels++ == options.plan.rankedKernel ? options.plan.rank : 0;
    own.plan.refillsOutput &= isResultOfCall(op);
    if (auto sweep = dyn_cast<ir::SweepOp>(op))
      return lowerSweep(sweep, own);
    auto kernel = dyn_cast<ir::KernelOp>(op);
    if (!kernel)
      return lowerConversion(cast<sparse::ConvertOp>(op), options);
    Plan plan = gatherNest(kernel, own.plan);
    for (const KernelModel &member : plan.model->kernels)
      joined.insert(member.op);
    if (const std::optional<Selection> &selection = plan.model->selection)
      joined.insert(selection->epilogue);
    llvm::for_each(plan.results, passOnEstimate);
    std::optional<Plan> flat = flattened(plan, own.plan);
    lowerNest(flat ? *flat : plan, own);
  };
  if (failed(rewriteEach(module, isSparseLinalg, toKernel)))
    return failure();
  copyBeforeUpdates(module);
  if (failed(simplifyEachBlock(module, options)) ||
      failed(rewriteEach(module, isOneOf<ir::KernelOp, ir::SweepOp, sparse::ConvertOp>, toLoops)))
    return failure();
  module.walk([](ir::OpenOp op) { op.getLikeMutable().clear(); });
  return success();
}

} // namespace tenuis
