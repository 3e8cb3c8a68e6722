// Turns linalg ops and conversions on sparse tensors into kernels, and kernels into loops.
//
// Ensures: no kernel is left, nor any linalg op with a sparse operand. The loops read tensors
// through their buffers and build them along insertion chains.

#include "algebra/Algebra.h"
#include "dialect/SparseTensor.h"
#include "emit/EmitKernel.h"
#include "lower/CopyBeforeUpdate.h"
#include "lower/Stages.h"
#include "lower/ToKernel.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

void lowerKernel(ir::KernelOp kernel, const CompileOptions &options);

void lowerConversion(sparse::ConvertOp convert, const CompileOptions &options,
                     const CopyEstimates &estimates = {}) {
  CompileOptions quiet = options;
  quiet.explanation = nullptr;
  quiet.plan.rank = 0;
  quiet.plan.refillsOutput = false;
  if (ir::KernelOp copy = conversionToKernel(convert, estimates))
    lowerKernel(copy, quiet);
}

/// Gives the kernel the converted operands that its plan reads, and frees them after it.
void convertOperands(ir::KernelOp kernel, const Plan &plan, const CompileOptions &options) {
  OpBuilder b(kernel);
  llvm::MapVector<std::pair<Value, Type>, std::pair<sparse::ConvertOp, CopyEstimates>> conversions;
  for (auto [input, operand] : llvm::zip_equal(kernel.getInputsMutable(), plan.operands)) {
    if (!operand.isConverted)
      continue;
    Type type =
        cast<RankedTensorType>(input.get().getType())
            .cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), operand.use.encoding));
    auto &[convert, estimates] = conversions[{input.get(), type}];
    if (!convert) {
      b.setInsertionPoint(kernel);
      convert = sparse::ConvertOp::create(b, kernel.getLoc(), type, input.get());
      estimates = CopyEstimates::of(operand.use);
      b.setInsertionPointAfter(kernel);
      bufferization::DeallocTensorOp::create(b, kernel.getLoc(), convert);
    }
    input.set(convert);
  }
  for (auto &[convert, estimates] : llvm::make_second_range(conversions))
    lowerConversion(convert, options, estimates);
}

/// Tells the kernels that read the result how many entries to expect.
void passOnEstimate(ir::KernelOp kernel, const Plan &plan) {
  for (Operation *user : kernel->getUsers()) {
    auto reader = dyn_cast<ir::KernelOp>(user);
    if (!reader)
      continue;
    SmallVector<int64_t> entries(reader.getEntries());
    for (auto [input, count] : llvm::zip_equal(reader.getInputs(), entries))
      if (input == kernel)
        count = static_cast<int64_t>(std::min(plan.resultEntries, 0x1p62));
    reader.setEntries(entries);
  }
}

/// Whether the result is just the one operand, once that is converted.
bool onlyConverts(ir::KernelOp kernel, const Plan &plan) {
  const KernelModel &model = *plan.model;
  if (plan.operands.size() != 1 || !plan.operands[0].isConverted || kernel.getDestination() ||
      kernel.combines() || kernel.getInputs()[0].getType() == kernel.getType() || model.filters ||
      model.hasSideEffects || kernel.getTermValue() != kernel.getBody().getArgument(0) ||
      model.visited != Formula::stored(0))
    return false;
  const TensorUse &source = plan.operands[0].use, &result = model.result;
  auto isSame = [](const Subscript &one, const Subscript &other) { return one.expr == other.expr; };
  return source.encoding.map == result.encoding.map &&
         source.encoding.levelTypes == result.encoding.levelTypes &&
         cast<ShapedType>(kernel.getInputs()[0].getType()).getShape() ==
             kernel.getType().getShape() &&
         source.subscripts.size() == plan.loops.size() &&
         llvm::equal(source.subscripts, result.subscripts, isSame) &&
         llvm::all_of(llvm::enumerate(plan.loops), [&](auto loop) {
           return source.levelSubscripts[loop.index()].is(loop.value().variable);
         });
}

void lowerKernel(ir::KernelOp kernel, const CompileOptions &options) {
  Plan plan = planKernel(kernel, options.plan);
  if (options.explanation)
    *options.explanation += explain(plan);
  passOnEstimate(kernel, plan);
  if (onlyConverts(kernel, plan)) {
    OpBuilder b(kernel);
    auto convert =
        sparse::ConvertOp::create(b, kernel.getLoc(), kernel.getType(), kernel.getInputs()[0]);
    replaceOp(kernel, convert.getResult());
    return lowerConversion(convert, options, CopyEstimates::of(plan.operands[0].use));
  }
  convertOperands(kernel, plan, options);
  emitKernel(kernel, plan);
}

bool isResultOfCall(Operation *op) {
  return op->hasOneUse() && isa<ir::CallOp>(*op->user_begin()) &&
         cast<ir::CallOp>(*op->user_begin()).getCallee() == "tenuis_try_keep";
}

LogicalResult simplifyEachBlock(ModuleOp module, const CompileOptions &options) {
  llvm::SetVector<Block *> blocks;
  module.walk([&](ir::KernelOp kernel) { blocks.insert(kernel->getBlock()); });
  for (Block *block : blocks) {
    try {
      widenHalfSums(*block);
      if (options.plan.search)
        simplifyKernels(*block, {options.reassociate, options.distribute});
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
  auto toLoops = [&](Operation *op) {
    CompileOptions own = options;
    own.plan.rank = kernels++ == options.plan.rankedKernel ? options.plan.rank : 0;
    own.plan.refillsOutput &= isResultOfCall(op);
    if (auto kernel = dyn_cast<ir::KernelOp>(op))
      lowerKernel(kernel, own);
    else
      lowerConversion(cast<sparse::ConvertOp>(op), options);
  };
  if (failed(rewriteEach(module, isSparseLinalg, toKernel)))
    return failure();
  copyBeforeUpdates(module);
  if (failed(simplifyEachBlock(module, options)))
    return failure();
  return rewriteEach(module, isOneOf<ir::KernelOp, sparse::ConvertOp>, toLoops);
}

} // namespace tenuis
