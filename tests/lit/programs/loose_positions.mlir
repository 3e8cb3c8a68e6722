// An empty row of a loose level is (0, 0) in direct code and an empty range in place behind a handle,
// as in MLIR's two lowerings, whatever built it and on any number of threads.
// RUN: %run %s | FileCheck %s --check-prefixes=CHECK,%lowering --match-full-lines
// RUN: tenuis-opt %s \
// RUN:   --sparsifier="enable-runtime-library=false parallelization-strategy=dense-outer-loop" \
// RUN:   | env OMP_NUM_THREADS=3 mlir-runner -e main --entry-point-result=void --shared-libs=%runtime \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DIRECT --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
#Loose = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : loose_compressed) }>

func.func @main() {
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %csr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  %empty = tensor.empty() : tensor<4x4xf64, #Loose>
  %sum = linalg.add ins(%csr, %csr : tensor<4x4xf64, #CSR>, tensor<4x4xf64, #CSR>)
                    outs(%empty : tensor<4x4xf64, #Loose>) -> tensor<4x4xf64, #Loose>
  sparse_tensor.print %sum : tensor<4x4xf64, #Loose>
  %copy = bufferization.alloc_tensor() copy(%sum) : tensor<4x4xf64, #Loose>
  bufferization.dealloc_tensor %sum : tensor<4x4xf64, #Loose>
  sparse_tensor.print %copy : tensor<4x4xf64, #Loose>
  bufferization.dealloc_tensor %copy : tensor<4x4xf64, #Loose>
  %csc = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSC>
  %turned = sparse_tensor.convert %csc : tensor<4x4xf64, #CSC> to tensor<4x4xf64, #Loose>
  sparse_tensor.print %turned : tensor<4x4xf64, #Loose>
  bufferization.dealloc_tensor %turned : tensor<4x4xf64, #Loose>
  bufferization.dealloc_tensor %csc : tensor<4x4xf64, #CSC>
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// DIRECT-NEXT: pos[1] : ( 0, 2, 0, 0, 2, 3, 3, 4, 0 )
// HANDLES-NEXT: pos[1] : ( 0, 2, 2, 2, 2, 3, 3, 4, 0 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 3 )
// CHECK-NEXT: values : ( 2, 4, 6, 8 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// DIRECT-NEXT: pos[1] : ( 0, 2, 0, 0, 2, 3, 3, 4, 0 )
// HANDLES-NEXT: pos[1] : ( 0, 2, 2, 2, 2, 3, 3, 4, 0 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 3 )
// CHECK-NEXT: values : ( 2, 4, 6, 8 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// DIRECT-NEXT: pos[1] : ( 0, 2, 0, 0, 2, 3, 3, 4, 0 )
// HANDLES-NEXT: pos[1] : ( 0, 2, 2, 2, 2, 3, 3, 4, 0 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 3 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
