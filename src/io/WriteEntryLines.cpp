// Each thread formats, and compresses, a piece of the entries; the pieces are then written in
// order.

#include "io/EntryLines.h"
#include "io/OutputFile.h"
#include "runtime/Columns.h"
#include "runtime/Elements.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <charconv>

namespace tenuis {
namespace {

/// Fixed, so that a gzipped file has the same bytes for any number of threads.
constexpr int64_t pieceEntries = 32768;

void formatPiece(const Entries &entries, ElementType type, LineStyle style, int64_t first,
                 Buffer &text) {
  int64_t end = std::min(first + pieceEntries, entries.count());
  text.resize((end - first) * (std::ssize(entries.coordinates) + 2) * longestNumber);
  char *start = text.as<char>().data(), *at = start;
  for (int64_t entry = first; entry < end; ++entry) {
    for (const Buffer &column : entries.coordinates) {
      at = std::to_chars(at, at + longestNumber, loadIndex(column, entry) + style.firstCoordinate)
               .ptr;
      *at++ = style.separator;
    }
    at = writeElement(at, type, entries.values.data(entry));
    *at++ = '\n';
  }
  text.resize(at - start);
}

} // namespace

void writeEntryLines(OutputFile &file, const Entries &entries, ElementType type, LineStyle style) {
  int64_t pieces = (entries.count() + pieceEntries - 1) / pieceEntries;
  int64_t width = pieces > 1 ? std::min<int64_t>(pieces, threadCount()) : 1;
  std::vector<Buffer> texts(width);
  for (int64_t done = 0; done < pieces; done += width) {
    int64_t count = std::min(width, pieces - done);
    runTasks(count, [&](int64_t task) {
      formatPiece(entries, type, style, (done + task) * pieceEntries, texts[task]);
      file.encode(texts[task]);
    });
    for (int64_t task = 0; task < count; ++task)
      file.writeEncoded(texts[task]);
    file.report(done + count, pieces);
  }
}

} // namespace tenuis
