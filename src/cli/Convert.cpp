#include "runtime/Convert.h"
#include "cli/Commands.h"
#include "cli/FileAccess.h"
#include "format/Fail.h"

namespace tenuis::cli {

void convert(const ConvertOptions &options) {
  requireFileFormat(options.output);
  std::optional<ElementType> type;
  if (!options.type.empty())
    type = parseElementType(options.type);
  std::optional<unsigned> rank;
  if (!options.format.empty())
    rank = impliedRank(options.format);
  Storage tensor = readShowingProgress(options.input, type, rank);
  requireWritable(options.output, tensor.rank());
  std::optional<Encoding> encoding;
  if (!options.format.empty())
    encoding = parseEncoding(options.format, tensor.rank());
  writeShowingProgress(options.output, inFormat(std::move(tensor), encoding));
}

} // namespace tenuis::cli
