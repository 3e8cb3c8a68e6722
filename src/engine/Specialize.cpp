#include "engine/Specialize.h"

#include "runtime/Paths.h"
#include "runtime/Thresholds.h"

#include "llvm/ADT/STLExtras.h"
#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace tenuis {

using namespace notation;

namespace {

/// The next of 32, 128, 512, ..., among which is 2^31, where coordinates widen. A call with few
/// entries takes less time than compiling would, so it skips two of those.
int64_t boundOf(int64_t size, bool isSmall) {
  int64_t least = thresholds.leastBound * (isSmall && size > thresholds.leastBound ? 64 : 1);
  int bits = std::bit_width(static_cast<uint64_t>(std::max(size, least) - 1)) | 1;
  return bits < 63 ? int64_t{1} << bits : INT64_MAX;
}

/// The entries for each coordinate of the first level matter most, so they are rounded least.
int64_t entriesBound(const OperandFacts &tensor, bool isSmall) {
  int64_t rows = std::max<int64_t>(tensor.shape[tensor.encoding.map[Level(0)].dimension], 1);
  double perRow = static_cast<double>(tensor.entries) / static_cast<double>(rows);
  int64_t least = thresholds.leastBound;
  if (tensor.entries <= least * least && rows <= least)
    perRow = 4;
  double bound =
      std::exp2(std::ceil(std::log2(perRow))) * static_cast<double>(boundOf(rows, isSmall));
  return static_cast<int64_t>(std::clamp(bound, 1.0, 0x1p62));
}

/// Halving passes over the runs of rows that have too few entries in all.
template <typename Position>
bool hasRowLongerThan(std::span<Position> starts, int64_t length) {
  if (static_cast<int64_t>(starts.back() - starts.front()) <= length)
    return false;
  size_t middle = starts.size() / 2;
  return starts.size() == 2 || hasRowLongerThan(starts.first(middle + 1), length) ||
         hasRowLongerThan(starts.subspan(middle), length);
}

bool isMatrixWithLongRow(const Storage &tensor) {
  const Encoding &encoding = tensor.encoding();
  int64_t entries = tensor.entryCount();
  if (entries < thresholds.leastEntriesForLongRows || !encoding.hasRowStarts())
    return false;
  return withIndexType(encoding.positionBytes(), [&]<typename Position>(Position) {
    return hasRowLongerThan(tensor.positions(Level(1)).as<Position>(),
                            entries / thresholds.longRowShares);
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

OperandType typeOf(const OperandFacts &tensor, bool isSmall) {
  OperandType type{.type = {tensor.fill.type(), tensor.isWeak},
                   .shape = Shape(tensor.shape.size(), dynamicSize)};
  if (!tensor.isDense) {
    type.encoding = tensor.encoding;
    type.entries = entriesBound(tensor, isSmall);
    type.patternOf = tensor.patternOf;
    if (isSpecial(tensor.fill))
      type.fill = tensor.fill.isZero() ? Scalar(tensor.fill.type()) : tensor.fill;
    return type;
  }
  int64_t rowMajor = 1;
  for (unsigned dimension = tensor.shape.size(); dimension-- > 0;) {
    int64_t size = tensor.shape[dimension], stride = tensor.strides[dimension];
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
  // Lists and slices come in ever new lengths.
  for (const Statement &statement : program.statements)
    walk(statement.value, [&](const Expr &access) {
      for (const Subscript &subscript : access.subscripts) {
        if (!subscript.dimension)
          continue;
        isDenseOnly[*subscript.dimension] = false;
        for (Subscript::Gather gather : subscript.gathers)
          for (const Subscript &first :
               access.arguments[gather.argument].subscripts | std::views::take(1))
            for (const Subscript::Term &term : first.terms)
              isDenseOnly[term.index.number] = false;
      }
    });
  for (size_t index = 0; index < sizes.indices.size(); ++index)
    if (isDenseOnly[index] && sizes.indices[index] <= thresholds.largestExactSize) {
      notePath(Path::ExactSize);
      signature.indices[index] = {sizes.indices[index], sizes.indices[index]};
    }
  forEachSubscript([&](OperandType &operand, size_t dimension, const Subscript &subscript) {
    if (subscript.isPlain() && !operand.encoding)
      operand.shape[dimension] = std::max(operand.shape[dimension],
                                          signature.indices[subscript.terms[0].index.number].exact);
  });
}

/// A slice is no longer than what it is taken from, and with that bound all slices share their
/// code.
void boundSlices(const Program &program, Signature &signature) {
  for (const Statement &statement : program.statements)
    walk(statement.value, [&](const Expr &access) {
      for (const Subscript &subscript : access.subscripts)
        if (subscript.dimension && subscript.terms.size() == 1 && !subscript.isGuarded &&
            llvm::all_of(subscript.gathers, [&](Subscript::Gather gather) {
              return freeIndicesOf(access.arguments[gather.argument]).empty();
            }))
          signature.indices[subscript.terms[0].index.number] = {
              .bound = signature.indices[*subscript.dimension].bound};
    });
}

/// Statements that have no tensor in common can still share a loop, if their sizes are equal.
void noteEqualSizes(const Sizes &sizes, Signature &signature) {
  for (size_t index = 0; index < sizes.indices.size(); ++index)
    for (size_t earlier = 0; earlier < index && !signature.indices[index].sameAs; ++earlier)
      if (sizes.indices[earlier] == sizes.indices[index] &&
          signature.indices[earlier] == signature.indices[index])
        signature.indices[index].sameAs = earlier;
}

} // namespace

void OperandFacts::read(const Operand &operand) {
  const Storage &tensor = *operand.tensor;
  encoding = tensor.encoding();
  shape = tensor.shape();
  strides = tensor.strides();
  entries = tensor.entryCount();
  fill = tensor.fill();
  isDense = tensor.isDense();
  isWeak = operand.isWeak;
  patternOf.reset();
  hasLongRow = isMatrixWithLongRow(tensor);
}

Signature specialize(const Program &program, std::span<const OperandFacts> operands,
                     const Sizes &sizes) {
  Signature signature;
  signature.resultEncodings.resize(program.results.size());
  signature.operands.reserve(operands.size());
  bool isSmall = llvm::all_of(operands, [](const OperandFacts &operand) {
    return operand.entries < thresholds.leastEntriesForExactSizes;
  });
  for (const OperandFacts &operand : operands) {
    signature.operands.push_back(typeOf(operand, isSmall));
    signature.hasLongRows |= operand.hasLongRow;
  }
  signature.indices.reserve(sizes.indices.size());
  for (int64_t size : sizes.indices)
    signature.indices.push_back({size == 0 ? 0 : dynamicSize, boundOf(size, isSmall)});
  if (!isSmall)
    compileInSmallSizes(program, sizes, signature);
  boundSlices(program, signature);
  if (program.results.size() > 1 || !program.derivations.empty())
    noteEqualSizes(sizes, signature);
  return signature;
}

} // namespace tenuis
