// What `concatenate` and the reshapes store.
// RUN: %unfreed %run %s | FileCheck %s --match-full-lines

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#DCSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : compressed) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %f0 = arith.constant 0.0 : f64
  %listed = arith.constant sparse<[[0, 0], [0, 2], [2, 1]], [1., 0., 3.]> : tensor<4x4xf64>
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %csr = sparse_tensor.convert %listed : tensor<4x4xf64> to tensor<4x4xf64, #CSR>

  // `concatenate` drops stored zeros, and mixes dense and sparse.
  %tall = sparse_tensor.concatenate %csr, %dense {dimension = 0 : index}
      : tensor<4x4xf64, #CSR>, tensor<4x4xf64> to tensor<8x4xf64, #DCSR>
  sparse_tensor.print %tall : tensor<8x4xf64, #DCSR>
  bufferization.dealloc_tensor %tall : tensor<8x4xf64, #DCSR>
  %wide = sparse_tensor.concatenate %dense, %csr {dimension = 1 : index}
      : tensor<4x4xf64>, tensor<4x4xf64, #CSR> to tensor<4x8xf64>
  %rows = vector.transfer_read %wide[%c0, %c0], %f0 : tensor<4x8xf64>, vector<4x8xf64>
  vector.print %rows : vector<4x8xf64>

  %a = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<4x4xf64, #CSR> into tensor<16xf64, #Vector>
  sparse_tensor.print %flat : tensor<16xf64, #Vector>
  %folded = tensor.expand_shape %flat [[0, 1]] output_shape [2, 8]
      : tensor<16xf64, #Vector> into tensor<2x8xf64, #DCSR>
  sparse_tensor.print %folded : tensor<2x8xf64, #DCSR>
  bufferization.dealloc_tensor %folded : tensor<2x8xf64, #DCSR>
  %shape = arith.constant dense<[8, 2]> : tensor<2xindex>
  %reshaped = tensor.reshape %a(%shape) : (tensor<4x4xf64, #CSR>, tensor<2xindex>) -> tensor<8x2xf64, #CSR>
  sparse_tensor.print %reshaped : tensor<8x2xf64, #CSR>
  bufferization.dealloc_tensor %reshaped : tensor<8x2xf64, #CSR>
  %to_dense = tensor.collapse_shape %a [[0, 1]] : tensor<4x4xf64, #CSR> into tensor<16xf64>
  %all = vector.transfer_read %to_dense[%c0], %f0 : tensor<16xf64>, vector<16xf64>
  vector.print %all : vector<16xf64>
  %from_dense = tensor.collapse_shape %dense [[0, 1]] : tensor<4x4xf64> into tensor<16xf64, #Vector>
  sparse_tensor.print %from_dense : tensor<16xf64, #Vector>
  bufferization.dealloc_tensor %from_dense : tensor<16xf64, #Vector>
  bufferization.dealloc_tensor %flat : tensor<16xf64, #Vector>
  bufferization.dealloc_tensor %a : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 6
// CHECK-NEXT: dim = ( 8, 4 )
// CHECK-NEXT: lvl = ( 8, 4 )
// CHECK-NEXT: pos[0] : ( 0, 5 )
// CHECK-NEXT: crd[0] : ( 0, 2, 4, 6, 7 )
// CHECK-NEXT: pos[1] : ( 0, 1, 2, 4, 5, 6 )
// CHECK-NEXT: crd[1] : ( 0, 1, 0, 2, 1, 3 )
// CHECK-NEXT: values : ( 1, 3, 1, 2, 3, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ( ( 1, 0, 2, 0, 1, 0, 0, 0 ), ( 0, 0, 0, 0, 0, 0, 0, 0 ), ( 0, 3, 0, 0, 0, 3, 0, 0 ), ( 0, 0, 0, 4, 0, 0, 0, 0 ) )
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 16 )
// CHECK-NEXT: lvl = ( 16 )
// CHECK-NEXT: pos[0] : ( 0, 4 )
// CHECK-NEXT: crd[0] : ( 0, 2, 9, 15 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 2, 8 )
// CHECK-NEXT: lvl = ( 2, 8 )
// CHECK-NEXT: pos[0] : ( 0, 2 )
// CHECK-NEXT: crd[0] : ( 0, 1 )
// CHECK-NEXT: pos[1] : ( 0, 2, 4 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 7 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 8, 2 )
// CHECK-NEXT: lvl = ( 8, 2 )
// CHECK-NEXT: pos[1] : ( 0, 1, 2, 2, 2, 3, 3, 3, 4 )
// CHECK-NEXT: crd[1] : ( 0, 0, 1, 1 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ( 1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 4 )
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 16 )
// CHECK-NEXT: lvl = ( 16 )
// CHECK-NEXT: pos[0] : ( 0, 4 )
// CHECK-NEXT: crd[0] : ( 0, 2, 9, 15 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
