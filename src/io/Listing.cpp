#include "io/Listing.h"

#include "format/Fail.h"
#include "io/Files.h"
#include "io/Numbers.h"
#include "io/OutputFile.h"
#include "runtime/Convert.h"
#include "runtime/Elements.h"

#include <charconv>

namespace tenuis {
namespace {

namespace fs = std::filesystem;

enum class Digits : uint8_t { Six, Exact };

template <typename T>
void appendNumber(std::string &text, T value, Digits digits) {
  if constexpr (isComplex<T>) {
    appendNumber(text, value.real(), digits);
    text += ' ';
    appendNumber(text, value.imag(), digits);
  } else if constexpr (std::is_integral_v<T>) {
    text += std::to_string(value);
  } else {
    std::array<char, longestNumber> room;
    char *start = room.data();
    char *end = std::to_chars(start, start + room.size(), static_cast<double>(value),
                              std::chars_format::general, 6)
                    .ptr;
    if (digits == Digits::Exact &&
        !isSameValue(static_cast<T>(parseReal<double>({start, end}).value_or(0)), value))
      end = writeElement(start, Scalar::of(value).type(), &value);
    text.append(start, end);
  }
}

void list(const Storage &tensor, Digits digits,
          const std::function<void(std::string_view)> &write) {
  constexpr size_t pieceBytes = 1 << 16;
  // Some formats have gaps between their entries, so the length of the values is not their count.
  int64_t count = 0;
  forEachEntry(tensor, [&](auto, auto) { ++count; });
  std::string text = concat("# extended FROSTT format\n", tensor.rank(), " ", count, "\n",
                            join(tensor.shape(), " "), "\n");
  withElementType(tensor.type(), [&]<typename T>(T) {
    forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
      for (int64_t coordinate : point)
        (text += std::to_string(coordinate + 1)) += ' ';
      appendNumber(text, *reinterpret_cast<const T *>(value), digits);
      text += '\n';
      if (text.size() >= pieceBytes) {
        write(text);
        text.clear();
      }
    });
  });
  write(text);
}

void listToStream(std::FILE *stream, const std::string &name, const Storage &tensor,
                  Digits digits) {
  auto require = [&](bool succeeded) {
    if (!succeeded)
      fail(Error::Kind::File, "cannot write ", name, ": ", std::generic_category().message(errno));
  };
  require(stream != nullptr);
  list(tensor, digits, [&](std::string_view text) {
    require(std::fwrite(text.data(), 1, text.size(), stream) == text.size());
  });
  require(std::fflush(stream) == 0);
}

} // namespace

void writeListing(const fs::path &path, const Storage &tensor) {
  std::error_code ignored;
  if (path.empty() || path == "/dev/stdout")
    return listToStream(stdout, "standard output", tensor, Digits::Six);
  if (namesTensorFormat(path) && path.extension() != ".tns")
    return writeFile(path, tensor);
  // A device or a pipe cannot be replaced by a finished file.
  if (fs::is_other(path, ignored)) {
    std::unique_ptr<std::FILE, int (*)(std::FILE *)> stream(std::fopen(path.c_str(), "we"),
                                                            std::fclose);
    return listToStream(stream.get(), path, tensor, Digits::Exact);
  }
  OutputFile file(path, /*isGzipped=*/false);
  list(tensor, Digits::Exact, [&](std::string_view text) { file.write(text); });
  file.commit();
}

} // namespace tenuis
