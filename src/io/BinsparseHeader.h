// The JSON descriptor of a Binsparse file.
#pragma once

#include "format/ElementType.h"
#include "format/Encoding.h"

#include <map>

namespace tenuis {

/// The attribute that holds it.
inline constexpr const char *descriptorName = "binsparse";

/// The type of an array's elements in the file.
inline ElementType partsOf(ElementType type) {
  if (classOf(type) == ElementClass::Complex)
    return *elementTypeOf(ElementClass::Float, byteSize(type) / 2);
  return type == ElementType::Bool ? ElementType::U8 : type;
}

struct BinsparseHeader {
  struct DataType {
    ElementType type;
    /// One element stands for all.
    bool isIso = false;
  };

  Shape shape;
  int64_t storedValues = 0;
  /// A sparse level of rank r is one compressed level and r - 1 singletons.
  std::vector<LevelKind> levels;
  /// The dimension that each level holds.
  std::vector<unsigned> order;
  bool hasFill = false;
  /// Such as `symmetric_lower`, or empty.
  std::string structure;
  std::map<std::string, DataType> arrays;
  /// What a file of another format calls Binsparse's arrays.
  std::map<std::string, std::string> storedNames;

  /// What Binsparse cannot say of a tensor that we wrote.
  std::optional<Encoding> ownEncoding;
  std::optional<ElementType> ownType;

  /// Throws on any fault, and on a version other than 0.1.
  static BinsparseHeader parse(const std::string &json);
  [[nodiscard]] std::string str() const;

  /// CSR if `outer` is 0 and CSC if it is 1, without its arrays.
  static BinsparseHeader ofCompressedMatrix(Shape shape, unsigned outer, int64_t entries) {
    return {
        std::move(shape), entries, {LevelKind::Dense, LevelKind::Compressed}, {outer, 1 - outer}};
  }
  [[nodiscard]] bool isSparse() const {
    return !levels.empty() && levels.back() != LevelKind::Dense;
  }
};

} // namespace tenuis
