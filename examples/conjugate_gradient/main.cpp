// Solves A x = b, where A is symmetric and positive definite and b is all ones.
//
//     conjugate_gradient MATRIX.mtx SOLUTION.mtx

#include <tenuis/tenuis.h>

#include <cmath>
#include <iostream>

namespace tn = tenuis;

static tn::Tensor solve(const tn::Tensor &A, const tn::Tensor &b, double tolerance) {
  tn::Tensor x = tn::Tensor::zeros(b.shape()), r = b, p = b, error = dot(r, r);
  double goal = tolerance * tolerance * error.item();
  for (int64_t step = 0; step <= 10 * b.nnz(); ++step) {
    if (error.item() <= goal) {
      std::cout << "residual " << std::sqrt(error.item()) << " after " << step << " steps\n";
      return x;
    }
    // These are formulas. `eval` makes one program of them, which is compiled in the first step.
    tn::Expression q = matmul(A, p), length = error / dot(p, q);
    tn::Expression residual = r - length * q, next = dot(residual, residual);
    std::tie(x, r, p, error) = eval(x + length * p, residual, residual + next / error * p, next);
  }
  throw std::runtime_error("no convergence; is the matrix symmetric and positive definite?");
}

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: conjugate_gradient MATRIX.mtx SOLUTION.mtx\n";
    return 2;
  }
  try {
    tn::Tensor A = tn::read(argv[1], "csr", tn::DType::Float64);
    int64_t rows = A.shape()[0];
    tn::Tensor b = tn::Tensor::dense(std::vector<double>(rows, 1), {rows});
    tn::write(argv[2], solve(A, b, 1e-10));
  } catch (const std::exception &error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
