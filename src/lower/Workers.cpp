// Turns each parallel region, in LLVM's dialect, into a function that the runtime's threads call.

#include "dialect/Tenuis.h"
#include "emit/RuntimeCalls.h"
#include "lower/Stages.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/Transforms/RegionUtils.h"

namespace tenuis {

using namespace mlir;

namespace {

void outline(ModuleOp module, ir::ParallelOp op, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  Type pointer = LLVM::LLVMPointerType::get(b.getContext()), word = b.getI64Type();
  auto parent = op->getParentOfType<LLVM::LLVMFuncOp>();
  auto worker = LLVM::LLVMFuncOp::create(
      b, (parent.getName() + "_worker").str(),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()), {word, pointer}),
      LLVM::Linkage::Internal);
  symbols.insert(worker, parent->getIterator());
  for (StringRef promise : {"llvm.noalias", "llvm.readonly"})
    worker.setArgAttr(1, promise, b.getUnitAttr());

  SetVector<Value> outer;
  getUsedValuesDefinedAbove(op.getBody(), outer);
  Region &body = worker.getBody();
  body.takeBody(op.getBody());
  Value environment = body.front().addArgument(pointer, b.getLoc());
  b.setInsertionPointToStart(&body.front());
  SmallVector<Value> captured;
  for (Value value : outer) {
    if (isa_and_nonnull<LLVM::ConstantOp, LLVM::ZeroOp, LLVM::PoisonOp, LLVM::AddressOfOp>(
            value.getDefiningOp()))
      replaceAllUsesInRegionWith(value, b.clone(*value.getDefiningOp())->getResult(0), body);
    else
      captured.push_back(value);
  }
  auto layout = LLVM::LLVMStructType::getLiteral(b.getContext(),
                                                 llvm::to_vector(ValueRange(captured).getTypes()));
  auto slot = [&](Value base, size_t number) {
    return LLVM::GEPOp::create(b, pointer, layout, base,
                               ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(number)});
  };
  for (auto [number, value] : llvm::enumerate(captured))
    replaceAllUsesInRegionWith(
        value, LLVM::LoadOp::create(b, value.getType(), slot(environment, number)), body);
  body.walk([&](ir::YieldOp end) {
    b.setInsertionPoint(end);
    LLVM::ReturnOp::create(b, ValueRange());
    end.erase();
  });

  b.setInsertionPointToStart(&parent.front());
  Value packed = LLVM::AllocaOp::create(b, pointer, layout, LLVM::ConstantOp::create(b, word, 1));
  b.setInsertionPoint(op);
  for (auto [number, value] : llvm::enumerate(captured))
    LLVM::StoreOp::create(b, value, slot(packed, number));
  LLVM::CallOp::create(b, declareRuntime(module, RUNTIME(tenuis_try_parallel)),
                       ValueRange{op.getWorkers(), LLVM::AddressOfOp::create(b, worker), packed});
  op.erase();
}

} // namespace

void outlineWorkers(ModuleOp module) {
  SmallVector<ir::ParallelOp> regions;
  module.walk([&](ir::ParallelOp op) { regions.push_back(op); });
  SymbolTable symbols(module);
  for (ir::ParallelOp op : regions)
    outline(module, op, symbols);
}

} // namespace tenuis
