// Tensors, and their files.
#pragma once

#include "tenuis/error.h"

#include <bit>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace tenuis {

using Shape = std::vector<int64_t>;

enum class DType : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
};

namespace detail {

struct __attribute__((visibility("hidden"))) Access;

template <typename T>
constexpr std::optional<DType> findDType() {
  if constexpr (std::is_same_v<T, bool>)
    return DType::Bool;
  else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t))
    return static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? DType::Int8 : DType::UInt8) +
                              std::countr_zero(sizeof(T)));
  else if constexpr (std::is_same_v<T, float>)
    return DType::Float32;
  else if constexpr (std::is_same_v<T, double>)
    return DType::Float64;
  else if constexpr (std::is_same_v<T, std::complex<float>>)
    return DType::Complex64;
  else if constexpr (std::is_same_v<T, std::complex<double>>)
    return DType::Complex128;
  else
    return std::nullopt;
}

} // namespace detail

/// The standard types that a tensor can hold. The 16-bit floats are reached through `astype`.
template <typename T>
concept Element = detail::findDType<std::remove_const_t<T>>().has_value();

template <Element T>
inline constexpr DType dtype_of = *detail::findDType<std::remove_const_t<T>>();

/// How a tensor is stored: a name such as `csr` or `bsr(2,3)`, or a level map.
class Format {
public:
  /// Leaves the choice to Tenuis.
  Format() = default;
  Format(std::string text);
  Format(const char *text) : Format(std::string(text)) {}

  [[nodiscard]] const std::string &str() const { return text_; }
  /// Whether the two have the same levels, whatever their spelling and index widths.
  bool operator==(const Format &other) const;

private:
  std::string text_;
};

/// Contiguous elements for a tensor to use without a copy. A span or a named container is viewed,
/// and must outlive the tensor; a container that is moved in is owned. Const elements stay const.
class Array {
public:
  template <std::ranges::contiguous_range Range>
    requires Element<std::ranges::range_value_t<Range>>
  Array(Range &&range) {
    if constexpr (std::ranges::borrowed_range<Range>) {
      view(std::span(std::ranges::data(range), std::ranges::size(range)));
    } else {
      auto owned = std::make_shared<std::remove_cvref_t<Range>>(std::forward<Range>(range));
      view(std::span(std::ranges::data(*owned), std::ranges::size(*owned)));
      owner_ = std::move(owned);
    }
  }

private:
  friend detail::Access;
  Array() = default;

  template <typename T>
  void view(std::span<T> elements) {
    bytes_ = std::as_bytes(elements);
    dtype_ = dtype_of<T>;
    isWritable_ = !std::is_const_v<T>;
  }

  std::span<const std::byte> bytes_;
  DType dtype_;
  bool isWritable_;
  std::shared_ptr<const void> owner_;
};

/// What is taken of one axis, as in Python: `{}` is all of it, `3` one coordinate, and `{2, 8}` or
/// `{{}, {}, -1}` a range. Negative numbers count from the end.
class Slice {
public:
  Slice() = default;
  Slice(int64_t coordinate) : start_(coordinate), dropsAxis_(true) {}
  Slice(std::optional<int64_t> start, std::optional<int64_t> stop, int64_t step = 1)
      : start_(start), stop_(stop), step_(step) {}

private:
  friend detail::Access;

  std::optional<int64_t> start_, stop_;
  int64_t step_ = 1;
  bool dropsAxis_ = false;
};

template <typename T>
struct Entry {
  /// They live as long as the range that gave the entry.
  std::span<const int64_t> coords;
  T value;
};

/// A handle: copies share one tensor, whose values may change but whose pattern never does.
class Tensor {
public:
  /// A plain number, whose type gives way to those of the operands beside it.
  template <Element T>
  Tensor(T number) : Tensor(dtype_of<T>, &number) {}

  /// Row-major unless strides are given, in elements. `values` starts at the lowest address used.
  static Tensor dense(const Array &values, Shape shape, Shape strides = {});
  static Tensor zeros(Shape shape, DType dtype = DType::Float64);
  /// Uses the arrays of a tensor that is in `format` already: each level's positions and
  /// coordinates, as in `{row_starts, columns}`. They are checked, and copied only if they are
  /// unsorted or hold duplicates, which add up.
  static Tensor from_arrays(const std::vector<Array> &indices, const Array &values, Shape shape,
                            const Format &format);
  /// Copies entries in any order, given by one array for each dimension. Duplicates add up.
  static Tensor from_coords(const std::vector<Array> &coords, const Array &values, Shape shape,
                            const Format &format = {}, const Tensor &fill = 0);

  [[nodiscard]] const Shape &shape() const;
  [[nodiscard]] int ndim() const { return static_cast<int>(shape().size()); }
  [[nodiscard]] DType dtype() const;
  /// Stored entries, zeros and padding included.
  [[nodiscard]] int64_t nnz() const;
  [[nodiscard]] size_t nbytes() const;
  [[nodiscard]] Format format() const;

  /// The value of every absent entry.
  template <Element T = double>
  [[nodiscard]] T fill() const {
    return fillTensor().item<T>();
  }
  /// The value of a tensor of rank 0, which `T` must be able to hold.
  template <Element T = double>
  [[nodiscard]] T item() const {
    T value;
    readItem(dtype_of<T>, &value);
    return value;
  }

  /// A view of the stored values. `T` is the tensor's own type, and const if its memory is.
  template <Element T = double>
  [[nodiscard]] std::span<T> values() const {
    return {static_cast<T *>(valueData(dtype_of<T>, !std::is_const_v<T>)),
            static_cast<size_t>(nnz())};
  }
  /// Views of a level's index arrays. `T` must have their width.
  template <std::integral T = int32_t>
  [[nodiscard]] std::span<const T> positions(int level) const {
    return indices<T>(level, true);
  }
  template <std::integral T = int32_t>
  [[nodiscard]] std::span<const T> coordinates(int level) const {
    return indices<T>(level, false);
  }
  /// For each dimension, the coordinate of each stored value.
  [[nodiscard]] std::vector<std::vector<int64_t>> coords() const;
  /// Every element, absent ones too, in row-major order and cast to `T`.
  template <Element T = double>
  [[nodiscard]] std::vector<T> to_vector() const {
    Tensor all = asformat("dense").astype(dtype_of<T>);
    std::span<const T> elements = all.values<const T>();
    return {elements.begin(), elements.end()};
  }

  /// One element, stored or not, as in `A.at({2, 3})`. `T` must be able to hold it.
  template <Element T = double>
  [[nodiscard]] T at(const std::vector<int64_t> &point) const {
    return element(point).item<T>();
  }
  /// A `Slice` for each of the first axes. Part of a dense tensor is a view, and part of a sparse
  /// one a sparse copy. It is const so that `A[0] = x`, which would leave A as it is, does not
  /// compile; `eval(into(A[0], x))` writes into the row of a dense A.
  [[nodiscard]] const Tensor slice(const std::vector<Slice> &slices) const;
  [[nodiscard]] const Tensor operator[](const Slice &first) const { return slice({first}); }
  /// A range over a copy of the stored entries, in storage order. `T` must be able to hold them.
  template <Element T = double>
  [[nodiscard]] auto entries() const {
    std::pair<Tensor, Tensor> table = listed(dtype_of<T>);
    return std::views::iota(int64_t{0}, table.second.nnz()) |
           std::views::transform([table, points = table.first.values<const int64_t>(),
                                  stored = table.second.values<const T>(),
                                  rank = shape().size()](int64_t number) {
             auto at = static_cast<size_t>(number);
             return Entry<T>{points.subspan(at * rank, rank), stored[at]};
           });
  }

  /// Its shape, type and format and its first entries, or of a scalar the number alone.
  friend std::ostream &operator<<(std::ostream &stream, const Tensor &tensor) {
    return tensor.print(stream);
  }

  /// Copies.
  [[nodiscard]] Tensor asformat(const Format &format) const;
  [[nodiscard]] Tensor astype(DType dtype) const;
  /// Without the stored entries that equal the fill, as far as the format allows.
  [[nodiscard]] Tensor prune() const;
  /// These two share this tensor's arrays. Without `axes`, the dimensions are reversed.
  [[nodiscard]] Tensor with_fill(const Tensor &number) const;
  [[nodiscard]] Tensor transpose(std::vector<int> axes = {}) const;

private:
  friend detail::Access;
  struct State;

  explicit Tensor(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  Tensor(DType dtype, const void *number);

  [[nodiscard]] const State &state() const;
  [[nodiscard]] Tensor fillTensor() const;
  [[nodiscard]] Tensor element(const std::vector<int64_t> &point) const;
  /// A row of coordinates for each entry, and the values.
  [[nodiscard]] std::pair<Tensor, Tensor> listed(DType dtype) const;
  std::ostream &print(std::ostream &stream) const;
  void readItem(DType dtype, void *value) const;
  [[nodiscard]] void *valueData(DType dtype, bool toWrite) const;
  [[nodiscard]] std::span<const std::byte> indexBytes(int level, bool isPositions,
                                                      size_t width) const;
  template <typename T>
  [[nodiscard]] std::span<const T> indices(int level, bool isPositions) const {
    std::span<const std::byte> bytes = indexBytes(level, isPositions, sizeof(T));
    return {reinterpret_cast<const T *>(bytes.data()), bytes.size() / sizeof(T)};
  }

  std::shared_ptr<const State> state_;
};

/// The extension picks the file format. Without `warn`, oddities are told to standard error.
Tensor read(const std::filesystem::path &path, const Format &format = {},
            std::optional<DType> dtype = {},
            const std::function<void(const std::string &)> &warn = {});
void write(const std::filesystem::path &path, const Tensor &tensor);
/// `filetype` is an extension without its dot, such as `csv`. It counts in place of the name's.
void write(const std::filesystem::path &path, const Tensor &tensor, const std::string &filetype);

struct ReadSettings {
  Format format{};
  std::optional<DType> dtype{};
  /// That of an edge list. A file that states its own must agree.
  std::optional<Shape> shape{};
  /// As for `write`.
  std::string filetype{};
  std::function<void(const std::string &)> warn{};
};

namespace detail {
Tensor readWith(const std::filesystem::path &path, const ReadSettings &settings);
}

/// As in `read("ratings.csv", {.shape = Shape{943, 1682}})`.
template <typename = void> // So that `read(path, {})` means the other.
Tensor read(const std::filesystem::path &path, const ReadSettings &settings) {
  return detail::readWith(path, settings);
}

} // namespace tenuis

#pragma GCC visibility pop
