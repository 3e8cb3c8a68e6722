// Outlines parallel regions, and adds the error path. Both work on LLVM's dialect.

#include "dialect/Tenuis.h"
#include "emit/RuntimeFunction.h"
#include "lower/Stages.h"

#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/Transforms/RegionUtils.h"

namespace tenuis {

using namespace mlir;

namespace {

LLVM::LLVMFuncOp declare(ModuleOp module, const RuntimeSignature &function) {
  OpBuilder b(module.getContext());
  auto typeOf = [&](Passed passed) { return passedType(b.getContext(), passed); };
  Type result = typeOf(function.result);
  return *LLVM::lookupOrCreateFn(b, module, function.name,
                                 llvm::map_to_vector(function.parameters, typeOf),
                                 result ? result : LLVM::LLVMVoidType::get(b.getContext()));
}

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
  LLVM::CallOp::create(b, declare(module, RUNTIME(tenuis_try_parallel)),
                       ValueRange{op.getWorkers(), LLVM::AddressOfOp::create(b, worker), packed});
  op.erase();
}

/// The runtime uses huge pages, and reports exhaustion or a failed assertion to the caller.
void redirectLibraryCalls(ModuleOp module) {
  for (auto [library, ours] : {std::pair("malloc", RUNTIME(tenuis_try_malloc).name),
                               {"free", RUNTIME(tenuis_rt_free).name},
                               {"abort", RUNTIME(tenuis_try_abort).name}}) {
    auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(library);
    if (function && function.isExternal() && !module.lookupSymbol(ours))
      (void)SymbolTable(module).rename(function, ours);
  }
}

void returnIfFailed(LLVM::CallOp call, Block *&exit, LLVM::LLVMFuncOp hasFailed) {
  ImplicitLocOpBuilder b(call.getLoc(), call.getContext());
  auto function = call->getParentOfType<LLVM::LLVMFuncOp>();
  if (!exit) {
    exit = b.createBlock(&function.getBody(), function.end());
    SmallVector<Value> results;
    for (Type type : function.getResultTypes())
      results.push_back(LLVM::ZeroOp::create(b, type));
    LLVM::ReturnOp::create(b, results);
  }
  Block *before = call->getBlock(), *after = before->splitBlock(call->getNextNode());
  b.setInsertionPointToEnd(before);
  Value failed = LLVM::CallOp::create(b, hasFailed, ValueRange()).getResult();
  LLVM::CondBrOp::create(b, failed, exit, ValueRange(), after, ValueRange(),
                         std::pair<uint32_t, uint32_t>(1, 1 << 20));
}

} // namespace

void outlineWorkers(ModuleOp module) {
  SmallVector<ir::ParallelOp> regions;
  module.walk([&](ir::ParallelOp op) { regions.push_back(op); });
  SymbolTable symbols(module);
  for (ir::ParallelOp op : regions)
    outline(module, op, symbols);
}

/// Nothing unwinds through generated code. A `tenuis_try_` function records a failure in the call's
/// context, and each caller up the stack tests for one and returns.
void propagateFailures(ModuleOp module) {
  redirectLibraryCalls(module);
  llvm::StringMap<SmallVector<LLVM::CallOp>> callsOf;
  module.walk([&](LLVM::CallOp call) { callsOf[call.getCallee().value_or("")].push_back(call); });
  SetVector<StringRef> mayFail;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.getName().starts_with("tenuis_try_"))
      mayFail.insert(function.getName());
    if (function.getName() == RUNTIME(tenuis_try_reallocate).name ||
        function.getName().ends_with("_overflow"))
      function.setPassthroughAttr(OpBuilder(function).getStrArrayAttr({"cold"}));
  }
  if (mayFail.empty())
    return;

  LLVM::LLVMFuncOp hasFailed = declare(module, RUNTIME(tenuis_rt_failed));
  llvm::MapVector<Operation *, Block *> exits;
  for (size_t next = 0; next < mayFail.size(); ++next) {
    for (LLVM::CallOp call : callsOf.lookup(mayFail[next])) {
      auto caller = call->getParentOfType<LLVM::LLVMFuncOp>();
      returnIfFailed(call, exits[caller], hasFailed);
      mayFail.insert(caller.getName());
    }
  }
  // A host that sets up no context may call again after a failure.
  for (Operation *op : llvm::make_first_range(exits)) {
    auto function = cast<LLVM::LLVMFuncOp>(op);
    OpBuilder b = OpBuilder::atBlockBegin(&function.front());
    if (function.getLinkage() == LLVM::Linkage::External)
      LLVM::CallOp::create(b, op->getLoc(), declare(module, RUNTIME(tenuis_rt_enter)),
                           ValueRange());
  }
}

} // namespace tenuis
