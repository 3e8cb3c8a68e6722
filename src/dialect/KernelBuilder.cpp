#include "dialect/KernelBuilder.h"

#include "mlir/IR/Builders.h"

namespace tenuis {

using namespace mlir;

KernelParts KernelParts::of(ir::KernelOp kernel) {
  auto nameIn = [](ArrayAttr names, size_t number) {
    return cast<StringAttr>(names[number]).str();
  };
  KernelParts parts{.name = nameIn(kernel.getTensorNames(), kernel.getInputCount()),
                    .type = kernel.getType(),
                    .map = kernel.getResultMap(),
                    .shape = kernel.getShape(),
                    .destination = kernel.getDestination(),
                    .start = kernel.getStart(),
                    .note = kernel.getNote().value_or("").str(),
                    .bounds = llvm::to_vector<2>(kernel.getBoundsOf(kernel.getInputCount()))};
  for (auto [number, extent] : llvm::enumerate(kernel.getExtents()))
    parts.indices.push_back(
        {nameIn(kernel.getIndexNames(), number), extent, kernel.getSizes()[number]});
  for (auto [number, input] : llvm::enumerate(kernel.getInputs()))
    parts.inputs.push_back(
        {nameIn(kernel.getTensorNames(), number), input, kernel.getFills()[number],
         kernel.getMap(number), kernel.getEntries()[number],
         llvm::to_vector<2>(kernel.getBoundsOf(number)), kernel.isGuarded(number)});
  return parts;
}

AffineMap subscriptMap(unsigned indices, ArrayRef<AffineExpr> subscripts, MLIRContext *context) {
  unsigned symbols = 0;
  for (AffineExpr subscript : subscripts)
    subscript.walk([&](AffineExpr part) {
      if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        symbols = std::max(symbols, symbol.getPosition() + 1);
    });
  return AffineMap::get(indices, symbols, subscripts, context);
}

ir::KernelOp createKernel(OpBuilder &b, Location location, const KernelParts &parts) {
  SmallVector<Value> extents, inputs, fills;
  SmallVector<int64_t> sizes, entries;
  SmallVector<StringRef> indexNames, tensorNames;
  SmallVector<AffineMap> maps;
  SmallVector<Attribute> bounds;
  SmallVector<bool> guarded;
  for (const KernelIndex &index : parts.indices) {
    extents.push_back(index.extent);
    sizes.push_back(index.size);
    indexNames.push_back(index.name);
  }
  for (const KernelInput &input : parts.inputs) {
    inputs.push_back(input.tensor);
    fills.push_back(input.fill);
    maps.push_back(input.map);
    entries.push_back(input.entries);
    tensorNames.push_back(input.name);
    bounds.push_back(b.getDenseI64ArrayAttr(input.bounds));
    guarded.push_back(input.isGuarded);
  }
  maps.push_back(parts.map);
  tensorNames.push_back(parts.name);
  bounds.push_back(b.getDenseI64ArrayAttr(parts.bounds));
  bool gathers = llvm::any_of(maps, [](AffineMap map) { return map.getNumSymbols() > 0; });
  auto kernel = ir::KernelOp::create(
      b, location, parts.type, extents, inputs, fills, parts.destination, parts.start, parts.shape,
      b.getAffineMapArrayAttr(maps), sizes, entries, b.getStrArrayAttr(indexNames),
      b.getStrArrayAttr(tensorNames), /*reassociate=*/false, /*as_stored=*/false,
      /*distinct=*/false, /*must_find=*/false,
      parts.note.empty() ? nullptr : b.getStringAttr(parts.note),
      gathers ? b.getArrayAttr(bounds) : nullptr,
      llvm::is_contained(guarded, true) ? b.getDenseBoolArrayAttr(guarded) : nullptr);
  Block &body = kernel.getTerm().emplaceBlock();
  for (Value fill : fills)
    body.addArgument(fill.getType(), location);
  return kernel;
}

void setCombine(OpBuilder &b, ir::KernelOp kernel, function_ref<Value(Value, Value)> combine) {
  OpBuilder::InsertionGuard guard(b);
  Type element = kernel.getType().getElementType();
  Location at = kernel.getLoc();
  Block *block = b.createBlock(&kernel.getCombine(), {}, {element, element}, {at, at});
  ir::YieldOp::create(b, at, combine(block->getArgument(0), block->getArgument(1)));
}

} // namespace tenuis
