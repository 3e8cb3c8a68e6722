// The benchmark's kernels as Eigen expressions over borrowed arrays, callable from C.
//
// Every kernel takes its operands in the expression's order. It fills the dense `out` and returns
// null, or returns a sparse result that `eigen_free` releases.

#include <Eigen/Dense>
#include <Eigen/Sparse>

#include <cstdint>
#include <memory>

/// A CSR or dense matrix, or a list of entries whose rows stand in `outer`.
struct Operand {
  int64_t rows, columns, entries, valueBytes;
  int *outer, *inner;
  void *values;
};

namespace {

template <typename Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Csc = Eigen::SparseMatrix<double, Eigen::ColMajor>;

template <typename Scalar = double>
Eigen::Map<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>> csr(const Operand &matrix) {
  return {matrix.rows,  matrix.columns, matrix.entries,
          matrix.outer, matrix.inner,   static_cast<const Scalar *>(matrix.values)};
}

template <typename Scalar = double>
Eigen::Map<Dense<Scalar>> dense(const Operand &matrix) {
  return {static_cast<Scalar *>(matrix.values), matrix.rows, matrix.columns};
}

Eigen::Map<Eigen::VectorXd> vector(const Operand &column) {
  return {static_cast<double *>(column.values), column.rows};
}

/// Shows three parallel arrays to `setFromTriplets` without copying them.
struct EntryIterator {
  const Operand *list;
  int64_t position;

  int row() const { return list->outer[position]; }
  int col() const { return list->inner[position]; }
  double value() const { return static_cast<const double *>(list->values)[position]; }
  const EntryIterator *operator->() const { return this; }
  void operator++() { ++position; }
  bool operator==(const EntryIterator &) const = default;
};

/// Python reads the leading `Operand`; the matrix owns its arrays.
struct Result {
  Operand view;
  std::shared_ptr<void> matrix;
};

template <typename Matrix>
Result *resultOf(std::shared_ptr<Matrix> matrix) {
  matrix->makeCompressed();
  Operand view{matrix->rows(),          matrix->cols(),          matrix->nonZeros(), sizeof(double),
               matrix->outerIndexPtr(), matrix->innerIndexPtr(), matrix->valuePtr()};
  return new Result{view, std::move(matrix)};
}

template <typename Matrix = Csr, typename Expression>
Result *evaluate(const Expression &expression) {
  return resultOf(std::make_shared<Matrix>(expression));
}

} // namespace

extern "C" {

int eigen_version() {
  return EIGEN_WORLD_VERSION * 10000 + EIGEN_MAJOR_VERSION * 100 + EIGEN_MINOR_VERSION;
}

void eigen_set_threads(int count) { Eigen::setNbThreads(count); }

void eigen_free(void *result) { delete static_cast<Result *>(result); }

void *eigen_spmv(const Operand *in, const Operand *out) {
  vector(*out).noalias() = csr(in[0]) * vector(in[1]);
  return nullptr;
}

void *eigen_spmv_transposed(const Operand *in, const Operand *out) {
  vector(*out).noalias() = csr(in[0]).transpose() * vector(in[1]);
  return nullptr;
}

void *eigen_spmm(const Operand *in, const Operand *out) {
  if (out->valueBytes == sizeof(float))
    dense<float>(*out).noalias() = csr<float>(in[0]) * dense<float>(in[1]);
  else
    dense(*out).noalias() = csr(in[0]) * dense(in[1]);
  return nullptr;
}

void *eigen_sddmm(const Operand *in, const Operand *) {
  // A lazy product computes only the coefficients that are asked for.
  return evaluate(csr(in[0]).cwiseProduct(dense(in[1]).lazyProduct(dense(in[2]).transpose())));
}

void *eigen_spgemm(const Operand *in, const Operand *) { return evaluate(csr(in[0]) * csr(in[1])); }

void *eigen_triangles(const Operand *in, const Operand *out) {
  auto lower = csr(in[0]);
  Csr paths = lower * lower;
  vector(*out)[0] = paths.cwiseProduct(lower).sum();
  return nullptr;
}

void *eigen_add(const Operand *in, const Operand *) { return evaluate(csr(in[0]) + csr(in[1])); }

void *eigen_add3(const Operand *in, const Operand *) {
  return evaluate(csr(in[0]) + csr(in[1]) + csr(in[2]));
}

void *eigen_multiply(const Operand *in, const Operand *) {
  return evaluate(csr(in[0]).cwiseProduct(csr(in[1])));
}

void *eigen_csr_to_csc(const Operand *in, const Operand *) { return evaluate<Csc>(csr(in[0])); }

void *eigen_coo_to_csr(const Operand *in, const Operand *) {
  auto matrix = std::make_shared<Csr>(in->rows, in->columns);
  matrix->setFromTriplets(EntryIterator{in, 0}, EntryIterator{in, in->entries});
  return resultOf(std::move(matrix));
}

} // extern "C"
