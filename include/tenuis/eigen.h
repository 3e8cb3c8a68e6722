// Views between Eigen's matrices and tensors. What is viewed must outlive the view.
#pragma once

#include "tenuis/tenuis.h"

#include <Eigen/Core>
#include <Eigen/SparseCore>

namespace tenuis {

namespace detail {

/// A temporary map or block may be viewed, but a temporary matrix takes its memory with it.
template <typename Matrix>
concept OutlivesCall = std::is_lvalue_reference_v<Matrix> ||
                       (std::remove_cvref_t<Matrix>::Flags & Eigen::NestByRefBit) == 0;

} // namespace detail

/// A dense matrix, array, map or block. One that is a vector by its type has rank 1.
template <detail::OutlivesCall Matrix>
  requires requires(Matrix matrix) { matrix.data() + matrix.rowStride(); }
Tensor view(Matrix &&matrix) {
  Shape shape{matrix.rows(), matrix.cols()}, strides{matrix.rowStride(), matrix.colStride()};
  if constexpr (std::remove_cvref_t<Matrix>::IsVectorAtCompileTime) {
    shape = {matrix.size()};
    strides = {matrix.innerStride()};
  }
  int64_t first = 0, end = matrix.size() > 0 ? 1 : 0;
  for (size_t dimension = 0; dimension < shape.size() && end > 0; ++dimension)
    (strides[dimension] < 0 ? first : end) += (shape[dimension] - 1) * strides[dimension];
  return Tensor::dense(std::span(matrix.data() + first, matrix.data() + end), shape, strides);
}

/// A compressed sparse matrix or map, as CSR or CSC.
template <detail::OutlivesCall Matrix>
  requires requires(Matrix matrix) { matrix.outerIndexPtr(); }
Tensor view(Matrix &&matrix) {
  using Plain = std::remove_cvref_t<Matrix>;
  using Indices = std::span<const typename Plain::StorageIndex>;
  if (!matrix.isCompressed() || !matrix.outerIndexPtr() || matrix.outerIndexPtr()[0] != 0)
    throw Error(Error::Kind::Value, "only a whole, compressed Eigen::SparseMatrix or a map of one "
                                    "can be viewed; copy it into one, or call makeCompressed()");
  auto entries = static_cast<size_t>(matrix.nonZeros());
  Indices starts(matrix.outerIndexPtr(), static_cast<size_t>(matrix.outerSize()) + 1);
  return Tensor::from_arrays({starts, Indices(matrix.innerIndexPtr(), entries)},
                             std::span(matrix.valuePtr(), entries), {matrix.rows(), matrix.cols()},
                             Plain::IsRowMajor ? "csr" : "csc");
}

/// Views a tensor as an `Eigen::SparseMatrix` of its own order, element type and index width.
template <typename Matrix>
  requires std::derived_from<Matrix, Eigen::SparseMatrixBase<Matrix>>
Eigen::Map<const Matrix> as_eigen(const Tensor &tensor) {
  using Scalar = typename Matrix::Scalar;
  using Index = typename Matrix::StorageIndex;
  Format wanted = Matrix::IsRowMajor ? "csr" : "csc";
  if (tensor.format() != wanted || tensor.fill<Scalar>() != Scalar())
    throw Error(Error::Kind::Value, "this Eigen type needs a " + wanted.str() +
                                        " tensor with fill 0, and this one is " +
                                        tensor.format().str());
  return {tensor.shape()[0],
          tensor.shape()[1],
          tensor.nnz(),
          tensor.positions<Index>(1).data(),
          tensor.coordinates<Index>(1).data(),
          tensor.values<const Scalar>().data()};
}

} // namespace tenuis
