#include "Expect.h"

#include <numeric>
#include <thread>

using namespace tenuis;

namespace {

Tensor counting(const Shape &shape) {
  Values values(std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
  std::iota(values.begin(), values.end(), 1);
  return Tensor::dense(std::move(values), shape);
}

} // namespace

TEST(Kernel, TakesOptionsAndExplains) {
  Kernel product = compile("y[i] = A[i,j] * x[j]");
  Operands operands{{"A", smallMatrix()}, {"x", counting({3})}};
  EXPECT_EQ(product(operands).to_vector(), (Values{7, 6}));
  EXPECT_NE(product.explain(operands).find("stored in A"), std::string::npos);
  Tensor wide =
      evaluate("B[i,k] = x[i]", {{"x", counting({2})}}, {.format = "csc", .sizes = {{"k", 2}}});
  EXPECT_EQ(wide.format().str(), "csc");
  EXPECT_EQ(wide.to_vector(), (Values{1, 1, 2, 2}));
}

TEST(Kernel, NumbersAreWeak) {
  Kernel scale = compile("B[i,j] = a * A[i,j]");
  Tensor bytes = smallMatrix().astype(DType::Int8);
  EXPECT_EQ(scale({{"a", 2.5}, {"A", bytes.astype(DType::Float32)}}).dtype(), DType::Float32);
  EXPECT_EQ(scale({{"a", 2U}, {"A", bytes}}).values<int8_t>()[2], 6);
  EXPECT_REFUSED("int8 does not hold", scale({{"a", 300}, {"A", bytes}}));
}

TEST(Kernel, ResultSharesAPatternAndOutlivesItsOperand) {
  std::optional<Tensor> matrix = smallMatrix().asformat("csr");
  Tensor negated = evaluate("B[i,j] = -A[i,j]", {{"A", *matrix}});
  EXPECT_EQ(negated.coordinates(1).data(), matrix->coordinates(1).data());
  matrix.reset();
  EXPECT_EQ(negated.to_vector(), (Values{-1, 0, -2, 0, -3, 0}));
}

TEST(Kernel, WritesIntoAnOperand) {
  Values values{1, 2, 3, 4};
  Tensor square = Tensor::dense(values, {2, 2}), sparse = smallMatrix();
  einsum("ij->ji", {square}, square);
  EXPECT_EQ(values, (Values{1, 3, 2, 4}));
  evaluate("B[i,j] = 2 * A[i,j]", {{"A", sparse}}, sparse);
  EXPECT_EQ(sparse.to_vector(), (Values{2, 0, 4, 0, 6, 0}));
  EXPECT_REFUSED("outside the output's pattern", einsum("ij", {counting({2, 3})}, sparse));
  EXPECT_REFUSED("read-only", einsum("ij", {square}, Tensor::dense(std::as_const(values), {2, 2})));
}

TEST(Kernel, GathersSelectsAndRecurs) {
  Operands operands{{"A", smallMatrix()}, {"p", Tensor::dense(Indices{1, 0}, {2})}};
  EXPECT_EQ(evaluate("B[i,j] = top(j: A[p[i], j], 1)", operands).to_vector(),
            (Values{0, 3, 0, 0, 0, 2}));
  EXPECT_REFUSED("'p' holds 0 at [1]", evaluate("B[i,j] = A[p[i] - 1, j]", operands));
  EXPECT_EQ(evaluate("s[i] = x[i] + keep(i > 0, s[i-1])", {{"x", counting({3})}}).to_vector(),
            (Values{1, 3, 6}));
}

TEST(Kernel, AnUpdateKeepsTheOtherElements) {
  Operands operands{{"A", smallMatrix()}, {"x", counting({3})}};
  EXPECT_EQ(evaluate("A[1,j] -= x[j]", operands).to_vector(), (Values{1, 0, 2, -1, 1, -3}));
}

TEST(Kernel, GivesGradients) {
  Operands operands{{"A", smallMatrix()}, {"x", counting({3})}, {"d_y", counting({2})}};
  std::vector<Tensor> results = compile("y[i] = A[i,j] * x[j]").vjp({"A", "x"}).results(operands);
  EXPECT_EQ(results.at(0).to_vector(), (Values{1, 0, 3, 0, 4, 0}));
  EXPECT_EQ(results.at(1).to_vector(), (Values{1, 6, 2}));
}

TEST(Kernel, GivesSeveralResults) {
  Kernel step = compile("B[i,j] = 2 * A[i,j]; y[i] = B[i,j] * x[j]; s = y[i]; return s, B, y");
  Operands operands{{"A", smallMatrix()}, {"x", counting({3})}};
  std::vector<Tensor> results = step.with_formats({{}, "csc", {}}).results(operands);
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(results[0].item(), 26);
  EXPECT_EQ(results[1].format().str(), "csc");
  EXPECT_EQ(results[1].to_vector(), (Values{2, 0, 4, 0, 6, 0}));
  EXPECT_EQ(results[2].to_vector(), (Values{14, 12}));
  EXPECT_EQ(compile("s = x[i]").results({{"x", counting({3})}}).at(0).item(), 6);

  Values y(2);
  results = step.results(operands, {std::nullopt, operands.at("A"), Tensor::dense(y, {2})});
  EXPECT_EQ(results[0].item(), 26);
  EXPECT_EQ(operands.at("A").to_vector(), (Values{2, 0, 4, 0, 6, 0}));
  EXPECT_EQ(results[2].values().data(), y.data());
  EXPECT_EQ(y, (Values{14, 12}));

  EXPECT_REFUSED("Kernel::results gives them all", step(operands));
  EXPECT_REFUSED("the number of outputs is 1", step(operands, results[2]));
  EXPECT_REFUSED("the number of outputs is 2", step.results(operands, {results[0], results[1]}));
  EXPECT_REFUSED("the number of formats is 1", step.with_formats({"csr"}));
}

TEST(Kernel, RefusesBadInput) {
  Kernel copy = compile("y[i] = x[i]");
  EXPECT_REFUSED("expression:1:", compile("y[i] = "));
  EXPECT_REFUSED("no operand is given for 'x'", copy({}));
  EXPECT_REFUSED("no operand 'z'", copy({{"x", counting({1})}, {"z", 1}}));
  EXPECT_REFUSED("threads", set_num_threads(-1));
  EXPECT_REFUSED("'B' is dense, and its shape (2, 1125899906842624) of float64",
                 evaluate("B[i,k] = x[i]", {{"x", counting({2})}}, {.sizes = {{"k", 1LL << 50}}}));
}

TEST(Kernel, ServesSeveralThreadsAtOnce) {
  constexpr int64_t rows = 50'000;
  Indices diagonal(rows);
  std::iota(diagonal.begin(), diagonal.end(), 0);
  Tensor matrix = Tensor::from_coords({diagonal, diagonal}, Values(rows, 2), {rows, rows});
  Kernel square = compile("C[i,j] = a * A[i,k] * A[k,j]");
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int number = 0; number < 8; ++number)
    threads.emplace_back([&, number] {
      Tensor own = number % 2 ? matrix : matrix.astype(DType::Float32);
      for (int round = 0; round < 10; ++round) {
        Tensor result = square({{"a", number + round}, {"A", own}});
        EXPECT_EQ(einsum("ij->", {result}).item(), 4 * rows * (number + round));
      }
    });
}

TEST(Kernel, WritesIntoADenseOperandOfAnyLayout) {
  tn::Tensor rows = smallMatrix().asformat("dense");
  tn::Tensor columns = smallMatrix().asformat("(i, j) -> (j : dense, i : dense)");
  tn::Tensor gaps = tn::Tensor::dense(Values{1, 9, 0, 9, 2, 9, 0, 9, 3, 9, 0}, {2, 3}, {6, 2});
  for (const tn::Tensor &X : {rows, columns, gaps}) {
    tn::evaluate("Y[i,j] = X[i,j] + X[0,j]", {{"X", X}}, X);
    EXPECT_EQ(X.to_vector(), (Values{2, 0, 4, 1, 3, 2}));
    tn::evaluate("Y[i,j] = 2 * A[i,j]", {{"A", smallMatrix()}}, X);
    EXPECT_EQ(X.to_vector(), (Values{2, 0, 4, 0, 6, 0}));
  }
}

TEST(Einsum, FollowsNumPy) {
  auto check = [](const std::string &subscripts, const std::vector<Tensor> &operands,
                  const Shape &shape, const Values &values) {
    Tensor result = einsum(subscripts, operands);
    EXPECT_EQ(result.shape(), shape) << subscripts;
    EXPECT_EQ(result.to_vector(), values) << subscripts;
  };
  Tensor sparse = smallMatrix();
  check(" i j , j -> i ", {sparse, counting({3})}, {2}, {7, 6});
  check("aB", {sparse}, {3, 2}, {1, 0, 0, 3, 2, 0});
  check("ii", {counting({2, 2})}, {}, {5});
  check("ii->i", {counting({2, 2})}, {2}, {1, 4});
  check(",i", {3, counting({2})}, {2}, {3, 6});
  check("...j,...j", {counting({2, 1, 3}), sparse}, {2, 2}, {7, 6, 16, 15});
  check("i...->...i", {counting({2, 1, 2})}, {1, 2, 2}, {1, 3, 2, 4});
  check("ij,ij->ij", {sparse, counting({2, 1})}, {2, 3}, {1, 0, 2, 0, 6, 0});
  check("ij,ij->i", {counting({2, 3}), counting({1, 3}).asformat("csr")}, {2}, {14, 32});
  check("i,i", {counting({0}), counting({1})}, {}, {0});
}

TEST(Einsum, PromotesAllOperandsAtOnce) {
  Tensor two = counting({2});
  Tensor result = einsum(
      "i,i,i", {two.astype(DType::Int8), two.astype(DType::UInt8), two.astype(DType::Float16)});
  EXPECT_EQ(result.dtype(), DType::Float16);
  EXPECT_EQ(result.item(), 9);
}

TEST(Einsum, RefusesInItsOwnTerms) {
  Tensor matrix = smallMatrix();
  EXPECT_REFUSED("for 2 operands, but 1", einsum("ij,j", {matrix}));
  EXPECT_REFUSED("has 2 dimensions, but 'i' names 1", einsum("i", {matrix}));
  EXPECT_REFUSED("size 3 in operand 0 but 2 in operand 1", einsum("ij,jk", {matrix, matrix}));
  EXPECT_REFUSED("sizes 2 and 3 in operand 0", einsum("ii", {matrix}));
  EXPECT_REFUSED("'k' is in no operand", einsum("ij->k", {matrix}));
  EXPECT_REFUSED("repeats", einsum("ij->ii", {matrix}));
  EXPECT_REFUSED("needs '...'", einsum("i...->i", {matrix}));
  for (const char *malformed : {"i+j", "i..", "......", "ij->i->j", "ij-", "i1", "ij->i,j"})
    EXPECT_REFUSED("expected letters", einsum(malformed, {matrix}));
}
