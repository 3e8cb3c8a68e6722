// Binsparse: a descriptor, and each of a tensor's arrays under its name in a container.

#include "io/Binsparse.h"

#include "io/Arrays.h"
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

using LengthOf = std::function<int64_t(const std::string &)>;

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

  Storage part(const LengthOf &length, FilePart &part) { return finished(readPart(length, part)); }

private:
  [[nodiscard]] Storage finished(Storage tensor) const {
    if (!header_.structure.empty())
      tensor = expandTriangle(tensor, header_.structure);
    if (header_.ownType)
      tensor = castOrRefuse(std::move(tensor), *header_.ownType);
    return tensor;
  }

  template <typename... Parts>
  [[nodiscard]] std::string stored(const Parts &...parts) const {
    auto found = header_.storedNames.find(concat(parts...));
    return found == header_.storedNames.end() ? concat(parts...) : found->second;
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
    Storage array = read_(name, stretch);
    if (classOf(type) != ElementClass::Complex)
      return blamingFile(name, [&] { return castOrRefuse(std::move(array), type); });
    Buffer parts = std::move(castValues(std::move(array), partsOf(type)).fields().back());
    if (parts.size() % 2 != 0)
      refuse("'", name, "' is complex, but holds an odd count of numbers");
    int64_t count = parts.size() / 2;
    return vectorOf(type, Buffer::adopt(byteSize(type), parts.release(), count, count));
  }

  Buffer readIndices(const char *prefix, size_t level, Stretch stretch = {}) {
    std::string name = stored(prefix, level);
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
    if (!dataType(values_).isIso)
      return readArray(values_);
    return vectorOf(dataType(values_).type, filled(onlyValue(values_), leaves));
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
  Shape levelLengths(const LengthOf &length) {
    Shape lengths{1};
    for (size_t level = 0; level < header_.levels.size(); ++level) {
      LevelKind kind = header_.levels[level];
      int64_t parents = lengths.back();
      lengths.push_back(kind == LevelKind::Dense
                            ? elementCount(Shape{parents, header_.shape[header_.order[level]]})
                            : length(stored("indices_", level)));
      if (kind == LevelKind::Singleton ? lengths.back() != parents
                                       : kind == LevelKind::Compressed && level > 0 &&
                                             length(stored("pointers_to_", level)) != parents + 1)
        refuse("the arrays of level ", level, " do not suit those of the level before");
    }
    const BinsparseHeader::DataType &values = dataType(values_);
    int64_t parts = classOf(values.type) == ElementClass::Complex ? 2 : 1;
    if (lengths.back() != header_.storedValues ||
        (!values.isIso && length(values_) != parts * lengths.back()))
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
      refuse("'", stored("pointers_to_", level), "' must rise from 0 to ", length);
    int64_t parent = 0;
    for (int64_t &position : positions) {
      while (pointers[parent + 1] <= position)
        ++parent;
      position = first + parent;
    }
  }

  /// Follows some leaves up to the root.
  Storage readPart(const LengthOf &length, FilePart &part) {
    Shape lengths = levelLengths(length);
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
      Buffer listed = readIndices("indices_", level, {{first, positions.back() - first + 1}});
      if (largestIndex(listed) >= static_cast<uint64_t>(size))
        refuse("'", stored("indices_", level), "' holds a coordinate that is out of range");
      for (int64_t entry = 0; entry < count; ++entry)
        coordinates[entry] = static_cast<int64_t>(loadIndex(listed, positions[entry] - first));
      if (header_.levels[level] == LevelKind::Compressed && level > 0)
        climb(level, positions, lengths[level], lengths[level + 1]);
    }
    Buffer values = dataType(values_).isIso
                        ? filled(onlyValue(values_), count)
                        : std::move(readArray(values_, {{part.begin, count}}).fields().back());
    Storage list = Storage::entryList(dataType(values_).type, header_.shape, std::move(columns),
                                      std::move(values));
    if (header_.hasFill)
      list.setFill(onlyValue("fill_value"));
    return list;
  }

  BinsparseHeader header_;
  std::function<Storage(const std::string &, Stretch)> read_;
  std::string values_ = stored("values");
};

} // namespace

Storage tensorOfBinsparse(const std::string &descriptor, const ReadNamedArray &read) {
  return Reader(BinsparseHeader::parse(descriptor),
                [&](const std::string &name, Stretch) { return read(name); })
      .whole();
}

Storage tensorOfBinsparse(BinsparseHeader header, Hdf5File &file, const std::string &prefix,
                          const ReadOptions &options) {
  Reader reader(std::move(header), [&](const std::string &name, Stretch stretch) {
    Storage array = file.read(prefix + name, stretch);
    options.progress(file.fractionRead());
    return array;
  });
  if (!options.part || !options.part->keepsEntries)
    return reader.whole();
  return reader.part([&](const std::string &name) { return file.length(prefix + name); },
                     *options.part);
}

} // namespace tenuis
