// Nothing is allocated in proportion to a dimension that only compressed levels span.
// RUN: %unfreed %run %s | FileCheck %s

#DCSR = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>
!M = tensor<1000000000000x1000000000000xf64, #DCSR>

// CHECK:      crd[0] : ( 5, 999999999999 )
// CHECK:      crd[1] : ( 5, 999999999999 )
// CHECK-NEXT: values : ( 6, 6 )
func.func @main() {
  %near = arith.constant 5 : index
  %far = arith.constant 999999999999 : index
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64
  %0 = tensor.empty() : !M
  %1 = tensor.insert %two into %0[%near, %far] : !M
  %2 = tensor.insert %three into %1[%far, %near] : !M
  %a = sparse_tensor.load %2 hasInserts : !M
  %empty = tensor.empty() : !M
  %square = linalg.matmul ins(%a, %a : !M, !M) outs(%empty : !M) -> !M
  sparse_tensor.print %square : !M
  return
}
