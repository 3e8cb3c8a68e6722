#include "lower/Unbatched.h"

#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"

namespace tenuis {

using namespace mlir;

Value unbatched(Builder &b, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Encoding encoding = sparse::encodingOf(type).getFormat();
  if (encoding.batchRank() == 0)
    return tensor;
  std::ranges::copy(Encoding::dense(encoding.batchRank()).levelTypes, encoding.levelTypes.begin());
  encoding.positionWidth = 0;
  return createInRuntime(
      b, RUNTIME(tenuis_try_convert),
      type.cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), encoding)),
      shapeOf(b, tensor), tensor);
}

} // namespace tenuis
