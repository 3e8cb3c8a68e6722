// Operators, slices and entries, against loops over dense elements.

#include "Expect.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>
#include <unistd.h>

namespace tn = tenuis;

namespace {

constexpr int64_t side = 6;

/// A square matrix as a formula, and as its elements.
struct Twin {
  tn::Expression formula;
  Values elements;
};

Values tabulated(const std::function<double(int64_t, int64_t)> &element) {
  Values all;
  for (int64_t at = 0; at < side * side; ++at)
    all.push_back(element(at / side, at % side));
  return all;
}

Twin randomMatrix(std::mt19937 &draw) {
  constexpr std::array formats{"dense", "csr", "csc", "dcsr", "coo", "bsr(2,2)"};
  Values elements = tabulated(
      [&](int64_t, int64_t) { return draw() % 3 ? 0.0 : static_cast<double>(draw() % 7) - 3; });
  tn::Tensor dense = tn::Tensor::dense(elements, {side, side});
  return {dense.asformat(formats[draw() % formats.size()]), elements};
}

Twin combined(const Twin &x, const Twin &y, std::mt19937 &draw) {
  double number = std::array{0.0, 1.0, -1.0, 2.0, 0.5, -3.0}[draw() % 6];
  auto a = [&](int64_t i, int64_t j) { return x.elements[i * side + j]; };
  auto b = [&](int64_t i, int64_t j) { return y.elements[i * side + j]; };
  auto total = [](const auto &term) {
    double sum = 0;
    for (int64_t k = 0; k < side; ++k)
      sum += term(k);
    return sum;
  };
  auto twin = [](const tn::Expression &formula, const auto &element) {
    return Twin{formula, tabulated(element)};
  };
  const tn::Expression &A = x.formula, &B = y.formula;
  switch (draw() % 10) {
  case 0:
    return twin(A - B, [&](auto i, auto j) { return a(i, j) - b(i, j); });
  case 1:
    return twin(A * transpose(B), [&](auto i, auto j) { return a(i, j) * b(j, i); });
  case 2:
    return twin(matmul(A, B),
                [&](auto i, auto j) { return total([&](auto k) { return a(i, k) * b(k, j); }); });
  case 3:
    return twin(number * A + B, [&](auto i, auto j) { return number * a(i, j) + b(i, j); });
  case 4:
    return twin(abs(A + number), [&](auto i, auto j) { return std::abs(a(i, j) + number); });
  case 5:
    return twin(where(A > number, B, -A),
                [&](auto i, auto j) { return a(i, j) > number ? b(i, j) : -a(i, j); });
  case 6:
    return twin(A * expand_dims(sum(B, -1), 1),
                [&](auto i, auto j) { return a(i, j) * total([&](auto k) { return b(i, k); }); });
  case 7:
    return twin(maximum(A, sum(B, 0)), [&](auto i, auto j) {
      return std::max(a(i, j), total([&](auto k) { return b(k, j); }));
    });
  case 8:
    return twin(A - max(B), [&](auto i, auto j) { return a(i, j) - std::ranges::max(y.elements); });
  default:
    return twin(transpose(A), [&](auto i, auto j) { return a(j, i); });
  }
}

template <typename Printable>
std::string printed(const Printable &thing) {
  std::ostringstream text;
  text << thing;
  return text.str();
}

// Small whole numbers and halves keep every result exact.
TEST(AlgebraTest, AgreesWithLoopsOnRandomFormulas) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 draw(seed);
    std::vector twins{randomMatrix(draw), randomMatrix(draw), randomMatrix(draw)};
    for (int step = 0; step < 3; ++step) {
      const Twin &other = twins[draw() % twins.size()];
      twins.push_back(combined(twins.back(), other, draw));
    }
    const Twin &earlier = twins[draw() % twins.size()];
    auto [last, second] = eval(twins.back().formula, earlier.formula);
    ASSERT_EQ(last.to_vector(), twins.back().elements) << twins.back().formula.explain();
    ASSERT_EQ(second.to_vector(), earlier.elements) << "seed " << seed;
  }
}

TEST(AlgebraTest, HasEachFunction) {
  tn::Tensor x = tn::Tensor::dense(Values{0.3}, {1}), y = tn::Tensor::dense(Values{-1.6}, {1});
  double a = 0.3, b = -1.6;
  auto all = eval(sqrt(x), cbrt(y), exp(x), exp2(x), expm1(x), log(x), log2(x), log10(x), log1p(x),
                  erf(x), sin(x), cos(x), tan(x), sinh(x), cosh(x), tanh(x), asin(x), acos(x),
                  atan(x), floor(y), ceil(y), trunc(y), rint(y), sign(y), square(y), conj(y),
                  real(y), imag(y), isnan(y), isinf(y), isfinite(y), pow(x, y), minimum(x, y),
                  hypot(x, y), atan2(x, y), x / y, y % 1, (x < y) | (x <= y), (x >= y) & (x != y),
                  (x == y) ^ !(x > y), ~astype(y, tn::DType::Int8));
  Values expected{std::sqrt(a),
                  std::cbrt(b),
                  std::exp(a),
                  std::exp2(a),
                  std::expm1(a),
                  std::log(a),
                  std::log2(a),
                  std::log10(a),
                  std::log1p(a),
                  std::erf(a),
                  std::sin(a),
                  std::cos(a),
                  std::tan(a),
                  std::sinh(a),
                  std::cosh(a),
                  std::tanh(a),
                  std::asin(a),
                  std::acos(a),
                  std::atan(a),
                  -2,
                  -1,
                  -1,
                  -2,
                  -1,
                  b * b,
                  b,
                  b,
                  0,
                  0,
                  0,
                  1,
                  std::pow(a, b),
                  b,
                  std::hypot(a, b),
                  std::atan2(a, b),
                  a / b,
                  0.4,
                  0,
                  1,
                  0,
                  0};
  auto results = std::apply([](const auto &...each) { return std::array{each...}; }, all);
  ASSERT_EQ(results.size(), expected.size());
  for (size_t number = 0; number < results.size(); ++number)
    EXPECT_NEAR(results[number].at({0}), expected[number], 1e-14) << number;
}

TEST(AlgebraTest, Reduces) {
  tn::Tensor A = smallMatrix();
  EXPECT_EQ(mean(A, 1).eval().to_vector(), (Values{1, 1}));
  EXPECT_EQ(argmax(A, 1).eval().to_vector(), (Values{2, 1}));
  EXPECT_EQ(argmin(A, 0).eval().to_vector(), (Values{1, 0, 1}));
  EXPECT_EQ(prod(A + 1, {1, 0}).item(), 24);
  EXPECT_EQ(min(A).item(), 0);
  EXPECT_TRUE((any(A > 2) & !all(A)).item<bool>());
  EXPECT_DOUBLE_EQ(norm(A).item(), std::sqrt(14));
  EXPECT_EQ(sum(expand_dims(A, 0), {1, 2}).eval().to_vector(), Values{6});
}

TEST(AlgebraTest, FollowsNumPysTypesAndStaysSparse) {
  tn::Tensor A = smallMatrix().astype(tn::DType::Float32), counts = A.astype(tn::DType::Int32);
  EXPECT_EQ((2.5 * A).eval().dtype(), tn::DType::Float32);
  EXPECT_EQ((counts * 2).eval().dtype(), tn::DType::Int32);
  EXPECT_EQ((counts * 2.0).eval().dtype(), tn::DType::Float64);
  EXPECT_EQ(keep(A > 1.5, A).eval("csc").values<float>().size(), 2U);

  int64_t vast = 1'000'000;
  tn::Tensor S =
      tn::Tensor::from_coords({Indices{1, 7}, Indices{7, 1}}, Values{2, 6}, {vast, vast});
  tn::Tensor shifted = abs(S / sum(S) - 0.5);
  EXPECT_EQ(shifted.nnz(), 2);
  EXPECT_EQ(shifted.fill(), 0.5);
  // The outer product would take eight terabytes.
  tn::Tensor u = tn::Tensor::dense(Values(vast, 3), {vast, 1});
  EXPECT_EQ(sum(S * matmul(u, transpose(u))).item(), 72);
}

TEST(AlgebraTest, IsOneProgramThatReadsTheValuesWhenItRuns) {
  Values elements{1, 1, 1};
  tn::Tensor A = smallMatrix(), x = tn::Tensor::dense(elements, {3});
  tn::Expression y = matmul(A, x), total = dot(y, y);
  EXPECT_TRUE(total.explain().starts_with("v0[i0] = a0[i0,i1] * a1[i1]\nv1 = v0[i0] * v0[i0]\n"));
  elements[0] = 2;
  EXPECT_EQ(total.item(), 25);

  tn::Tensor z = tn::Tensor::zeros({3}), old = z;
  eval(into(x, z + 5), into(z, x));
  EXPECT_EQ(elements, (Values{5, 5, 5}));
  z += 2 * z;
  EXPECT_EQ(z.to_vector(), (Values{6, 3, 3}));
  EXPECT_EQ(old.to_vector(), (Values{2, 1, 1}));
}

TEST(AlgebraTest, SurvivesALongLoop) {
  tn::Expression x = tn::Tensor::zeros({2});
  for (int step = 0; step < 20'000; ++step)
    x = (x + x) / 2 + 3;
  EXPECT_EQ(x.eval().to_vector(), (Values{60'000, 60'000}));

  // Each step needs a program of its own, which must not repeat all the earlier ones.
  tn::Expression B = smallMatrix() + 3;
  for (int step = 0; step < 28; ++step)
    B = B - min(B);
  EXPECT_EQ(B.eval().to_vector(), smallMatrix().to_vector());
}

TEST(AlgebraTest, RefusesWhereTheMistakeIsMade) {
  tn::Tensor A = smallMatrix();
  EXPECT_REFUSED("operand 0 has (2, 3), operand 1 has (3, 2)", A + transpose(A));
  EXPECT_REFUSED("inner sizes must be equal", matmul(A, A));
  EXPECT_REFUSED("axis 2 is out of range", sum(A, 2));
  EXPECT_REFUSED("given twice", sum(A, {1, -1}));
  EXPECT_REFUSED("not an order", transpose(A, {0, 0}));
  EXPECT_REFUSED("index -3 is out of bounds for axis 0 with size 2", A[-3]);
  EXPECT_REFUSED("needs as many indices", A.at({0}));
  EXPECT_REFUSED("3 indices for a tensor of rank 2", A.slice({0, 0, 0}));
  EXPECT_REFUSED("cannot be zero", A[{0, 1, 0}]);
  EXPECT_REFUSED("cannot hold", (A / 2).eval().entries<int>());
}

TEST(AlgebraTest, Slices) {
  using Case = std::pair<tn::Slice, std::vector<int64_t>>;
  std::vector<Case> cases{{{}, {0, 1, 2, 3, 4, 5}},  {-2, {4}},         {{1, -2}, {1, 2, 3}},
                          {{{}, {}, -2}, {5, 3, 1}}, {{4, 99}, {4, 5}}, {{3, 1}, {}}};
  Values elements = tabulated(
      [](int64_t i, int64_t j) { return (i + j) % 3 ? 7.0 : static_cast<double>(10 * i + j); });
  tn::Tensor dense = tn::Tensor::dense(elements, {side, side}).with_fill(7);
  for (const char *format : {"dense", "csr", "dcsc", "bsr(2,3)"})
    for (const auto &[rows, rowList] : cases)
      for (const auto &[columns, columnList] : cases) {
        Values expected;
        for (int64_t i : rowList)
          for (int64_t j : columnList)
            expected.push_back(elements[i * side + j]);
        ASSERT_EQ(dense.asformat(format).slice({rows, columns}).to_vector(), expected) << format;
      }
  dense[1].values()[2] = -1;
  EXPECT_EQ(dense.at({1, 2}), -1);
  EXPECT_EQ(smallMatrix()[0][-1].item(), 2);
  EXPECT_EQ((smallMatrix()[{1, 2}].format()), "csr");
}

TEST(AlgebraTest, ASliceIsWrittenThroughIntoAndNotByAssignment) {
  tn::Tensor A = tn::Tensor::zeros({2, 2});
  // These would rebind a temporary handle, and leave A as it is.
  static_assert(!std::is_assignable_v<decltype(A[0]), tn::Tensor>);
  static_assert(!std::is_assignable_v<decltype(A[0][1]), double>);
  static_assert(!std::is_assignable_v<decltype(A.slice({})), tn::Tensor>);
  eval(into(A[1], tn::Tensor::dense(std::vector{3.0, 4.0}, {2})));
  EXPECT_EQ(A.to_vector(), (std::vector{0.0, 0.0, 3.0, 4.0}));
}

TEST(AlgebraTest, ListsAndPrints) {
  Values seen;
  for (auto [coords, value] : smallMatrix().asformat("csc").entries<int>())
    seen.push_back(static_cast<double>(100 * coords[0] + 10 * coords[1] + value));
  EXPECT_EQ(seen, (Values{1, 113, 22}));
  EXPECT_EQ(printed(smallMatrix()),
            "2 x 3 float64, csr, 3 entries\n  [0, 0]  1\n  [0, 2]  2\n  [1, 1]  3");
  EXPECT_EQ(printed(sum(smallMatrix()) / 4), "1.5");
}

TEST(AlgebraTest, ReadsAnEdgeListWithItsShape) {
  std::filesystem::path path = testing::TempDir() + "edges-" + std::to_string(getpid());
  tn::write(path, smallMatrix(), "csv");
  tn::Tensor found = tn::read(path, {.shape = tn::Shape{2, 3}, .filetype = "csv"});
  EXPECT_EQ(found.to_vector(), smallMatrix().to_vector());
  EXPECT_REFUSED("unknown file format", tn::read(path, {}));
  EXPECT_REFUSED("unknown file format", tn::read(path, {"csr"}));
  std::filesystem::remove(path);
}

} // namespace
