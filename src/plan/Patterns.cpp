#include "plan/Patterns.h"

#include "dialect/SparseTensor.h"
#include "plan/Dependence.h"
#include "plan/Presence.h"

namespace tenuis {

using namespace mlir;

namespace {

class PatternSources {
public:
  KernelInput of(KernelInput input) {
    // The input keeps its fill, so its stand-in must have its type.
    if (auto opened = input.tensor.getDefiningOp<ir::OpenOp>();
        opened && opened.getLike() &&
        getElementTypeOrSelf(opened.getLike()) == getElementTypeOrSelf(input.tensor))
      input.tensor = opened.getLike();
    auto kernel = input.tensor.getDefiningOp<ir::KernelOp>();
    if (!kernel || !isSparse(kernel.getType()) || input.map.getNumSymbols() || input.isGuarded)
      return input;
    if (!known.contains(kernel)) {
      std::optional<KernelInput> found = ofResult(kernel);
      known[kernel] = std::move(found);
    }
    std::optional<KernelInput> source = known[kernel];
    if (source)
      source->map = source->map.compose(input.map);
    return source.value_or(input);
  }

private:
  /// With a map from the result's dimensions.
  std::optional<KernelInput> ofResult(ir::KernelOp kernel) {
    AffineMap result = kernel.getResultMap();
    PresenceAnalysis presence(kernel);
    if (kernel.getDestination() || hasNoPoints(kernel) || !result.isProjectedPermutation() ||
        presence.filters())
      return std::nullopt;
    std::vector<KernelInput> sources;
    for (const KernelInput &input : KernelParts::of(kernel).inputs)
      sources.push_back(of(input));
    auto firstAlike = [&](unsigned input) {
      auto first = llvm::find_if(sources, [&](const KernelInput &other) {
        return other.tensor == sources[input].tensor && other.map == sources[input].map;
      });
      return Formula::stored(first - sources.begin());
    };
    Formula visited = presence.visited().evaluate(Formula::nowhere(), Formula::everywhere(),
                                                  firstAlike, Formula::passes);
    for (auto [number, source] : llvm::enumerate(sources)) {
      if (visited != Formula::stored(number) || !source.map.isProjectedPermutation() ||
          indicesOf(source.map) != indicesOf(result) ||
          (hasPadding(kernel.getType()) &&
           kernel.getType().getEncoding() != sparse::encodingOf(source.tensor.getType())))
        continue;
      source.map = source.map.compose(inverseAndBroadcastProjectedPermutation(result));
      return source;
    }
    return std::nullopt;
  }

  DenseMap<Operation *, std::optional<KernelInput>> known;
};

} // namespace

KernelInput sourceOfPattern(const KernelInput &input) { return PatternSources().of(input); }

} // namespace tenuis
