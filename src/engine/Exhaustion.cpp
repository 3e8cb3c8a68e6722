#include "engine/Exhaustion.h"

#include "format/Fail.h"

#include "llvm/ADT/ScopeExit.h"

#include <atomic>
#include <csetjmp>
#include <mutex>
#include <new>
#include <sys/mman.h>

namespace tenuis {

namespace {

/// Enough for all but huge programs. The reserve is held back from it, for the caller to go on
/// with.
constexpr size_t roomBytes = size_t{64} << 20, reserveBytes = size_t{4} << 20;

thread_local sigjmp_buf *compileStart = nullptr;

void abandonIfCompiling() {
  if (compileStart)
    siglongjmp(*compileStart, 1);
}

void *checked(void *block, bool isEmpty) {
  if (!block && !isEmpty)
    abandonIfCompiling();
  return block;
}

/// Stands in for the host's handler of a failed `new`, while any thread compiles.
class NewHandler {
public:
  NewHandler() {
    std::scoped_lock lock(mutex);
    if (users++ == 0)
      hosts = std::set_new_handler(handle);
  }
  NewHandler(const NewHandler &) = delete;
  NewHandler &operator=(const NewHandler &) = delete;
  ~NewHandler() {
    std::scoped_lock lock(mutex);
    if (--users == 0 && std::get_new_handler() == handle)
      std::set_new_handler(hosts);
  }

private:
  static void handle() {
    abandonIfCompiling();
    std::new_handler handler = hosts;
    if (!handler)
      throw std::bad_alloc();
    handler();
  }

  static inline std::mutex mutex;
  static inline int users = 0;
  static inline std::atomic<std::new_handler> hosts;
};

/// Has nothing to destroy, and nothing that changes before the jump.
[[gnu::noinline]] bool finishes(llvm::function_ref<void()> compile, sigjmp_buf &start) {
  if (sigsetjmp(start, /*savemask=*/0) != 0)
    return false;
  compileStart = &start;
  compile();
  return true;
}

} // namespace

void withinMemory(llvm::function_ref<void()> compile) {
  void *room = mmap(nullptr, roomBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    fail(Error::Kind::Memory, "out of memory: compiling needs ", roomBytes >> 20, " MiB");
  munmap(static_cast<char *>(room) + reserveBytes, roomBytes - reserveBytes);
  {
    NewHandler handler;
    sigjmp_buf start;
    llvm::scope_exit restore([room, outer = compileStart] {
      compileStart = outer;
      munmap(room, reserveBytes);
    });
    if (finishes(compile, start))
      return;
  }
  fail(Error::Kind::Memory, "out of memory while compiling");
}

} // namespace tenuis

// The linker sends LLVM's and MLIR's calls here. Some of them never test the result.
extern "C" {
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *block, size_t bytes);

void *__wrap_malloc(size_t bytes) { return tenuis::checked(__real_malloc(bytes), bytes == 0); }
void *__wrap_calloc(size_t count, size_t bytes) {
  return tenuis::checked(__real_calloc(count, bytes), count == 0 || bytes == 0);
}
void *__wrap_realloc(void *block, size_t bytes) {
  return tenuis::checked(__real_realloc(block, bytes), bytes == 0);
}
}
