// FROSTT files: an entry a line, in most dialects after two lines with the rank and the sizes.

#include "io/EntryLines.h"
#include "io/FileFormats.h"
#include "io/Numbers.h"
#include "io/OutputFile.h"
#include "io/TextInput.h"
#include "runtime/Columns.h"

#include <algorithm>

namespace tenuis {
namespace {

using Words = std::vector<std::string>;

/// Comments of our own. Without one, values are read as doubles.
constexpr std::string_view signedNote = "# values: int64", unsignedNote = "# values: uint64";

ValueField readNotes(TextInput &input) {
  TextInput::Place start = input.place();
  ValueField field = ValueField::Real;
  for (auto line = input.nextLine(); line && splitWords(*line).empty(); line = input.nextLine())
    if (line == signedNote || line == unsignedNote)
      field = line == signedNote ? ValueField::Integer : ValueField::Unsigned;
  input.rewind(start);
  return field;
}

/// Nothing marks the dialect, but every line of a plain file is equally long. The exception is an
/// extended matrix without entry lines, which looks like a vector of two entries.
bool startsWithHeader(const Words &first, const Words &second, const Words &third,
                      const ReadOptions &options) {
  if (first.size() != 2)
    return first.size() == 1;
  auto isWhole = [](const std::string &word) {
    return word.find_first_not_of("+0123456789") == std::string::npos;
  };
  if (second.size() != 2)
    return !second.empty();
  if (parseWholeNumber(first[0]) != 2)
    return false;
  if (!third.empty())
    return third.size() > 2;
  return options.rank != 1U && isWhole(first[1]) && std::ranges::all_of(second, isWhole);
}

void requireRank(const TextInput &input, int64_t rank) {
  if (rank < 1 || rank > maxRank)
    input.refuseLine("the rank must be from 1 to ", maxRank, ", not ", rank);
}

/// Leaves the input before the first entry.
LineSyntax readSyntax(TextInput &input, const ReadOptions &options) {
  ValueField field = readNotes(input);
  TextInput::Place start = input.place();
  Words first = input.nextWords(), second = input.nextWords(), third = input.nextWords();
  if (first.empty())
    input.refuseEnd("its first entry");
  input.rewind(start);
  input.nextWords();
  if (!startsWithHeader(first, second, third, options)) {
    requireRank(input, std::ssize(first) - 1);
    input.rewind(start);
    return {.rank = static_cast<unsigned>(first.size() - 1), .field = field};
  }

  int64_t rank = input.parseCount(first[0], "the rank");
  requireRank(input, rank);
  LineSyntax syntax{.rank = static_cast<unsigned>(rank), .shape = Shape(), .field = field};
  if (first.size() == 2)
    syntax.promised = input.parseCount(first[1], "the entry count");
  if (input.nextWords().empty())
    input.refuseEnd("its line of sizes");
  if (std::ssize(second) != rank)
    input.refuseLine("the header gives the rank ", rank, ", but this line has ", second.size(),
                     " sizes");
  for (const std::string &word : second)
    syntax.shape->push_back(input.parseCount(word, "a size"));
  if (std::ssize(third) == rank + 2)
    syntax.field = ValueField::Complex;
  return syntax;
}

/// Makes the coordinates of a plain file 0-based, and returns the least shape that holds them.
Shape rebase(const Entries &entries, const TextInput &input, const ReadOptions &options) {
  Shape shape;
  for (const Buffer &column : entries.coordinates) {
    withIndexType(column.elementBytes(), [&]<typename Index>(Index) {
      std::span coordinates = column.as<Index>();
      if (options.part)
        return;
      if (std::ranges::min(coordinates) == 0)
        return options.warn(concat(input.name(), ": column ", shape.size() + 1,
                                   " holds a 0, so its coordinates are counted from 0"));
      for (Index &coordinate : coordinates)
        --coordinate;
    });
    shape.push_back(static_cast<int64_t>(largestIndex(column)) + 1);
  }
  return shape;
}

/// Only integers that a double would round need a note.
std::string noteOnValues(const Entries &entries, ElementType type, std::optional<Share> share) {
  bool isSigned = type == ElementType::I64;
  if (!isSigned && type != ElementType::U64)
    return "";
  auto exceedsDoubles = [&](const Buffer &values) {
    constexpr int64_t most = int64_t{1} << std::numeric_limits<double>::digits;
    return std::ranges::any_of(values.as<int64_t>(), [&](int64_t value) {
      return value > most || value < (isSigned ? -most : 0);
    });
  };
  bool needsNote = share ? std::ranges::any_of(share->pieces,
                                               [&](const auto &piece) {
                                                 return exceedsDoubles(readFile(piece).values());
                                               })
                         : exceedsDoubles(entries.values);
  return needsNote ? concat(isSigned ? signedNote : unsignedNote, "\n") : "";
}

} // namespace

Storage readFrostt(const std::filesystem::path &path, const ReadOptions &options) {
  TextInput input(path, options.progress);
  LineSyntax syntax = readSyntax(input, options);
  TypedEntries entries = readEntryLines(input, syntax, options);
  Shape shape = syntax.shape ? *syntax.shape : rebase(entries, input, options);
  return Storage::entryList(entries.type, std::move(shape), std::move(entries.coordinates),
                            std::move(entries.values));
}

FileUnits unitsOfFrostt(const std::filesystem::path &path, const ReadOptions &) {
  return {InputFile(path).seekEnd()};
}

void writeFrostt(OutputFile &file, const Storage &tensor, std::optional<Share> share) {
  Entries entries = listEntries(tensor);
  if (!share || share->before == 0)
    file.write(concat("# extended FROSTT format\n", noteOnValues(entries, tensor.type(), share),
                      tensor.rank(), " ", share ? share->total : entries.count(), "\n",
                      join(tensor.shape(), " "), "\n"));
  writeEntryLines(file, entries, tensor.type());
}

} // namespace tenuis
