// Matrix Market files: a banner, a line of sizes, and entries or a column-major list of values.

#include "io/EntryLines.h"
#include "io/FileFormats.h"
#include "io/OutputFile.h"
#include "io/TextInput.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Sort.h"

#include <algorithm>

namespace tenuis {
namespace {

struct Header {
  bool isArray;
  ValueField field;
  Symmetry symmetry;
  Shape shape;
  /// Lines with an entry or a value.
  int64_t count = 0;
};

template <typename Meaning>
Meaning lookUp(const TextInput &input, std::string_view word, std::string_view what,
               std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  for (auto [name, meaning] : choices)
    if (word == name)
      return meaning;
  input.refuseLine("the banner's ", what, " is ", word.empty() ? "missing" : quote(word),
                   "; it must be one of ", join(choices | std::views::keys, ", "));
}

/// The banner's four words after `%%MatrixMarket`, in lower case. Comments may come before it.
std::vector<std::string> readBanner(TextInput &input) {
  constexpr std::string_view example = "'%%MatrixMarket matrix coordinate real general'";
  while (std::optional<std::string> line = input.nextLine()) {
    size_t start = std::min(line->find_first_not_of("% \t"), line->size());
    std::vector<std::string> words = splitWords(lowerCase(line->substr(start)));
    if (!words.empty() && words.front() == "matrixmarket") {
      if (words.size() > 5)
        input.refuseLine("stray ", quote(words[5]), " after the banner");
      if (words.size() == 4)
        words.emplace_back("general");
      words.resize(5);
      return {words.begin() + 1, words.end()};
    }
    if (!splitWords(*line).empty())
      input.refuseLine("expected a banner such as ", example, " in ASCII, not ", quote(*line));
  }
  input.refuseEnd(concat("a banner such as ", example));
}

/// How many values an array file lists: a symmetric one has its lower triangle only.
int64_t listedValues(const TextInput &input, const Header &header) {
  int64_t count = header.shape[0];
  if (header.shape.size() == 2 && __builtin_mul_overflow(count, header.shape[1], &count))
    input.refuseLine("an array of ", join(header.shape, " x "), " values is too large");
  if (header.symmetry == Symmetry::General)
    return count;
  int64_t diagonal = header.shape[0];
  return (count - diagonal) / 2 + (header.symmetry == Symmetry::SkewSymmetric ? 0 : diagonal);
}

Header readHeader(TextInput &input) {
  std::vector<std::string> words = readBanner(input);
  auto rank = lookUp<size_t>(input, words[0], "object", {{"matrix", 2}, {"vector", 1}});
  Header header{lookUp<bool>(input, words[1], "format", {{"coordinate", false}, {"array", true}}),
                lookUp<ValueField>(input, words[2], "field",
                                   {{"real", ValueField::Real},
                                    {"double", ValueField::Real},
                                    {"integer", ValueField::Integer},
                                    {"unsigned-integer", ValueField::Unsigned},
                                    {"complex", ValueField::Complex},
                                    {"pattern", ValueField::Pattern}}),
                lookUp<Symmetry>(input, words[3], "symmetry",
                                 {{"general", Symmetry::General},
                                  {"symmetric", Symmetry::Symmetric},
                                  {"skew-symmetric", Symmetry::SkewSymmetric},
                                  {"hermitian", Symmetry::Hermitian}})};
  if (header.isArray && header.field == ValueField::Pattern)
    input.refuseLine("an array lists values, so it cannot be a pattern");

  std::vector<std::string> sizes = input.nextWords();
  if (sizes.empty())
    input.refuseEnd("its size line");
  size_t expected = rank + !header.isArray;
  for (size_t axis = 0; axis < std::min(rank, sizes.size()); ++axis)
    header.shape.push_back(input.parseCount(sizes[axis], "a size"));
  if (sizes.size() != expected)
    input.refuseLine(sizes.size() > expected ? concat("stray ", quote(sizes[expected]))
                     : sizes.size() == rank  ? "the entry count is missing"
                                             : "the number of columns is missing",
                     ": the size line must be '", rank == 2 ? "ROWS COLUMNS" : "LENGTH",
                     header.isArray ? "'" : " ENTRIES'");
  if (header.symmetry != Symmetry::General && (rank != 2 || header.shape[0] != header.shape[1]))
    input.refuseLine("only a square matrix can be ", words[3], ", but the size is ",
                     join(header.shape, " x "));
  header.count = header.isArray ? listedValues(input, header)
                                : input.parseCount(sizes.back(), "the entry count");
  return header;
}

/// `listed` holds the lower triangle by columns, each value followed by its mirror image.
Buffer expandTriangle(const Buffer &listed, int64_t size, bool hasDiagonal) {
  size_t bytes = listed.elementBytes();
  Buffer values = Buffer::zeroed(bytes, size * size);
  for (int64_t column = 0, next = 0; column < size; ++column)
    for (int64_t row = column + !hasDiagonal; row < size; ++row, next += 2) {
      std::memcpy(values.data(column * size + row), listed.data(next + 1), bytes);
      std::memcpy(values.data(row * size + column), listed.data(next), bytes);
    }
  return values;
}

Storage arrayOf(Buffer listed, const Header &header, ElementType type) {
  const Shape &shape = header.shape;
  if (shape.size() == 1)
    return Storage::strided(type, shape, {1}, std::move(listed));
  if (header.symmetry == Symmetry::General)
    return convert(Storage::strided(type, shape, {1, shape[0]}, std::move(listed)),
                   Encoding::dense(2));
  bool hasDiagonal = header.symmetry != Symmetry::SkewSymmetric;
  return Storage::strided(type, shape, {shape[0], 1},
                          expandTriangle(listed, shape[0], hasDiagonal));
}

/// Visits the entries that the file lists off the diagonal, without their mirror images.
template <typename Visit>
void forEachListedPair(const Entries &entries, Visit visit) {
  for (int64_t entry = 0; entry < entries.count(); ++entry) {
    uint64_t row = loadIndex(entries.coordinates[0], entry);
    uint64_t column = loadIndex(entries.coordinates[1], entry);
    if (row != column) {
      visit(row, column);
      ++entry;
    }
  }
}

/// An entry that is listed in both triangles is counted twice, which is rarely what was meant.
void warnOfBothTriangles(const Entries &entries, const TextInput &input,
                         const ReadOptions &options) {
  int64_t pairs = 0, upper = 0;
  forEachListedPair(entries, [&](uint64_t row, uint64_t column) {
    ++pairs;
    upper += row < column;
  });
  if (upper == 0 || upper == pairs)
    return;
  size_t bytes = entries.coordinates[0].elementBytes();
  Buffer keys[] = {{bytes, pairs}, {bytes, pairs}, {1, pairs}};
  auto &[low, high, isUpper] = keys;
  int64_t next = 0;
  forEachListedPair(entries, [&](uint64_t row, uint64_t column) {
    storeIndex(low, next, std::min(row, column));
    storeIndex(high, next, std::max(row, column));
    storeIndex(isUpper, next++, row < column);
  });
  sortColumns(keys, 2);
  for (int64_t pair = 1; pair < pairs; ++pair) {
    auto repeats = [&](const Buffer &key) {
      return loadIndex(key, pair - 1) == loadIndex(key, pair);
    };
    if (!repeats(low) || !repeats(high) || repeats(isUpper))
      continue;
    int64_t row = low.indexAt(pair) + 1, column = high.indexAt(pair) + 1;
    return options.warn(concat(input.name(), ": the file should list one triangle, but has both (",
                               row, ", ", column, ") and (", column, ", ", row,
                               "), counted from 1; such entries are added up"));
  }
}

} // namespace

Storage readMatrixMarket(const std::filesystem::path &path, const ReadOptions &options) {
  TextInput input(path, options.progress);
  Header header = readHeader(input);
  Shape shape = header.isArray ? Shape() : header.shape;
  TypedEntries entries = readEntryLines(
      input,
      {static_cast<unsigned>(shape.size()), shape, header.field, header.symmetry, header.count},
      options);
  if (header.isArray)
    return arrayOf(std::move(entries.values), header, entries.type);
  if (header.symmetry != Symmetry::General)
    warnOfBothTriangles(entries, input, options);
  return Storage::entryList(entries.type, shape, std::move(entries.coordinates),
                            std::move(entries.values));
}

FileUnits unitsOfMatrixMarket(const std::filesystem::path &path, const ReadOptions &) {
  TextInput input(path, {});
  return {readHeader(input).isArray ? 0 : InputFile(path).seekEnd()};
}

void writeMatrixMarket(OutputFile &file, const Storage &tensor, std::optional<Share> share) {
  ElementClass elementClass = classOf(tensor.type());
  std::string_view field = elementClass == ElementClass::Complex ? "complex"
                           : elementClass == ElementClass::Float ? "real"
                           : tensor.type() == ElementType::U64   ? "unsigned-integer"
                                                                 : "integer";
  Shape sizes = tensor.shape();
  sizes.resize(2, 1);
  Entries entries;
  if (tensor.isDense()) {
    constexpr unsigned columnMajor[] = {1, 0};
    entries.values = copyElements(tensor, std::span(columnMajor).last(tensor.rank()));
  } else {
    entries = listEntries(tensor);
    if (tensor.rank() == 1)
      entries.coordinates.push_back(Buffer::zeroed(1, entries.count()));
    sizes.push_back(share ? share->total : entries.count());
  }
  if (!share || share->before == 0)
    file.write(concat("%%MatrixMarket matrix ", tensor.isDense() ? "array " : "coordinate ", field,
                      " general\n", join(sizes, " "), "\n"));
  writeEntryLines(file, entries, tensor.type());
}

} // namespace tenuis
