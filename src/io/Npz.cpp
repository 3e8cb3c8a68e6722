// The sparse arrays that SciPy, pydata/sparse and Binsparse save, and archives of one dense array.

#include "io/Arrays.h"
#include "io/Binsparse.h"
#include "io/BinsparseHeader.h"
#include "io/FileFormats.h"
#include "io/InputFile.h"
#include "io/Npy.h"
#include "io/NpzArchive.h"
#include "io/TextInput.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Entries.h"

#include <algorithm>

namespace tenuis {
namespace {

std::vector<int64_t> integersIn(Storage array) {
  Storage wide = castOrRefuse(std::move(array), ElementType::I64);
  std::span numbers = wide.values().as<int64_t>();
  return {numbers.begin(), numbers.end()};
}

Storage readWithRank(NpzReader &archive, const std::string &name, unsigned rank) {
  Storage array = archive.read(name);
  if (array.rank() != rank)
    refuse("'", name, "' should have rank ", rank, ", but its shape is (",
           join(array.shape(), ", "), ")");
  return array;
}

Buffer readIndices(NpzReader &archive, const std::string &name) {
  return indicesIn(readWithRank(archive, name, 1), name);
}

/// Letters beyond ASCII become question marks.
std::string readString(NpzReader &archive, const std::string &name) {
  std::string text;
  for (int64_t letter : integersIn(archive.read(name, /*isString=*/true)))
    text += letter < 0x80 ? static_cast<char>(letter) : '?';
  return text;
}

/// pydata/sparse states the fill, which SciPy takes to be 0.
Storage readValues(NpzReader &archive, unsigned rank) {
  Storage values = readWithRank(archive, "data", rank);
  if (archive.has("fill_value")) {
    Storage fill = readWithRank(archive, "fill_value", 0);
    values.setFill({fill.type(), fill.values().data()});
  }
  return values;
}

Storage readCompressed(NpzReader &archive, std::string format, const Shape &shape) {
  std::vector<Buffer> indices;
  indices.push_back(readIndices(archive, "indptr"));
  indices.push_back(readIndices(archive, "indices"));
  Storage values = readValues(archive, format == "bsr" ? 3 : 1);
  if (format == "bsr")
    format = concat("bsr(", values.shape()[1], ",", values.shape()[2], ")");
  else if (format == "csr" && shape.size() == 1)
    format = "csf";
  return tensorOfArrays(parseEncoding(format, shape.size()), shape, std::move(indices),
                        std::move(values));
}

Storage readCoordinates(NpzReader &archive, const Shape &shape) {
  Storage values = readValues(archive, 1);
  std::vector<Buffer> indices;
  indices.push_back(rootPositions(values.entryCount()));
  Buffer table;
  if (archive.has("coords")) {
    Storage coords = readWithRank(archive, "coords", 2);
    int64_t rank = coords.shape()[0], count = coords.shape()[1];
    if (rank != std::ssize(shape))
      refuse("'coords' has ", rank, " rows, but the shape has rank ", shape.size());
    table = indicesIn(std::move(coords), "coords");
    for (int64_t row = 0; row < rank; ++row)
      indices.push_back(slice(table, row * count, count));
  } else {
    if (shape.size() != 2)
      refuse("the array 'coords' is missing");
    indices.push_back(readIndices(archive, "row"));
    indices.push_back(readIndices(archive, "col"));
  }
  return tensorOfArrays(parseEncoding("coo", shape.size()), shape, std::move(indices),
                        std::move(values));
}

/// A diagonal cannot tell a stored zero from padding, so zeros are dropped.
Storage readDiagonals(NpzReader &archive, const Shape &shape) {
  std::vector<int64_t> offsets = integersIn(readWithRank(archive, "offsets", 1));
  Storage data = readWithRank(archive, "data", 2);
  if (shape.size() != 2 || data.shape()[0] != std::ssize(offsets))
    refuse("there are ", offsets.size(), " offsets for ", data.shape()[0],
           " diagonals, in a tensor of rank ", shape.size());
  constexpr unsigned byDiagonal[] = {0, 1};
  Entries nonzeros = listElements(data, byDiagonal, Scalar(data.type()));
  std::vector<Buffer> points;
  points.emplace_back(sizeof(int64_t), nonzeros.count());
  points.emplace_back(sizeof(int64_t), nonzeros.count());
  Buffer values(byteSize(data.type()), nonzeros.count());
  int64_t kept = 0;
  for (int64_t entry = 0; entry < nonzeros.count(); ++entry) {
    int64_t column = nonzeros.coordinates[1].indexAt(entry);
    __int128 row = __int128{column} - offsets[nonzeros.coordinates[0].indexAt(entry)];
    if (row < 0 || row >= shape[0] || column >= shape[1])
      continue;
    points[0].setIndexAt(kept, static_cast<int64_t>(row));
    points[1].setIndexAt(kept, column);
    std::memcpy(values.data(kept++), nonzeros.values.data(entry), values.elementBytes());
  }
  for (Buffer *column : {&points[0], &points[1], &values})
    column->resize(kept);
  return Storage::entryList(data.type(), shape, std::move(points), std::move(values));
}

/// pydata's GCXS is a CSR matrix whose rows count through some axes, and its columns the rest.
Storage readGcxs(NpzReader &archive, const Shape &shape) {
  std::vector<Buffer> indices;
  if (shape.size() == 1) { // Its other arrays may be empty or pickled.
    Buffer coordinates = readIndices(archive, "indices");
    indices.push_back(rootPositions(coordinates.size()));
    indices.push_back(std::move(coordinates));
    return tensorOfArrays(parseEncoding("csf", 1), shape, std::move(indices),
                          readValues(archive, 1));
  }
  Shape axes[2] = {integersIn(readWithRank(archive, "compressed_axes", 1))};
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis)
    if (std::ranges::count(axes[0], axis) == 0)
      axes[1].push_back(axis);
  if (axes[0].empty() || axes[1].empty() || axes[0].size() + axes[1].size() != shape.size())
    refuse("'compressed_axes' is (", join(axes[0], ", "), "), which are not some of the ",
           shape.size(), " axes");
  if (shape.size() == 2)
    return readCompressed(archive, axes[0][0] == 0 ? "csr" : "csc", shape);

  Shape matrixShape{1, 1};
  for (int side : {0, 1})
    for (int64_t axis : axes[side])
      if (shape[axis] < 0 ||
          __builtin_mul_overflow(matrixShape[side], shape[axis], &matrixShape[side]))
        refuse("a GCXS array cannot have the shape (", join(shape, ", "), ")");
  Storage matrix = readCompressed(archive, "csr", matrixShape);
  Entries entries = listEntries(matrix);
  indices.resize(shape.size());
  for (int side : {0, 1}) {
    int64_t stride = matrixShape[side];
    for (int64_t axis : axes[side]) {
      indices[axis] = Buffer(sizeof(int64_t), entries.count());
      stride /= std::max<int64_t>(shape[axis], 1);
      for (int64_t entry = 0; entry < entries.count(); ++entry)
        storeIndex(indices[axis], entry,
                   loadIndex(entries.coordinates[side], entry) / stride % shape[axis]);
    }
  }
  Storage list = Storage::entryList(matrix.type(), shape, std::move(indices),
                                    owned(std::move(entries.values)));
  list.setFill(matrix.fill());
  return list;
}

/// pydata/sparse has arrays of rank 0, with one entry or none.
Storage readScalar(NpzReader &archive) {
  Storage values = readValues(archive, 1);
  if (values.entryCount() > 1)
    refuse("the shape is empty, but there are ", values.entryCount(), " values");
  return Storage::scalar(values.entryCount() ? Scalar(values.type(), values.values().data())
                                             : values.fill());
}

/// Empty unless the archive holds a sparse array. Early releases of pydata/sparse name no format.
std::string formatIn(NpzReader &archive) {
  if (archive.has("compressed_axes"))
    return "gcxs";
  if (archive.has("format"))
    return readString(archive, "format");
  return archive.has("coords") && archive.has("fill_value") ? "coo" : "";
}

Storage readArchive(NpzReader archive) {
  const std::vector<std::string> &names = archive.names();
  if (names.size() == 1)
    return archive.read(names.front());
  if (archive.has(descriptorName))
    return tensorOfBinsparse(readString(archive, descriptorName),
                             [&](const std::string &name) { return archive.read(name); });
  std::string format = formatIn(archive);
  if (format.empty())
    refuse("expected a single array, or a sparse one saved by SciPy, pydata/sparse or Binsparse, "
           "but there are ",
           names.size(), names.empty() ? " arrays" : " arrays: " + quote(join(names, ", ")));
  Shape shape = integersIn(readWithRank(archive, "shape", 1));
  Encoding::dense(shape.size()).verify();
  if (shape.empty())
    return readScalar(archive);
  if (format == "csr" || format == "csc" || format == "bsr")
    return readCompressed(archive, format, shape);
  if (format == "coo")
    return readCoordinates(archive, shape);
  if (format == "dia")
    return readDiagonals(archive, shape);
  if (format == "gcxs")
    return readGcxs(archive, shape);
  refuse("the format ", quote(format), " is none of csr, csc, bsr, coo, dia and gcxs");
}

/// SciPy's name for the format nearest to the tensor's, and ours.
std::pair<std::string, std::string> formatToWrite(const Storage &tensor) {
  std::string name = tensor.encoding().str();
  if (name == "csr" || name == "csc" || name.starts_with("bsr"))
    return {name.substr(0, 3), name};
  if (tensor.rank() == 2 && tensor.isDense())
    return {"csr", "csr"};
  return {"coo", "coo"};
}

} // namespace

Storage readNpz(const std::filesystem::path &path, const ReadOptions &options) {
  InputFile canBeOpened(path);
  return blamingFile(path, [&] { return readArchive({path, options.progress}); });
}

void writeNpz(OutputFile &file, const Storage &tensor, std::optional<Share>) {
  auto [format, encodingName] = formatToWrite(tensor);
  Encoding encoding = parseEncoding(encodingName, tensor.rank())
                          .withFittingWidths(tensor.shape(), tensor.entryCount());
  Storage stored = tensor.shared();
  stored.setFill(Scalar()); // A tensor that stores every element may have had another.
  if (stored.encoding() != encoding)
    stored = convert(stored, encoding);
  // SciPy has no 16-bit floats.
  if (stored.type() == ElementType::F16 || stored.type() == ElementType::BF16)
    stored = castValues(std::move(stored), ElementType::F32);

  NpzWriter archive(file);
  auto addIndices = [&](const char *name, const Shape &shape, const Buffer &indices) {
    archive.add(name, npyDescr(*elementTypeOf(ElementClass::Signed, indices.elementBytes())), shape,
                indices);
  };
  std::span fields = stored.fields();
  Shape dataShape{stored.entryCount()};
  Buffer table(encoding.coordinateBytes(), 0);
  if (format != "coo") {
    addIndices("indptr", {fields[0].size()}, fields[0]);
    addIndices("indices", {fields[1].size()}, fields[1]);
    if (format == "bsr")
      dataShape = {fields[1].size(), stored.levelShape()[2], stored.levelShape()[3]};
  } else if (stored.rank() == 2) {
    addIndices("row", dataShape, fields[1]);
    addIndices("col", dataShape, fields[2]);
  } else {
    table.resize(stored.rank() * stored.entryCount());
    for (unsigned row = 0; row < stored.rank(); ++row)
      std::copy_n(fields[1 + row].data(), fields[1 + row].bytes(),
                  table.data(row * stored.entryCount()));
    addIndices("coords", {stored.rank(), stored.entryCount()}, table);
  }
  constexpr bool isArray = true;
  archive.add("data", npyDescr(stored.type()), dataShape, stored.values());
  archive.add("format", "|S3", {}, Buffer::view(1, format.data(), std::ssize(format)));
  addIndices("shape", {stored.rank()},
             Buffer::view(sizeof(int64_t), stored.shape().data(), stored.rank()));
  archive.add("_is_array", npyDescr(ElementType::Bool), {}, Buffer::view(1, &isArray, 1));
  archive.close();
}

} // namespace tenuis
