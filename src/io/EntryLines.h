// The body that text formats share: an entry a line, as coordinates and then a value.
#pragma once

#include "io/Files.h"
#include "runtime/Entries.h"

namespace tenuis {

class OutputFile;
class TextInput;

enum class ValueField : uint8_t { Pattern, Integer, Unsigned, Real, Complex };
enum class Symmetry : uint8_t { General, Symmetric, SkewSymmetric, Hermitian };

/// How the lines of an edge list or of a spreadsheet's table are split, and what the cells hold.
struct TableSyntax {
  /// The first two are the numbers of their axes.
  enum class Role : uint8_t { Row, Column, Value, Ignored, Empty };

  /// A blank stands for any run of blanks and tabs.
  char separator = ' ';
  char decimalMark = '.';
  std::vector<Role> roles;
  /// Each coordinate is below its axis's.
  Shape limits;
  /// The line from which the columns were counted.
  int64_t modelLine = 0;
};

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
  /// A table has no `shape`. Without coordinates, a line may have any number of values.
  std::optional<TableSyntax> table;
  /// The values are int64 if all are written as integers, and otherwise float64.
  bool guessesIntegers = false;
};

struct TypedEntries : Entries {
  /// The type that the options ask for, or else the field's own.
  ElementType type;
};

/// Reads the rest of the file, on all threads. The columns of coordinates have one width.
TypedEntries readEntryLines(TextInput &input, const LineSyntax &syntax, const ReadOptions &options);

struct LineStyle {
  char separator = ' ';
  uint64_t firstCoordinate = 1;
};

/// Writes a line for each entry, on all threads.
void writeEntryLines(OutputFile &file, const Entries &entries, ElementType type,
                     LineStyle style = {});

} // namespace tenuis
