/* Every value type keeps its bits, through each way in and at every index width. */

#include "check.h"

enum { ROWS = 3, COLUMNS = 5, ENTRIES = 4 };
static const int64_t shape[] = {ROWS, COLUMNS};
static const int64_t points[ENTRIES][2] = {{0, 1}, {0, 4}, {2, 0}, {2, 3}};
static const char *const formats[] = {
    "csr, posWidth = 8, crdWidth = 64", "dcsr, posWidth = 16, crdWidth = 32",
    "coo, posWidth = 32, crdWidth = 16",
    "(i,j) -> (i : compressed(nonunique), j : singleton), posWidth = 64, crdWidth = 8",
    "(i,j) -> (i : dense, j : loose_compressed)"};

/* As floats, these are a NaN with a payload, a negative zero, a subnormal and a plain number. */
static void make_values(void *values, size_t size, tenuis_type type) {
  unsigned char *bytes = values;
  for (size_t at = 0; at < size; ++at) {
    bytes[at] = at == 0 ? 0x81 : 0xff;
    bytes[size + at] = at == size - 1 ? 0x80 : 0;
    bytes[2 * size + at] = at == 0;
    bytes[3 * size + at] = (unsigned char)(0x21 + at);
  }
  for (size_t entry = 0; type == TENUIS_I1 && entry < ENTRIES; ++entry)
    bytes[entry] &= 1;
}

#define DEFINE_TEST(type, number, suffix, T)                                                       \
  static void expect_and_release_##suffix(tenuis_tensor *tensor, const T *values) {                \
    tenuis_iterator *iterator = NULL;                                                              \
    int64_t point[2] = {0}, count = 0;                                                             \
    T value, *stored = NULL;                                                                       \
    bool found = false;                                                                            \
    OK(tenuis_iterate(tensor, &iterator));                                                         \
    for (int entry = 0; entry < ENTRIES; ++entry) {                                                \
      OK(tenuis_next_##suffix(iterator, point, &value, &found));                                   \
      CHECK(found && same_bits(point, points[entry], sizeof point) &&                              \
            same_bits(&value, &values[entry], sizeof value));                                      \
    }                                                                                              \
    OK(tenuis_next_##suffix(iterator, point, &value, &found));                                     \
    CHECK(!found);                                                                                 \
    OK(tenuis_values_##suffix(tensor, &stored, &count));                                           \
    CHECK(count == ENTRIES && same_bits(stored, values, ENTRIES * sizeof value));                  \
    tenuis_type held = TENUIS_ANY_TYPE;                                                            \
    OK(tenuis_type_of(tensor, &held));                                                             \
    CHECK(held == type);                                                                           \
    tenuis_iterator_release(iterator);                                                             \
    tenuis_release(tensor);                                                                        \
  }                                                                                                \
                                                                                                   \
  static void test_##suffix(const char *format) {                                                  \
    T values[ENTRIES];                                                                             \
    make_values(values, sizeof(T), type);                                                          \
    tenuis_tensor *tensor = NULL;                                                                  \
    OK(tenuis_create(type, format, 2, shape, &tensor));                                            \
    for (int entry = 0; entry < ENTRIES; ++entry)                                                  \
      OK(tenuis_insert_##suffix(tensor, points[entry], &values[entry]));                           \
    OK(tenuis_finish(tensor));                                                                     \
    expect_and_release_##suffix(tensor, values);                                                   \
                                                                                                   \
    static const T zeros[COLUMNS];                                                                 \
    static T row[COLUMNS];                                                                         \
    bool filled[COLUMNS] = {false};                                                                \
    OK(tenuis_create(type, format, 2, shape, &tensor));                                            \
    for (int entry = 0; entry < ENTRIES; entry += 2) {                                             \
      int64_t added[] = {points[entry + 1][1], points[entry][1]};                                  \
      row[added[0]] = values[entry + 1];                                                           \
      row[added[1]] = values[entry];                                                               \
      filled[added[0]] = filled[added[1]] = true;                                                  \
      OK(tenuis_insert_expanded_##suffix(tensor, points[entry], row, filled, added, 2));           \
      CHECK(same_bits(row, zeros, sizeof row) && same_bits(filled, zeros, sizeof filled));         \
    }                                                                                              \
    OK(tenuis_finish(tensor));                                                                     \
    expect_and_release_##suffix(tensor, values);                                                   \
                                                                                                   \
    tenuis_coo *coo = NULL;                                                                        \
    OK(tenuis_coo_create(type, 2, shape, &coo));                                                   \
    for (int entry = ENTRIES - 1; entry >= 0; --entry)                                             \
      OK(tenuis_coo_add_##suffix(coo, points[entry], &values[entry]));                             \
    OK(tenuis_coo_convert(coo, format, &tensor));                                                  \
    tenuis_coo_release(coo);                                                                       \
    expect_and_release_##suffix(tensor, values);                                                   \
  }
TENUIS_FOR_EACH_TYPE(DEFINE_TEST)

int main(void) {
  for (size_t format = 0; format < sizeof formats / sizeof *formats; ++format) {
#define RUN_TEST(type, number, suffix, T) test_##suffix(formats[format]);
    TENUIS_FOR_EACH_TYPE(RUN_TEST)
  }
  return failures;
}
