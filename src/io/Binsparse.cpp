// Binsparse: a descriptor, and each of a tensor's arrays under its name in a container.

#include "io/Binsparse.h"

#include "io/Arrays.h"
#include "io/BinsparseHeader.h"
#include "io/FileFormats.h"
#include "io/Hdf5File.h"
#include "io/InputFile.h"
#include "io/Triangles.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tenuis {
namespace {

using Stretch = std::optional<Hdf5File::Stretch>;

BinsparseHeader headerOf(const Hdf5File &file) {
  std::optional<std::string> json = file.attribute(descriptorName);
  if (!json)
    refuse("the HDF5 file is not Binsparse: its root has no attribute '", descriptorName, "'");
  return BinsparseHeader::parse(*json);
}

class Reader {
public:
  Reader(BinsparseHeader header, std::function<Storage(const std::string &, Stretch)> read)
      : header_(std::move(header)), read_(std::move(read)) {}

  Storage whole() {
    Storage tensor = finished(readLevels());
    if (header_.ownEncoding && tensor.encoding() != header_.ownEncoding)
      return convert(std::move(tensor), *header_.ownEncoding);
    return tensor;
  }

  Storage part(const Hdf5File &file, FilePart &part) { return finished(readPart(file, part)); }

private:
  [[nodiscard]] Storage finished(Storage tensor) const {
    if (!header_.structure.empty())
      tensor = expandTriangle(tensor, header_.structure);
    if (header_.ownType)
      tensor = castOrRefuse(std::move(tensor), *header_.ownType);
    return tensor;
  }

  [[nodiscard]] const BinsparseHeader::DataType &dataType(const std::string &name) const {
    auto found = header_.arrays.find(name);
    if (found == header_.arrays.end())
      refuse("the descriptor's 'data_types' lacks '", name, "'");
    return found->second;
  }

  Storage readArray(const std::string &name, Stretch stretch = {}) {
    ElementType type = dataType(name).type;
    if (stretch && classOf(type) == ElementClass::Complex)
      stretch = {2 * stretch->first, 2 * stretch->count};
    Storage stored = read_(name, stretch);
    if (classOf(type) != ElementClass::Complex)
      return blamingFile(name, [&] { return castOrRefuse(std::move(stored), type); });
    Buffer parts = std::move(castValues(std::move(stored), partsOf(type)).fields().back());
    if (parts.size() % 2 != 0)
      refuse("'", name, "' is complex, but holds an odd count of numbers");
    int64_t count = parts.size() / 2;
    return vectorOf(type, Buffer::adopt(byteSize(type), parts.release(), count, count));
  }

  Buffer readIndices(const char *prefix, size_t level, Stretch stretch = {}) {
    std::string name = concat(prefix, level);
    return indicesIn(readArray(name, stretch), name);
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

  /// How many positions each level has, after one for the root.
  Shape levelLengths(const Hdf5File &file) {
    Shape lengths{1};
    for (size_t level = 0; level < header_.levels.size(); ++level) {
      LevelKind kind = header_.levels[level];
      int64_t parents = lengths.back();
      lengths.push_back(kind == LevelKind::Dense
                            ? elementCount(Shape{parents, header_.shape[header_.order[level]]})
                            : file.length(concat("indices_", level)));
      if (kind == LevelKind::Singleton
              ? lengths.back() != parents
              : kind == LevelKind::Compressed && level > 0 &&
                    file.length(concat("pointers_to_", level)) != parents + 1)
        refuse("the arrays of level ", level, " do not suit those of the level before");
    }
    const BinsparseHeader::DataType &values = dataType("values");
    int64_t parts = classOf(values.type) == ElementClass::Complex ? 2 : 1;
    if (lengths.back() != header_.storedValues ||
        (!values.isIso && file.length("values") != parts * lengths.back()))
      refuse("the values do not suit the levels");
    return lengths;
  }

  /// Replaces sorted positions in a compressed level by their parents'. The pointers that it checks
  /// reach back to the position before, so that the parts of a file check them all.
  void climb(size_t level, std::span<int64_t> positions, int64_t parents, int64_t length) {
    auto parentOf = [&](int64_t position) {
      int64_t low = 0, high = parents;
      while (low < high) {
        int64_t middle = std::midpoint(low, high);
        if (readIndices("pointers_to_", level, {{middle + 1, 1}}).indexAt(0) <= position)
          low = middle + 1;
        else
          high = middle;
      }
      return low;
    };
    int64_t first = positions.front() == 0 ? 0 : parentOf(positions.front() - 1);
    int64_t end = positions.back() + 1 == length ? parents : parentOf(positions.back()) + 1;
    Buffer stretch =
        ownedIndices(readIndices("pointers_to_", level, {{first, end - first + 1}}), 8);
    std::span pointers = stretch.as<int64_t>();
    if (!std::ranges::is_sorted(pointers) || pointers.front() > positions.front() ||
        pointers.back() <= positions.back() || (first == 0 && pointers.front() != 0) ||
        (end == parents && pointers.back() != length))
      refuse("'pointers_to_", level, "' must rise from 0 to ", length);
    int64_t parent = 0;
    for (int64_t &position : positions) {
      while (pointers[parent + 1] <= position)
        ++parent;
      position = first + parent;
    }
  }

  /// Follows some leaves up to the root.
  Storage readPart(const Hdf5File &file, FilePart &part) {
    Shape lengths = levelLengths(file);
    int64_t count = part.listed = std::min(part.end, lengths.back()) - part.begin;
    if (part.begin < 0 || count <= 0)
      refuse("the file has no values from ", part.begin, " on");
    std::vector<int64_t> positions(count);
    std::iota(positions.begin(), positions.end(), part.begin);
    std::vector<Buffer> columns(header_.levels.size());
    for (size_t level = columns.size(); level-- > 0;) {
      int64_t size = header_.shape[header_.order[level]], first = positions.front();
      std::span coordinates =
          (columns[header_.order[level]] = Buffer(sizeof(int64_t), count)).as<int64_t>();
      if (header_.levels[level] == LevelKind::Dense) {
        for (int64_t entry = 0; entry < count; ++entry)
          coordinates[entry] = std::exchange(positions[entry], positions[entry] / size) % size;
        continue;
      }
      Buffer stored = readIndices("indices_", level, {{first, positions.back() - first + 1}});
      if (largestIndex(stored) >= static_cast<uint64_t>(size))
        refuse("'indices_", level, "' holds a coordinate that is out of range");
      for (int64_t entry = 0; entry < count; ++entry)
        coordinates[entry] = static_cast<int64_t>(loadIndex(stored, positions[entry] - first));
      if (header_.levels[level] == LevelKind::Compressed && level > 0)
        climb(level, positions, lengths[level], lengths[level + 1]);
    }
    Buffer values = dataType("values").isIso
                        ? filled(onlyValue("values"), count)
                        : std::move(readArray("values", {{part.begin, count}}).fields().back());
    Storage list = Storage::entryList(dataType("values").type, header_.shape, std::move(columns),
                                      std::move(values));
    if (header_.hasFill)
      list.setFill(onlyValue("fill_value"));
    return list;
  }

  BinsparseHeader header_;
  std::function<Storage(const std::string &, Stretch)> read_;
};

} // namespace

Storage tensorOfBinsparse(const std::string &descriptor, const ReadNamedArray &read) {
  return Reader(BinsparseHeader::parse(descriptor),
                [&](const std::string &name, Stretch) { return read(name); })
      .whole();
}

Storage readBinsparse(const std::filesystem::path &path, const ReadOptions &options) {
  InputFile canBeOpened(path);
  return blamingFile(path, [&] {
    Hdf5File file(path, Hdf5File::Mode::Read);
    Reader reader(headerOf(file), [&](const std::string &name, Stretch stretch) {
      Storage array = file.read(name, stretch);
      options.progress(file.fractionRead());
      return array;
    });
    return options.part && options.part->keepsEntries ? reader.part(file, *options.part)
                                                      : reader.whole();
  });
}

int64_t unitsOfBinsparse(const std::filesystem::path &path) {
  InputFile canBeOpened(path);
  BinsparseHeader header =
      blamingFile(path, [&] { return headerOf({path, Hdf5File::Mode::Read}); });
  bool isSparse = !header.levels.empty() && header.levels.back() != LevelKind::Dense;
  return isSparse ? header.storedValues : 0;
}

} // namespace tenuis
