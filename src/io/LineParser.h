// Parsing one block of entry lines.
#pragma once

#include "io/EntryLines.h"

namespace tenuis {

/// The entries of a block at full width. Its buffers are reused for the next.
struct ParsedBlock {
  /// All of one entry's coordinates, then the next one's.
  Buffer coordinates{sizeof(uint64_t)};
  Buffer values{sizeof(double)};
  /// The wide type in which the values wait to be cast.
  ElementType type = ElementType::F64;
  int64_t textBytes = 0;
  /// Lines of any kind, up to and including a faulty one.
  int64_t lines = 0;
  /// Lines that held an entry; `values` has their mirror images too.
  int64_t listed = 0;
  /// The first line on which a pattern has a value, or 0.
  int64_t firstIgnoredValue = 0;
  /// What is wrong with the last line, if anything.
  std::string fault;
  /// Whether text follows the faulty line.
  bool stoppedEarly = false;
};

/// `text` ends with a line feed. A value that `type` cannot hold is a fault.
void parseBlock(std::string_view text, const LineSyntax &syntax, ElementType type,
                ParsedBlock &block);

} // namespace tenuis
