#include "runtime/ScatteredSums.h"

#include "runtime/Paths.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace tenuis {

namespace {

/// Few short sums are shown this many times by chance.
constexpr uint32_t firstRun = 3;

} // namespace

ScatteredSums::ScatteredSums(int64_t size, int64_t stride, int64_t parts, size_t partBytes,
                             int64_t interval)
    : strideBits_(std::bit_width(static_cast<uint64_t>(stride)) - 1), parts_(parts),
      partBytes_(partBytes), interval_(interval),
      slots_(Buffer::zeroed(sizeof(uint32_t), (size >> strideBits_) + 1)),
      mostListed_(slots_.size() / 128) {}

template <typename Visit>
void ScatteredSums::withParts(void *buffer, const Run &run, Visit visit) {
  auto visitAll = [&, totals = totals_.data() + run.firstTotal](auto *parts) {
    for (int64_t part = 0; part < run.parts; ++part)
      visit(parts[run.firstPart + part], totals[part]);
  };
  if (partBytes_ == sizeof(float))
    visitAll(static_cast<float *>(buffer));
  else
    visitAll(static_cast<double *>(buffer));
}

const ScatteredSums::Run &ScatteredSums::runAt(uint32_t &slot, int64_t firstPart, int64_t parts) {
  for (uint32_t number = slot; number >= firstRun; number = runs_[number - firstRun].next)
    if (const Run &run = runs_[number - firstRun]; run.firstPart == firstPart && run.parts == parts)
      return run;
  if (runs_.size() >= UINT32_MAX - firstRun)
    throw std::bad_alloc();
  notePath(Path::SumSetAside);
  size_t firstTotal = totals_.size();
  totals_.resize(firstTotal + parts);
  runs_.push_back({firstPart, parts, firstTotal, slot});
  slot = static_cast<uint32_t>(runs_.size() - 1 + firstRun);
  return runs_.back();
}

void ScatteredSums::show(void *buffer, int64_t position, int64_t count) noexcept {
  try {
    uint32_t &slot = slots_.as<uint32_t>()[position >> strideBits_];
    if (usedSlots_.size() < mostListed_)
      usedSlots_.push_back(position >> strideBits_);
    if (slot + 1 < firstRun) {
      ++slot;
      return;
    }
    const Run &run = runAt(slot, position * parts_, count * parts_);
    withParts(buffer, run, []<typename Part>(Part &part, double &total) {
      double sum = total + part;
      part = std::isfinite(sum) ? static_cast<Part>(part - (sum - total)) : 0;
      total = sum;
    });
  } catch (const std::bad_alloc &) {
    isOutOfMemory_ = true;
  }
}

void ScatteredSums::putBack(void *buffer) {
  if (isOutOfMemory_)
    throw std::bad_alloc();
  for (const Run &run : runs_)
    withParts(buffer, run, []<typename Part>(Part &part, double total) {
      part = static_cast<Part>(total + part);
    });
  if (usedSlots_.size() == mostListed_)
    std::memset(slots_.data(), 0, slots_.bytes());
  for (int64_t used : usedSlots_)
    slots_.as<uint32_t>()[used] = 0;
  usedSlots_.clear();
  runs_.clear();
  totals_.clear();
  random_.seed();
}

} // namespace tenuis
