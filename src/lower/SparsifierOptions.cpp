#include "lower/SparsifierOptions.h"

#include "mlir/Pass/PassRegistry.h"

namespace tenuis {

using namespace mlir;
using llvm::cl::desc;
using llvm::cl::init;

namespace {

struct SparsifierOptions : PassPipelineOptions<SparsifierOptions> {
  Option<std::string> threads{
      *this, "parallelization-strategy",
      desc("none, or one of dense-outer-loop, any-storage-outer-loop, dense-any-loop and "
           "any-storage-any-loop, which all let the planner use threads"),
      init("none")};
  Option<std::string> emitStrategy{*this, "sparse-emit-strategy",
                                   desc("functional or sparse-iterator; the code is the same"),
                                   init("functional")};
  Option<int> lanes{*this, "vl", desc("Vector lanes; 0 for scalar loops"), init(0)};
  Option<bool> reassociate{*this, "reassociate-fp-reductions",
                           desc("Let floating-point reductions be regrouped")};
  Option<bool> distribute{
      *this, "distribute",
      desc("Let a product be distributed over a sum, where it may be regrouped"), init(true)};
  Option<bool> narrowIndices{*this, "enable-index-optimizations",
                             desc("Accepted; indices keep the widths of their encodings")};
  Option<bool> narrowLanes{*this, "enable-simd-index32",
                           desc("Accepted; indices keep the widths of their encodings")};
  Option<bool> lowerConversions{*this, "enable-convert",
                                desc("Accepted; conversions are always lowered"), init(true)};
  Option<bool> runtimeLibrary{*this, "enable-runtime-library",
                              desc("Keep sparse tensors behind the runtime's handles"), init(true)};
  Option<bool> initializeBuffers{*this, "enable-buffer-initialization",
                                 desc("Zero the spare capacity of buffers")};
  Option<bool> freeTensors{*this, "create-sparse-deallocs",
                           desc("Free a sparse tensor's buffers at dealloc_tensor"), init(true)};
  Option<bool> directOut{*this, "direct-out",
                         desc("--sparse-assembler returns a tensor's own buffers")};
};

/// MLIR's options for other hardware and for debugging its own passes.
constexpr std::array foreignOptions = {"gpu-",
                                       "enable-amx",
                                       "enable-arm-",
                                       "enable-x86vector",
                                       "enable-vla-",
                                       "debug-interface",
                                       "test-bufferization-analysis-only"};

} // namespace

LogicalResult parseSparsifierOptions(StringRef text, CompileOptions &options,
                                     function_ref<LogicalResult(const Twine &)> report) {
  std::string ours;
  for (StringRef word : llvm::split(text, ' ')) {
    if (llvm::none_of(foreignOptions, [&](StringRef foreign) { return word.contains(foreign); }))
      ours += word.empty() ? "" : word.str() + " ";
    else if (!llvm::is_contained<StringRef>({"false", "False", "FALSE", "0"},
                                            word.split('=').second))
      return report("'" + word + "' is not supported: Tenuis generates code for CPUs alone, " +
                    "chosen by LLVM's target, and has none of MLIR's debugging modes");
  }

  SparsifierOptions parsed;
  std::string message;
  llvm::raw_string_ostream errors(message);
  if (failed(parsed.parseFromString(StringRef(ours).rtrim(), errors)))
    return report(message);
  StringRef threads = parsed.threads.getValue(), emitStrategy = parsed.emitStrategy.getValue();
  if (!llvm::is_contained<StringRef>({"none", "dense-outer-loop", "any-storage-outer-loop",
                                      "dense-any-loop", "any-storage-any-loop"},
                                     threads))
    return report("unknown parallelization-strategy '" + threads + "'");
  if (emitStrategy != "functional" && emitStrategy != "sparse-iterator")
    return report("unknown sparse-emit-strategy '" + emitStrategy + "'");
  if (parsed.lanes < 0 || parsed.lanes > 1024)
    return report("vl must be between 0 and 1024");

  options.plan.useThreads = options.plan.forceThreads = threads != "none";
  options.plan.lanes = parsed.lanes;
  options.plan.vectorBits = parsed.lanes > 1 ? 128 : 0;
  // MLIR regroups a reduction whenever it vectorizes it or runs it on threads.
  options.reassociate = parsed.reassociate || parsed.lanes > 1 || threads.ends_with("any-loop");
  options.distribute = parsed.distribute;
  options.useRuntimeLibrary = parsed.runtimeLibrary;
  options.initializeBuffers = parsed.initializeBuffers;
  options.freeSparseTensors = parsed.freeTensors;
  options.directOut = parsed.directOut;
  return success();
}

void showSparsifierOptions(function_ref<void(const mlir::detail::PassOptions &)> show) {
  show(SparsifierOptions());
}

} // namespace tenuis
