#include "io/Summary.h"

#include "format/Fail.h"
#include "runtime/Convert.h"

namespace tenuis {

std::string summarize(const Storage &tensor) {
  constexpr int64_t mostShown = 10;
  if (tensor.rank() == 0)
    return Scalar(tensor.type(), tensor.values().data()).str() + "\n";
  std::string text =
      concat(join(tensor.shape(), " x "), " ", nameOf(tensor.type()), ", ", tensor.encoding().str(),
             ", ", tensor.entryCount(), tensor.entryCount() == 1 ? " entry" : " entries");
  text += tensor.fill().isZero() || tensor.isDense() ? "\n"
                                                     : concat(", fill ", tensor.fill().str(), "\n");
  int64_t seen = 0;
  forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
    if (seen++ < mostShown)
      text += concat("  [", join(point, ", "), "]  ", Scalar(tensor.type(), value).str(), "\n");
  });
  return seen > mostShown ? concat(text, "  ... and ", seen - mostShown, " more\n") : text;
}

} // namespace tenuis
