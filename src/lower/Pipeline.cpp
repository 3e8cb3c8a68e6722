#include "lower/Pipeline.h"

#include "dialect/Registry.h"
#include "lower/SparsifierOptions.h"
#include "lower/Stages.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace tenuis {

using namespace mlir;

namespace {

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

/// By now only the primitives of reading and building are left.
constexpr StageInfo codegen{"sparse-tensor-codegen",
                            "Replace each sparse tensor by its buffers and a storage specifier",
                            generateStorage};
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
/// added here, where control flow is no longer structured.
constexpr StageInfo toLlvm{"sparse-convert-to-llvm",
                           "Convert to LLVM's dialect, outline workers and add the error path",
                           convertToLlvm};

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

  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)> report) override {
    return parseSparsifierOptions(text, options, report);
  }

  void runOnOperation() override {
    if ((runsAlone && failed(checkSupport(getOperation(), options))) ||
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

} // namespace

void addSparsification(OpPassManager &passes, const CompileOptions &options) {
  addStages(passes, options, {&checking, &sparsification});
}

void addLowering(OpPassManager &passes, const CompileOptions &options) {
  addStages(passes, options,
            {&toForeach, &foreachToLoops, &codegen, &bufferRewrite, &specifiers, &bufferization,
             &core, &toLlvm});
}

void registerPasses() {
  for (const StageInfo *stage : {&checking, &sparsification, &toForeach, &foreachToLoops, &codegen,
                                 &bufferRewrite, &specifiers, &bufferization, &core, &toLlvm})
    registerPass([stage] { return std::make_unique<StagePass>(*stage, CompileOptions(), true); });

  registerPassPipeline(
      "sparsifier", "Lower a sparse program all the way to LLVM's dialect",
      [](OpPassManager &passes, StringRef text, function_ref<LogicalResult(const Twine &)> report) {
        CompileOptions options;
        if (failed(parseSparsifierOptions(text, options, report)))
          return failure();
        addSparsification(passes, options);
        addLowering(passes, options);
        return success();
      },
      showSparsifierOptions);
}

} // namespace tenuis
