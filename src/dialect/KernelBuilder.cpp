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
                    .note = kernel.getNote().value_or("").str()};
  for (auto [number, extent] : llvm::enumerate(kernel.getExtents()))
    parts.indices.push_back(
        {nameIn(kernel.getIndexNames(), number), extent, kernel.getSizes()[number]});
  for (auto [number, input] : llvm::enumerate(kernel.getInputs()))
    parts.inputs.push_back({nameIn(kernel.getTensorNames(), number), input,
                            kernel.getFills()[number], kernel.getMap(number),
                            kernel.getEntries()[number]});
  return parts;
}

ir::KernelOp createKernel(OpBuilder &b, Location location, const KernelParts &parts) {
  SmallVector<Value> extents, inputs, fills;
  SmallVector<int64_t> sizes, entries;
  SmallVector<StringRef> indexNames, tensorNames;
  SmallVector<AffineMap> maps;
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
  }
  maps.push_back(parts.map);
  tensorNames.push_back(parts.name);
  auto kernel = ir::KernelOp::create(
      b, location, parts.type, extents, inputs, fills, parts.destination, parts.start, parts.shape,
      b.getAffineMapArrayAttr(maps), sizes, entries, b.getStrArrayAttr(indexNames),
      b.getStrArrayAttr(tensorNames), /*reassociate=*/false, /*as_stored=*/false,
      parts.note.empty() ? nullptr : b.getStringAttr(parts.note));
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
