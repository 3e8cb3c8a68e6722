#include "engine/Backend.h"

#include "format/Fail.h"
#include "runtime/Interrupt.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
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
