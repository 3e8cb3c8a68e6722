/* A kernel with three results. test_ahead_of_time.py compiles it, and then this file. */

#include "check.h"
#include "step.h"

static bool holds(const tenuis_tensor *tensor, const double *expected, int64_t size) {
  double *values = NULL;
  int64_t count = 0;
  return tenuis_values_f64(tensor, &values, &count) == TENUIS_OK && count == size &&
         same_bits(values, expected, size * sizeof *values);
}

int main(void) {
  const int32_t starts[] = {0, 2, 3}, columns[] = {0, 1, 0};
  const tenuis_indices indices[] = {{starts, 3, 32}, {columns, 3, 32}};
  double entries[] = {1, 2, 3}, elements[] = {10, 20};
  tenuis_tensor *A = NULL, *x = NULL, *y = NULL, *B = NULL, *s = NULL;
  OK(tenuis_view_f64("csr", 2, (int64_t[]){2, 2}, indices, 2, entries, 3, &A));
  OK(tenuis_view_dense_f64(1, (int64_t[]){2}, NULL, elements, &x));

  FAILS(step(A, x, &y, &B, NULL), TENUIS_ERROR_VALUE, "result_s");
  FAILS(step(A, A, &y, &B, &s), TENUIS_ERROR_VALUE, "'x' has rank 2");
  CHECK(!y && !B && !s);
  OK(step(A, x, &y, &B, &s));
  CHECK(holds(y, (double[]){100, 60}, 2));
  CHECK(holds(B, (double[]){2, 6, 4}, 3)); /* By columns. */
  CHECK(holds(s, (double[]){160}, 1));

  FAILS(step_into(A, x, x, NULL, s), TENUIS_ERROR_VALUE, "out_B");
  FAILS(step_into(A, x, x, B, y), TENUIS_ERROR_VALUE, "but 's' has ()");
  elements[1] = 30;
  OK(step_into(A, x, x, A, s));
  CHECK(holds(x, (double[]){140, 60}, 2));
  CHECK(holds(A, (double[]){2, 4, 6}, 3));
  CHECK(holds(s, (double[]){200}, 1));

  tenuis_tensor *all[] = {A, x, y, B, s};
  for (size_t number = 0; number < 5; ++number)
    tenuis_release(all[number]);
  return failures;
}
