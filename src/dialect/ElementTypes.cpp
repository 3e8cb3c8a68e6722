#include "dialect/ElementTypes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"

namespace tenuis {

using namespace mlir;

Type mlirTypeOf(MLIRContext *context, ElementType type) {
  mlir::Builder types(context);
  switch (type) {
  case ElementType::Bool:
    return types.getI1Type();
  case ElementType::F16:
    return types.getF16Type();
  case ElementType::BF16:
    return types.getBF16Type();
  case ElementType::F32:
    return types.getF32Type();
  case ElementType::F64:
    return types.getF64Type();
  case ElementType::ComplexF32:
    return ComplexType::get(types.getF32Type());
  case ElementType::ComplexF64:
    return ComplexType::get(types.getF64Type());
  default:
    return types.getIntegerType(8 * byteSize(type));
  }
}

std::optional<ElementType> elementTypeOf(Type type) {
  if (type.isIndex())
    return ElementType::I64;
  if (auto integer = dyn_cast<IntegerType>(type))
    type = IntegerType::get(type.getContext(), integer.getWidth());
#define TENUIS_MATCH(Name, ...)                                                                    \
  if (type == mlirTypeOf(type.getContext(), ElementType::Name))                                    \
    return ElementType::Name;
  TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_MATCH)
#undef TENUIS_MATCH
  return std::nullopt;
}

Type realPartOf(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

Attribute attributeOf(MLIRContext *context, const Scalar &scalar) {
  auto part = [&](Type type, size_t offset, size_t bytes) -> Attribute {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte *>(scalar.data()) + offset, bytes);
    APInt bits(type.getIntOrFloatBitWidth(), word);
    if (auto real = dyn_cast<FloatType>(type))
      return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
    return IntegerAttr::get(type, bits);
  };
  Type type = mlirTypeOf(context, scalar.type());
  size_t bytes = byteSize(scalar.type());
  if (auto complex = dyn_cast<ComplexType>(type))
    return ArrayAttr::get(context, {part(complex.getElementType(), 0, bytes / 2),
                                    part(complex.getElementType(), bytes / 2, bytes / 2)});
  return part(type, 0, bytes);
}

Attribute zeroAttribute(Type type) {
  mlir::Builder attributes(type.getContext());
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Attribute part = attributes.getZeroAttr(complex.getElementType());
    return attributes.getArrayAttr({part, part});
  }
  return attributes.getZeroAttr(type);
}

bool isZeroAttribute(Attribute value) {
  if (auto parts = dyn_cast_or_null<ArrayAttr>(value))
    return llvm::all_of(parts, isZeroAttribute);
  return value && (matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero()));
}

} // namespace tenuis
