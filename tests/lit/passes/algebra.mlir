// The linalg ops of a program are planned as a whole, as far as their flags allow.
// RUN: split-file %s %t
// RUN: tenuis compile %t/sampled.mlir --emit=plan | FileCheck %t/sampled.mlir --check-prefix=PLAN
// RUN: %unfreed %run %t/sampled.mlir | FileCheck %t/sampled.mlir
// RUN: tenuis compile %t/chain.mlir --emit=plan | FileCheck %t/chain.mlir --check-prefix=FREE
// RUN: sed 's/fastmath<reassoc>//' %t/chain.mlir | tenuis compile - --emit=plan \
// RUN:   | FileCheck %t/chain.mlir --check-prefix=STRICT

//--- sampled.mlir
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
!S = tensor<200000x200000xf64, #CSR>

// The dense product would take 320 GB. Leaving out what nobody reads changes no rounding.
// PLAN: only where in0 has entries
// CHECK: ( 18, 30 )
func.func @main() {
  %listed = arith.constant sparse<[[1, 2], [199999, 7]], [3.0, 5.0]> : tensor<200000x200000xf64>
  %s = sparse_tensor.convert %listed : tensor<200000x200000xf64> to !S
  %zero = arith.constant 0.0 : f64
  %q = arith.constant dense<1.0> : tensor<200000x2xf64>
  %k = arith.constant dense<3.0> : tensor<2x200000xf64>
  %empty = tensor.empty() : tensor<200000x200000xf64>
  %zeros = linalg.fill ins(%zero : f64) outs(%empty : tensor<200000x200000xf64>) -> tensor<200000x200000xf64>
  %product = linalg.matmul ins(%q, %k : tensor<200000x2xf64>, tensor<2x200000xf64>)
                           outs(%zeros : tensor<200000x200000xf64>) -> tensor<200000x200000xf64>
  %none = tensor.empty() : !S
  %r = linalg.mul ins(%s, %product : !S, tensor<200000x200000xf64>) outs(%none : !S) -> !S
  %values = sparse_tensor.values %r : !S to memref<?xf64>
  %c0 = arith.constant 0 : index
  %both = vector.load %values[%c0] : memref<?xf64>, vector<2xf64>
  vector.print %both : vector<2xf64>
  bufferization.dealloc_tensor %product : tensor<200000x200000xf64>
  return
}

//--- chain.mlir
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
!M = tensor<?x?xf64, #CSR>

// FREE-COUNT-2: estimated cost
// STRICT:       estimated cost
// STRICT-NOT:   estimated cost
func.func @chain(%a: !M, %b: !M, %x: tensor<?xf64>, %y: tensor<?xf64>) -> tensor<?xf64> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, j)>, affine_map<(i, j, k) -> (j, k)>,
                     affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i)>],
    iterator_types = ["parallel", "reduction", "reduction"]}
    ins(%a, %b, %x : !M, !M, tensor<?xf64>) outs(%y : tensor<?xf64>) {
  ^bb0(%p: f64, %q: f64, %v: f64, %sum: f64):
    %pq = arith.mulf %p, %q fastmath<reassoc> : f64
    %term = arith.mulf %pq, %v fastmath<reassoc> : f64
    %next = arith.addf %sum, %term fastmath<reassoc> : f64
    linalg.yield %next : f64
  } -> tensor<?xf64>
  return %r : tensor<?xf64>
}
