// Puts together a tensor that threads build in pieces. The pieces are finished tensors, so this
// copies whole buffers and shifts their positions; no entry goes down the levels again.
#pragma once

#include "runtime/Storage.h"

#include <mutex>
#include <shared_mutex>

namespace tenuis {

/// Pieces cover consecutive ranges of the first level, and may arrive in any order. Each is copied
/// as soon as those before it have arrived, while it is still in cache, and is then freed. So the
/// whole is built in one pass, with little memory beside it, and no thread waits for another.
class Join {
public:
  /// Every level of the encoding must be able to append.
  Join(Encoding encoding, ElementType type, Shape shape, int64_t pieces);

  /// Makes room for about that many entries.
  void expect(int64_t entries);

  /// Safe to call from several threads. A dense first level counts from the piece's start.
  void add(int64_t number, Storage piece);
  /// After every piece has been added.
  Storage finish();

private:
  struct Placed {
    Storage piece;
    /// For each field, where the piece's part starts.
    std::vector<int64_t> starts;
  };

  /// The elements of the piece's field that the whole keeps: the first, and how many.
  [[nodiscard]] std::pair<int64_t, int64_t> keptPart(const Storage &piece, unsigned field) const;
  void requireMemory();
  Placed place(Storage piece);
  void copy(const Placed &placed);

  Encoding encoding_;
  StorageLayout layout_;
  ElementType type_;
  Shape shape_;

  /// Guards the four below.
  std::mutex placing_;
  std::vector<std::optional<Storage>> waiting_;
  size_t next_ = 0, checkedBytes_ = 0;
  std::vector<int64_t> sizes_;

  /// Held shared while copying, and alone while a buffer moves.
  std::shared_mutex moving_;
  std::vector<Buffer> fields_;
};

} // namespace tenuis
