// Threads take turns to read a block, parse theirs at the same time, and hand the entries in.
// Blocks are appended in the file's order by whichever thread brings the one that is due.

#include "io/EntryLines.h"
#include "io/LineParser.h"
#include "io/TextInput.h"
#include "runtime/Columns.h"
#include "runtime/Elements.h"
#include "runtime/Threads.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <map>
#include <mutex>

namespace tenuis {
namespace {

/// A smaller file is read before another thread has started.
constexpr int64_t leastBytesPerThread = 128 << 10;
/// How many blocks may queue up behind one whose thread has lost its processor.
constexpr size_t mostWaiting = 32;

class BodyReader {
public:
  BodyReader(TextInput &input, const LineSyntax &syntax, ElementType type, FilePart *part)
      : input_(input), syntax_(syntax), type_(type), part_(part), storedType_(type),
        line_(input.place().line) {
    int64_t largestSize = syntax.shape && syntax.rank ? std::ranges::max(*syntax.shape) : 0;
    for (unsigned axis = 0; axis < syntax.rank; ++axis)
      entries_.coordinates.emplace_back(indexBytesFor(largestSize));
    entries_.values = Buffer(byteSize(type));
    // The promise is believed only as far as the file's length bears it out.
    int64_t shortestLine = 2 * (syntax.rank + (syntax.field != ValueField::Pattern));
    int64_t expected = std::min(syntax.promised.value_or(0), input.fileBytes() / shortestLine);
    if (part)
      return;
    forEachColumn([&](Buffer &column) {
      column.reserve(syntax.symmetry == Symmetry::General ? expected : 2 * expected);
    });
  }

  TypedEntries run(const ReadOptions &options) && {
    int64_t bytes = input_.fileBytes() > 0 || input_.isAtEnd() ? input_.fileBytes() : INT64_MAX;
    runTasks(std::clamp<int64_t>(bytes / leastBytesPerThread, 1, threadCount()), [&](int64_t) {
      try {
        work();
      } catch (...) {
        stop();
        throw;
      }
    });
    requireWhole();
    if (part_)
      part_->listed = listed_;
    if (firstIgnoredValue_)
      options.warn(input_.where(firstIgnoredValue_) +
                   "the banner says 'pattern', so the values are ignored");
    forEachColumn([](Buffer &column) { column = owned(std::move(column)); });
    return {std::move(entries_), storedType_};
  }

private:
  template <typename Visit>
  void forEachColumn(Visit visit) {
    std::ranges::for_each(entries_.coordinates, visit);
    visit(entries_.values);
  }

  void stop() {
    std::scoped_lock lock(queueMutex_);
    isStopped_ = true;
    queueMoved_.notify_all();
  }

  void work() {
    Buffer text;
    ParsedBlock block;
    while (!isStopped_) {
      int64_t number = 0;
      {
        std::scoped_lock lock(inputMutex_);
        if (!input_.readBlock(text))
          return;
        number = blocksRead_++;
      }
      parseBlock({text.as<char>().data(), text.bytes()}, syntax_, type_, block);
      block = handIn(number, std::move(block));
    }
  }

  /// Returns a block to reuse.
  ParsedBlock handIn(int64_t number, ParsedBlock block) {
    std::unique_lock lock(queueMutex_);
    waiting_.emplace(number, std::move(block));
    // While a block is being appended the next is not yet due, so only one thread appends.
    while (auto due = waiting_.extract(blocksAppended_)) {
      lock.unlock();
      append(due.mapped());
      lock.lock();
      if (isStopped_)
        break;
      ++blocksAppended_;
      spare_.push_back(std::move(due.mapped()));
      queueMoved_.notify_all();
    }
    // The block that is due is in the hands of a task that has started, so this wait ends.
    queueMoved_.wait(lock, [&] { return waiting_.size() < mostWaiting || isStopped_; });
    if (spare_.empty())
      return {};
    block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  void append(const ParsedBlock &block) {
    if (block.firstIgnoredValue && !firstIgnoredValue_)
      firstIgnoredValue_ = line_ + block.firstIgnoredValue;
    line_ += block.lines;
    listed_ += block.listed;
    if (!block.fault.empty()) {
      fault_ = block.fault;
      isFaultAtBlockEnd_ = !block.stoppedEarly;
      return stop();
    }
    if (part_ && !part_->keepsEntries)
      return;
    if (syntax_.guessesIntegers && block.type == ElementType::F64 && storedType_ != block.type)
      makeValuesReal();
    int64_t first = entries_.count(), count = block.values.size();
    std::span points = block.coordinates.as<uint64_t>().first(count * syntax_.rank);
    if (!syntax_.shape && !points.empty() && std::ranges::max(points) >= INT32_MAX)
      for (Buffer &column : entries_.coordinates)
        if (column.elementBytes() < sizeof(uint64_t))
          column = ownedIndices(std::move(column), sizeof(uint64_t));
    // Growing by steps would leave the outgrown blocks in memory.
    if (first == 0 && !syntax_.promised && !part_)
      forEachColumn([&](Buffer &column) {
        column.reserve(count * (input_.fileBytes() / block.textBytes + 1));
      });
    forEachColumn([&](Buffer &column) { column.resize(first + count); });
    for (unsigned axis = 0, rank = syntax_.rank; axis < rank; ++axis)
      withIndexType(entries_.coordinates[axis].elementBytes(), [&]<typename Index>(Index) {
        Index *column = entries_.coordinates[axis].as<Index>().data() + first;
        for (int64_t entry = 0, end = count; entry < end; ++entry)
          column[entry] = static_cast<Index>(points[entry * rank + axis]);
      });
    if (block.type == storedType_)
      std::copy_n(block.values.data(), block.values.bytes(), entries_.values.data(first));
    else
      castElements(block.type, block.values.data(), storedType_, entries_.values.data(first),
                   count);
  }

  void makeValuesReal() {
    for (int64_t &value : entries_.values.as<int64_t>())
      value = std::bit_cast<int64_t>(static_cast<double>(value));
    storedType_ = ElementType::F64;
  }

  void requireWhole() const {
    auto counts = [&](std::string_view found) {
      std::string_view noun = syntax_.rank ? " entries" : " values";
      return syntax_.promised
                 ? concat("the header promises ", *syntax_.promised, noun, ", but ", found, listed_)
                 : concat("the entries found number ", listed_);
    };
    if (!fault_.empty()) {
      bool isShort = syntax_.promised && listed_ < *syntax_.promised;
      bool isLastLine = isFaultAtBlockEnd_ && blocksAppended_ + 1 == blocksRead_;
      refuse(input_.where(line_), fault_,
             isShort && isLastLine && input_.endsWithinLine()
                 ? "; the file seems cut off: " + counts("the whole lines hold ")
                 : "");
    }
    if (input_.isCutOff())
      refuse(input_.where(line_), "the gzip stream is cut off: ", counts("it holds "));
    if (syntax_.promised && listed_ != *syntax_.promised)
      refuse(input_.where(line_), counts("the file holds "),
             listed_ < *syntax_.promised ? "; it may be cut off" : "");
  }

  TextInput &input_;
  const LineSyntax &syntax_;
  ElementType type_;
  FilePart *part_;
  std::atomic<bool> isStopped_ = false;

  std::mutex inputMutex_;
  int64_t blocksRead_ = 0;

  std::mutex queueMutex_;
  std::condition_variable queueMoved_;
  int64_t blocksAppended_ = 0;
  std::map<int64_t, ParsedBlock> waiting_;
  std::vector<ParsedBlock> spare_;

  // These belong to the thread that appends.
  Entries entries_;
  ElementType storedType_;
  int64_t line_, listed_ = 0, firstIgnoredValue_ = 0;
  std::string fault_;
  bool isFaultAtBlockEnd_ = false;
};

ElementType ownType(const LineSyntax &syntax) {
  return syntax.field == ValueField::Integer || syntax.guessesIntegers ? ElementType::I64
         : syntax.field == ValueField::Unsigned                        ? ElementType::U64
         : syntax.field == ValueField::Complex                         ? ElementType::ComplexF64
                                                                       : ElementType::F64;
}

} // namespace

TypedEntries readEntryLines(TextInput &input, const LineSyntax &syntax,
                            const ReadOptions &options) {
  LineSyntax own = syntax;
  own.guessesIntegers &= !options.type;
  if (FilePart *part = options.part) {
    input.keepTo(part->begin, part->end);
    part->promised = syntax.promised;
    part->isRebased = syntax.shape || syntax.table;
    if (part->begin > 0 || part->end < INT64_MAX)
      own.promised.reset();
  }
  return BodyReader(input, own, options.type.value_or(ownType(own)), options.part).run(options);
}

} // namespace tenuis
