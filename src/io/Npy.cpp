// NumPy's .npy files: a magic string, a Python dictionary, and the elements.

#include "io/Npy.h"

#include "format/Fail.h"
#include "io/FileFormats.h"
#include "io/InputFile.h"
#include "io/OutputFile.h"
#include "io/TextInput.h"
#include "runtime/Convert.h"
#include "runtime/Memory.h"

#include <algorithm>
#include <charconv>

namespace tenuis {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy's letter for each `ElementClass`.
constexpr std::string_view classLetters = "buifc";
constexpr int64_t pieceBytes = 4 << 20;

std::string readText(const ReadBytes &read, size_t count) {
  std::string text(count, '\0');
  if (read(text.data(), count) != count)
    refuse("the file is cut off within its header");
  return text;
}

std::string readDictionary(const ReadBytes &read) {
  constexpr uint32_t longest = 1 << 16;
  std::string start = readText(read, magic.size() + 2);
  if (!start.starts_with(magic))
    refuse("this is not a .npy array, which starts with the byte 0x93 and 'NUMPY'");
  int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3)
    refuse("version ", version, " of the .npy format is not supported");
  uint32_t length = 0;
  for (char byte : readText(read, version == 1 ? 2 : 4) | std::views::reverse)
    length = length << 8 | static_cast<unsigned char>(byte);
  if (length > longest)
    refuse("the header has ", length, " bytes, above the limit of ", longest);
  std::string text = readText(read, length);
  std::ranges::replace(text, '"', '\'');
  std::erase(text, ' ');
  return text;
}

/// The text of the key's value, and all that follows it.
std::string_view valueOf(std::string_view dictionary, std::string_view key) {
  std::string label = concat("'", key, "':");
  size_t at = dictionary.find(label);
  if (at == std::string_view::npos)
    refuse("the header lacks '", key, "'");
  return dictionary.substr(at + label.size());
}

Shape parseShape(std::string_view text) {
  std::string_view tuple = text.substr(0, text.find(')') + 1);
  Shape shape;
  const char *at = tuple.starts_with('(') ? tuple.data() + 1 : nullptr;
  while (at && *at != ')') {
    auto [end, error] = std::from_chars(at, tuple.data() + tuple.size(), shape.emplace_back());
    at = error == std::errc() && shape.back() >= 0 ? end : nullptr;
    while (at && (*at == ',' || *at == 'L'))
      ++at;
  }
  if (!at)
    refuse("the header's shape is not a tuple of sizes: ", quote(text));
  Encoding::dense(shape.size()).verify();
  return shape;
}

struct Descr {
  ElementType type;
  bool isSwapped;
  /// Letters, for a string.
  int64_t length = 0;
};

Descr parseDescr(std::string_view text, bool isString) {
  if (!text.starts_with('\''))
    refuse("the array holds records, not plain numbers");
  std::string_view code = text.substr(1, text.find('\'', 1) - 1);
  bool isSwapped = code.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  std::string_view rest = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
  if (rest.starts_with('O'))
    refuse("the array holds pickled Python objects, which are never loaded; save a sparse matrix "
           "with scipy.sparse.save_npz");
  uint16_t size = 0;
  if (rest.size() > 1 && std::from_chars(rest.begin() + 1, rest.end(), size).ptr == rest.end()) {
    if (isString && (rest[0] == 'S' || rest[0] == 'U'))
      return {rest[0] == 'S' ? ElementType::U8 : ElementType::U32, isSwapped, size};
    if (size_t kind = classLetters.find(rest[0]); !isString && kind != std::string_view::npos)
      if (std::optional<ElementType> type = elementTypeOf(static_cast<ElementClass>(kind), size))
        return {*type, isSwapped};
  }
  fail(Error::Kind::Type, "NumPy's type ", quote(code), " is not ",
       isString ? "a string" : "a number type that Tenuis has");
}

/// The buffer grows with the bytes that arrive, whatever the header has promised.
Buffer readElements(const ReadBytes &read, size_t bytes, int64_t count) {
  Buffer values(bytes, 0);
  while (values.size() < count) {
    int64_t done = values.size(), step = std::min<int64_t>(count - done, pieceBytes / bytes);
    if (done + step > values.capacity())
      values.reserve(std::min(count, 4 * (done + step)));
    values.resize(done + step);
    if (size_t got = read(values.data(done), step * bytes); got != step * bytes)
      refuse("the header promises ", count, " values, but there are ", done + got / bytes,
             "; the file may be cut off");
  }
  if (char next = 0; read(&next, 1) != 0)
    refuse("more bytes follow the ", count, " values that the header promises");
  return values;
}

} // namespace

Storage readNpyArray(const ReadBytes &read, bool isString) {
  std::string dictionary = readDictionary(read);
  auto [type, isSwapped, length] = parseDescr(valueOf(dictionary, "descr"), isString);
  Shape shape = parseShape(valueOf(dictionary, "shape"));
  if (isString)
    shape.push_back(length);
  std::vector<unsigned> order(shape.size());
  bool isColumnMajor = valueOf(dictionary, "fortran_order").starts_with("True");
  for (unsigned level = 0; level < order.size(); ++level)
    order[level] = isColumnMajor ? order.size() - 1 - level : level;

  std::vector<Buffer> fields;
  Buffer &values = fields.emplace_back(readElements(read, byteSize(type), elementCount(shape)));
  size_t part = byteSize(type) / (classOf(type) == ElementClass::Complex ? 2 : 1);
  for (size_t at = 0; isSwapped && at < values.bytes(); at += part)
    std::reverse(values.data() + at, values.data() + at + part);
  if (type == ElementType::Bool)
    for (uint8_t &value : values.as<uint8_t>())
      value = value != 0;
  Encoding rowMajor = Encoding::dense(shape.size());
  Storage array({DimLevelMap::permutation(order), rowMajor.levelTypes}, type, std::move(shape),
                std::move(fields));
  return isColumnMajor ? convert(array, rowMajor) : std::move(array);
}

std::string npyDescr(ElementType type) {
  return concat(byteSize(type) == 1                          ? '|'
                : std::endian::native == std::endian::little ? '<'
                                                             : '>',
                classLetters[static_cast<size_t>(classOf(type))], byteSize(type));
}

std::string npyHeader(std::string_view descr, const Shape &shape) {
  constexpr size_t alignment = 64, lead = magic.size() + 4;
  std::string text = concat("{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
                            join(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  text.append(alignment - 1 - (lead + text.size()) % alignment, ' ') += '\n';
  return concat(magic, '\1', '\0', static_cast<char>(text.size() & 0xFF),
                static_cast<char>(text.size() >> 8), text);
}

Storage readNpy(const std::filesystem::path &path, const ReadOptions &options) {
  InputFile file(path, options.progress);
  return blamingFile(path, [&] {
    Storage array =
        readNpyArray([&](void *target, size_t count) { return file.read(target, count); });
    if (file.isCutOff())
      refuse("the gzip stream is cut off");
    return array;
  });
}

void writeNpy(OutputFile &file, const Storage &tensor, std::optional<Share>) {
  Storage array = convert(tensor, Encoding::dense(tensor.rank()));
  if (array.type() == ElementType::BF16)
    array = castValues(std::move(array), ElementType::F32);
  file.write(npyHeader(npyDescr(array.type()), array.shape()));
  std::string_view bytes(array.values().as<char>().data(), array.values().bytes());
  for (size_t at = 0; at < bytes.size(); at += pieceBytes) {
    file.write(bytes.substr(at, pieceBytes));
    file.report(std::min(at + pieceBytes, bytes.size()), bytes.size());
  }
}

} // namespace tenuis
