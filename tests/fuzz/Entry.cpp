#include "Fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    fuzz({reinterpret_cast<const char *>(data), size});
  } catch (const tenuis::Error &error) {
    if (error.kind() == tenuis::Error::Kind::Internal)
      throw;
  }
  return 0;
}
