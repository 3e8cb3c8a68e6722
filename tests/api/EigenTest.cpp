#include "Expect.h"

#include <tenuis/eigen.h>

using namespace tenuis;
using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <typename Matrix>
concept Viewable = requires { view(std::declval<Matrix>()); };
static_assert(Viewable<Eigen::MatrixXd &> && !Viewable<Eigen::MatrixXd> && !Viewable<RowMatrix>);

TEST(Eigen, ViewsDenseMatricesBlocksAndMaps) {
  Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(view(matrix).to_vector(), (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(view(matrix.rightCols(2).transpose()).to_vector(), (Values{2, 5, 3, 6}));
  EXPECT_EQ(view(Eigen::Map<const Eigen::VectorXd>(matrix.data(), 2)).to_vector(), (Values{1, 4}));
  einsum("ij->j", {smallMatrix()}, view(matrix.row(1)));
  EXPECT_EQ(view(matrix).to_vector(), (Values{1, 2, 3, 1, 3, 2}));
}

TEST(Eigen, ViewsSparseMatricesBothWays) {
  Tensor tensor = smallMatrix();
  auto map = as_eigen<RowMatrix>(tensor);
  EXPECT_EQ(view(map).values<const double>().data(), tensor.values().data());
  Eigen::SparseMatrix<double> columns = map;
  EXPECT_EQ(view(columns).values().data(), columns.valuePtr());
  EXPECT_EQ(view(columns).to_vector(), tensor.to_vector());
  EXPECT_REFUSED("needs a csr", as_eigen<RowMatrix>(view(columns)));
  columns.insert(1, 0) = 1;
  EXPECT_REFUSED("makeCompressed", view(columns));
}
