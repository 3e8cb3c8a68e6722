/* Multiplies a CSR matrix by a vector, in the program's own arrays and with no compiler inside. */

#include "spmv.h"

#include <stdio.h>

int main(void) {
  /* 1 0 2
   * 0 3 0 */
  const int64_t rows = 2, columns = 3, shape[] = {rows, columns};
  const int32_t starts[] = {0, 2, 3}, coordinates[] = {0, 2, 1};
  const tenuis_indices indices[] = {{starts, 3, 32}, {coordinates, 3, 32}};
  const double entries[] = {1, 2, 3}, input[] = {10, 20, 30};
  double output[2] = {0};

  tenuis_tensor *A = NULL, *x = NULL, *y = NULL;
  bool failed = tenuis_view_f64("csr", 2, shape, indices, 2, entries, 3, &A) ||
                tenuis_view_dense_f64(1, &columns, NULL, input, &x) ||
                tenuis_view_dense_f64(1, &rows, NULL, output, &y) || spmv_into(A, x, y);
  if (failed)
    fprintf(stderr, "%s\n", tenuis_last_error());
  else
    printf("y = %g %g\n", output[0], output[1]);

  tenuis_release(A);
  tenuis_release(x);
  tenuis_release(y);
  return failed;
}
