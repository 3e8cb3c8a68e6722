// A conversion in a compiled program is a kernel that copies. Unlike `runtime/Convert.cpp` it need
// not list the entries first: it writes them straight into the result, and casts them on the way.
// Where no order of loops allows that, the kernel collects a list and the runtime converts it.

#include "dialect/KernelBuilder.h"
#include "emit/DenseView.h"
#include "emit/Numbers.h"
#include "lower/Stages.h"
#include "lower/ToKernel.h"
#include "plan/Estimates.h"

namespace tenuis {

using namespace mlir;

CopyEstimates CopyEstimates::of(const TensorUse &use) {
  if (!use.sizesAreBounds)
    return {};
  CopyEstimates estimates{.entries = asCount(use.entries)};
  for (double size : use.sizes)
    estimates.sizes.push_back(asCount(size));
  return estimates;
}

bool isAliasing(sparse::ConvertOp convert) {
  RankedTensorType source = convert.getSource().getType(), target = convert.getType();
  return source.getEncoding() == target.getEncoding() &&
         source.getElementType() == target.getElementType();
}

bool isUnorderedList(const Encoding &encoding) {
  return (encoding.cooStart() == Level(0) || encoding.levelRank() == 1) &&
         encoding[Level(0)].hasPositions() && !encoding[Level(0)].ordered &&
         (encoding.levelRank() == 1 || !encoding[Level(0)].unique);
}

ir::KernelOp conversionToKernel(sparse::ConvertOp convert, const CopyEstimates &estimates) {
  Value source = convert.getSource();
  sparse::EncodingAttr from = sparse::encodingOf(source.getType());
  sparse::EncodingAttr to = sparse::encodingOf(convert.getType());
  SparseElementsAttr listed;
  if (isAliasing(convert) || matchPattern(source, m_Constant(&listed)) ||
      (from &&
       (from.isSlice() || !from.getFormat().isCanonical() || from.getFormat().batchRank())) ||
      (to && (to.isSlice() || isUnorderedList(to.getFormat()))))
    return nullptr;

  Builder b(convert);
  RankedTensorType type = convert.getType();
  AffineMap identity = b.getMultiDimIdentityMap(type.getRank());
  KernelParts parts{.inputs = {{"source", source, b.zero(getElementTypeOrSelf(source.getType())),
                                identity, estimates.entries}},
                    .name = "converted",
                    .type = type,
                    .map = identity,
                    .shape = shapeOf(b, source),
                    .start = b.zero(type.getElementType())};
  for (auto [dimension, size] : llvm::enumerate(parts.shape))
    parts.indices.push_back(
        {concat("d", dimension), size, estimates.sizes.empty() ? -1 : estimates.sizes[dimension]});
  ir::KernelOp kernel = createKernel(b, b.getLoc(), parts);
  kernel.setAsStored(true);

  b.setInsertionPointToEnd(&kernel.getBody());
  Value element = kernel.getBody().getArgument(0);
  Value counts =
      from || !to ? b(b.make<ir::StoredOp>(b.getI1Type(), element)) : b.isNonzero(element);
  b.make<ir::YieldOp>(ValueRange{castNumber(b, element, type.getElementType()), counts});
  replaceOp(convert, kernel.getResult());
  return kernel;
}

} // namespace tenuis
