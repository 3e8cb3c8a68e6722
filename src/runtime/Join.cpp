#include "runtime/Join.h"

#include "runtime/Paths.h"
#include "runtime/SystemMemory.h"
#include "runtime/levels/Kinds.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenuis {
namespace {

/// One of a level's positions belongs to no parent, and so to no piece. It is zero. Returns 1 if it
/// comes first, and 0 if last.
int64_t leadingPositions(const LevelType &type) {
  int64_t leading = 0;
  ifKindOf(type, [&](AppendsByPositions auto kind) { leading = kind.startsWithSparePosition; });
  return leading;
}

} // namespace

Join::Join(Encoding encoding, ElementType type, Shape shape, int64_t pieces)
    : encoding_(std::move(encoding)), layout_(encoding_), type_(type), shape_(std::move(shape)),
      waiting_(pieces) {
  for (const Field &field : layout_.fields()) {
    bool isPositions = field.kind == FieldKind::Positions;
    fields_.emplace_back(field.elementBytes(encoding_, type));
    sizes_.push_back(isPositions ? leadingPositions(encoding_[field.level]) : 0);
  }
}

void Join::expect(int64_t entries) {
  if (waiting_.size() == 1)
    return;
  Level perEntry = encoding_.cooStart().value_or(encoding_.lastLevel());
  for (unsigned field = 0; field < layout_.size(); ++field) {
    const Field &info = layout_.fields()[field];
    if (info.kind != FieldKind::Positions && info.level >= perEntry)
      fields_[field].reserve(entries * info.interleaved);
  }
}

std::pair<int64_t, int64_t> Join::keptPart(const Storage &piece, unsigned field) const {
  const Field &info = layout_.fields()[field];
  int64_t size = piece.fields()[field].size();
  if (info.kind != FieldKind::Positions)
    return {0, size};
  if (info.level == 0)
    return {0, 0};
  return {leadingPositions(encoding_[info.level]), size - 1};
}

/// Reserved room is not yet memory, so the system is asked again as the whole grows.
void Join::requireMemory() {
  size_t step = uncheckedBytes(), predictsFrom = 8 * step;
  size_t bytes = 0;
  for (unsigned field = 0; field < layout_.size(); ++field)
    bytes += static_cast<size_t>(sizes_[field]) * fields_[field].elementBytes();
  if (bytes < checkedBytes_ + step)
    return;
  checkedBytes_ = bytes;
  size_t available = systemMemory().available;
  double scale = static_cast<double>(waiting_.size()) / static_cast<double>(next_);
  // The pieces may be uneven, so a prediction must be far out of reach.
  bool isHopeless = bytes >= predictsFrom &&
                    static_cast<double>(bytes) * scale > 3 * static_cast<double>(available + bytes);
  if (isHopeless || available < 4 * step)
    fail(Error::Kind::Memory, "out of memory: a sparse result of shape (", join(shape_, ", "),
         ") is growing to about ", static_cast<double>(sizes_.back()) * scale, " entries, or ",
         std::ceil(static_cast<double>(bytes >> 20) * scale / 1024), " GiB, and ", available >> 20,
         " MiB are available");
}

Join::Placed Join::place(Storage piece) {
  Placed placed{std::move(piece), sizes_};
  ++next_;
  for (unsigned field = 0; field < layout_.size(); ++field) {
    int64_t needed = sizes_[field] += keptPart(placed.piece, field).second;
    if (needed <= fields_[field].capacity())
      continue;
    // The pieces so far predict the whole. Room that is never touched costs no memory.
    double rest = static_cast<double>(waiting_.size() - next_) / static_cast<double>(next_);
    auto spare = static_cast<int64_t>(static_cast<double>(needed) * std::min(rest * 1.25, 1024.0));
    std::scoped_lock alone(moving_);
    try {
      fields_[field].reserve(needed + spare + 1);
    } catch (const Error &) {
      fields_[field].reserve(needed + needed / 8);
    }
  }
  requireMemory();
  return placed;
}

void Join::copy(const Placed &placed) {
  std::shared_lock copying(moving_);
  for (unsigned field = 0; field < layout_.size(); ++field) {
    const Field &info = layout_.fields()[field];
    auto [first, count] = keptPart(placed.piece, field);
    const Buffer &from = placed.piece.fields()[field];
    if (count == 0)
      continue;
    std::byte *to = fields_[field].data(placed.starts[field]);
    if (info.kind != FieldKind::Positions) {
      std::memcpy(to, from.data(), from.bytes());
      continue;
    }
    CoordinatePlace nodes = layout_.coordinates(info.level);
    withIndexType(from.elementBytes(), [&]<typename Position>(Position) {
      auto before = static_cast<Position>(placed.starts[nodes.field] / nodes.stride);
      std::ranges::transform(from.as<Position>().subspan(first, count),
                             reinterpret_cast<Position *>(to),
                             [=](Position position) { return position + before; });
    });
  }
}

void Join::add(int64_t number, Storage piece) {
  if (waiting_.size() == 1) {
    waiting_.front() = std::move(piece);
    return;
  }
  std::vector<Placed> ready;
  {
    std::scoped_lock lock(placing_);
    waiting_[number] = std::move(piece);
    while (next_ < waiting_.size() && waiting_[next_])
      ready.push_back(place(*std::exchange(waiting_[next_], std::nullopt)));
  }
  for (const Placed &placed : ready)
    copy(placed);
}

Storage Join::finish() {
  if (waiting_.size() == 1) {
    std::ranges::move(waiting_.front()->fields(), fields_.begin());
  } else {
    notePath(Path::JoinedPieces);
    for (unsigned field = 0; field < layout_.size(); ++field) {
      const Field &info = layout_.fields()[field];
      Buffer &buffer = fields_[field];
      buffer.resize(sizes_[field]);
      if (info.kind != FieldKind::Positions)
        continue;
      CoordinatePlace place = layout_.coordinates(info.level);
      int64_t nodes = sizes_[place.field] / place.stride;
      requireIndexFits(nodes, buffer.elementBytes(), "position");
      const LevelType &type = encoding_[info.level];
      int64_t leading = leadingPositions(type);
      buffer.resize((info.level == 0 ? type.positionsPerParent() : buffer.size() - leading) + 1);
      buffer.setIndexAt(leading ? 0 : buffer.size() - 1, 0);
      if (info.level == 0) {
        buffer.setIndexAt(0, 0);
        buffer.setIndexAt(1, nodes);
      }
    }
  }
  for (Buffer &buffer : fields_)
    buffer.shrinkToFit();
  return {std::move(encoding_), type_, std::move(shape_), std::move(fields_)};
}

} // namespace tenuis
