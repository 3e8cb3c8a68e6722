// The public `Format`, and the format that a tensor gets when none is asked for.

#include "api/Access.h"
#include "runtime/Convert.h"

namespace tenuis {

Format::Format(std::string text) : text_(std::move(text)) {
  if (!text_.empty())
    (void)parseEncoding(text_, impliedRank(text_).value_or(1));
}

bool Format::operator==(const Format &other) const {
  if (text_.empty() || other.text_.empty())
    return text_ == other.text_;
  // From this rank on, the names that suit any rank all differ.
  constexpr unsigned tellingRank = 3;
  std::optional<unsigned> mine = impliedRank(text_), theirs = impliedRank(other.text_);
  if (mine && theirs && mine != theirs)
    return false;
  unsigned rank = mine.value_or(theirs.value_or(tellingRank));
  Encoding first = parseEncoding(text_, rank), second = parseEncoding(other.text_, rank);
  return first.map == second.map && first.levelTypes == second.levelTypes;
}

Storage detail::inFormat(Storage tensor, const Format &format) {
  Encoding encoding = Encoding::dense(tensor.rank());
  if (!format.str().empty())
    encoding = parseEncoding(format.str(), tensor.rank());
  else if (!tensor.isDense())
    encoding = defaultEncoding(tensor);
  if (tensor.isDense() && tensor.isCompact() && tensor.values().ownsMemory() &&
      encoding == tensor.encoding())
    return tensor;
  encoding = encoding.withFittingWidths(tensor.shape(), tensor.entryCount());
  return convert(std::move(tensor), encoding);
}

} // namespace tenuis
