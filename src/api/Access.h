// The inside of the public types, for the files that implement them and for the Python bindings.
#pragma once

#include "runtime/Restructure.h"
#include "tenuis/tenuis.h"

namespace tenuis {

class Evaluator;
namespace notation {
struct Derivation;
}

struct Tensor::State {
  Storage storage;
  bool isWritable, isWeak;
};

namespace detail {

struct Access {
  static const Tensor::State &state(const Tensor &tensor) { return tensor.state(); }
  static Tensor wrap(Storage storage, bool isWritable = true, bool isWeak = false);

  static const Evaluator &evaluator(const Kernel &kernel);
  static Kernel derived(const Kernel &kernel, const notation::Derivation &derivation);

  using Node = Expression::Node;
  static const std::shared_ptr<const Node> &node(const Expression &expression);
  static Expression wrap(std::shared_ptr<const Node> node) { return Expression(std::move(node)); }

  /// Throws if a single coordinate is out of range.
  static AxisCut cut(const Slice &slice, size_t axis, int64_t size);

  static Array array(std::span<const std::byte> bytes, DType dtype, bool isWritable,
                     std::shared_ptr<const void> owner);
  static ElementType type(const Array &array);
  static bool isWritable(const Array &array) { return array.isWritable_; }
  static Buffer buffer(const Array &array);
};

ElementType elementTypeOf(DType dtype);
DType dtypeOf(ElementType type);
/// Throws unless the rank is 0.
Scalar onlyValue(const Storage &tensor);
/// What `Tensor::from_arrays` makes of its arguments, before it checks their order and range.
Storage unverifiedView(const std::vector<Array> &indices, const Array &values, Shape shape,
                       const Format &format);
/// Without a format, a dense tensor stays dense and a sparse one gets the default.
Storage inFormat(Storage tensor, const Format &format);

} // namespace detail
} // namespace tenuis
