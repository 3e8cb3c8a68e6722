// Solves A x = b, where A is symmetric and positive definite and b is all ones.
//
//     conjugate_gradient MATRIX.mtx SOLUTION.mtx

#include <tenuis/tenuis.h>

#include <cmath>
#include <iostream>

namespace tn = tenuis;

static double dot(const tn::Tensor &u, const tn::Tensor &v) {
  return tn::einsum("i,i", {u, v}).item();
}

static tn::Tensor solve(const tn::Tensor &A, const tn::Tensor &b, double tolerance) {
  // Each is compiled on its first call.
  tn::Kernel multiply = tn::compile("y[i] = A[i,j] * x[j]");
  tn::Kernel addScaled = tn::compile("z[i] = x[i] + a * y[i]");

  tn::Tensor x = tn::Tensor::zeros(b.shape()), product = tn::Tensor::zeros(b.shape());
  tn::Tensor residual = b.asformat("dense"), direction = b.asformat("dense");
  double error = dot(residual, residual), goal = tolerance * tolerance * error;
  for (int64_t step = 0; step <= 10 * b.nnz(); ++step) {
    if (error <= goal) {
      std::cout << "residual " << std::sqrt(error) << " after " << step << " steps\n";
      return x;
    }
    multiply({{"A", A}, {"x", direction}}, product);
    double length = error / dot(direction, product);
    addScaled({{"x", x}, {"a", length}, {"y", direction}}, x);
    addScaled({{"x", residual}, {"a", -length}, {"y", product}}, residual);
    double next = dot(residual, residual);
    addScaled({{"x", residual}, {"a", next / error}, {"y", direction}}, direction);
    error = next;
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
