#include "lower/Collector.h"

#include "emit/Numbers.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "lower/ToKernel.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

Collector::Collector(Builder &b, Value result, ArrayRef<Value> shape, bool keepsOrder)
    : b(b), type(cast<RankedTensorType>(result.getType())), shape(shape),
      tensor(b, start(keepsOrder)) {}

Value Collector::start(bool keepsOrder) {
  sparse::EncodingAttr encoding = sparse::encodingOf(type);
  if (!encoding) {
    Value result = allocateDense(b, type, shape);
    dense = DenseView::of(b, result);
    fillBuffer(b, dense.buffer, b.zero(type.getElementType()));
    return result;
  }
  if (encoding.isSlice())
    refuse("only tensor.extract_slice can give a result with a slice encoding");
  isDirect = keepsOrder && isUnorderedList(encoding.getFormat());
  auto list = sparse::EncodingAttr::get(b.getContext(), Encoding::entryList(type.getRank()));
  return emptySparse(b, isDirect ? type : type.cloneWithEncoding(list), shape);
}

void Collector::forEach(Value source, function_ref<void(Coordinates, Value)> visit) {
  SmallVector<Value> carried;
  if (type.getEncoding())
    carried.push_back(*tensor);
  auto loop = b.make<sparse::ForeachOp>(
      source, carried, [&](ValueRange point, Value entry, ValueRange state) {
        if (!state.empty())
          tensor.set(state.front());
        visit(llvm::map_to_vector(point, [&](Value value) { return b(value); }), entry);
        return state.empty() ? SmallVector<Value>() : SmallVector<Value>{*tensor};
      });
  if (type.getEncoding())
    tensor.set(loop.getResult(0));
}

void Collector::add(ArrayRef<Val> point, Value entry) {
  entry = castNumber(b, entry, type.getElementType());
  if (type.getEncoding())
    return tensor.set(b.make<tensor::InsertOp>(entry, *tensor, llvm::to_vector_of<Value>(point)));
  // Adding to zero would lose the sign of a stored -0.
  Val position = dense.position(point), before = b.load(dense.buffer, position);
  b.store(b.select(b.isNonzero(before), addNumbers(b, before, entry), entry), dense.buffer,
          position);
}

void Collector::addUnlessZero(ArrayRef<Val> point, Value entry) {
  b.ifThen(b.isNonzero(entry), [&] { add(point, entry); });
}

void Collector::addFrom(Value source, ArrayRef<Val> point, Value entry) {
  SparseElementsAttr listed;
  if (sparse::encodingOf(source.getType()) || matchPattern(source, m_Constant(&listed)))
    add(point, entry);
  else
    addUnlessZero(point, entry);
}

Value Collector::finish() {
  if (!type.getEncoding())
    return *tensor;
  Value list = b.make<sparse::LoadOp>(*tensor, /*hasInserts=*/true);
  return isDirect ? list : createFromGiven(b, RUNTIME(tenuis_try_assemble), type, shape, list);
}

} // namespace tenuis
