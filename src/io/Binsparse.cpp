// Binsparse in HDF5: a descriptor in an attribute, and a dataset for each of a tensor's arrays.

#include "io/Arrays.h"
#include "io/BinsparseHeader.h"
#include "io/FileFormats.h"
#include "io/Hdf5File.h"
#include "io/InputFile.h"
#include "io/OutputFile.h"
#include "io/Triangles.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <algorithm>
#include <numeric>

namespace tenuis {
namespace {

constexpr const char *descriptorName = "binsparse";

/// The type of an array's elements in the file.
ElementType partsOf(ElementType type) {
  if (classOf(type) == ElementClass::Complex)
    return *elementTypeOf(ElementClass::Float, byteSize(type) / 2);
  return type == ElementType::Bool ? ElementType::U8 : type;
}

class Reader {
public:
  Reader(const std::filesystem::path &path, const ReadOptions &options)
      : file_(path, Hdf5File::Mode::Read), options_(options) {
    std::optional<std::string> json = file_.attribute(descriptorName);
    if (!json)
      refuse("the HDF5 file is not Binsparse: its root has no attribute '", descriptorName, "'");
    header_ = BinsparseHeader::parse(*json);
  }

  Storage run() {
    Storage tensor = readLevels();
    if (!header_.structure.empty())
      tensor = expandTriangle(tensor, header_.structure);
    if (header_.ownType)
      tensor = castOrRefuse(std::move(tensor), *header_.ownType);
    if (header_.ownEncoding && tensor.encoding() != header_.ownEncoding)
      return convert(std::move(tensor), *header_.ownEncoding);
    return tensor;
  }

private:
  [[nodiscard]] const BinsparseHeader::DataType &dataType(const std::string &name) const {
    auto found = header_.arrays.find(name);
    if (found == header_.arrays.end())
      refuse("the descriptor's 'data_types' lacks '", name, "'");
    return found->second;
  }

  Storage readArray(const std::string &name) {
    ElementType type = dataType(name).type;
    Storage stored = file_.read(name);
    options_.progress(file_.fractionRead());
    if (classOf(type) != ElementClass::Complex)
      return blamingFile(name, [&] { return castOrRefuse(std::move(stored), type); });
    Buffer parts = std::move(castValues(std::move(stored), partsOf(type)).fields().back());
    if (parts.size() % 2 != 0)
      refuse("'", name, "' is complex, but holds an odd count of numbers");
    int64_t count = parts.size() / 2;
    return vectorOf(type, Buffer::adopt(byteSize(type), parts.release(), count, count));
  }

  Buffer readIndices(const char *prefix, size_t level) {
    std::string name = concat(prefix, level);
    return indicesIn(readArray(name), name);
  }

  Scalar onlyValue(const std::string &name) {
    Storage array = readArray(name);
    if (array.entryCount() != 1)
      refuse("'", name, "' should hold one value, but holds ", array.entryCount());
    return {array.type(), array.values().data()};
  }

  /// `leaves` is the number that the levels have room for.
  Storage readValues(int64_t leaves) {
    if (leaves != header_.storedValues)
      refuse("the descriptor promises ", header_.storedValues, " values, but the levels hold ",
             leaves);
    if (!dataType("values").isIso)
      return readArray("values");
    return vectorOf(dataType("values").type, filled(onlyValue("values"), leaves));
  }

  Storage readLevels() {
    const std::vector<LevelKind> &kinds = header_.levels;
    Encoding encoding{DimLevelMap::permutation(header_.order)};
    std::vector<Buffer> indices;
    Shape leaves;
    // Our singletons end a tensor. Elsewhere each becomes a compressed level with one child a node.
    auto trailing = std::find_if(kinds.rbegin(), kinds.rend(),
                                 [](LevelKind kind) { return kind != LevelKind::Singleton; });
    size_t cooFrom = trailing == kinds.rbegin() ? kinds.size() : kinds.rend() - trailing - 1;
    for (size_t level = 0; level < kinds.size(); ++level) {
      if (kinds[level] == LevelKind::Dense) {
        encoding.levelTypes.emplace_back();
        leaves.push_back(header_.shape[header_.order[level]]);
        continue;
      }
      Buffer coordinates = readIndices("indices_", level);
      if (kinds[level] == LevelKind::Compressed) {
        indices.push_back(level ? readIndices("pointers_to_", level)
                                : rootPositions(coordinates.size()));
      } else if (level < cooFrom) {
        std::span counting = indices.emplace_back(sizeof(int64_t), leaves[0] + 1).as<int64_t>();
        std::iota(counting.begin(), counting.end(), 0);
      }
      leaves = {coordinates.size()};
      indices.push_back(std::move(coordinates));
      encoding.levelTypes.push_back(
          {.kind = level > cooFrom ? LevelKind::Singleton : LevelKind::Compressed,
           .unique = level < cooFrom || level + 1 == kinds.size(),
           .soa = level > cooFrom});
    }
    if (header_.ownEncoding)
      std::tie(encoding.positionWidth, encoding.coordinateWidth) =
          std::tie(header_.ownEncoding->positionWidth, header_.ownEncoding->coordinateWidth);
    Storage values = readValues(elementCount(leaves));
    if (header_.hasFill)
      values.setFill(onlyValue("fill_value"));
    return tensorOfArrays(std::move(encoding), header_.shape, std::move(indices),
                          std::move(values));
  }

  Hdf5File file_;
  const ReadOptions &options_;
  BinsparseHeader header_;
};

/// The tensor's own encoding if Binsparse has it, and otherwise one that keeps every stored entry.
Encoding encodingToWrite(const Storage &tensor) {
  Encoding encoding = tensor.encoding();
  bool isKnown = encoding.map.isPermutation() && encoding.isCanonical();
  for (LevelType &type : encoding.levelTypes) {
    isKnown &= type.kind == LevelKind::Dense || type.kind == LevelKind::Compressed ||
               type.kind == LevelKind::Singleton;
    type.soa = type.kind == LevelKind::Singleton;
  }
  if (isKnown)
    return encoding;
  if (encoding.isAllDense())
    return Encoding::dense(tensor.rank());
  return Encoding::coo(DimLevelMap::identity(tensor.rank()))
      .withFittingWidths(tensor.shape(), tensor.entryCount());
}

void writeArrays(OutputFile &output, const Storage &tensor, BinsparseHeader header) {
  Hdf5File file(output.temporaryPath(), Hdf5File::Mode::Create);
  size_t written = 0;
  auto write = [&](const std::string &name, ElementType type, const Buffer &elements) {
    header.arrays[name] = {type};
    file.write(name, partsOf(type), elements);
    output.report(written += elements.bytes(), tensor.bytes());
  };
  auto writeIndices = [&](const char *prefix, Level level, const Buffer &indices) {
    write(concat(prefix, level), *elementTypeOf(ElementClass::Unsigned, indices.elementBytes()),
          indices);
  };
  const Encoding &encoding = tensor.encoding();
  for (Level level : encoding.levels()) {
    header.levels.push_back(encoding[level].kind);
    header.order.push_back(encoding.map[level].dimension);
    if (encoding[level].hasPositions() && level > 0)
      writeIndices("pointers_to_", level, tensor.positions(level));
    if (encoding[level].hasCoordinates())
      writeIndices("indices_", level, tensor.coordinates(level));
  }
  write("values", tensor.type(), slice(tensor.values(), 0, tensor.entryCount()));
  header.hasFill = !tensor.fill().isZero();
  if (header.hasFill)
    write("fill_value", tensor.type(), filled(tensor.fill(), 1));
  header.shape = tensor.shape();
  header.storedValues = tensor.entryCount();
  file.setAttribute(descriptorName, header.str());
  file.close();
}

} // namespace

Storage readBinsparse(const std::filesystem::path &path, const ReadOptions &options) {
  InputFile canBeOpened(path);
  return blamingFile(path, [&] { return Reader(path, options).run(); });
}

void writeBinsparse(OutputFile &file, const Storage &tensor) {
  Encoding encoding = encodingToWrite(tensor);
  Storage stored = encoding == tensor.encoding() && tensor.isCompact() ? tensor.shared()
                                                                       : convert(tensor, encoding);
  if (stored.type() == ElementType::F16 || stored.type() == ElementType::BF16)
    stored = castValues(std::move(stored), ElementType::F32);
  try {
    writeArrays(file, stored, {.ownEncoding = tensor.encoding(), .ownType = tensor.type()});
  } catch (const Error &error) {
    file.failToWrite(error.what());
  }
}

} // namespace tenuis
