// Reductions with and without sparse_tensor.reduce.
// RUN: %unfreed %run %s | FileCheck %s

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#rows = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}

func.func @one() -> f64 {
  %one = arith.constant 1.0 : f64
  return %one : f64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %one = func.call @one() : () -> f64
  %tens = arith.constant dense<10.0> : tensor<3xf64>
  %dm = arith.constant dense<[[2.0, 0.0, 3.0], [0.0, 7.0, 0.0], [4.0, 5.0, 6.0]]> : tensor<3x3xf64>
  %csr = sparse_tensor.convert %dm : tensor<3x3xf64> to tensor<3x3xf64, #CSR>
  %csc = sparse_tensor.convert %dm : tensor<3x3xf64> to tensor<3x3xf64, #CSC>

  // reduce folds the stored entries from its identity, and ignores what the output held.
  // CHECK: ( 6, 7, 120 )
  %a = linalg.generic #rows ins(%csr : tensor<3x3xf64, #CSR>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = sparse_tensor.reduce %old, %x, %one : f64 {
    ^bb0(%p: f64, %q: f64):
      %s = arith.mulf %p, %q : f64
      sparse_tensor.yield %s : f64
    }
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %wa = vector.transfer_read %a[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %wa : vector<3xf64>

  // It does so in any loop order.
  // CHECK: ( 6, 7, 120 )
  %b = linalg.generic #rows ins(%csc : tensor<3x3xf64, #CSC>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = sparse_tensor.reduce %old, %x, %one : f64 {
    ^bb0(%p: f64, %q: f64):
      %s = arith.mulf %p, %q : f64
      sparse_tensor.yield %s : f64
    }
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %wb = vector.transfer_read %b[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %wb : vector<3xf64>

  // A fold that is not associative runs in index order.
  // CHECK: ( 11, 9, 40 )
  %c = linalg.generic #rows ins(%csc : tensor<3x3xf64, #CSC>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = sparse_tensor.reduce %old, %x, %one : f64 {
    ^bb0(%p: f64, %q: f64):
      %t = arith.addf %p, %p : f64
      %s = arith.addf %t, %q : f64
      sparse_tensor.yield %s : f64
    }
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %wc = vector.transfer_read %c[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %wc : vector<3xf64>

  // A plain product counts the absent zeros.
  // CHECK: ( 0, 0, 1200 )
  %d = linalg.generic #rows ins(%csr : tensor<3x3xf64, #CSR>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.mulf %old, %x : f64
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %wd = vector.transfer_read %d[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %wd : vector<3xf64>

  // So does a plain minimum.
  // CHECK: ( 0, 0, 4 )
  %e = linalg.generic #rows ins(%csc : tensor<3x3xf64, #CSC>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.minimumf %old, %x : f64
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %we = vector.transfer_read %e[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %we : vector<3xf64>

  // So does a body that is no reduction at all.
  // CHECK: ( -5, -17, -5 )
  %f = linalg.generic #rows ins(%csc : tensor<3x3xf64, #CSC>) outs(%tens : tensor<3xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.subf %x, %old : f64
    linalg.yield %v : f64
  } -> tensor<3xf64>
  %wf = vector.transfer_read %f[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %wf : vector<3xf64>
  return
}
