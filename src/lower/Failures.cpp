// Adds the error path, in LLVM's dialect. Nothing unwinds through generated code. A `tenuis_try_`
// function records a failure in the call's context, and each caller up the stack tests for one and
// returns.

#include "emit/RuntimeCalls.h"
#include "lower/Stages.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace tenuis {

using namespace mlir;

namespace {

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

  LLVM::LLVMFuncOp hasFailed = declareRuntime(module, RUNTIME(tenuis_rt_failed));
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
      LLVM::CallOp::create(b, op->getLoc(), declareRuntime(module, RUNTIME(tenuis_rt_enter)),
                           ValueRange());
  }
}

} // namespace tenuis
