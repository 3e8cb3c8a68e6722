// What `convert` stores.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
#Rows = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : dense) }>
#BSR = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense) }>
#Narrow = #sparse_tensor.encoding<{ map = (i, j) -> (j : compressed, i : compressed), posWidth = 8, crdWidth = 16 }>

func.func @main() {
  // A listed zero is kept, from the constant and then from one sparse tensor to the next.
  %listed = arith.constant sparse<[[0, 0], [0, 2], [2, 1]], [1., 0., 3.]> : tensor<4x4xf64>
  %csr = sparse_tensor.convert %listed : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  sparse_tensor.print %csr : tensor<4x4xf64, #CSR>
  %csc = sparse_tensor.convert %csr : tensor<4x4xf64, #CSR> to tensor<4x4xf64, #CSC>
  sparse_tensor.print %csc : tensor<4x4xf64, #CSC>
  bufferization.dealloc_tensor %csc : tensor<4x4xf64, #CSC>

  // So are the zeros in blocks and under dense levels.
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %bsr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #BSR>
  %from_bsr = sparse_tensor.convert %bsr : tensor<4x4xf64, #BSR> to tensor<4x4xf64, #CSR>
  sparse_tensor.print %from_bsr : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %from_bsr : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %bsr : tensor<4x4xf64, #BSR>
  %rows = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #Rows>
  %from_rows = sparse_tensor.convert %rows : tensor<4x4xf64, #Rows> to tensor<4x4xf64, #CSR>
  sparse_tensor.print %from_rows : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %from_rows : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %rows : tensor<4x4xf64, #Rows>

  // Order, widths, the element type and static sizes change at once.
  %narrow = sparse_tensor.convert %csr : tensor<4x4xf64, #CSR> to tensor<?x?xf32, #Narrow>
  sparse_tensor.print %narrow : tensor<?x?xf32, #Narrow>
  bufferization.dealloc_tensor %narrow : tensor<?x?xf32, #Narrow>
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 2, 3, 3 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1 )
// CHECK-NEXT: values : ( 1, 0, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 1, 2, 3, 3 )
// CHECK-NEXT: crd[1] : ( 0, 2, 0 )
// CHECK-NEXT: values : ( 1, 3, 0 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 16
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 4, 8, 12, 16 )
// CHECK-NEXT: crd[1] : ( 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3 )
// CHECK-NEXT: values : ( 1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 12
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 4, 4, 8, 12 )
// CHECK-NEXT: crd[1] : ( 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3 )
// CHECK-NEXT: values : ( 1, 0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[0] : ( 0, 3 )
// CHECK-NEXT: crd[0] : ( 0, 1, 2 )
// CHECK-NEXT: pos[1] : ( 0, 1, 2, 3 )
// CHECK-NEXT: crd[1] : ( 0, 2, 0 )
// CHECK-NEXT: values : ( 1, 3, 0 )
// CHECK-NEXT: ----
