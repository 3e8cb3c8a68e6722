// Finding the tensor in an HDF5 file. AnnData's and 10x Genomics' sparse matrices are Binsparse's
// CSR and CSC under other names, so they get a descriptor and go through its reader.

#include "io/Arrays.h"
#include "io/Binsparse.h"
#include "io/FileFormats.h"
#include "io/Hdf5File.h"
#include "io/TextInput.h"
#include "runtime/Memory.h"

#include <algorithm>
#include <deque>

namespace tenuis {
namespace {

/// What the paths of a group's members start with. Those of the root's need no slash.
std::string prefixOf(const std::string &group) {
  return group == "/" ? "" : group.ends_with('/') ? group : group + "/";
}

class Finder {
public:
  explicit Finder(Hdf5File &file) : file_(file) {}

  /// The group or the dataset that `place` stands for.
  [[nodiscard]] std::string find(const std::string &place, const std::string &fileName) const {
    if (file_.hasDataset(place) || isSparse(place))
      return place;
    if (!file_.hasGroup(place))
      refuseListing(concat("there is nothing at ", quote(place)), fileName);
    // AnnData's main matrix, and that of Cell Ranger 3 and later.
    for (const std::string &path : {prefixOf(place) + "X", prefixOf(place) + "matrix"})
      if (isSparse(path) || (path.ends_with('X') && isDenseMatrix(path)))
        return path;
    // Cell Ranger 2 has a group for each genome.
    std::vector<std::string> genomes;
    for (const std::string &name : file_.members(place))
      if (std::string path = prefixOf(place) + name; isSparse(path) && hasBarcodes(path))
        genomes.push_back(path);
    if (genomes.size() == 1)
      return genomes.front();
    refuseListing(genomes.empty()
                      ? concat("there is no matrix of Binsparse, AnnData or 10x Genomics at ",
                               place == "/" ? "the root" : quote(place))
                      : "there are several genomes",
                  fileName);
  }

  [[nodiscard]] BinsparseHeader headerOf(const std::string &group) const {
    if (std::optional<std::string> json = file_.attribute(group, descriptorName))
      return BinsparseHeader::parse(*json);
    std::string prefix = prefixOf(group);
    Shape shape = shapeOf(group);
    unsigned outer = outerDimension(group, shape);
    auto header = BinsparseHeader::ofCompressedMatrix(shape, outer, file_.length(prefix + "data"));
    header.storedNames = {
        {"pointers_to_1", "indptr"}, {"indices_1", "indices"}, {"values", "data"}};
    for (const auto &[ours, name] : header.storedNames)
      header.arrays[name] = {typeOf(prefix + name)};
    if (int64_t count = file_.length(prefix + "indptr"); count - 1 != header.shape[outer])
      refuse("'", prefix, "indptr' has ", count, " elements, which does not suit the shape ",
             join(header.shape, " x "));
    if (int64_t count = file_.length(prefix + "indices"); count != header.storedValues)
      refuse("'", prefix, "indices' has ", count, " elements, but 'data' has ",
             header.storedValues);
    return header;
  }

  [[nodiscard]] ElementType typeOf(const std::string &dataset) const {
    std::optional<ElementType> type = file_.outline(dataset).type;
    if (!type)
      fail(Error::Kind::Type, "the array '", dataset, "' does not hold plain numbers");
    return *type;
  }

private:
  [[nodiscard]] bool isSparse(const std::string &path) const {
    return file_.hasGroup(path) &&
           (file_.attribute(path, descriptorName) || file_.hasDataset(prefixOf(path) + "indptr"));
  }

  [[nodiscard]] bool isDenseMatrix(const std::string &path) const {
    if (!file_.hasDataset(path))
      return false;
    Hdf5File::Outline outline = file_.outline(path);
    return outline.type && outline.shape.size() > 1;
  }

  [[nodiscard]] bool hasBarcodes(const std::string &group) const {
    return file_.hasDataset(prefixOf(group) + "barcodes");
  }

  [[nodiscard]] Shape shapeOf(const std::string &group) const {
    std::optional<Shape> shape = file_.sizesIn(group, "shape");
    if (!shape)
      shape = file_.sizesIn(group, "h5sparse_shape");
    if (std::string name = prefixOf(group) + "shape"; !shape && file_.length(name) == 2) {
      Storage sizes = castOrRefuse(file_.read(name), ElementType::I64);
      shape = {sizes.values().indexAt(0), sizes.values().indexAt(1)};
    }
    if (!shape || shape->size() != 2 || std::ranges::min(*shape) < 0)
      refuse("the shape of '", group, "' must be two sizes from 0 up");
    return *shape;
  }

  /// AnnData says which it is, and 10x Genomics' matrices are CSC.
  [[nodiscard]] unsigned outerDimension(const std::string &group, const Shape &shape) const {
    for (const char *name : {"encoding-type", "h5sparse_format", "format"})
      if (std::optional<std::string> format = file_.attribute(group, name)) {
        if (!format->starts_with("csr") && !format->starts_with("csc"))
          refuse("'", group, "' has the format ", quote(*format), ", and not CSR or CSC");
        return format->starts_with("csc");
      }
    if (hasBarcodes(group))
      return 1;
    if (shape[0] == shape[1])
      refuse("'", group, "' could be CSR or CSC; give it the attribute encoding-type, with the ",
             "value csr_matrix or csc_matrix");
    return file_.length(prefixOf(group) + "indptr") - 1 == shape[1];
  }

  [[noreturn]] void refuseListing(const std::string &cause, const std::string &fileName) const {
    // Links may form a cycle.
    constexpr size_t mostVisited = 2000, mostShown = 20;
    std::vector<std::string> found;
    std::deque<std::string> waiting{"/"};
    for (size_t visited = 0; !waiting.empty() && visited < mostVisited && found.size() < mostShown;
         ++visited, waiting.pop_front()) {
      const std::string &path = waiting.front();
      if (isSparse(path) || isDenseMatrix(path))
        found.push_back(path);
      else if (file_.hasGroup(path) && waiting.size() < mostVisited)
        for (const std::string &name : file_.members(path))
          waiting.push_back((path == "/" ? path : path + "/") + name);
    }
    if (found.empty())
      refuse(cause, ", and no group of the file holds a matrix");
    refuse(cause, "; the file has matrices at ", join(found, ", "),
           found.size() == mostShown ? " and perhaps more" : "", ". Choose one as in ", fileName,
           "::", found.front());
  }

  Hdf5File &file_;
};

Storage readDense(Hdf5File &file, const std::string &name, FilePart *part) {
  ElementType type = Finder(file).typeOf(name);
  Shape shape = file.outline(name).shape;
  std::optional<Hdf5File::Stretch> stretch;
  if (part && part->keepsEntries && !shape.empty()) {
    shape[0] = std::min(part->end, shape[0]) - part->begin;
    int64_t inRow = elementCount(std::span(shape).subspan(1));
    stretch = {multiplyCounts(part->begin, inRow), elementCount(shape)};
  }
  Storage elements = castOrRefuse(file.read(name, stretch), type);
  Encoding encoding = Encoding::dense(shape.size());
  return tensorOfArrays(std::move(encoding), std::move(shape), {}, std::move(elements));
}

template <typename Use>
auto withPlace(const std::filesystem::path &path, const ReadOptions &options, Use use) {
  InputFile canBeOpened(path);
  return blamingFile(path, [&] {
    Hdf5File file(path, Hdf5File::Mode::Read);
    return use(file, Finder(file).find(options.group.empty() ? "/" : options.group, path));
  });
}

} // namespace

Storage readHdf5(const std::filesystem::path &path, const ReadOptions &options) {
  return withPlace(path, options, [&](Hdf5File &file, const std::string &place) {
    if (file.hasDataset(place))
      return readDense(file, place, options.part);
    return tensorOfBinsparse(Finder(file).headerOf(place), file, prefixOf(place), options);
  });
}

FileUnits unitsOfHdf5(const std::filesystem::path &path, const ReadOptions &options) {
  return withPlace(path, options, [&](Hdf5File &file, const std::string &place) -> FileUnits {
    if (file.hasDataset(place)) {
      Shape shape = file.outline(place).shape;
      return {shape.empty() ? 0 : shape[0], FileUnits::Kind::DenseRows};
    }
    BinsparseHeader header = Finder(file).headerOf(place);
    return {header.isSparse() ? header.storedValues : 0, FileUnits::Kind::Values};
  });
}

} // namespace tenuis
