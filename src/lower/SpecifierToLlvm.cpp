// Turns each storage specifier into an LLVM struct of arrays: the level sizes, the fields' used
// sizes and, for a slice, the offsets and the strides.

#include "dialect/SparseTensor.h"
#include "emit/Builder.h"
#include "format/StorageLayout.h"
#include "lower/Stages.h"
#include "lower/StructuralConversion.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tenuis {

using namespace mlir;
using sparse::SpecifierKind;

namespace {

enum Member : uint8_t { LevelSizes, UsedSizes, Offsets, Strides };

Type structOf(Type type) {
  auto specifier = dyn_cast<sparse::StorageSpecifierType>(type);
  if (!specifier)
    return type;
  Encoding encoding = specifier.getEncoding().getFormat();
  auto array = [&](unsigned count) -> Type {
    return LLVM::LLVMArrayType::get(IntegerType::get(type.getContext(), 64), count);
  };
  SmallVector<Type> members{array(encoding.levelRank()), array(StorageLayout(encoding).size())};
  if (specifier.getEncoding().isSlice())
    members.append(2, array(encoding.dimensionRank()));
  return LLVM::LLVMStructType::getLiteral(type.getContext(), members);
}

template <typename Op>
SmallVector<int64_t> placeOf(Op op) {
  StorageLayout layout(op.getSpecifier().getType().getEncoding().getFormat());
  Level level(op.getLevel().value_or(0));
  switch (op.getSpecifierKind()) {
  case SpecifierKind::LvlSize:
    return {LevelSizes, level};
  case SpecifierKind::PosMemSize:
    return {UsedSizes, layout.positions(level)};
  case SpecifierKind::CrdMemSize:
    return {UsedSizes, layout.coordinates(level).field};
  case SpecifierKind::ValMemSize:
    return {UsedSizes, layout.values()};
  default:
    return {op.getSpecifierKind() == SpecifierKind::DimOffset ? Offsets : Strides, level};
  }
}

Value lower(Builder &b, Operation *op) {
  auto cast = [&](Type type, Value value) {
    return b.make<UnrealizedConversionCastOp>(type, value).getResult(0);
  };
  auto asStruct = [&](Value specifier) { return cast(structOf(specifier.getType()), specifier); };
  if (auto get = dyn_cast<sparse::SpecifierGetOp>(op))
    return b(b.make<LLVM::ExtractValueOp>(asStruct(get.getSpecifier()), placeOf(get))).toIndex();
  Type type = op->getResult(0).getType();
  if (auto set = dyn_cast<sparse::SpecifierSetOp>(op))
    return cast(type,
                b.make<LLVM::InsertValueOp>(asStruct(set.getSpecifier()),
                                            b(set.getValue()).to(b.getI64Type()), placeOf(set)));
  Value result = b.make<LLVM::ZeroOp>(structOf(type));
  if (Value source = llvm::cast<sparse::SpecifierInitOp>(op).getSource()) {
    for (int64_t member : {LevelSizes, UsedSizes}) {
      Value part = b.make<LLVM::ExtractValueOp>(asStruct(source), member);
      if (part.getType() != llvm::cast<LLVM::LLVMStructType>(result.getType()).getBody()[member])
        refuse("a storage specifier can start only from one with the same levels and fields");
      result = b.make<LLVM::InsertValueOp>(result, part, member);
    }
  }
  return cast(type, result);
}

} // namespace

LogicalResult lowerSpecifiers(ModuleOp module, const CompileOptions &) {
  eraseDeadOps(module);
  if (failed(rewriteEach(
          module, isOneOf<sparse::SpecifierInitOp, sparse::SpecifierGetOp, sparse::SpecifierSetOp>,
          [](Operation *op) {
            Builder b(op);
            replaceOp(op, lower(b, op));
          })))
    return failure();
  return convertStructure(module, [](Type type) { return SmallVector<Type>{structOf(type)}; });
}

} // namespace tenuis
