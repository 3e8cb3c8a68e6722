/* The few assertions that the C tests need. A test goes on after a failure, and returns `failures`.
 */
#ifndef TENUIS_TESTS_CHECK_H
#define TENUIS_TESTS_CHECK_H

#include <tenuis/runtime.h>

#include <stdio.h>
#include <string.h>

static int failures;

static inline void check(bool holds, const char *claim, const char *file, int line) {
  if (holds)
    return;
  failures = 1;
  (void)fputs(file, stdout);
  (void)printf(":%d: failed: %s\n  last error: %s\n", line, claim, tenuis_last_error());
}

static inline bool same_bits(const void *first, const void *second, size_t bytes) {
  return memcmp(first, second, bytes) == 0;
}

#define CHECK(claim) check(claim, #claim, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TENUIS_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(tenuis_last_error(), words))

#endif
