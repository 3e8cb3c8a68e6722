// A format's name or level map. What is accepted must read back from its own text.

#include "Fuzz.h"
#include "format/Encoding.h"
#include "format/Fail.h"

using namespace tenuis;

void fuzz(std::string_view input) {
  unsigned rank = impliedRank(input).value_or(input.size() % 4);
  Encoding encoding = parseEncoding(input, rank);
  try {
    if (parseEncoding(encoding.strWithWidths(), rank) == encoding)
      return;
  } catch (const Error &) { // Ignored: it is reported below.
  }
  fail(Error::Kind::Internal, encoding.strWithWidths(), " does not read back");
}
