#include "lower/Pipeline.h"

#include "dialect/Registry.h"
#include "lower/SparsifierOptions.h"
#include "lower/Stages.h"
#include "runtime/Interrupt.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace tenuis {

using namespace mlir;

namespace {

using Report = function_ref<LogicalResult(const Twine &)>;

struct StageInfo {
  StringLiteral name, summary;
  Stage *run;
};

// The stages, in the order in which they run.

/// Comes first so that no later stage meets a format or an element type that cannot be stored.
constexpr StageInfo checking{"sparse-check-support",
                             "Refuse the encodings and element types that cannot be stored",
                             checkSupport};
/// Runs before any core pass, since those mishandle an encoding that is not MLIR's own. It adds
/// conversions of the operands that a plan cannot read as they are.
constexpr StageInfo sparsification{
    "sparsification", "Plan each linalg op, kernel and conversion, and emit its loops", sparsify};
/// Takes the conversions that a kernel cannot do, so it follows sparsification.
constexpr StageInfo toForeach{"lower-sparse-ops-to-foreach",
                              "Express restructuring by foreach, and files by runtime calls",
                              lowerToForeach};
constexpr StageInfo foreachToLoops{"lower-sparse-foreach-to-scf", "Turn foreach into loops",
                                   lowerForeach};
constexpr StageInfo iterationToLoops{"lower-sparse-iteration-to-scf",
                                     "Turn iterate and coiterate into loops", lowerIteration};

/// By now only the primitives of reading and building are left.
constexpr StageInfo codegen{"sparse-tensor-codegen",
                            "Replace each sparse tensor by its buffers and a storage specifier",
                            generateStorage};
/// Takes the place of the stage above, which it runs on the reads that it leaves.
constexpr StageInfo toHandles{
    "sparse-tensor-conversion",
    "Replace each sparse tensor by a handle to storage that the runtime library owns",
    convertToHandles};
constexpr StageInfo bufferRewrite{"sparse-buffer-rewrite", "Lower push_back and sort",
                                  rewriteBuffers};
constexpr StageInfo specifiers{"sparse-storage-specifier-to-llvm",
                               "Turn each storage specifier into an LLVM struct", lowerSpecifiers};
/// Must not see an encoding: it would take the tensor for a dense one.
constexpr StageInfo bufferization{"sparse-bufferize-dense", "Give the dense tensors buffers",
                                  bufferize};
constexpr StageInfo core{"sparse-lower-core", "Lower the core dialects to branches and scalar ops",
                         lowerCore};
/// Workers are outlined here, where all that they capture has an LLVM type, and early returns are
/// added here, where control flow is plain branches.
constexpr StageInfo toLlvm{"sparse-convert-to-llvm",
                           "Convert to LLVM's dialect, outline workers and add the error path",
                           convertToLlvm};

/// No part of `--sparsifier`; who wants it runs it first.
constexpr StageInfo assembler{
    "sparse-assembler",
    "Wrap each public function so that it takes and returns arrays, not sparse tensors",
    wrapEntryPoints};

/// MLIR's passes that only prepare for its later ones. Our stages need no preparation.
constexpr std::array preparations = {"pre-sparsification-rewrite", "sparse-reinterpret-map",
                                     "stage-sparse-ops", "sparse-space-collapse"};

class StagePass : public PassWrapper<StagePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StagePass)

  StagePass(const StageInfo &stage, const CompileOptions &options, bool runsAlone = false)
      : stage(stage), options(options), runsAlone(runsAlone) {}

  StringRef getName() const override { return stage.name; }
  StringRef getArgument() const override { return stage.name; }
  StringRef getDescription() const override { return stage.summary; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialects(registry);
  }

  LogicalResult initializeOptions(StringRef text, Report report) override {
    return parseSparsifierOptions(text, options, report);
  }

  void runOnOperation() override {
    if (isInterrupted() || (runsAlone && failed(checkSupport(getOperation(), options))) ||
        failed(stage.run(getOperation(), options)))
      signalPassFailure();
  }

private:
  const StageInfo &stage;
  CompileOptions options;
  bool runsAlone;
};

void addStages(OpPassManager &passes, const CompileOptions &options,
               std::initializer_list<const StageInfo *> stages) {
  for (const StageInfo *stage : stages)
    passes.addPass(std::make_unique<StagePass>(*stage, options));
}

void addBufferization(OpPassManager &passes, const CompileOptions &options) {
  addStages(passes, options,
            {&toForeach, &foreachToLoops, &iterationToLoops,
             options.useRuntimeLibrary ? &toHandles : &codegen, &bufferRewrite, &specifiers,
             &bufferization});
}

/// Registers sparsification followed by what `addRest` adds.
void registerPipeline(StringRef name, StringRef summary,
                      void (*addRest)(OpPassManager &, const CompileOptions &)) {
  registerPassPipeline(
      name, summary,
      [addRest](OpPassManager &passes, StringRef text, Report report) {
        CompileOptions options;
        if (failed(parseSparsifierOptions(text, options, report)))
          return failure();
        addSparsification(passes, options);
        addRest(passes, options);
        return success();
      },
      showSparsifierOptions);
}

} // namespace

void addSparsification(OpPassManager &passes, const CompileOptions &options) {
  addStages(passes, options, {&checking, &sparsification});
}

void addLowering(OpPassManager &passes, const CompileOptions &options) {
  addBufferization(passes, options);
  addStages(passes, options, {&core, &toLlvm});
}

void registerPasses() {
  for (const StageInfo *stage :
       {&checking, &assembler, &sparsification, &toForeach, &foreachToLoops, &iterationToLoops,
        &codegen, &toHandles, &bufferRewrite, &specifiers, &bufferization, &core, &toLlvm})
    registerPass([stage] { return std::make_unique<StagePass>(*stage, CompileOptions(), true); });
  registerPipeline("sparsifier", "Lower a sparse program all the way to LLVM's dialect",
                   addLowering);
  registerPipeline("sparsification-and-bufferization", "Lower a sparse program to loops on buffers",
                   addBufferization);
  for (StringRef name : preparations)
    registerPassPipeline(
        name, "Accepted for MLIR's sake; the stages need no such preparation",
        [](OpPassManager &, StringRef, Report) { return success(); },
        [](function_ref<void(const mlir::detail::PassOptions &)>) {});
}

} // namespace tenuis
