// Turns `foreach` into one loop for each level, or for each dimension of a dense tensor.

#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "emit/DenseView.h"
#include "emit/LevelReader.h"
#include "lower/Stages.h"
#include "lower/Unbatched.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <deque>

namespace tenuis {

using namespace mlir;

namespace {

using Visit = function_ref<void(ArrayRef<Val> coordinates, Value entry)>;

/// The coordinates of one level that a slice keeps.
struct Window {
  Val offset, size, stride;
};

class StoredEntries {
public:
  StoredEntries(Builder &b, Value tensor, ArrayRef<Window> windows, Visit visit)
      : b(b), reader(b, tensor), windows(windows), visit(visit) {}

  void run() { descend(reader.root()); }

private:
  void descend(Span parent) {
    const Encoding &encoding = reader.encoding();
    Level level(point.size());
    if (level == encoding.levelRank()) {
      SmallVector<Val> coordinates;
      for (Dimension dimension : encoding.map.dimensions())
        coordinates.push_back(encoding.map.dimensionCoordinate(dimension, point));
      return visit(coordinates, b.load(reader.values(), parent.begin));
    }
    Window window = windows.empty() ? Window{b.index(0), reader.size(level), b.index(1)}
                                    : windows[encoding.map[level].dimension];
    if (encoding[level].isFull())
      return b.forRange(b.index(0), window.size, [&](Val coordinate) {
        enter(coordinate, reader.locate(level, parent, coordinate * window.stride + window.offset));
      });

    Span children = reader.children(level, parent);
    auto atPosition = [&](Val position) {
      Val distance = reader.coordinateAt(level, children, position) - window.offset;
      Val coordinate = distance / window.stride;
      b.ifThen(windows.empty() ? b.boolean(true)
                               : (distance >= 0) & (distance % window.stride).equals(0) &
                                     (coordinate < window.size),
               [&] { enter(coordinate, position); });
    };
    if (encoding[level].isBranchless())
      return atPosition(parent.begin);
    b.forRange(children.begin, children.end, atPosition);
  }

  void enter(Val coordinate, Val position) {
    point.push_back(coordinate);
    descend(Span::at(position));
    point.pop_back();
  }

  Builder &b;
  LevelReader reader;
  ArrayRef<Window> windows;
  Visit visit;
  SmallVector<Val> point;
};

void visitSparse(Builder &b, Value tensor, Visit visit) {
  auto type = cast<RankedTensorType>(tensor.getType());
  sparse::EncodingAttr attribute = sparse::encodingOf(type);
  if (Value flat = unbatched(b, tensor); flat != tensor) {
    StoredEntries(b, flat, {}, visit).run();
    b.make<bufferization::DeallocTensorOp>(flat);
    return;
  }
  SmallVector<Window> windows;
  if (attribute.isSlice()) {
    for (auto [dimension, size] : llvm::enumerate(shapeOf(b, tensor))) {
      uint64_t at = dimension;
      windows.push_back({b(b.make<sparse::SliceOffsetOp>(b.getIndexType(), tensor, at)), b(size),
                         b(b.make<sparse::SliceStrideOp>(b.getIndexType(), tensor, at))});
    }
    tensor = b.make<ir::RetypeOp>(RankedTensorType::get(Shape(type.getRank(), dynamicSize),
                                                        type.getElementType(),
                                                        attribute.withoutSlices()),
                                  tensor);
  }
  StoredEntries(b, tensor, windows, visit).run();
}

void visitDense(Builder &b, Value tensor, AffineMap order, Visit visit) {
  SmallVector<Value> shape = shapeOf(b, tensor);
  SmallVector<Val> point(shape.size());
  std::function<void(unsigned)> nest = [&](unsigned depth) {
    if (depth == shape.size())
      return visit(point, b.make<tensor::ExtractOp>(tensor, llvm::to_vector_of<Value>(point)));
    unsigned dimension = order.getDimPosition(depth);
    b.forRange(b.index(0), shape[dimension], [&](Val coordinate) {
      point[dimension] = coordinate;
      nest(depth + 1);
    });
  };
  nest(0);
}

/// Loops over two small constants, the listed coordinates and values, not over the whole shape.
void visitListed(Builder &b, SparseElementsAttr constant, AffineMap order, Visit visit) {
  int64_t rank = constant.getType().getRank(),
          count = constant.getIndices().getType().getDimSize(0);
  if (count == 0)
    return;
  auto listed = llvm::to_vector(constant.getIndices().getValues<int64_t>());
  auto values = constant.getValues().getValues<Attribute>();
  std::multimap<SmallVector<int64_t>, int64_t> sorted;
  for (int64_t entry = 0; entry < count; ++entry)
    sorted.emplace(applyPermutationMap(order, ArrayRef(listed).slice(entry * rank, rank)), entry);
  SmallVector<int64_t> coordinates;
  SmallVector<Attribute> entries;
  for (int64_t entry : llvm::make_second_range(sorted)) {
    llvm::append_range(coordinates, ArrayRef(listed).slice(entry * rank, rank));
    entries.push_back(values[constant.getValues().isSplat() ? 0 : entry]);
  }
  auto table = [&](DenseElementsAttr contents) { return b.constant(contents, contents.getType()); };
  Value points = table(b.getIndexTensorAttr(coordinates));
  Value elements = table(
      DenseElementsAttr::get(RankedTensorType::get(count, constant.getElementType()), entries));
  b.forRange(b.index(0), b.index(count), [&](Val entry) {
    SmallVector<Val> point;
    for (int64_t dimension = 0; dimension < rank; ++dimension)
      point.push_back(b(b.make<tensor::ExtractOp>(points, Value(entry * rank + dimension))));
    visit(point, b.make<tensor::ExtractOp>(elements, Value(entry)));
  });
}

void lower(sparse::ForeachOp op) {
  Builder b(op);
  std::deque<Variable> carried;
  for (Value initial : op.getInitArgs())
    carried.emplace_back(b, initial);
  auto state = [&] {
    return llvm::map_to_vector(carried, [](Variable &variable) -> Value { return *variable; });
  };
  Block &body = op.getRegion().front();
  auto visit = [&](ArrayRef<Val> coordinates, Value entry) {
    auto arguments = llvm::to_vector_of<Value>(coordinates);
    arguments.push_back(entry);
    arguments.append(state());
    IRMapping copies;
    copies.map(body.getArguments(), arguments);
    for (Operation &inner : body.without_terminator())
      b.clone(inner, copies);
    for (auto [variable, next] : llvm::zip_equal(carried, body.getTerminator()->getOperands()))
      variable.set(copies.lookupOrDefault(next));
  };

  Value tensor = op.getTensor();
  auto rank = static_cast<unsigned>(op.getTensor().getType().getRank());
  AffineMap order = op.getOrder().value_or(b.getMultiDimIdentityMap(rank));
  SparseElementsAttr listed;
  if (sparse::encodingOf(tensor.getType())) {
    if (op.getOrder())
      refuse("'order' applies only to a dense tensor; a sparse one is visited as it is stored");
    visitSparse(b, tensor, visit);
  } else if (!order.isPermutation() || order.getNumDims() != rank) {
    refuse("'order' must be a permutation of the tensor's dimensions");
  } else if (matchPattern(tensor, m_Constant(&listed))) {
    visitListed(b, listed, order, visit);
  } else {
    visitDense(b, tensor, order, visit);
  }
  replaceOp(op, state());
}

} // namespace

LogicalResult lowerForeach(ModuleOp module, const CompileOptions &) {
  return rewriteEach(module, isOneOf<sparse::ForeachOp>,
                     [](Operation *op) { lower(cast<sparse::ForeachOp>(op)); });
}

} // namespace tenuis
