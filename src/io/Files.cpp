#include "io/Files.h"

#include "format/Fail.h"
#include "io/Arrays.h"
#include "io/FileFormats.h"
#include "io/InputFile.h"
#include "io/OutputFile.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Entries.h"

#include <algorithm>

namespace tenuis {
namespace {

struct FileFormat {
  std::string_view extension, name;
  unsigned leastRank, mostRank;
  /// Whether its writer takes any tensor as it is, even one whose absent entries are not zero.
  bool holdsFill;
  /// Whether `.gz` may follow the extension.
  bool mayBeGzipped;
  Storage (*read)(const std::filesystem::path &, const ReadOptions &);
  void (*write)(OutputFile &, const Storage &, std::optional<Share>);
  /// Null unless it is read in parts and written in pieces.
  int64_t (*units)(const std::filesystem::path &) = nullptr;

  [[nodiscard]] bool holds(unsigned rank, bool needsFill) const {
    return rank >= leastRank && rank <= mostRank && (holdsFill || !needsFill);
  }
};

constexpr FileFormat fileFormats[] = {
    {".mtx", "Matrix Market", 0, 2, false, true, readMatrixMarket, writeMatrixMarket,
     unitsOfMatrixMarket},
    {".tns", "FROSTT", 1, maxRank, false, true, readFrostt, writeFrostt, unitsOfFrostt},
    {".bsp.h5", "Binsparse", 0, maxRank, true, false, readBinsparse, writeBinsparse,
     unitsOfBinsparse},
    {".h5", "Binsparse", 0, maxRank, true, false, readBinsparse, writeBinsparse, unitsOfBinsparse},
    {".hdf5", "Binsparse", 0, maxRank, true, false, readBinsparse, writeBinsparse,
     unitsOfBinsparse},
    {".npz", "SciPy", 1, maxRank, false, false, readNpz, writeNpz},
    {".npy", "NumPy", 0, maxRank, true, true, readNpy, writeNpy},
};

constexpr std::string_view gzipExtension = ".gz";

bool hasExtension(const std::filesystem::path &path, std::string_view extension) {
  return lowerCase(path.native()).ends_with(extension);
}

bool names(const std::filesystem::path &path, const FileFormat &format) {
  return hasExtension(path, format.extension) ||
         (format.mayBeGzipped && hasExtension(path, concat(format.extension, gzipExtension)));
}

const FileFormat &formatOf(const std::filesystem::path &path) {
  std::vector<std::string> known;
  for (const FileFormat &format : fileFormats) {
    if (names(path, format))
      return format;
    known.emplace_back(format.extension);
    if (format.mayBeGzipped)
      known.push_back(concat(format.extension, gzipExtension));
  }
  refuse(path.string(), ": unknown file format; the name must end in one of ", join(known, ", "));
}

const FileFormat &formatThatHolds(const std::filesystem::path &path, unsigned rank,
                                  const Scalar &fill) {
  const FileFormat &format = formatOf(path);
  Encoding::dense(rank).verify();
  if (format.holds(rank, !fill.isZero()))
    return format;
  bool holdsRank = format.holds(rank, false);
  const FileFormat &other = *std::ranges::find_if(
      fileFormats, [&](const FileFormat &known) { return known.holds(rank, !fill.isZero()); });
  refuse(path.string(), ": a ", format.name, " file cannot hold a ",
         holdsRank ? concat("sparse tensor whose fill is ", fill.str())
                   : concat("tensor of rank ", rank),
         "; a ", other.extension, " file can");
}

/// Drops axes of size 1 to give a vector or a scalar, where that is wanted and possible.
Storage withRank(Storage tensor, unsigned rank) {
  const Shape &shape = tensor.shape();
  bool isScalar = rank == 0 && std::ranges::count(shape, 1) == std::ssize(shape);
  bool isVector = rank == 1 && shape.size() == 2 && std::ranges::count(shape, 1);
  if (!isScalar && !isVector)
    return tensor;
  Level kept(isVector && shape[1] != 1);
  Shape newShape(rank, isVector ? shape[kept] : 0);
  if (tensor.isDense())
    return Storage::strided(tensor.type(), newShape, Shape(rank, 1),
                            std::move(tensor.fields().back()));
  if (isScalar)
    return withRank(convert(std::move(tensor), Encoding::dense(shape.size())), rank);
  Entries entries = listEntries(tensor);
  std::vector<Buffer> coordinates;
  coordinates.push_back(owned(std::move(entries.coordinates[kept])));
  Storage vector = Storage::entryList(tensor.type(), newShape, std::move(coordinates),
                                      owned(std::move(entries.values)));
  vector.setFill(tensor.fill());
  return vector;
}

} // namespace

void warnOnStandardError(const std::string &text) {
  (void)std::fprintf(stderr, "tenuis: warning: %s\n", text.c_str());
}

bool namesFileFormat(const std::filesystem::path &path) {
  return std::ranges::any_of(fileFormats, [&](const auto &format) { return names(path, format); });
}

Storage readFile(const std::filesystem::path &path, const ReadOptions &options) {
  ReadOptions complete = options;
  if (!complete.warn)
    complete.warn = [](const std::string &) {};
  if (!complete.progress)
    complete.progress = [](double) {};
  Storage tensor = formatOf(path).read(path, complete);
  if (options.type)
    tensor = blamingFile(path, [&] { return castOrRefuse(std::move(tensor), *options.type); });
  if (options.rank)
    return withRank(std::move(tensor), *options.rank);
  return tensor;
}

int64_t partUnits(const std::filesystem::path &path) {
  const FileFormat &format = formatOf(path);
  return format.units ? format.units(path) : 0;
}

void requireFileFormat(const std::filesystem::path &path) { formatOf(path); }

void requireWritable(const std::filesystem::path &path, unsigned rank) {
  formatThatHolds(path, rank, Scalar());
}

void writeFile(const std::filesystem::path &path, const Storage &tensor, Progress progress) {
  const Encoding &encoding = tensor.encoding();
  const FileFormat &format =
      formatThatHolds(path, tensor.rank(), encoding.isAllDense() ? Scalar() : tensor.fill());
  OutputFile file(path, hasExtension(path, gzipExtension), std::move(progress));
  // Duplicates are added up here, in the tensor's own type, and not by whoever reads the file.
  if (!format.holdsFill && !encoding.isCanonical())
    format.write(file, convert(tensor, Encoding::coo(DimLevelMap::identity(tensor.rank()))), {});
  else if (!format.holdsFill && encoding.isAllDense() && !tensor.isDense())
    format.write(file, convert(tensor, Encoding::dense(tensor.rank())), {});
  else
    format.write(file, tensor, {});
  file.commit();
}

bool canJoinInto(const std::filesystem::path &path, unsigned rank) {
  return formatThatHolds(path, rank, Scalar()).units && rank > 0;
}

void joinFiles(const std::filesystem::path &path, std::span<const std::filesystem::path> pieces,
               int64_t entries) {
  OutputFile file(path, hasExtension(path, gzipExtension));
  Share share{0, entries, pieces};
  std::optional<Scalar> fill;
  for (const std::filesystem::path &name : pieces) {
    Storage piece = readFile(name);
    if (fill && *fill != piece.fill())
      refuse(path.string(), ": the chunks have different fills, ", fill->str(), " and ",
             piece.fill().str());
    fill = piece.fill();
    // A writer begins the file with the piece that has none before it.
    if (piece.entryCount() > 0 || (entries == 0 && &name == &pieces.front()))
      formatThatHolds(path, piece.rank(), *fill).write(file, piece, share);
    share.before += piece.entryCount();
  }
  if (share.before != entries)
    refuse(path.string(), ": the pieces hold ", share.before, " entries, not ", entries);
  file.commit();
}

} // namespace tenuis
