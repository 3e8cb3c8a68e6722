// `compress` sorts a row, and one workspace serves several rows.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %f1 = arith.constant 1.0 : f64
  %f2 = arith.constant 2.0 : f64
  %f3 = arith.constant 3.0 : f64
  %f4 = arith.constant 4.0 : f64
  %f5 = arith.constant 5.0 : f64
  %t0 = tensor.empty() : tensor<4x4xf64, #CSR>
  %values, %filled, %added, %count = sparse_tensor.expand %t0
      : tensor<4x4xf64, #CSR> to memref<?xf64>, memref<?xi1>, memref<?xindex>
  %true = arith.constant true

  memref.store %f1, %values[%c3] : memref<?xf64>
  memref.store %true, %filled[%c3] : memref<?xi1>
  memref.store %c3, %added[%c0] : memref<?xindex>
  memref.store %f2, %values[%c1] : memref<?xf64>
  memref.store %true, %filled[%c1] : memref<?xi1>
  memref.store %c1, %added[%c1] : memref<?xindex>
  %t1 = sparse_tensor.compress %values, %filled, %added, %c2 into %t0[%c0]
      : memref<?xf64>, memref<?xi1>, memref<?xindex>, tensor<4x4xf64, #CSR>

  memref.store %f3, %values[%c2] : memref<?xf64>
  memref.store %true, %filled[%c2] : memref<?xi1>
  memref.store %c2, %added[%c0] : memref<?xindex>
  memref.store %f4, %values[%c0] : memref<?xf64>
  memref.store %true, %filled[%c0] : memref<?xi1>
  memref.store %c0, %added[%c1] : memref<?xindex>
  memref.store %f5, %values[%c1] : memref<?xf64>
  memref.store %true, %filled[%c1] : memref<?xi1>
  memref.store %c1, %added[%c2] : memref<?xindex>
  %t2 = sparse_tensor.compress %values, %filled, %added, %c3 into %t1[%c2]
      : memref<?xf64>, memref<?xi1>, memref<?xindex>, tensor<4x4xf64, #CSR>
  %done = sparse_tensor.load %t2 hasInserts : tensor<4x4xf64, #CSR>
  sparse_tensor.print %done : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %done : tensor<4x4xf64, #CSR>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 5
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 2, 5, 5 )
// CHECK-NEXT: crd[1] : ( 1, 3, 0, 1, 2 )
// CHECK-NEXT: values : ( 2, 1, 4, 5, 3 )
// CHECK-NEXT: ----
