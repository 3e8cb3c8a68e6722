// The entry points for sums that are scattered into memory.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "runtime/ScatteredSums.h"

using namespace tenuis;

int64_t tenuis_try_sample_sums(ScatteredSums **sums, int64_t size, int64_t stride, int64_t parts,
                               int64_t partBytes, int64_t interval) {
  return guarded([&](Call &call) {
    if (!*sums)
      *sums = call.own(std::make_unique<ScatteredSums>(size, stride, parts, partBytes, interval));
    return (*sums)->nextWait();
  });
}

void tenuis_rt_show_sums(ScatteredSums **sums, void *buffer, int64_t position, int64_t count) {
  (*sums)->show(buffer, position, count);
}

void tenuis_try_put_sums_back(ScatteredSums **sums, void *buffer) {
  guarded([&](Call &) { (*sums)->putBack(buffer); });
}

void tenuis_rt_release_sums(ScatteredSums **sums) {
  if (*sums)
    Call::current().take(*sums).reset();
}
