// Splits a nest's outermost loop into chunks of equal work, and shares them among threads.
#pragma once

#include "emit/Operands.h"

namespace tenuis {

struct Chunk {
  Val number;
  /// The outermost loop's coordinates; null if there is only ever one chunk.
  std::optional<Span> coordinates;
  /// The positions that the second loop keeps to, if the plan splits rows. The first coordinate is
  /// then also the last of the chunk before.
  std::optional<Span> entries;
};

class Partition {
public:
  using ChunkBody = llvm::function_ref<void(const Chunk &)>;
  using EachChunk = llvm::function_ref<void(ChunkBody)>;

  /// If the plan has one chunk for each worker, `chunkOverhead` is the elements of private memory
  /// that each needs. A worker is started only if its share of the work is greater.
  Partition(Builder &b, const Plan &plan, const Operands &operands, Val chunkOverhead = {});

  [[nodiscard]] Val workers() const { return workers_; }
  [[nodiscard]] Val chunks() const { return chunks_; }
  /// The whole loop's work, as the plan measures it. Null without threads.
  [[nodiscard]] Val units() const { return units_; }

  /// Emits `worker` once. It sets the thread up, and calls its argument with the code for a chunk.
  void run(llvm::function_ref<void(EachChunk)> worker) const;

private:
  [[nodiscard]] Val unitsBefore(Val coordinate) const;
  [[nodiscard]] Chunk chunkOf(Val chunk) const;

  Builder &b;
  const Plan &plan;
  const Operands &operands;
  Val extent, units_, workers_, chunks_;
};

} // namespace tenuis
