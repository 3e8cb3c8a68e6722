#include "runtime/Convert.h"
#include "cli/Commands.h"
#include "cli/FileAccess.h"
#include "format/Fail.h"
#include "runtime/Optimize.h"

namespace tenuis::cli {

void convert(const ConvertOptions &options) {
  requireFileFormat(options.output);
  std::optional<ElementType> type;
  if (!options.type.empty())
    type = parseElementType(options.type);
  bool isChosen = options.format == "auto", isNamed = !isChosen && !options.format.empty();
  std::optional<unsigned> rank;
  if (isNamed)
    rank = impliedRank(options.format);
  Storage tensor = readShowingProgress(options.input, type, rank);
  requireWritable(options.output, tensor.rank());
  std::optional<Encoding> encoding;
  if (isNamed)
    encoding = parseEncoding(options.format, tensor.rank());
  if (isChosen)
    tensor = optimized(std::move(tensor));
  writeShowingProgress(options.output, inFormat(std::move(tensor), encoding));
}

} // namespace tenuis::cli
