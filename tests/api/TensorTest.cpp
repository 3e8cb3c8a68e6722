#include "Expect.h"

using namespace tenuis;

TEST(Tensor, DescribesItself) {
  Tensor matrix = smallMatrix();
  EXPECT_EQ(matrix.shape(), (Shape{2, 3}));
  EXPECT_EQ(matrix.dtype(), DType::Float64);
  EXPECT_EQ(matrix.nnz(), 3);
  EXPECT_EQ(matrix.nbytes(), 48U);
  EXPECT_TRUE(matrix.format() == "(a,b) -> (a : dense, b : compressed)");
  EXPECT_TRUE(matrix.format() != "csc");
  EXPECT_EQ(matrix.coords(), (std::vector<Shape>{{0, 0, 1}, {0, 2, 1}}));
  EXPECT_EQ(matrix.with_fill(7).to_vector<int>(), (std::vector{1, 7, 2, 7, 3, 7}));
  EXPECT_EQ(matrix.fill(), 0);
  EXPECT_EQ(Tensor::zeros({2}, DType::UInt16).values<uint16_t>()[1], 0);
}

TEST(Tensor, ViewsNamedArraysAndOwnsMovedOnes) {
  Indices starts{0, 1}, columns{1};
  Values values{5};
  Tensor view = Tensor::from_arrays({starts, columns}, values, {1, 2}, "csr");
  EXPECT_EQ(view.values().data(), values.data());
  EXPECT_EQ(view.coordinates(1).data(), columns.data());
  for (const Tensor &copy : {view.astype(DType::Float64), view.asformat("csr")}) {
    EXPECT_NE(copy.values().data(), values.data());
    EXPECT_NE(copy.coordinates(1).data(), columns.data());
  }
  const double *address = values.data();
  EXPECT_EQ(Tensor::dense(std::move(values), {1}).values().data(), address);
}

TEST(Tensor, ViewsAnyStrides) {
  Values values{1, 2, 3, 4, 5, 6};
  auto doubled = [&](const Shape &strides) {
    return evaluate("B[i,j] = 2 * A[i,j]", {{"A", Tensor::dense(values, {2, 2}, strides)}})
        .to_vector();
  };
  EXPECT_EQ(doubled({1, 3}), (Values{2, 8, 4, 10}));
  EXPECT_EQ(doubled({-3, 2}), (Values{8, 12, 2, 6}));
  EXPECT_EQ(doubled({0, -1}), (Values{4, 2, 4, 2}));
  EXPECT_EQ(Tensor::dense(values, {3}, {-2}).to_vector(), (Values{5, 3, 1}));
  EXPECT_REFUSED("6 values do not suit", doubled({-5, 1}));
  EXPECT_REFUSED("6 values do not suit", doubled({INT64_MIN, INT64_MAX}));
  EXPECT_REFUSED("6 values do not suit", Tensor::dense(values, {5}));
  EXPECT_REFUSED("negative size", Tensor::dense(values, {-6}));
}

TEST(Tensor, SortsAndAddsUpForeignIndices) {
  Values values{1, 2, 4, 8};
  Tensor matrix =
      Tensor::from_arrays({Indices{0, 3, 4}, Indices{2, 0, 2, 1}}, values, {2, 3}, "csr");
  EXPECT_EQ(evaluate("B[i,j] = A[i,j] * A[i,j]", {{"A", matrix}}).to_vector(),
            (Values{4, 0, 25, 0, 64, 0}));
  Tensor listed = Tensor::from_coords({Indices{0, 0, 0, 1}, Indices{2, 0, 2, 1}}, values, {2, 3});
  EXPECT_EQ(listed.to_vector(), matrix.to_vector());
  EXPECT_EQ(values, (Values{1, 2, 4, 8}));
}

TEST(Tensor, RefusesBadInput) {
  auto csr = [](const Array &starts, const Array &columns) {
    return Tensor::from_arrays({starts, columns}, Values{1, 2}, {2, 300}, "csr");
  };
  EXPECT_REFUSED("not a range", csr(Indices{0, 3, 2}, Indices{0, 1}));
  EXPECT_REFUSED("out of range", csr(Indices{0, 1, 2}, Indices{0, 300}));
  EXPECT_REFUSED("negative", csr(Indices{0, 1, 2}, std::vector<int8_t>{0, -1}));
  EXPECT_REFUSED("integers", csr(Indices{0, 1, 2}, Values{0, 1}));
  EXPECT_REFUSED("holds float64", smallMatrix().values<float>());
  EXPECT_REFUSED("32 bits", smallMatrix().positions<int64_t>(1));
  EXPECT_REFUSED("no positions at level 0", smallMatrix().positions(0));
  EXPECT_REFUSED("expected a number", smallMatrix().item());
  EXPECT_REFUSED("cannot hold 0.5", Tensor(0.5).item<int>());
  EXPECT_REFUSED("csx", Format("csx"));
  const Values constant{1};
  EXPECT_REFUSED("read-only", Tensor::dense(constant, {1}).values());
}

TEST(Tensor, SurvivesAFile) {
  std::string path = testing::TempDir() + "tenuis-api-" + std::to_string(getpid()) + ".mtx";
  write(path, smallMatrix());
  Tensor back = read(path, "csc", DType::Float32);
  std::filesystem::remove(path);
  EXPECT_EQ(back.format().str(), "csc");
  EXPECT_EQ(back.values<float>()[1], 3);
  EXPECT_REFUSED(path, read(path));
}

TEST(Tensor, TransposesInPlaceAndPrunes) {
  Tensor matrix = smallMatrix(), turned = matrix.transpose();
  EXPECT_TRUE(turned.format() == "csc");
  EXPECT_EQ(turned.values().data(), matrix.values().data());
  EXPECT_EQ(turned.to_vector(), (Values{1, 0, 0, 3, 2, 0}));
  EXPECT_EQ(matrix.with_fill(2).prune().nnz(), 2);
  EXPECT_THROW((void)matrix.transpose({0, 0}), Error);
}
