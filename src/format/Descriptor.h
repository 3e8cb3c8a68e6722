// An encoding and an element type as plain words, which generated code hands to the runtime.
#pragma once

#include "format/ElementType.h"
#include "format/Encoding.h"

namespace tenuis {

struct TensorDescription {
  Encoding encoding;
  ElementType type;
};

/// A tensor's storage crosses as its level sizes and then one of these for each field.
struct FieldWords {
  /// The block to free, or null if the data is borrowed.
  void *owner;
  void *data;
  int64_t size, capacity;
};
inline constexpr unsigned wordsPerField = sizeof(FieldWords) / sizeof(int64_t);

std::vector<int64_t> describe(const Encoding &encoding, ElementType type);
TensorDescription readDescriptor(const int64_t *words);

} // namespace tenuis
