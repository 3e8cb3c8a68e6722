// tensor.extract finds each element of each format, and refuses an index out of range.
// RUN: not %run %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=ERROR < %t
// ERROR: index 8 is outside dimension 1, whose size is 8

#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#DCSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : compressed, d0 : compressed)}>
#DD = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : dense)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#Unordered = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered))}>
#Loose = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : loose_compressed)}>
#Batched = #sparse_tensor.encoding<{map = (b, i, j) -> (b : batch, i : dense, j : compressed)}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>
#TwoOfFour = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]), crdWidth = 8}>

module @extract {
  // CHECK-LABEL: formats
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  // CHECK-NEXT: ( ( 1, 0, 0, 2, 0, 3, 4, 0 ), ( 0, 5, 6, 0, 0, 0, 0, 7 ) )
  func.func @formats() {
    vector.print str "formats\n"
    %1 = arith.constant dense<[[1.0, 0.0, 0.0, 2.0, 0.0, 3.0, 4.0, 0.0], [0.0, 5.0, 6.0, 0.0, 0.0, 0.0, 0.0, 7.0]]> : tensor<2x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #CSR>
    %3 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %2[%i, %j] : tensor<2x8xf32, #CSR>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %4 = arith.constant 0 : index
    %5 = arith.constant 0.0 : f32
    %6 = vector.transfer_read %3[%4, %4], %5 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %6 : vector<2x8xf32>
    %7 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DCSC>
    %8 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %7[%i, %j] : tensor<2x8xf32, #DCSC>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %9 = arith.constant 0 : index
    %10 = arith.constant 0.0 : f32
    %11 = vector.transfer_read %8[%9, %9], %10 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %11 : vector<2x8xf32>
    %12 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #COO>
    %13 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %12[%i, %j] : tensor<2x8xf32, #COO>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14], %15 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %16 : vector<2x8xf32>
    %17 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #Unordered>
    %18 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %17[%i, %j] : tensor<2x8xf32, #Unordered>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %19 = arith.constant 0 : index
    %20 = arith.constant 0.0 : f32
    %21 = vector.transfer_read %18[%19, %19], %20 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %21 : vector<2x8xf32>
    %22 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #Loose>
    %23 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %22[%i, %j] : tensor<2x8xf32, #Loose>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %24 = arith.constant 0 : index
    %25 = arith.constant 0.0 : f32
    %26 = vector.transfer_read %23[%24, %24], %25 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %26 : vector<2x8xf32>
    %27 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #TwoOfFour>
    %28 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %27[%i, %j] : tensor<2x8xf32, #TwoOfFour>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %29 = arith.constant 0 : index
    %30 = arith.constant 0.0 : f32
    %31 = vector.transfer_read %28[%29, %29], %30 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %31 : vector<2x8xf32>
    %32 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #BSR>
    %33 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %32[%i, %j] : tensor<2x8xf32, #BSR>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %34 = arith.constant 0 : index
    %35 = arith.constant 0.0 : f32
    %36 = vector.transfer_read %33[%34, %34], %35 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %36 : vector<2x8xf32>
    %37 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DD>
    %38 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %element = tensor.extract %37[%i, %j] : tensor<2x8xf32, #DD>
      tensor.yield %element : f32
    } : tensor<2x8xf32>
    %39 = arith.constant 0 : index
    %40 = arith.constant 0.0 : f32
    %41 = vector.transfer_read %38[%39, %39], %40 : tensor<2x8xf32>, vector<2x8xf32>
    vector.print %41 : vector<2x8xf32>
    bufferization.dealloc_tensor %2 : tensor<2x8xf32, #CSR>
    bufferization.dealloc_tensor %3 : tensor<2x8xf32>
    bufferization.dealloc_tensor %7 : tensor<2x8xf32, #DCSC>
    bufferization.dealloc_tensor %8 : tensor<2x8xf32>
    bufferization.dealloc_tensor %12 : tensor<2x8xf32, #COO>
    bufferization.dealloc_tensor %13 : tensor<2x8xf32>
    bufferization.dealloc_tensor %17 : tensor<2x8xf32, #Unordered>
    bufferization.dealloc_tensor %18 : tensor<2x8xf32>
    bufferization.dealloc_tensor %22 : tensor<2x8xf32, #Loose>
    bufferization.dealloc_tensor %23 : tensor<2x8xf32>
    bufferization.dealloc_tensor %27 : tensor<2x8xf32, #TwoOfFour>
    bufferization.dealloc_tensor %28 : tensor<2x8xf32>
    bufferization.dealloc_tensor %32 : tensor<2x8xf32, #BSR>
    bufferization.dealloc_tensor %33 : tensor<2x8xf32>
    bufferization.dealloc_tensor %37 : tensor<2x8xf32, #DD>
    bufferization.dealloc_tensor %38 : tensor<2x8xf32>
    return
  }

  // CHECK-LABEL: batches
  // CHECK-NEXT: ( ( ( 0, 1, 0 ), ( 2, 0, 3 ) ), ( ( 4, 5, 0 ), ( 0, 0, 6 ) ) )
  func.func @batches() {
    vector.print str "batches\n"
    %1 = arith.constant dense<[[0, 1, 3], [0, 2, 3]]> : tensor<2x3xindex>
    %2 = arith.constant dense<[[1, 0, 2, 0], [0, 1, 2, 0]]> : tensor<2x4xindex>
    %3 = arith.constant dense<[[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]]> : tensor<2x4xf32>
    %4 = sparse_tensor.assemble (%1, %2), %3 : (tensor<2x3xindex>, tensor<2x4xindex>), tensor<2x4xf32> to tensor<2x2x3xf32, #Batched>
    %5 = tensor.generate {
    ^bb0(%b: index, %i: index, %j: index):
      %element = tensor.extract %4[%b, %i, %j] : tensor<2x2x3xf32, #Batched>
      tensor.yield %element : f32
    } : tensor<2x2x3xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6], %7 : tensor<2x2x3xf32>, vector<2x2x3xf32>
    vector.print %8 : vector<2x2x3xf32>
    bufferization.dealloc_tensor %5 : tensor<2x2x3xf32>
    return
  }

  // CHECK-LABEL: outside
  func.func @outside() {
    vector.print str "outside\n"
    %1 = arith.constant dense<[[1.0, 0.0, 0.0, 2.0, 0.0, 3.0, 4.0, 0.0], [0.0, 5.0, 6.0, 0.0, 0.0, 0.0, 0.0, 7.0]]> : tensor<2x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #CSR>
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %element = tensor.extract %2[%c0, %c8] : tensor<2x8xf32, #CSR>
    vector.print %element : f32
    bufferization.dealloc_tensor %2 : tensor<2x8xf32, #CSR>
    return
  }

  func.func @main() {
    call @formats() : () -> ()
    call @batches() : () -> ()
    call @outside() : () -> ()
    return
  }
}
