#include "io/Files.h"

#include "format/Fail.h"
#include "io/Arrays.h"
#include "io/FileTypes.h"
#include "io/InputFile.h"
#include "io/OutputFile.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Entries.h"

#include <algorithm>
#include <fstream>

namespace tenuis {
namespace {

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

/// A place inside a file says that it is HDF5.
const FileFormat &formatToRead(const std::filesystem::path &path, const ReadOptions &options) {
  bool isHdf5 = !options.group.empty();
  return fileTypeOf(path, isHdf5 ? "h5" : options.fileType).format;
}

/// HDF5 and zip archives are read in any order, so a pipe is first copied to a file.
Storage readThroughCopy(const std::filesystem::path &path, const FileFormat &format,
                        const ReadOptions &options) {
  InputFile pipe(path);
  DraftFile copy;
  std::ofstream stream(copy.path(), std::ios::binary);
  for (std::string block(1 << 20, 0); !block.empty(); stream << block)
    block.resize(pipe.read(block.data(), block.size()));
  if (!stream.flush())
    copy.failToWrite();
  try {
    return format.read(copy.path(), options);
  } catch (const Error &error) {
    std::string message = error.what();
    for (size_t at = 0; (at = message.find(copy.path().native())) != std::string::npos;)
      message.replace(at, copy.path().native().size(), shownName(path));
    fail(error.kind(), message);
  }
}

} // namespace

void warnOnStandardError(const std::string &text) {
  (void)std::fprintf(stderr, "tenuis: warning: %s\n", text.c_str());
}

Storage readFile(const std::filesystem::path &name, const ReadOptions &options) {
  ReadOptions complete = options;
  std::filesystem::path path;
  std::tie(path, complete.group) = splitGroup(name);
  if (!complete.warn)
    complete.warn = [](const std::string &) {};
  if (!complete.progress)
    complete.progress = [](double) {};
  const FileFormat &format = formatToRead(path, complete);
  std::error_code ignored;
  bool isPipe = isStandardInput(path) || std::filesystem::is_fifo(path, ignored);
  Storage tensor = isPipe && !format.isStream ? readThroughCopy(path, format, complete)
                                              : format.read(path, complete);
  if (options.type)
    tensor = blamingFile(path, [&] { return castOrRefuse(std::move(tensor), *options.type); });
  if (options.rank)
    return withRank(std::move(tensor), *options.rank);
  return tensor;
}

FileUnits partUnits(const std::filesystem::path &name, const std::string &fileType) {
  auto [path, group] = splitGroup(name);
  ReadOptions options{.fileType = fileType, .group = group};
  const FileFormat &format = formatToRead(path, options);
  return format.units ? format.units(path, options) : FileUnits();
}

void requireWritable(const std::filesystem::path &path, std::optional<unsigned> rank,
                     const std::string &fileType) {
  fileTypeToWrite(path, fileType, rank);
}

void writeFile(const std::filesystem::path &path, const Storage &tensor, Progress progress,
               const std::string &fileType) {
  const Encoding &encoding = tensor.encoding();
  auto [format, isGzipped] = fileTypeToWrite(
      path, fileType, tensor.rank(), encoding.isAllDense() ? Scalar(tensor.type()) : tensor.fill());
  OutputFile file(path, isGzipped, std::move(progress));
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
  return fileTypeToWrite(path, "", rank).format.units && rank > 0;
}

void joinFiles(const std::filesystem::path &path, std::span<const std::filesystem::path> pieces,
               int64_t entries) {
  OutputFile file(path, fileTypeToWrite(path, "", std::nullopt).isGzipped);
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
      fileTypeToWrite(path, "", piece.rank(), *fill).format.write(file, piece, share);
    share.before += piece.entryCount();
  }
  if (share.before != entries)
    refuse(path.string(), ": the pieces hold ", share.before, " entries, not ", entries);
  file.commit();
}

} // namespace tenuis
