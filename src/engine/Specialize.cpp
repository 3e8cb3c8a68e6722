#include "engine/Specialize.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenuis {

using namespace notation;

namespace {

/// A size is compiled in if it is at most this, and the operands have enough entries to repay that.
constexpr int64_t largestExactSize = 256, leastEntriesForExactSizes = 1 << 14;
/// All smaller sizes share one bucket.
constexpr int64_t leastBound = 32;

/// The next of 32, 128, 512, ..., among which is 2^31, where coordinates widen.
int64_t boundOf(int64_t size) {
  int bits = std::bit_width(static_cast<uint64_t>(std::max(size, leastBound) - 1)) | 1;
  return bits < 63 ? int64_t{1} << bits : INT64_MAX;
}

/// The entries for each coordinate of the first level matter most, so they are rounded least.
int64_t entriesBound(const Storage &tensor) {
  int64_t rows = std::max<int64_t>(tensor.shape()[tensor.encoding().map[Level(0)].dimension], 1);
  double perRow = static_cast<double>(tensor.entryCount()) / static_cast<double>(rows);
  if (tensor.entryCount() <= leastBound * leastBound && rows <= leastBound)
    perRow = 4;
  double bound = std::exp2(std::ceil(std::log2(perRow))) * static_cast<double>(boundOf(rows));
  return static_cast<int64_t>(std::clamp(bound, 1.0, 0x1p62));
}

/// Whether a large matrix has a row with more than a sixteenth of its entries.
bool hasLongRow(const Storage &tensor) {
  constexpr int64_t shares = 16, leastEntries = 1 << 16;
  const Encoding &encoding = tensor.encoding();
  int64_t entries = tensor.entryCount();
  if (entries < leastEntries || encoding.levelRank() != 2 ||
      encoding[Level(0)].kind != LevelKind::Dense ||
      encoding[Level(1)].kind != LevelKind::Compressed)
    return false;
  return withIndexType(encoding.positionBytes(), [&]<typename Position>(Position) {
    std::span<Position> starts = tensor.positions(Level(1)).as<Position>();
    for (int64_t entry = 0; entry < entries; entry += entries / shares) {
      auto end = std::ranges::upper_bound(starts, static_cast<Position>(entry));
      if (end != starts.begin() && end != starts.end() &&
          static_cast<int64_t>(*end - *(end - 1)) > entries / shares)
        return true;
    }
    return false;
  });
}

/// The fills that can make an operation skip entries are compiled in, and no others.
bool isSpecial(const Scalar &fill) {
  return withElementType(fill.type(), [&]<typename T>(T) {
    T value = fill.as<T>();
    if constexpr (std::is_integral_v<T>)
      return value == 0 || value == 1 || value == std::numeric_limits<T>::min() ||
             value == std::numeric_limits<T>::max() || value == static_cast<T>(-1);
    else
      return value == T(0) || value == T(1) || value == T(INFINITY) || value == T(-INFINITY);
  });
}

OperandType typeOf(const Operand &operand) {
  const Storage &tensor = *operand.tensor;
  OperandType type{.type = {tensor.type(), operand.isWeak},
                   .shape = Shape(tensor.rank(), dynamicSize)};
  if (!tensor.isDense()) {
    type.encoding = tensor.encoding();
    type.entries = entriesBound(tensor);
    if (isSpecial(tensor.fill()))
      type.fill = tensor.fill().isZero() ? Scalar(tensor.type()) : tensor.fill();
    return type;
  }
  int64_t rowMajor = 1;
  for (unsigned dimension = tensor.rank(); dimension-- > 0;) {
    int64_t size = tensor.shape()[dimension], stride = tensor.strides()[dimension];
    type.isRowMajor &= size <= 1 || stride == rowMajor;
    if (size > 1 && stride == 1 && !type.adjacentDimension)
      type.adjacentDimension = dimension;
    rowMajor *= std::max<int64_t>(size, 1);
  }
  if (type.isRowMajor)
    type.adjacentDimension.reset();
  return type;
}

/// A short dense dimension becomes a strip of registers once its size is known.
void compileInSmallSizes(const Program &program, const Sizes &sizes, Signature &signature) {
  std::vector<bool> isDenseOnly(program.indices.size(), true);
  auto forEachSubscript = [&](auto visit) {
    for (const Statement &statement : program.statements)
      walk(statement.value, [&](const Expr &access) {
        for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension)
          if (access.tensor < program.operandCount)
            visit(signature.operands[access.tensor], dimension, access.subscripts[dimension]);
      });
  };
  forEachSubscript([&](const OperandType &operand, size_t, const Subscript &subscript) {
    for (const Subscript::Term &term : subscript.terms)
      if (operand.encoding)
        isDenseOnly[term.index.number] = false;
  });
  for (size_t index = 0; index < sizes.indices.size(); ++index)
    if (isDenseOnly[index] && sizes.indices[index] <= largestExactSize)
      signature.indices[index] = {sizes.indices[index], sizes.indices[index]};
  forEachSubscript([&](OperandType &operand, size_t dimension, const Subscript &subscript) {
    if (subscript.isPlain() && !operand.encoding)
      operand.shape[dimension] = std::max(operand.shape[dimension],
                                          signature.indices[subscript.terms[0].index.number].exact);
  });
}

} // namespace

Signature specialize(const Program &program, std::span<const Operand> operands,
                     const Sizes &sizes) {
  Signature signature;
  signature.operands.reserve(operands.size());
  int64_t entries = 0;
  for (const Operand &operand : operands) {
    signature.operands.push_back(typeOf(operand));
    signature.hasLongRows |= hasLongRow(*operand.tensor);
    entries = std::max(entries, operand.tensor->entryCount());
  }
  signature.indices.reserve(sizes.indices.size());
  for (int64_t size : sizes.indices)
    signature.indices.push_back({size == 0 ? 0 : dynamicSize, boundOf(size)});
  if (entries >= leastEntriesForExactSizes)
    compileInSmallSizes(program, sizes, signature);
  return signature;
}

} // namespace tenuis
