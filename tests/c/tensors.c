/* Views, conversion and files. */

#include "check.h"

static const int64_t shape[] = {2, 3};

static void expect_dense(const tenuis_tensor *tensor, const double *expected, int64_t size) {
  tenuis_tensor *dense = NULL;
  double *values = NULL;
  int64_t count = 0;
  OK(tenuis_convert(tensor, "dense", &dense));
  OK(tenuis_values_f64(dense, &values, &count));
  CHECK(count == size && same_bits(values, expected, size * sizeof *values));
  tenuis_release(dense);
}

static void sparse_view(void) {
  const uint8_t positions[] = {0, 2};
  const uint16_t pairs[] = {0, 2, 1, 1};
  double values[] = {5, 6}, fill = 0, *stored = NULL;
  tenuis_indices indices[] = {{positions, 2, 8}, {pairs, 4, 16}}, found = {0};
  tenuis_tensor *tensor = NULL;
  int64_t stride = 0, count = 0;
  OK(tenuis_view_f64("(i,j) -> (i : compressed(nonunique), j : singleton)", 2, shape, indices, 2,
                     values, 2, &tensor));
  OK(tenuis_coordinates(tensor, 1, &found, &stride));
  CHECK(found.data == pairs + 1 && found.size == 3 && found.width == 16 && stride == 2);
  OK(tenuis_values_f64(tensor, &stored, &count));
  CHECK(stored == values && count == 2);
  OK(tenuis_set_fill_f64(tensor, &(double){9}));
  OK(tenuis_fill_f64(tensor, &fill));
  CHECK(fill == 9);
  expect_dense(tensor, (double[]){9, 9, 5, 9, 6, 9}, 6);
  tenuis_release(tensor);
}

static void dense_view(void) {
  const double values[] = {1, 2, 3, 4, 5, 6};
  const int64_t *strides = NULL;
  tenuis_tensor *tensor = NULL;
  OK(tenuis_view_dense_f64(2, shape, NULL, values, &tensor));
  OK(tenuis_strides(tensor, &strides));
  CHECK(strides && strides[0] == 3 && strides[1] == 1);
  tenuis_release(tensor);
  OK(tenuis_view_dense_f64(2, shape, (int64_t[]){-1, 2}, values + 1, &tensor));
  expect_dense(tensor, (double[]){2, 4, 6, 1, 3, 5}, 6);
  tenuis_release(tensor);
}

static void scalar(void) {
  tenuis_tensor *tensor = NULL;
  OK(tenuis_create(TENUIS_F64, "dense", 0, NULL, &tensor));
  OK(tenuis_insert_f64(tensor, NULL, &(double){7}));
  OK(tenuis_finish(tensor));
  expect_dense(tensor, (double[]){7}, 1);
  tenuis_release(tensor);
}

static void file(void) {
  const char *path = "c-tensors.mtx", *format = "";
  tenuis_coo *coo = NULL;
  tenuis_tensor *written = NULL, *read = NULL;
  OK(tenuis_coo_create(TENUIS_F64, 2, shape, &coo));
  OK(tenuis_coo_add_f64(coo, (int64_t[]){1, 0}, &(double){1}));
  OK(tenuis_coo_add_f64(coo, (int64_t[]){0, 2}, &(double){0.1}));
  OK(tenuis_coo_add_f64(coo, (int64_t[]){1, 0}, &(double){2}));
  OK(tenuis_coo_convert(coo, "csc", &written));
  OK(tenuis_write(path, written));
  OK(tenuis_read(path, TENUIS_ANY_TYPE, NULL, &read));
  OK(tenuis_format(read, &format));
  CHECK(strcmp(format, "csr") == 0);
  int rank = 0;
  const int64_t *sizes = NULL;
  OK(tenuis_shape(read, &rank, &sizes));
  CHECK(rank == 2 && same_bits(sizes, shape, sizeof shape));
  expect_dense(read, (double[]){0, 0, 0.1, 3, 0, 0}, 6);
  CHECK(remove(path) == 0);
  tenuis_coo_release(coo);
  tenuis_release(written);
  tenuis_release(read);
}

int main(void) {
  OK(tenuis_set_num_threads(3));
  CHECK(tenuis_num_threads() == 3);
  sparse_view();
  dense_view();
  scalar();
  file();
  return failures;
}
