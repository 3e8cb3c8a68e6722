/* The C interface of libtenuis_runtime; docs/c.md is its manual.
 *
 * A function that can fail returns a status, and then leaves its arguments as they were. Sizes and
 * counts are in elements. Several threads may read one tensor; one that changes it must be alone.
 */
#ifndef TENUIS_RUNTIME_H
#define TENUIS_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors and threads. */

typedef enum tenuis_status {
  TENUIS_OK = 0,
  TENUIS_ERROR_VALUE = 1,    /* a bad argument, shape, format or file content */
  TENUIS_ERROR_TYPE = 2,     /* the wrong element type */
  TENUIS_ERROR_FILE = 3,     /* a file that cannot be opened, read or written */
  TENUIS_ERROR_OVERFLOW = 4, /* a position or coordinate that does not fit its width */
  TENUIS_ERROR_MEMORY = 5,
  TENUIS_ERROR_INTERNAL = 6
} tenuis_status;

/* The message of this thread's latest failure, valid until its next; empty if there was none. */
const char *tenuis_last_error(void);

/* Receives the failures of compiled programs, which cannot return a status. If it returns, the
 * program goes on. Null restores the default, which prints to standard error. */
typedef void (*tenuis_error_handler)(const char *message, void *context);
void tenuis_set_error_handler(tenuis_error_handler handler, void *context);

int tenuis_num_threads(void);
/* Zero restores OpenMP's choice. */
tenuis_status tenuis_set_num_threads(int count);

/* Element types. A complex type is named after the width of its parts. */

typedef struct tenuis_f16 {
  uint16_t bits;
} tenuis_f16;
typedef struct tenuis_bf16 {
  uint16_t bits;
} tenuis_bf16;
typedef struct tenuis_c64 {
  double real, imag;
} tenuis_c64;
typedef struct tenuis_c32 {
  float real, imag;
} tenuis_c32;

/* X(enumerator, its number, suffix of the functions, C type) */
#define TENUIS_FOR_EACH_TYPE(X)                                                                    \
  X(TENUIS_F64, 1, f64, double)                                                                    \
  X(TENUIS_F32, 2, f32, float)                                                                     \
  X(TENUIS_F16, 3, f16, tenuis_f16)                                                                \
  X(TENUIS_BF16, 4, bf16, tenuis_bf16)                                                             \
  X(TENUIS_I64, 5, i64, int64_t)                                                                   \
  X(TENUIS_I32, 6, i32, int32_t)                                                                   \
  X(TENUIS_I16, 7, i16, int16_t)                                                                   \
  X(TENUIS_I8, 8, i8, int8_t)                                                                      \
  X(TENUIS_C64, 9, c64, tenuis_c64)                                                                \
  X(TENUIS_C32, 10, c32, tenuis_c32)                                                               \
  X(TENUIS_U64, 11, u64, uint64_t)                                                                 \
  X(TENUIS_U32, 12, u32, uint32_t)                                                                 \
  X(TENUIS_U16, 13, u16, uint16_t)                                                                 \
  X(TENUIS_U8, 14, u8, uint8_t)                                                                    \
  X(TENUIS_I1, 15, i1, bool)

typedef enum tenuis_type {
  /* Only for tenuis_read: the file's own type. */
  TENUIS_ANY_TYPE = 0,
#define TENUIS_DECLARE(enumerator, number, suffix, T) enumerator = number,
  TENUIS_FOR_EACH_TYPE(TENUIS_DECLARE)
#undef TENUIS_DECLARE
} tenuis_type;

/* Tensors. A format is a name ("csr") or a level map, as docs/formats.md says. */

typedef struct tenuis_tensor tenuis_tensor;

/* An array of positions or coordinates, each of `width` bits: 8, 16, 32 or 64. */
typedef struct tenuis_indices {
  const void *data;
  int64_t size;
  int width;
} tenuis_indices;

/* A tensor without entries, ready for insertion. */
tenuis_status tenuis_create(tenuis_type type, const char *format, int rank, const int64_t *shape,
                            tenuis_tensor **result);
/* Ends a run of insertions. Until then the tensor's entries cannot be read. */
tenuis_status tenuis_finish(tenuis_tensor *tensor);
/* A copy in another format. */
tenuis_status tenuis_convert(const tenuis_tensor *tensor, const char *format,
                             tenuis_tensor **result);
/* The extension picks the kind of file. With a null format, Tenuis picks one. */
tenuis_status tenuis_read(const char *path, tenuis_type type, const char *format,
                          tenuis_tensor **result);
tenuis_status tenuis_write(const char *path, const tenuis_tensor *tensor);
/* Every release function accepts null. */
void tenuis_release(tenuis_tensor *tensor);

/* Looking inside. What is pointed at lasts until the tensor is changed or released. */

tenuis_status tenuis_type_of(const tenuis_tensor *tensor, tenuis_type *type);
tenuis_status tenuis_shape(const tenuis_tensor *tensor, int *rank, const int64_t **shape);
/* The format's text, valid until this thread's next call of this function. */
tenuis_status tenuis_format(const tenuis_tensor *tensor, const char **format);
/* Of a dense tensor, one for each dimension. */
tenuis_status tenuis_strides(const tenuis_tensor *tensor, const int64_t **strides);
tenuis_status tenuis_positions(const tenuis_tensor *tensor, int level, tenuis_indices *positions);
/* The coordinate at position p is element p * stride; a stride above 1 means interleaved levels. */
tenuis_status tenuis_coordinates(const tenuis_tensor *tensor, int level,
                                 tenuis_indices *coordinates, int64_t *stride);

/* A list of entries in any order, from which tensors are made. Duplicates add up. */

typedef struct tenuis_coo tenuis_coo;
tenuis_status tenuis_coo_create(tenuis_type type, int rank, const int64_t *shape,
                                tenuis_coo **result);
/* With a null format, Tenuis picks one. The list stays as it is. */
tenuis_status tenuis_coo_convert(const tenuis_coo *coo, const char *format, tenuis_tensor **result);
void tenuis_coo_release(tenuis_coo *coo);

/* The stored entries in storage order; those of a dense tensor in row-major order. The tensor must
 * outlive the iterator, unchanged. */

typedef struct tenuis_iterator tenuis_iterator;
tenuis_status tenuis_iterate(const tenuis_tensor *tensor, tenuis_iterator **result);
void tenuis_iterator_release(tenuis_iterator *iterator);

/* The functions that pass values, once for each type: tenuis_insert_f64, tenuis_insert_c32, ... */
#define TENUIS_DECLARE(enumerator, number, suffix, T)                                              \
  /* Checks and views the caller's arrays, which must outlive the tensor. `indices` has the */     \
  /* positions and then the coordinates of each level that has them. */                            \
  tenuis_status tenuis_view_##suffix(                                                              \
      const char *format, int rank, const int64_t *shape, const tenuis_indices *indices,           \
      int index_count, const T *values, int64_t value_count, tenuis_tensor **result);              \
  /* Null strides mean row-major. */                                                               \
  tenuis_status tenuis_view_dense_##suffix(int rank, const int64_t *shape, const int64_t *strides, \
                                           const T *values, tenuis_tensor **result);               \
  /* The value of the absent entries, which is zero at first. Stored padding does not change. */   \
  tenuis_status tenuis_set_fill_##suffix(tenuis_tensor *tensor, const T *fill);                    \
  tenuis_status tenuis_fill_##suffix(const tenuis_tensor *tensor, T *fill);                        \
  /* The stored values, which may be written to. */                                                \
  tenuis_status tenuis_values_##suffix(const tenuis_tensor *tensor, T **values, int64_t *count);   \
  /* One coordinate for each dimension. Entries must come in the format's storage order. */        \
  tenuis_status tenuis_insert_##suffix(tenuis_tensor *tensor, const int64_t *coordinates,          \
                                       const T *value);                                            \
  /* Inserts a row of the last level; `row` has the coordinates of the levels above it. `added` */ \
  /* lists the entries' coordinates in any order, and is sorted, even on failure. `values` and */  \
  /* `filled` are as long as the level, and are zeroed at those coordinates. */                    \
  tenuis_status tenuis_insert_expanded_##suffix(tenuis_tensor *tensor, const int64_t *row,         \
                                                T *values, bool *filled, int64_t *added,           \
                                                int64_t count);                                    \
  tenuis_status tenuis_coo_add_##suffix(tenuis_coo *coo, const int64_t *coordinates,               \
                                        const T *value);                                           \
  /* Gives the next entry, or sets `found` to false after the last. */                             \
  tenuis_status tenuis_next_##suffix(tenuis_iterator *iterator, int64_t *coordinates, T *value,    \
                                     bool *found);
TENUIS_FOR_EACH_TYPE(TENUIS_DECLARE)
#undef TENUIS_DECLARE

#ifdef __cplusplus
}
#endif

#endif
