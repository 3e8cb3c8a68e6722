// The body that text formats share: an entry a line, as 1-based coordinates and then a value.
#pragma once

#include "io/Files.h"
#include "runtime/Entries.h"

namespace tenuis {

class OutputFile;
class TextInput;

enum class ValueField : uint8_t { Pattern, Integer, Unsigned, Real, Complex };
enum class Symmetry : uint8_t { General, Symmetric, SkewSymmetric, Hermitian };

/// What a file's header says about its lines.
struct LineSyntax {
  /// Coordinates on each line.
  unsigned rank = 0;
  /// Without a shape, any coordinate from 0 up is accepted and kept as it is written.
  std::optional<Shape> shape;
  ValueField field = ValueField::Real;
  /// Unless general, each entry that is not on the diagonal is followed by its mirror image. A
  /// value without coordinates always is.
  Symmetry symmetry = Symmetry::General;
  /// How many lines hold an entry.
  std::optional<int64_t> promised;
};

/// The type that `options` asks for, or else the field's own.
ElementType elementTypeToRead(ValueField field, const ReadOptions &options);

/// Reads the rest of the file, on all threads. The columns of coordinates have one width.
Entries readEntryLines(TextInput &input, const LineSyntax &syntax, const ReadOptions &options);

/// Writes a line for each entry, on all threads.
void writeEntryLines(OutputFile &file, const Entries &entries, ElementType type);

} // namespace tenuis
