// `tenuis convert`: copies a tensor from one file into another.

#include "runtime/Convert.h"
#include "cli/Commands.h"
#include "cli/FileAccess.h"
#include "format/Fail.h"
#include "runtime/Optimize.h"
#include "runtime/Restructure.h"

namespace tenuis::cli {

void convert(const ConvertOptions &options) {
  requireWritable(options.output, std::nullopt, options.outputType);
  std::optional<ElementType> type;
  if (!options.type.empty())
    type = parseElementType(options.type);
  bool isChosen = options.format == "auto", isNamed = !isChosen && !options.format.empty();
  std::optional<unsigned> rank;
  if (isNamed)
    rank = impliedRank(options.format);
  Storage tensor = readShowingProgress(options.input,
                                       {.type = type, .rank = rank, .fileType = options.inputType});
  requireWritable(options.output, tensor.rank(), options.outputType);
  std::optional<Encoding> encoding;
  if (isNamed)
    encoding = parseEncoding(options.format, tensor.rank());
  if (options.prunes) // Duplicates may cancel, so they are added up first.
    tensor = pruned(inFormat(std::move(tensor), std::nullopt));
  if (isChosen)
    tensor = optimized(std::move(tensor));
  writeShowingProgress(options.output, inFormat(std::move(tensor), encoding), options.outputType);
}

} // namespace tenuis::cli
