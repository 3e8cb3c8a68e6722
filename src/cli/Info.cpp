// `tenuis info`: describes the tensor in a file, and its size in each common format.

#include "cli/Commands.h"
#include "cli/FileAccess.h"
#include "format/Fail.h"
#include "io/OutputFile.h"
#include "io/SpyPlot.h"
#include "runtime/Convert.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <iostream>

namespace tenuis::cli {

namespace {

constexpr int plotColumns = 50, plotPixels = 1026;

using Footprints = std::vector<std::pair<std::string_view, double>>;

/// Formats that spend memory on a whole dimension are worked out, since it may be vast.
Footprints footprintsOf(const Storage &tensor) {
  const Shape &shape = tensor.shape();
  auto valueBytes = static_cast<double>(byteSize(tensor.type()));
  Footprints bytes{{"dense", valueBytes}};
  for (int64_t size : shape)
    bytes[0].second *= static_cast<double>(size);
  if (shape.empty())
    return bytes;

  auto storedAs = [&](std::string_view name) {
    return tenuis::convert(
        tensor, parseEncoding(name, tensor.rank()).withFittingWidths(shape, tensor.entryCount()));
  };
  Storage tree = storedAs("csf");
  auto entries = static_cast<double>(tree.entryCount());
  auto position = static_cast<double>(tree.encoding().positionBytes());
  auto coordinate = static_cast<double>(tree.encoding().coordinateBytes());
  bytes.emplace_back("coo", 2 * position + entries * (tensor.rank() * coordinate + valueBytes));
  if (tensor.rank() != 2) {
    bytes.emplace_back("csf", tree.bytes());
    return bytes;
  }
  for (auto [name, size] : {std::pair("csr", shape[0]), std::pair("csc", shape[1])})
    bytes.emplace_back(name, (static_cast<double>(size) + 1) * position +
                                 entries * (coordinate + valueBytes));
  bytes.emplace_back("dcsr", tree.bytes());
  bytes.emplace_back("dcsc", storedAs("dcsc").bytes());
  return bytes;
}

std::string describeBytes(double bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  constexpr double exactUpTo = 0x1p53;
  std::string count = bytes < exactUpTo ? concat(static_cast<int64_t>(bytes)) : concat(bytes);
  std::string rounded;
  for (const char *unit : units)
    if (bytes /= 1024; bytes >= 1 && bytes < 1024)
      rounded = llvm::formatv("  ({0:f1} {1})", bytes, unit);
  return llvm::formatv("{0,12} bytes{1}", count, rounded);
}

void printText(const Storage &tensor) {
  auto line = [](std::string_view label, const auto &value) {
    std::cout << llvm::formatv("{0,-10}", label).str() << value << "\n";
  };
  line("shape", tensor.rank() ? join(tensor.shape(), " x ") : "scalar");
  line("entries", tensor.entryCount());
  line("type", nameOf(tensor.type()));
  line("format", tensor.encoding().str());
  if (!tensor.fill().isZero())
    line("fill", tensor.fill().str());
  std::cout << "\n";
  for (auto [name, bytes] : footprintsOf(tensor))
    line(concat("as ", name), describeBytes(bytes));
  if (tensor.rank() > 0)
    std::cout << (tensor.rank() > 2 ? "\nthe first two dimensions:\n" : "\n")
              << spyText(tensor, plotColumns);
}

/// JSON has no infinities and no complex numbers, so those are strings.
llvm::json::Value jsonOf(const Scalar &number) {
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(lowerCase(number.str()));
  if (parsed)
    return std::move(*parsed);
  llvm::consumeError(parsed.takeError());
  return number.str();
}

void printJson(const std::string &name, const Storage &tensor) {
  llvm::json::Object bytes;
  for (auto [format, count] : footprintsOf(tensor))
    bytes[llvm::StringRef(format)] = count < 0x1p63
                                         ? llvm::json::Value(static_cast<int64_t>(count))
                                         : std::min(count, std::numeric_limits<double>::max());
  llvm::json::Value facts =
      llvm::json::Object{{"file", llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name)},
                         {"shape", tensor.shape()},
                         {"entries", tensor.entryCount()},
                         {"type", std::string(nameOf(tensor.type()))},
                         {"format", tensor.encoding().str()},
                         {"fill", jsonOf(tensor.fill())},
                         {"bytes", std::move(bytes)}};
  std::cout << llvm::formatv("{0}\n", facts).str();
}

} // namespace

void info(const InfoOptions &options) {
  if (!options.plot.empty() && !lowerCase(options.plot).ends_with(".png"))
    throw UsageError(concat("--plot ", options.plot, ": the name must end in .png"));
  Storage tensor =
      inFormat(readShowingProgress(options.input, {.fileType = options.inputType}), std::nullopt);
  if (options.asJson)
    printJson(options.input, tensor);
  else
    printText(tensor);
  if (options.plot.empty())
    return;
  OutputFile file(options.plot, /*isGzipped=*/false);
  file.write(spyPng(tensor, plotPixels));
  file.commit();
}

} // namespace tenuis::cli
