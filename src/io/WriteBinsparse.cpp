#include "format/Fail.h"
#include "io/BinsparseHeader.h"
#include "io/FileFormats.h"
#include "io/Hdf5File.h"
#include "io/OutputFile.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"

#include <utility>

namespace tenuis {
namespace {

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

void writeArrays(OutputFile &output, const Storage &tensor, BinsparseHeader header,
                 std::optional<Share> share) {
  bool begins = !share || share->before == 0;
  Hdf5File file(output.temporaryPath(), begins ? Hdf5File::Mode::Create : Hdf5File::Mode::Update);
  size_t written = 0;
  auto write = [&](const std::string &name, ElementType type, const Buffer &elements) {
    header.arrays[name] = {type};
    // A piece is a list, so each of its arrays has an element for each entry.
    Share own = share.value_or(Share{0, elements.size()});
    int64_t parts = classOf(type) == ElementClass::Complex ? 2 : 1;
    file.write(name, partsOf(type), elements, own.before * parts, own.total * parts);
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
  if (begins) {
    header.shape = tensor.shape();
    header.storedValues = share ? std::exchange(share, std::nullopt)->total : tensor.entryCount();
    header.hasFill = !tensor.fill().isZero();
    if (header.hasFill)
      write("fill_value", tensor.type(), filled(tensor.fill(), 1));
    file.setAttribute(descriptorName, header.str());
  }
  file.close();
}

} // namespace

void writeBinsparse(OutputFile &file, const Storage &tensor, std::optional<Share> share) {
  Encoding encoding = encodingToWrite(tensor);
  Storage stored = encoding == tensor.encoding() && tensor.isCompact() ? tensor.shared()
                                                                       : convert(tensor, encoding);
  if (stored.type() == ElementType::F16 || stored.type() == ElementType::BF16)
    stored = castValues(std::move(stored), ElementType::F32);
  try {
    BinsparseHeader header{.ownEncoding = tensor.encoding(), .ownType = tensor.type()};
    if (share)
      header.ownEncoding = Encoding{encoding.map, encoding.levelTypes}.withFittingWidths(
          tensor.shape(), share->total);
    writeArrays(file, stored, std::move(header), share);
  } catch (const Error &error) {
    file.failToWrite(error.what());
  }
}

} // namespace tenuis
