// Insertions pass through loops, branches and calls, into every level type.
// RUN: %run %s | FileCheck %s --check-prefixes=CHECK,%lowering --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#DCSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : compressed) }>
#Rows = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : dense) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#Loose = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : loose_compressed) }>
#TwoOfFour = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]) }>

func.func private @add(%t: tensor<40x40xf64, #DCSR>, %i: index, %j: index, %value: f64) -> tensor<40x40xf64, #DCSR> {
  %next = tensor.insert %value into %t[%i, %j] : tensor<40x40xf64, #DCSR>
  return %next : tensor<40x40xf64, #DCSR>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %c19 = arith.constant 19 : index
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %c33 = arith.constant 33 : index
  %f1 = arith.constant 1.0 : f64
  %f2 = arith.constant 2.0 : f64
  %f3 = arith.constant 3.0 : f64
  %f4 = arith.constant 4.0 : f64
  %empty = tensor.empty() : tensor<40x40xf64, #DCSR>
  %some = scf.for %i = %c0 to %c20 step %c1 iter_args(%t = %empty) -> tensor<40x40xf64, #DCSR> {
    %wanted = arith.cmpi ne, %i, %c2 : index
    %next = scf.if %wanted -> tensor<40x40xf64, #DCSR> {
      %with = func.call @add(%t, %i, %i, %f1) : (tensor<40x40xf64, #DCSR>, index, index, f64) -> tensor<40x40xf64, #DCSR>
      scf.yield %with : tensor<40x40xf64, #DCSR>
    } else {
      scf.yield %t : tensor<40x40xf64, #DCSR>
    }
    scf.yield %next : tensor<40x40xf64, #DCSR>
  }
  %all, %end = scf.while (%t = %some, %j = %c30) : (tensor<40x40xf64, #DCSR>, index) -> (tensor<40x40xf64, #DCSR>, index) {
    %more = arith.cmpi ult, %j, %c33 : index
    scf.condition(%more) %t, %j : tensor<40x40xf64, #DCSR>, index
  } do {
  ^bb0(%t: tensor<40x40xf64, #DCSR>, %j: index):
    %next = tensor.insert %f2 into %t[%c19, %j] : tensor<40x40xf64, #DCSR>
    %after = arith.addi %j, %c1 : index
    scf.yield %next, %after : tensor<40x40xf64, #DCSR>, index
  }
  %chain = sparse_tensor.load %all hasInserts : tensor<40x40xf64, #DCSR>
  sparse_tensor.print %chain : tensor<40x40xf64, #DCSR>
  bufferization.dealloc_tensor %chain : tensor<40x40xf64, #DCSR>

  %csr0 = tensor.empty() : tensor<4x4xf64, #CSR>
  %csr1 = tensor.insert %f1 into %csr0[%c0, %c1] : tensor<4x4xf64, #CSR>
  %csr2 = tensor.insert %f2 into %csr1[%c0, %c3] : tensor<4x4xf64, #CSR>
  %csr3 = tensor.insert %f3 into %csr2[%c2, %c0] : tensor<4x4xf64, #CSR>
  %csr = sparse_tensor.load %csr3 hasInserts : tensor<4x4xf64, #CSR>
  sparse_tensor.print %csr : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>

  %rows0 = tensor.empty() : tensor<4x4xf64, #Rows>
  %rows1 = tensor.insert %f1 into %rows0[%c0, %c1] : tensor<4x4xf64, #Rows>
  %rows2 = tensor.insert %f2 into %rows1[%c0, %c3] : tensor<4x4xf64, #Rows>
  %rows3 = tensor.insert %f3 into %rows2[%c2, %c0] : tensor<4x4xf64, #Rows>
  %rows = sparse_tensor.load %rows3 hasInserts : tensor<4x4xf64, #Rows>
  sparse_tensor.print %rows : tensor<4x4xf64, #Rows>
  bufferization.dealloc_tensor %rows : tensor<4x4xf64, #Rows>

  %coo0 = tensor.empty() : tensor<4x4xf64, #COO>
  %coo1 = tensor.insert %f1 into %coo0[%c0, %c1] : tensor<4x4xf64, #COO>
  %coo2 = tensor.insert %f2 into %coo1[%c0, %c3] : tensor<4x4xf64, #COO>
  %coo3 = tensor.insert %f3 into %coo2[%c2, %c0] : tensor<4x4xf64, #COO>
  %coo = sparse_tensor.load %coo3 hasInserts : tensor<4x4xf64, #COO>
  sparse_tensor.print %coo : tensor<4x4xf64, #COO>
  bufferization.dealloc_tensor %coo : tensor<4x4xf64, #COO>

  %loose0 = tensor.empty() : tensor<4x4xf64, #Loose>
  %loose1 = tensor.insert %f1 into %loose0[%c0, %c1] : tensor<4x4xf64, #Loose>
  %loose2 = tensor.insert %f2 into %loose1[%c0, %c3] : tensor<4x4xf64, #Loose>
  %loose3 = tensor.insert %f3 into %loose2[%c2, %c0] : tensor<4x4xf64, #Loose>
  %loose = sparse_tensor.load %loose3 hasInserts : tensor<4x4xf64, #Loose>
  sparse_tensor.print %loose : tensor<4x4xf64, #Loose>
  bufferization.dealloc_tensor %loose : tensor<4x4xf64, #Loose>

  %paired0 = tensor.empty() : tensor<1x8xf64, #TwoOfFour>
  %paired1 = tensor.insert %f1 into %paired0[%c0, %c2] : tensor<1x8xf64, #TwoOfFour>
  %paired2 = tensor.insert %f2 into %paired1[%c0, %c3] : tensor<1x8xf64, #TwoOfFour>
  %paired3 = tensor.insert %f3 into %paired2[%c0, %c4] : tensor<1x8xf64, #TwoOfFour>
  %paired4 = tensor.insert %f4 into %paired3[%c0, %c7] : tensor<1x8xf64, #TwoOfFour>
  %paired = sparse_tensor.load %paired4 hasInserts : tensor<1x8xf64, #TwoOfFour>
  sparse_tensor.print %paired : tensor<1x8xf64, #TwoOfFour>
  bufferization.dealloc_tensor %paired : tensor<1x8xf64, #TwoOfFour>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 22
// CHECK-NEXT: dim = ( 40, 40 )
// CHECK-NEXT: lvl = ( 40, 40 )
// CHECK-NEXT: pos[0] : ( 0, 19 )
// CHECK-NEXT: crd[0] : ( 0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19 )
// CHECK-NEXT: pos[1] : ( 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 22 )
// CHECK-NEXT: crd[1] : ( 0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 30, 31, 32 )
// CHECK-NEXT: values : ( 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 2, 3, 3 )
// CHECK-NEXT: crd[1] : ( 1, 3, 0 )
// CHECK-NEXT: values : ( 1, 2, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 8
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[0] : ( 0, 2 )
// CHECK-NEXT: crd[0] : ( 0, 2 )
// CHECK-NEXT: values : ( 0, 1, 0, 2, 3, 0, 0, 0 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[0] : ( 0, 3 )
// CHECK-NEXT: crd[0] : ( 0, 1, 0, 3, 2, 0 )
// CHECK-NEXT: values : ( 1, 2, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// DIRECT-NEXT: pos[1] : ( 0, 2, 0, 0, 2, 3, 0, 0, 0 )
// HANDLES-NEXT: pos[1] : ( 0, 2, 2, 2, 2, 3, 3, 3, 0 )
// CHECK-NEXT: crd[1] : ( 1, 3, 0 )
// CHECK-NEXT: values : ( 1, 2, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 1, 8 )
// CHECK-NEXT: lvl = ( 1, 2, 4 )
// CHECK-NEXT: crd[2] : ( 2, 3, 0, 3 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
