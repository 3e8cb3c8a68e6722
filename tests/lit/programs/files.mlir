// sparse_tensor.out and sparse_tensor.new, on the files that the environment names.
// RUN: env TENSOR0= TENSOR1=%t.tns TENSOR2=%t.mtx TENSOR3=%t.txt %run %s \
// RUN:   | FileCheck %s --match-full-lines
// RUN: cmp %t.tns %t.txt
// RUN: FileCheck %s --check-prefix=EXACT --match-full-lines < %t.txt
// RUN: FileCheck %s --check-prefix=MARKET < %t.mtx
// RUN: not %run %s 2>&1 | FileCheck %s --check-prefix=UNSET

// EXACT: 2 1 100000
// EXACT-NEXT: 1 3 2.123456789
// MARKET: MatrixMarket matrix coordinate real general
// UNSET: the environment variable TENSOR0, which is not set

#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#CSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : dense, d0 : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>

module @files {
  func.func private @getTensorFilename(index) -> !llvm.ptr

  // CHECK-LABEL: round_trip
  // CHECK-NEXT: # extended FROSTT format
  // CHECK-NEXT: 2 3
  // CHECK-NEXT: 2 3
  // CHECK-NEXT: 2 1 100000
  // CHECK-NEXT: 1 3 2.12346
  // CHECK-NEXT: 2 3 3e+20
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 1, 3 )
  // CHECK-NEXT: crd[1] : ( 2, 0, 2 )
  // CHECK-NEXT: values : ( 2.12346, 100000, 3e+20 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 3 )
  // CHECK-NEXT: crd[0] : ( 0, 2, 1, 0, 1, 2 )
  // CHECK-NEXT: values : ( 2.12346, 100000, 3e+20 )
  // CHECK-NEXT: ----
  func.func @round_trip() {
    vector.print str "round_trip\n"
    %1 = arith.constant dense<[[0.0, 0.0, 2.123456789], [100000.0, 0.0, 3.0e20]]> : tensor<2x3xf64>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf64> to tensor<2x3xf64, #CSC>
    %3 = arith.constant 0 : index
    %4 = call @getTensorFilename(%3) : (index) -> !llvm.ptr
    sparse_tensor.out %2, %4 : tensor<2x3xf64, #CSC>, !llvm.ptr
    %5 = arith.constant 1 : index
    %6 = call @getTensorFilename(%5) : (index) -> !llvm.ptr
    sparse_tensor.out %2, %6 : tensor<2x3xf64, #CSC>, !llvm.ptr
    %7 = sparse_tensor.new %6 : !llvm.ptr to tensor<?x?xf64, #CSR>
    sparse_tensor.print %7 : tensor<?x?xf64, #CSR>
    %8 = arith.constant 2 : index
    %9 = call @getTensorFilename(%8) : (index) -> !llvm.ptr
    sparse_tensor.out %2, %9 : tensor<2x3xf64, #CSC>, !llvm.ptr
    %10 = sparse_tensor.new %9 : !llvm.ptr to tensor<?x?xf64, #COO>
    sparse_tensor.print %10 : tensor<?x?xf64, #COO>
    %11 = arith.constant 3 : index
    %12 = call @getTensorFilename(%11) : (index) -> !llvm.ptr
    sparse_tensor.out %2, %12 : tensor<2x3xf64, #CSC>, !llvm.ptr
    bufferization.dealloc_tensor %2 : tensor<2x3xf64, #CSC>
    bufferization.dealloc_tensor %7 : tensor<?x?xf64, #CSR>
    bufferization.dealloc_tensor %10 : tensor<?x?xf64, #COO>
    return
  }

  func.func @main() {
    call @round_trip() : () -> ()
    return
  }
}
