// The sparse arrays of `scipy.sparse.save_npz`, and archives of one dense array.

#include "io/Arrays.h"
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

Storage readCompressed(NpzReader &archive, std::string format, const Shape &shape) {
  std::vector<Buffer> indices;
  indices.push_back(readIndices(archive, "indptr"));
  indices.push_back(readIndices(archive, "indices"));
  Storage values = readWithRank(archive, "data", format == "bsr" ? 3 : 1);
  if (format == "bsr")
    format = concat("bsr(", values.shape()[1], ",", values.shape()[2], ")");
  else if (format == "csr" && shape.size() == 1)
    format = "csf";
  return tensorOfArrays(parseEncoding(format, shape.size()), shape, std::move(indices),
                        std::move(values));
}

Storage readCoordinates(NpzReader &archive, const Shape &shape) {
  Storage values = readWithRank(archive, "data", 1);
  std::vector<Buffer> indices;
  indices.push_back(rootPositions(values.entryCount()));
  Buffer table;
  if (std::ranges::count(archive.names(), "coords")) {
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

Storage readArchive(NpzReader archive) {
  const std::vector<std::string> &names = archive.names();
  if (std::ranges::count(names, "format") == 0) {
    if (names.size() != 1)
      refuse("expected a file from scipy.sparse.save_npz or a single array, but there are ",
             names.size(), names.empty() ? " arrays" : " arrays: " + quote(join(names, ", ")));
    return archive.read(names.front());
  }
  std::string format;
  for (int64_t letter : integersIn(archive.read("format", /*isString=*/true)))
    format += static_cast<char>(letter);
  Shape shape = integersIn(readWithRank(archive, "shape", 1));
  if (shape.empty())
    refuse("the shape is empty");
  if (format == "csr" || format == "csc" || format == "bsr")
    return readCompressed(archive, format, shape);
  if (format == "coo")
    return readCoordinates(archive, shape);
  if (format == "dia")
    return readDiagonals(archive, shape);
  refuse("the format ", quote(format), " is none of csr, csc, bsr, coo and dia");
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
