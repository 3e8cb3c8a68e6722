#include "engine/Backend.h"

#include "format/Fail.h"
#include "runtime/Interrupt.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/MergeFunctions.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"

namespace tenuis {

namespace {

void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  // The plan has chosen its own lanes and unrolling, and repeating that costs compile time.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  callbacks.registerShouldRunOptionalPassCallback(
      [](llvm::StringRef, const llvm::Any &) { return !isInterrupted(); });
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  // The parts of a long sum have equal workers.
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::MergeFunctionsPass());
      });
  // Short loops of a known length, as over a block, are still unrolled.
  builder.registerLoopOptimizerEndEPCallback(
      [](llvm::LoopPassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::LoopFullUnrollPass());
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

/// Zen 4 takes over a hundred cycles to pack lanes straight into memory. No CPU is much slower for
/// packing them in a register first.
void packInRegisters(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::masked_compressstore)
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *store = llvm::cast<llvm::CallInst>(user);
      llvm::Value *lanes = store->getArgOperand(0), *chosen = store->getArgOperand(2);
      auto *type = llvm::cast<llvm::FixedVectorType>(lanes->getType());
      unsigned width = type->getNumElements();
      // LLVM 22 gets this right only for a whole register of lanes with 32 bits or more.
      llvm::IRBuilder<> b(store);
      llvm::Type *wide = type->isIntOrIntVectorTy() && type->getScalarSizeInBits() < 32
                             ? type->getWithNewBitWidth(32)
                             : type;
      if (!llvm::is_contained({128U, 256U, 512U}, width * wide->getScalarSizeInBits()) ||
          wide->getScalarSizeInBits() < 32)
        continue;
      llvm::Value *packed =
          b.CreateIntrinsic(llvm::Intrinsic::experimental_vector_compress, {wide},
                            {b.CreateZExt(lanes, wide), chosen, llvm::PoisonValue::get(wide)});
      llvm::Value *count = b.CreateUnaryIntrinsic(
          llvm::Intrinsic::ctpop,
          b.CreateZExt(b.CreateBitCast(chosen, b.getIntNTy(width)), b.getInt32Ty()));
      llvm::Value *leading =
          b.CreateTrunc(b.CreateNot(b.CreateShl(b.getInt32(-1), count)), b.getIntNTy(width));
      b.CreateMaskedStore(b.CreateTrunc(packed, type), store->getArgOperand(1), llvm::Align(1),
                          b.CreateBitCast(leading, chosen->getType()));
      store->eraseFromParent();
    }
  }
}

} // namespace

void registerTranslations(mlir::DialectRegistry &registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
}

std::string generateCode(mlir::ModuleOp source, const Target &target, CodeForm form,
                         Amendment amend) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(source, context, "tenuis");
  if (!module)
    return {};
  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine();
  module->setDataLayout(machine->createDataLayout());
  module->setTargetTriple(machine->getTargetTriple());
  if (amend)
    amend(*module);
  for (llvm::Function &function : *module) {
    function.setDoesNotThrow();
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", target.cpu());
    function.addFnAttr("target-features", target.features());
    function.addFnAttr("prefer-vector-width", concat(target.planOptions().vectorBits));
  }
  optimize(*module, *machine);
  if (target.planOptions().vectorBits >= 512)
    packInRegisters(*module);
  stopIfInterrupted();

  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (form == CodeForm::Llvm)
    module->print(stream, nullptr);
  else if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                        form == CodeForm::Object
                                            ? llvm::CodeGenFileType::ObjectFile
                                            : llvm::CodeGenFileType::AssemblyFile))
    fail(Error::Kind::Internal, "LLVM cannot write code for this machine");
  passes.run(*module);
  return std::string(code);
}

} // namespace tenuis
