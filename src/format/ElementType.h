// The types of a tensor's values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenuis {

/// X(enumerator, NumPy's name, short name, class, C++ type). `runtime/Scalar.h` has the C++ types.
#define TENUIS_FOR_EACH_ELEMENT_TYPE(X)                                                            \
  X(Bool, "bool", "i1", Bool, bool)                                                                \
  X(I8, "int8", "i8", Signed, int8_t)                                                              \
  X(I16, "int16", "i16", Signed, int16_t)                                                          \
  X(I32, "int32", "i32", Signed, int32_t)                                                          \
  X(I64, "int64", "i64", Signed, int64_t)                                                          \
  X(U8, "uint8", "u8", Unsigned, uint8_t)                                                          \
  X(U16, "uint16", "u16", Unsigned, uint16_t)                                                      \
  X(U32, "uint32", "u32", Unsigned, uint32_t)                                                      \
  X(U64, "uint64", "u64", Unsigned, uint64_t)                                                      \
  X(F16, "float16", "f16", Float, _Float16)                                                        \
  X(BF16, "bfloat16", "bf16", Float, __bf16)                                                       \
  X(F32, "float32", "f32", Float, float)                                                           \
  X(F64, "float64", "f64", Float, double)                                                          \
  X(ComplexF32, "complex64", "complex<f32>", Complex, std::complex<float>)                         \
  X(ComplexF64, "complex128", "complex<f64>", Complex, std::complex<double>)

enum class ElementType : uint8_t {
#define TENUIS_ENUMERATOR(Name, ...) Name,
  TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_ENUMERATOR)
#undef TENUIS_ENUMERATOR
};

enum class ElementClass : uint8_t { Bool, Unsigned, Signed, Float, Complex };

ElementClass classOf(ElementType type);
size_t byteSize(ElementType type);
/// NumPy's name for the type.
std::string_view nameOf(ElementType type);
/// The type of that class and size, if there is one. Two-byte floats are IEEE's.
std::optional<ElementType> elementTypeOf(ElementClass elementClass, size_t bytes);
/// Accepts NumPy's names and the short ones (`float32`, `f32`); throws on any other.
ElementType parseElementType(std::string_view name);

} // namespace tenuis
