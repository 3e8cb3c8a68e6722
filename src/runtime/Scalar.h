// One value of any element type.
#pragma once

#include "format/ElementType.h"

#include <array>
#include <complex>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace tenuis {

/// Calls `visit` with a zero of the element type's C++ type.
template <typename Visit>
decltype(auto) withElementType(ElementType type, Visit &&visit) {
  switch (type) {
#define TENUIS_VISIT(Name, name, shortName, Class, Type)                                           \
  case ElementType::Name:                                                                          \
    return visit(std::type_identity_t<Type>{});
    TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_VISIT)
#undef TENUIS_VISIT
  }
  __builtin_unreachable();
}

template <typename T>
inline constexpr std::optional<ElementType> elementTypeFor = std::nullopt;
#define TENUIS_ELEMENT_TYPE_FOR(Name, name, shortName, Class, Type)                                \
  template <>                                                                                      \
  inline constexpr std::optional<ElementType> elementTypeFor<Type> = ElementType::Name;
TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_ELEMENT_TYPE_FOR)
#undef TENUIS_ELEMENT_TYPE_FOR

class Scalar {
public:
  /// Zero.
  explicit Scalar(ElementType type = ElementType::F64) : type_(type) {}
  Scalar(ElementType type, const void *bytes) : type_(type) {
    std::memcpy(bytes_.data(), bytes, byteSize(type));
  }
  template <typename T>
  static Scalar of(T value) {
    return Scalar(*elementTypeFor<T>, &value);
  }

  /// Reads `true`, `false`, an integer (int64, or uint64 above that), a real number (float64;
  /// `inf` and `nan` too) or a complex one (`2j`, `1-2j`; complex128), if the text is one.
  static std::optional<Scalar> parse(std::string_view text);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const void *data() const { return bytes_.data(); }
  /// `T` must be the scalar's own type.
  template <typename T>
  [[nodiscard]] T as() const {
    T value;
    std::memcpy(static_cast<void *>(&value), bytes_.data(), sizeof value);
    return value;
  }

  /// Either sign of zero.
  [[nodiscard]] bool isZero() const;
  /// The same value in another type, if that can hold it. Rounding to a narrower float counts as
  /// holding; losing a fraction, an imaginary part or range does not.
  [[nodiscard]] std::optional<Scalar> convertedTo(ElementType type) const;
  /// The shortest text that reads back to the same value.
  [[nodiscard]] std::string str() const;

  /// The same type and value, where the two zeros are the same and so are all NaNs.
  bool operator==(const Scalar &other) const;

private:
  alignas(8) std::array<std::byte, 16> bytes_{};
  ElementType type_;
};

} // namespace tenuis
