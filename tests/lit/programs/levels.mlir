// `lvl`, `crd_translate` and `reinterpret_map` on a blocked tensor.
// RUN: %run %s | FileCheck %s --match-full-lines

#BSR = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense) }>
#Blocks = #sparse_tensor.encoding<{ map = (i, j, k, l) -> (i : dense, j : compressed, k : dense, l : dense) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %bsr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #BSR>
  %dynamic = tensor.cast %bsr : tensor<4x4xf64, #BSR> to tensor<?x?xf64, #BSR>
  scf.for %level = %c0 to %c4 step %c1 {
    %size = sparse_tensor.lvl %dynamic, %level : tensor<?x?xf64, #BSR>
    vector.print %size : index
  }

  %l:4 = sparse_tensor.crd_translate dim_to_lvl [%c3, %c4] as #BSR : index, index, index, index
  vector.print %l#0 : index
  vector.print %l#1 : index
  vector.print %l#2 : index
  vector.print %l#3 : index
  %d:2 = sparse_tensor.crd_translate lvl_to_dim [%c2, %c3, %c1, %c0] as #BSR : index, index
  vector.print %d#0 : index
  vector.print %d#1 : index

  %blocks = sparse_tensor.reinterpret_map %bsr : tensor<4x4xf64, #BSR> to tensor<2x2x2x2xf64, #Blocks>
  sparse_tensor.print %blocks : tensor<2x2x2x2xf64, #Blocks>
  bufferization.dealloc_tensor %bsr : tensor<4x4xf64, #BSR>
  return
}

// CHECK: 2
// CHECK-NEXT: 2
// CHECK-NEXT: 2
// CHECK-NEXT: 2
// CHECK-NEXT: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: 5
// CHECK-NEXT: 6
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 16
// CHECK-NEXT: dim = ( 2, 2, 2, 2 )
// CHECK-NEXT: lvl = ( 2, 2, 2, 2 )
// CHECK-NEXT: pos[1] : ( 0, 2, 4 )
// CHECK-NEXT: crd[1] : ( 0, 1, 0, 1 )
// CHECK-NEXT: values : ( 1, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 4 )
// CHECK-NEXT: ----
