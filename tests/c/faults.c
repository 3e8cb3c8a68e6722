/* Each fault gives a status and a message that names it, and the program goes on. */

#include "check.h"

static const int64_t shape[] = {3, 4};
static const double one = 1;

static tenuis_status view_csr(const int32_t *positions, const int32_t *columns,
                              tenuis_tensor **result) {
  static const double values[] = {1, 2, 3};
  tenuis_indices indices[] = {{positions, 4, 32}, {columns, 3, 32}};
  return tenuis_view_f64("csr", 2, shape, indices, 2, values, 3, result);
}

static void bad_views(void) {
  tenuis_tensor *tensor = NULL;
  const int32_t positions[] = {0, 2, 2, 3}, columns[] = {0, 1, 3};
  FAILS(view_csr((int32_t[]){0, 2, 1, 3}, columns, &tensor), TENUIS_ERROR_VALUE,
        "positions 1 and 2 at level 1 are 2 and 1");
  FAILS(view_csr(positions, (int32_t[]){0, 1, 4}, &tensor), TENUIS_ERROR_VALUE,
        "coordinate 4 at position 2 of level 1 is out of range");
  FAILS(view_csr(positions, NULL, &tensor), TENUIS_ERROR_VALUE, "'indices[1].data' is null");
  FAILS(view_csr(positions, columns, NULL), TENUIS_ERROR_VALUE, "'result' is null");
  FAILS(tenuis_view_f64("csr", 2, shape, NULL, 0, &one, 1, &tensor), TENUIS_ERROR_VALUE,
        "has 2 arrays");
  FAILS(tenuis_view_dense_f64(2, shape, NULL, NULL, &tensor), TENUIS_ERROR_VALUE,
        "'values' is null");
  CHECK(tensor == NULL);
  OK(view_csr(positions, columns, &tensor));
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){2, 3}, &one), TENUIS_ERROR_VALUE, "into a view");
  tenuis_indices found;
  FAILS(tenuis_positions(tensor, 0, &found), TENUIS_ERROR_VALUE, "dense, so it has no positions");
  FAILS(tenuis_positions(tensor, 2, &found), TENUIS_ERROR_VALUE, "no level 2");
  tenuis_release(tensor);
}

static void bad_insertions(void) {
  tenuis_tensor *tensor = NULL;
  double *values = NULL, row[4] = {0};
  bool filled[4] = {false};
  int64_t count = 0;
  OK(tenuis_create(TENUIS_F64, "csr", 2, shape, &tensor));
  OK(tenuis_insert_f64(tensor, (int64_t[]){1, 2}, &one));
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){1, 1}, &one), TENUIS_ERROR_VALUE,
        "out of order: level coordinates (1, 1) cannot follow (1, 2)");
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){1, 2}, &one), TENUIS_ERROR_VALUE, "out of order");
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){3, 0}, &one), TENUIS_ERROR_VALUE,
        "coordinate 3 is out of range");
  FAILS(tenuis_insert_f32(tensor, (int64_t[]){2, 0}, &(float){1}), TENUIS_ERROR_TYPE,
        "holds float64, but the call is for float32");
  FAILS(tenuis_insert_f64(tensor, NULL, &one), TENUIS_ERROR_VALUE, "'coordinates' is null");
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){2, 0}, NULL), TENUIS_ERROR_VALUE, "'value' is null");
  FAILS(tenuis_insert_f64(NULL, (int64_t[]){2, 0}, &one), TENUIS_ERROR_VALUE, "'tensor' is null");
  FAILS(tenuis_insert_expanded_f64(tensor, (int64_t[]){1}, row, filled, (int64_t[]){3, 0}, 2),
        TENUIS_ERROR_VALUE, "out of order");
  FAILS(tenuis_insert_expanded_f64(tensor, (int64_t[]){2}, row, filled, (int64_t[]){4, 0}, 2),
        TENUIS_ERROR_VALUE, "coordinate 4 is out of range");
  FAILS(tenuis_insert_expanded_f64(tensor, (int64_t[]){2}, row, filled, (int64_t[]){1, 1}, 2),
        TENUIS_ERROR_VALUE, "added to the row twice");
  FAILS(tenuis_values_f64(tensor, &values, &count), TENUIS_ERROR_VALUE, "call tenuis_finish");
  OK(tenuis_insert_f64(tensor, (int64_t[]){2, 0}, &one));
  OK(tenuis_finish(tensor));
  tenuis_indices positions = {0};
  OK(tenuis_positions(tensor, 1, &positions));
  CHECK(positions.size == 4 && positions.width == 32 &&
        same_bits(positions.data, (int32_t[]){0, 0, 1, 2}, 16));
  tenuis_release(tensor);

  OK(tenuis_create(TENUIS_F64, "csf, crdWidth = 8", 1, (int64_t[]){300}, &tensor));
  FAILS(tenuis_insert_f64(tensor, (int64_t[]){256}, &one), TENUIS_ERROR_OVERFLOW, "256");
  tenuis_release(tensor);

  OK(tenuis_create(TENUIS_F64, "(i) -> (i : compressed(nonordered))", 1, shape, &tensor));
  for (int64_t entry = 0; entry < 3; ++entry)
    OK(tenuis_insert_f64(tensor, (int64_t[]){entry % 2}, &one));
  FAILS(tenuis_finish(tensor), TENUIS_ERROR_VALUE, "holds coordinate 0 twice");
  tenuis_release(tensor);
}

static void bad_arguments(void) {
  tenuis_tensor *tensor = NULL;
  tenuis_coo *coo = NULL;
  FAILS(tenuis_create(TENUIS_ANY_TYPE, "csr", 2, shape, &tensor), TENUIS_ERROR_TYPE,
        "not an element type");
  FAILS(tenuis_create(TENUIS_F64, NULL, 2, shape, &tensor), TENUIS_ERROR_VALUE, "'format' is null");
  FAILS(tenuis_create(TENUIS_F64, "csr", 2, NULL, &tensor), TENUIS_ERROR_VALUE, "'shape' is null");
  FAILS(tenuis_create(TENUIS_F64, "csr", -1, shape, &tensor), TENUIS_ERROR_VALUE, "not -1");
  FAILS(tenuis_read("absent.mtx", TENUIS_F64, NULL, &tensor), TENUIS_ERROR_FILE, "absent.mtx");
  FAILS(tenuis_set_num_threads(-1), TENUIS_ERROR_VALUE, "from 0 to 1024, not -1");
  OK(tenuis_coo_create(TENUIS_F64, 2, shape, &coo));
  FAILS(tenuis_coo_add_f64(coo, (int64_t[]){0, -1}, &one), TENUIS_ERROR_VALUE,
        "coordinate -1 is out of range for dimension 1");
  FAILS(tenuis_coo_add_i8(coo, (int64_t[]){0, 0}, &(int8_t){1}), TENUIS_ERROR_TYPE, "int8");
  tenuis_coo_release(coo);
  CHECK(tensor == NULL);
  tenuis_release(NULL);
}

/* From MLIR's ABI, which has no way to return a failure. */
int64_t sparseDimSize(void *tensor, uint64_t dimension);

static void count_null_tensors(const char *message, void *count) {
  *(int *)count += strstr(message, "'tensor' is null") != NULL;
}

static void handler(void) {
  int count = 0;
  tenuis_set_error_handler(count_null_tensors, &count);
  CHECK(sparseDimSize(NULL, 0) == 0);
  CHECK(count == 1);
  tenuis_set_error_handler(NULL, NULL);
}

int main(void) {
  CHECK(*tenuis_last_error() == '\0');
  bad_views();
  bad_insertions();
  bad_arguments();
  handler();
  return failures;
}
