#include "io/FileTypes.h"

#include "io/OutputFile.h"

#include <algorithm>

namespace tenuis {
namespace {

namespace fs = std::filesystem;

template <TableKind kind, char separator>
constexpr FileFormat table(std::string_view extension) {
  FileFormat format{
      .extension = extension,
      .name = "table",
      .read = [](const fs::path &path,
                 const ReadOptions &options) { return readTable(path, options, kind); },
      .table = kind};
  if (kind != TableKind::Dense) {
    format.write = [](OutputFile &file, const Storage &tensor, std::optional<Share> share) {
      writeTable(file, tensor, share, kind, separator);
    };
    format.units = [](const fs::path &path, const ReadOptions &) {
      return unitsOfTable(path, kind);
    };
  }
  return format;
}

constexpr FileFormat hdf5(std::string_view extension, std::string_view name = "Binsparse",
                          decltype(FileFormat::write) write = writeBinsparse) {
  return {extension,         name, readHdf5, write, unitsOfHdf5, 0, maxRank, /*holdsFill=*/true,
          /*isStream=*/false};
}

constexpr FileFormat boeing{".rb", "Rutherford-Boeing", readRutherfordBoeing};

constexpr FileFormat fileFormats[] = {
    {".mtx", "Matrix Market", readMatrixMarket, writeMatrixMarket, unitsOfMatrixMarket},
    {".tns", "FROSTT", readFrostt, writeFrostt, unitsOfFrostt, 1, maxRank},
    hdf5(".bsp.h5"),
    hdf5(".h5"),
    hdf5(".hdf5"),
    hdf5(".h5ad", "AnnData", /*write=*/nullptr),
    {".npz", "SciPy", readNpz, writeNpz, nullptr, 1, maxRank, /*holdsFill=*/false,
     /*isStream=*/false},
    {".npy", "NumPy", readNpy, writeNpy, nullptr, 0, maxRank, /*holdsFill=*/true},
    table<TableKind::Entries, ' '>(".edges"),
    table<TableKind::Entries, ' '>(".el"),
    table<TableKind::Either, ' '>(".txt"),
    table<TableKind::Either, ','>(".csv"),
    table<TableKind::Either, '\t'>(".tsv"),
    table<TableKind::Dense, ' '>("dense"),
    boeing,
    {".hb", "Harwell-Boeing", readRutherfordBoeing},
};

/// `name` is in lower case. A file type is a whole name, and may lack the dot.
std::optional<FileType> findType(std::string_view name, bool isFileType) {
  constexpr std::string_view gzip = ".gz";
  bool isGzipped = name.ends_with(gzip);
  name.remove_suffix(isGzipped ? gzip.size() : 0);
  for (const FileFormat &format : fileFormats) {
    std::string_view extension = format.extension;
    bool isExtension = extension.starts_with('.');
    if ((isFileType ? name == extension || name == extension.substr(isExtension)
                    : isExtension && name.ends_with(extension)) &&
        (format.isStream || !isGzipped))
      return FileType{format, isGzipped};
  }
  size_t dot = name.rfind('.');
  if ((isFileType || dot != std::string_view::npos) && isBoeingType(name.substr(dot + 1)))
    return FileType{boeing, isGzipped};
  return std::nullopt;
}

std::string knownTypes(bool toWrite, bool withDots) {
  std::vector<std::string_view> known;
  for (const FileFormat &format : fileFormats)
    if (bool hasDot = format.extension.starts_with('.');
        (format.write || !toWrite) && (hasDot || !withDots))
      known.push_back(format.extension.substr(hasDot && !withDots));
  return join(known, ", ");
}

FileType requireType(const fs::path &path, const std::string &fileType, bool toWrite) {
  if (auto found =
          findType(lowerCase(fileType.empty() ? path.native() : fileType), !fileType.empty()))
    return *found;
  if (!fileType.empty())
    refuse("unknown file type '", fileType, "'; it must be one of ", knownTypes(toWrite, false));
  std::string_view flag = toWrite ? "--output-type" : "--input-type";
  if (toWrite ? isStandardOutput(path) : isStandardInput(path))
    refuse("standard ", toWrite ? "output" : "input", " has no name to tell its file format; give ",
           flag, " TYPE, which is one of ", knownTypes(toWrite, false));
  refuse(path.string(), ": unknown file format; the name must end in one of ",
         knownTypes(toWrite, true), ", which for text and .npy may be followed by .gz; or give ",
         flag, " TYPE");
}

} // namespace

FileType fileTypeOf(const fs::path &path, const std::string &fileType) {
  return requireType(path, fileType, /*toWrite=*/false);
}

FileType fileTypeToWrite(const fs::path &path, const std::string &fileType,
                         std::optional<unsigned> rank, const Scalar &fill) {
  auto [format, isGzipped] = requireType(path, fileType, /*toWrite=*/true);
  std::string name = isStandardOutput(path) ? "standard output" : path.string();
  if (!format.write)
    refuse(name, ": Tenuis reads ", format.table ? "dense table" : format.name,
           " files, but does not write them; it writes ", knownTypes(true, true));
  FileType type{format,
                isGzipped || (format.isStream && lowerCase(path.native()).ends_with(".gz"))};
  if (!rank)
    return type;
  Encoding::dense(*rank).verify();
  bool isComplex = classOf(fill.type()) == ElementClass::Complex;
  auto holdsRank = [&](const FileFormat &any) {
    return *rank >= any.leastRank && *rank <= any.mostRank;
  };
  auto holds = [&](const FileFormat &any) {
    return holdsRank(any) && (any.holdsFill || fill.isZero()) && !(any.table && isComplex);
  };
  if (holds(format))
    return type;
  refuse(name, ": a ", format.name, " file cannot hold a ",
         !holdsRank(format) ? concat("tensor of rank ", *rank)
         : fill.isZero()    ? "complex tensor"
                            : concat("sparse tensor whose fill is ", fill.str()),
         "; a ", std::ranges::find_if(fileFormats, holds)->extension, " file can");
}

NameTells whatNameTells(const fs::path &path) {
  std::optional<FileType> type = findType(lowerCase(path.native()), /*isFileType=*/false);
  if (!splitGroup(path).second.empty())
    return NameTells::Format;
  return !type                                     ? NameTells::Nothing
         : type->format.table == TableKind::Either ? NameTells::Table
                                                   : NameTells::Format;
}

bool namesTensorFormat(const fs::path &path) {
  std::optional<FileType> type = findType(lowerCase(path.native()), /*isFileType=*/false);
  return type && type->format.write && !type->format.table;
}

std::pair<fs::path, std::string> splitGroup(const fs::path &name) {
  const std::string &text = name.native();
  size_t mark = text.rfind("::");
  std::error_code ignored;
  if (mark == std::string::npos || fs::exists(name, ignored))
    return {name, ""};
  fs::path file = text.substr(0, mark);
  std::string group = text.substr(mark + 2);
  if (!group.starts_with('/') && !fs::is_regular_file(file, ignored))
    return {name, ""};
  return {file, group.starts_with('/') ? group : "/" + group};
}

} // namespace tenuis
