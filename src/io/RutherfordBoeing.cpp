// Rutherford-Boeing files and their forerunner, Harwell-Boeing: a header of four or five lines, and
// then the three arrays of a CSC matrix, counted from 1.

#include "io/Arrays.h"
#include "io/FileFormats.h"
#include "io/FortranFields.h"
#include "io/Numbers.h"
#include "io/Triangles.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <algorithm>
#include <utility>

namespace tenuis {
namespace {

struct BoeingHeader {
  /// The three letters of the matrix's type, in lower case.
  char field = 0, symmetry = 0;
  Shape shape;
  int64_t entries = 0;
  /// Those of the pointers, the indices and the values.
  std::vector<FortranFormat> formats;
  /// Right-hand sides follow the matrix.
  bool hasMore = false;

  [[nodiscard]] bool isPattern() const { return field == 'p' || field == 'q'; }
};

std::vector<FortranFormat> readFormats(TextInput &input, size_t count) {
  std::optional<std::string> line = input.nextLine();
  if (!line)
    input.refuseEnd("its line of formats");
  std::vector<FortranFormat> formats;
  for (size_t at = 0, start = 0, depth = 0; at < line->size() && formats.size() < count; ++at) {
    bool opens = (*line)[at] == '(', closes = (*line)[at] == ')' && depth > 0;
    if (opens && depth == 0)
      start = at;
    if (closes && depth == 1)
      formats.push_back(FortranFormat::parse(line->substr(start, at + 1 - start), input));
    depth = depth + opens - closes;
  }
  if (formats.size() < count)
    input.refuseLine("expected ", count, " formats such as (16I5), but found ", quote(*line));
  return formats;
}

BoeingHeader readBoeingHeader(TextInput &input) {
  // The title may be any text, or none, so the line with the type is looked for.
  constexpr int typeLine = 3;
  std::vector<std::string> counts, words;
  auto isTypeLine = [&] {
    return !counts.empty() && std::ranges::all_of(counts, isSpelledAsInteger) && words.size() > 3 &&
           isBoeingType(lowerCase(words[0]));
  };
  for (int line = 0; line < typeLine && !isTypeLine(); ++line) {
    std::optional<std::string> text = input.nextLine();
    if (!text)
      input.refuseEnd("the end of its header");
    counts = std::exchange(words, splitWords(*text));
  }
  if (!isTypeLine())
    input.refuseLine("expected a title, a line of counts, and then a matrix's type and sizes such "
                     "as 'RUA 5 5 13', but found ",
                     quote(join(words, " ")));
  std::string type = lowerCase(words[0]);
  if (type[2] == 'e')
    input.refuseLine("the type ", quote(words[0]), " is the elemental form, a list of small dense ",
                     "matrices; Tenuis reads only assembled ones, whose type ends in A");
  BoeingHeader header{type[0],
                      type[1],
                      {input.parseCount(words[1], "a size"), input.parseCount(words[2], "a size")},
                      input.parseCount(words[3], "the entry count")};
  if (header.symmetry != 'u' && header.symmetry != 'r' && header.shape[0] != header.shape[1])
    input.refuseLine("a matrix of type ", quote(words[0]), " must be square, but the size is ",
                     join(header.shape, " x "));
  if (std::max(header.shape[1], header.entries) > INT64_MAX / 4)
    input.refuseLine("no file can hold so many columns or entries");
  header.formats = readFormats(input, header.isPattern() ? 2 : 3);
  header.hasMore = counts.size() > 4 && parseWholeNumber(counts[4]) > 0;
  if (header.hasMore)
    input.nextLine();
  return header;
}

/// The header's counts are not trusted, so arrays grow as they are read.
template <typename T>
void push(Buffer &array, T element) {
  array.resize(array.size() + 1);
  array.as<T>().back() = element;
}

Buffer readPointers(TextInput &input, const BoeingHeader &header) {
  Buffer pointers(sizeof(int64_t));
  int64_t columns = header.shape[1];
  readFields(input, header.formats[0], columns + 1, "pointers", [&](std::string_view word) {
    int64_t pointer = input.parseCount(word, "a pointer") - 1;
    if ((pointers.size() == 0 ? pointer != 0 : pointer < pointers.as<int64_t>().back()) ||
        (pointers.size() == columns ? pointer != header.entries : pointer > header.entries))
      input.refuseLine("the pointers must rise from 1 to ", header.entries + 1, ", but number ",
                       pointers.size() + 1, " is ", word);
    push(pointers, pointer);
  });
  return pointers;
}

Buffer readRows(TextInput &input, const BoeingHeader &header) {
  Buffer rows(sizeof(int64_t));
  readFields(input, header.formats[1], header.entries, "row indices", [&](std::string_view word) {
    int64_t row = input.parseCount(word, "a row index");
    if (row < 1 || row > header.shape[0])
      input.refuseLine("the row index ", word, " is out of range: it must be from 1 to ",
                       header.shape[0]);
    push(rows, row - 1);
  });
  return rows;
}

Storage readValues(TextInput &input, const BoeingHeader &header) {
  if (header.isPattern())
    return vectorOf(ElementType::F64, filled(Scalar::of(1.0), header.entries));
  Buffer parts(sizeof(double));
  int64_t count = header.entries * (header.field == 'c' ? 2 : 1);
  readFields(input, header.formats[2], count, "values", [&](std::string_view word) {
    std::optional<double> real = parseReal<double>(word);
    if (!real)
      input.refuseLine(quote(word), " is not a number");
    if (header.field != 'i')
      return push(parts, *real);
    std::optional<WideInteger> whole = parseWholeNumber(word);
    if (!whole || *whole < INT64_MIN || *whole > INT64_MAX)
      input.refuseLine(quote(word), " is not an int64, but the header says that the values are");
    push(parts, static_cast<int64_t>(*whole));
  });
  if (header.field != 'c')
    return vectorOf(header.field == 'i' ? ElementType::I64 : ElementType::F64, std::move(parts));
  return vectorOf(ElementType::ComplexF64, Buffer::adopt(2 * sizeof(double), parts.release(),
                                                         header.entries, header.entries));
}

/// The format asks for the lower triangle, but some files have the upper.
Storage withMirrorImages(const Storage &triangle, char symmetry) {
  bool hasLower = false;
  forEachEntry(triangle, [&](std::span<const int64_t> point, const std::byte *) {
    hasLower |= point[0] > point[1];
  });
  return expandTriangle(triangle, concat(symmetry == 's'   ? "symmetric"
                                         : symmetry == 'z' ? "skew_symmetric"
                                                           : "hermitian",
                                         hasLower ? "_lower" : "_upper"));
}

} // namespace

bool isBoeingType(std::string_view letters) {
  auto isOneOf = [&](size_t at, std::string_view choices) {
    return choices.find(letters[at]) != std::string_view::npos;
  };
  return letters.size() == 3 && isOneOf(0, "rcipq") && isOneOf(1, "suhzr") && isOneOf(2, "ae");
}

Storage readRutherfordBoeing(const std::filesystem::path &path, const ReadOptions &options) {
  TextInput input(path, options.progress);
  BoeingHeader header = readBoeingHeader(input);
  std::vector<Buffer> indices;
  indices.push_back(readPointers(input, header));
  indices.push_back(readRows(input, header));
  Storage values = readValues(input, header);
  if (!header.hasMore && input.nextLine())
    options.warn(input.where(input.place().line) + "the text after the matrix is ignored");
  return blamingFile(path, [&] {
    Storage matrix = tensorOfArrays(parseEncoding("csc", 2), header.shape, std::move(indices),
                                    std::move(values));
    if (header.symmetry == 'u' || header.symmetry == 'r')
      return matrix;
    return withMirrorImages(matrix, header.symmetry);
  });
}

} // namespace tenuis
