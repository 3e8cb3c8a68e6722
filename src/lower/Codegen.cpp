// Direct code generation: each sparse tensor becomes its buffers and a storage specifier.
//
// Expects: only the primitives of reading and building touch a sparse tensor.
// Ensures: no type has an encoding.

#include "dialect/Tenuis.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "lower/Exchange.h"
#include "lower/Insertion.h"
#include "lower/Stages.h"
#include "lower/StructuralConversion.h"
#include "lower/Workspace.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace tenuis {

using namespace mlir;
using sparse::SpecifierKind;

namespace {

using Results = SmallVector<Value>;

SmallVector<Val> valsOf(Builder &b, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return b(value); });
}

/// Each method gives the values that replace the op's results.
class OpLowering {
public:
  OpLowering(Operation *op, const CompileOptions &options) : b(op), options(options) {}

  Results lower(tensor::EmptyOp op) { return {empty(op.getType(), op.getDynamicSizes(), {})}; }

  Results lower(bufferization::AllocTensorOp op) {
    if (op.getCopy())
      return {createInRuntime(b, RUNTIME(tenuis_try_copy), op.getType(), shapeOf(op.getCopy()),
                              op.getCopy())};
    return {empty(op.getType(), op.getDynamicSizes(), op.getSizeHint())};
  }

  Results lower(bufferization::DeallocTensorOp op) {
    Fields fields(b, op.getTensor());
    if (options.freeSparseTensors)
      for (unsigned field = 0; field < fields.layout.size(); ++field)
        freeBuffer(b, fields.buffer(field));
    return {};
  }

  Results lower(tensor::DimOp op) { return {pick(shapeOf(op.getSource()), op.getIndex())}; }

  Results lower(sparse::LvlOp op) {
    Fields fields(b, op.getSource());
    SmallVector<Value> sizes;
    for (Level level : fields.encoding.levels())
      sizes.push_back(sparse::encodingOf(fields.type).isSlice()
                          ? fields.dimensionSize(fields.encoding.map[level].dimension)
                          : fields.levelSize(level));
    return {pick(sizes, op.getIndex())};
  }

  Results lower(tensor::RankOp op) { return {b.index(op.getTensor().getType().getRank())}; }

  Results lower(tensor::CastOp op) {
    sparse::EncodingAttr from = sparse::encodingOf(op.getSource().getType());
    if (from != sparse::encodingOf(op.getType()))
      refuse("tensor.cast cannot change an encoding; use sparse_tensor.convert");
    Value source = op.getSource();
    auto parts = b.make<UnrealizedConversionCastOp>(
        storageTypes(cast<RankedTensorType>(source.getType())), source);
    return {b.make<UnrealizedConversionCastOp>(op.getType(), parts.getResults()).getResult(0)};
  }

  Results lower(sparse::ReinterpretMapOp op) {
    return {Fields(b, op.getSource()).retyped(op.getType())};
  }
  Results lower(ir::RetypeOp op) { return {Fields(b, op.getSource()).retyped(op.getType())}; }

  Results lower(arith::SelectOp op) {
    return {b.guarded(b(op.getCondition()), [&] { return op.getTrueValue(); }, op.getFalseValue())};
  }

  Results lower(tensor::InsertOp op) {
    Fields fields(b, op.getDest());
    insertEntry(fields, levelCoordinates(b, fields.encoding.map, op.getIndices()), op.getScalar());
    return {fields.tensor()};
  }

  Results lower(ir::ReserveOp op) {
    Fields fields(b, op.getTensor());
    Level last = fields.encoding.lastLevel();
    reserveRow(fields, b(op.getCount()));
    return {fields.tensor(), fields.buffer(fields.layout.coordinates(last).field),
            fields.buffer(fields.layout.values()), fields.nodeCount(last)};
  }

  Results lower(ir::AppendOp op) {
    Fields fields(b, op.getTensor());
    appendRow(fields, valsOf(b, op.getPrefix()), b(op.getCount()));
    return {fields.tensor()};
  }

  Results lower(sparse::LoadOp op) {
    Fields fields(b, op.getTensor());
    if (op.getHasInserts())
      finishInsertions(fields);
    return {fields.tensor()};
  }

  Results lower(sparse::PositionsOp op) {
    Fields fields(b, op.getTensor());
    return {usedView(fields, fields.layout.positions(Level(op.getLevel())), op.getType())};
  }

  Results lower(sparse::CoordinatesOp op) {
    Fields fields(b, op.getTensor());
    CoordinatePlace place = fields.layout.coordinates(Level(op.getLevel()));
    return {usedView(fields, place.field, op.getType(), place.offset, place.stride)};
  }

  Results lower(sparse::CoordinatesBufferOp op) {
    Fields fields(b, op.getTensor());
    unsigned field = fields.layout.coordinates(*fields.encoding.cooStart()).field;
    return {usedView(fields, field, op.getType())};
  }

  Results lower(sparse::ValuesOp op) {
    Fields fields(b, op.getTensor());
    return {usedView(fields, fields.layout.values(), op.getType())};
  }

  Results lower(sparse::NumberOfEntriesOp op) {
    Fields fields(b, op.getTensor());
    return {usedPerBatch(fields, fields.layout.values())};
  }

  Results lower(sparse::AssembleOp op) { return {assemble(b, op)}; }
  Results lower(sparse::DisassembleOp op) { return disassemble(b, op); }
  Results lower(ir::CallOp op) { return callWithHandles(b, op); }
  Results lower(ir::OpenOp op) {
    Fields fields(b, openHandle(b, op));
    if (op.getTakes())
      zeroEmptyRanges(fields);
    return {fields.tensor()};
  }

  Results lower(sparse::HasRuntimeLibraryOp) { return {b.boolean(false)}; }

  Results lower(sparse::CrdTranslateOp op) {
    DimLevelMap map = op.getEncoder().getFormat().map;
    if (op.getDirection() == sparse::CrdDirection::DimToLvl)
      return llvm::to_vector_of<Value>(levelCoordinates(b, map, op.getInCrds()));
    Results point;
    for (Dimension dimension : map.dimensions())
      point.push_back(map.dimensionCoordinate(dimension, valsOf(b, op.getInCrds())));
    return point;
  }

  Results lower(tensor::ExtractSliceOp op) {
    sparse::EncodingAttr from = sparse::encodingOf(op.getSourceType());
    sparse::EncodingAttr to = sparse::encodingOf(op.getType());
    if (!from || !to || from.withoutSlices() != to.withoutSlices())
      refuse(
          "a slice shares its source's storage, so their encodings may differ only in the slice");
    Fields source(b, op.getSource());
    auto valueOf = [&](OpFoldResult number) {
      std::optional<int64_t> known = getConstantIntValue(number);
      return known ? b.index(*known) : b(cast<Value>(number));
    };
    Value specifier =
        b.make<sparse::SpecifierInitOp>(sparse::StorageSpecifierType::get(to), source.specifier());
    for (Dimension dimension : source.encoding.map.dimensions()) {
      Val offset = valueOf(op.getMixedOffsets()[dimension]);
      Val stride = valueOf(op.getMixedStrides()[dimension]);
      if (from.isSlice()) {
        Val outer = window(source, SpecifierKind::DimStride, dimension);
        offset = offset * outer + window(source, SpecifierKind::DimOffset, dimension);
        stride = stride * outer;
      }
      uint64_t at = dimension;
      specifier = b.make<sparse::SpecifierSetOp>(specifier, SpecifierKind::DimOffset, at, offset);
      specifier = b.make<sparse::SpecifierSetOp>(specifier, SpecifierKind::DimStride, at, stride);
    }
    Results parts;
    for (unsigned field = 0; field < source.layout.size(); ++field)
      parts.push_back(source.buffer(field));
    parts.push_back(specifier);
    for (OpFoldResult size : op.getMixedSizes())
      parts.push_back(valueOf(size));
    return {b.make<UnrealizedConversionCastOp>(op.getType(), parts).getResult(0)};
  }

  Results lower(sparse::SliceOffsetOp op) {
    return {window(Fields(b, op.getSlice()), SpecifierKind::DimOffset, op.getDim())};
  }

  Results lower(sparse::SliceStrideOp op) {
    return {window(Fields(b, op.getSlice()), SpecifierKind::DimStride, op.getDim())};
  }

private:
  Value empty(RankedTensorType type, ValueRange dynamicSizes, Value expected) {
    return emptyTensor(b, type, shapeFrom(b, type, dynamicSizes), b(expected),
                       options.initializeBuffers);
  }

  SmallVector<Value> shapeOf(Value tensor) {
    Fields fields(b, tensor);
    SmallVector<Value> shape;
    for (Dimension dimension : fields.encoding.map.dimensions())
      shape.push_back(fields.dimensionSize(dimension));
    return shape;
  }

  Value pick(ArrayRef<Value> choices, Value index) {
    Value chosen = choices.front();
    for (size_t number = 1; number < choices.size(); ++number)
      chosen = b.select(b(index).equals(static_cast<int64_t>(number)), choices[number], chosen);
    return chosen;
  }

  Val window(const Fields &fields, SpecifierKind kind, uint64_t dimension) {
    return b.fold<sparse::SpecifierGetOp>(fields.specifier(), kind, dimension);
  }

  Builder b;
  const CompileOptions &options;
};

template <typename... Ops>
LogicalResult lowerAll(ModuleOp module, const CompileOptions &options) {
  auto isWanted = [](Operation *op) {
    return isa<Ops...>(op) &&
           (touchesSparse(op) || isa<sparse::HasRuntimeLibraryOp, sparse::CrdTranslateOp>(op));
  };
  return rewriteEach(module, isWanted, [&](Operation *op) {
    OpLowering lowering(op, options);
    Results results = TypeSwitch<Operation *, Results>(op).Case<Ops...>(
        [&](auto typed) { return lowering.lower(typed); });
    replaceOp(op, results);
  });
}

} // namespace

LogicalResult generateStorage(ModuleOp module, const CompileOptions &options) {
  if (failed(lowerWorkspaces(module, options)))
    return failure();
  eraseUnusedEmptyTensors(module);
  // A copy becomes a call of the runtime, which is itself lowered with the rest.
  if (failed(lowerAll<bufferization::AllocTensorOp>(module, options)) ||
      failed(lowerAll<tensor::EmptyOp, tensor::DimOp, tensor::RankOp, tensor::CastOp,
                      tensor::InsertOp, tensor::ExtractSliceOp, bufferization::DeallocTensorOp,
                      arith::SelectOp, ir::RetypeOp, ir::ReserveOp, ir::AppendOp, ir::CallOp,
                      ir::OpenOp, sparse::LvlOp, sparse::LoadOp, sparse::ReinterpretMapOp,
                      sparse::PositionsOp, sparse::CoordinatesOp, sparse::CoordinatesBufferOp,
                      sparse::ValuesOp, sparse::NumberOfEntriesOp, sparse::AssembleOp,
                      sparse::DisassembleOp, sparse::HasRuntimeLibraryOp, sparse::CrdTranslateOp,
                      sparse::SliceOffsetOp, sparse::SliceStrideOp>(module, options)))
    return failure();
  // Copies and the empty tensors that cannot be appended to have just become calls of the runtime.
  if (failed(lowerAll<ir::CallOp, ir::OpenOp>(module, options)))
    return failure();
  return convertStructure(module, [](Type type) {
    return sparse::encodingOf(type) ? storageTypes(cast<RankedTensorType>(type))
                                    : SmallVector<Type>{type};
  });
}

} // namespace tenuis
