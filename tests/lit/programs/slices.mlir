// Slices share their storage, and feed foreach and kernels across calls.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#DCSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : compressed, d1 : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#CSRSlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 2, 1)>, j : #sparse_tensor<slice(1, 3, 2)>) -> (i : dense, j : compressed)}>
#CSRAnySlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(?, ?, ?)>, j : #sparse_tensor<slice(?, ?, ?)>) -> (i : dense, j : compressed)}>
#DCSRSlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 2, 1)>, j : #sparse_tensor<slice(1, 3, 2)>) -> (i : compressed, j : compressed)}>
#DCSRAnySlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(?, ?, ?)>, j : #sparse_tensor<slice(?, ?, ?)>) -> (i : compressed, j : compressed)}>
#COOSlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 2, 1)>, j : #sparse_tensor<slice(1, 3, 2)>) -> (i : compressed(nonunique), j : singleton)}>
#COOAnySlice = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(?, ?, ?)>, j : #sparse_tensor<slice(?, ?, ?)>) -> (i : compressed(nonunique), j : singleton)}>

module @slices {
  func.func @listCSRSlice(%slice: tensor<2x3xf32, #CSRSlice>) {
    sparse_tensor.foreach in %slice : tensor<2x3xf32, #CSRSlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  func.func @listCSRAnySlice(%slice: tensor<?x?xf32, #CSRAnySlice>) {
    sparse_tensor.foreach in %slice : tensor<?x?xf32, #CSRAnySlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  func.func @listDCSRSlice(%slice: tensor<2x3xf32, #DCSRSlice>) {
    sparse_tensor.foreach in %slice : tensor<2x3xf32, #DCSRSlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  func.func @listDCSRAnySlice(%slice: tensor<?x?xf32, #DCSRAnySlice>) {
    sparse_tensor.foreach in %slice : tensor<?x?xf32, #DCSRAnySlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  func.func @listCOOSlice(%slice: tensor<2x3xf32, #COOSlice>) {
    sparse_tensor.foreach in %slice : tensor<2x3xf32, #COOSlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  func.func @listCOOAnySlice(%slice: tensor<?x?xf32, #COOAnySlice>) {
    sparse_tensor.foreach in %slice : tensor<?x?xf32, #COOAnySlice> do {
    ^bb0(%i: index, %j: index, %value: f32):
      vector.print %i : index punctuation <comma>
      vector.print %j : index punctuation <comma>
      vector.print %value : f32
    }
    return
  }

  // CHECK-LABEL: sliceCSRSlice
  // CHECK-NEXT: 1, 0, 7
  // CHECK-NEXT: 1, 1, 9
  // CHECK-NEXT: 1, 2, 8
  // CHECK-NEXT: ( ( 0, 0 ), ( 117, 154 ) )
  func.func @sliceCSRSlice() {
    vector.print str "sliceCSRSlice\n"
    %1 = arith.constant dense<[[0.0, 3.0, 0.0, 1.0, 9.0, 1.0, 0.0, 0.0], [9.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0], [0.0, 7.0, 8.0, 9.0, 7.0, 8.0, 7.0, 0.0], [0.0, 5.0, 9.0, 8.0, 0.0, 0.0, 0.0, 0.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #CSR>
    %3 = tensor.extract_slice %2[1, 1] [2, 3] [1, 2] : tensor<4x8xf32, #CSR> to tensor<2x3xf32, #CSRSlice>
    call @listCSRSlice(%3) : (tensor<2x3xf32, #CSRSlice>) -> ()
    %4 = arith.constant dense<[[8.0, 6.0], [5.0, 8.0], [2.0, 5.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<2x3xf32, #CSRSlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #CSR>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  // CHECK-LABEL: sliceCSRAnySlice
  // CHECK-NEXT: 0, 0, 8
  // CHECK-NEXT: 0, 2, 1
  // CHECK-NEXT: 1, 1, 8
  // CHECK-NEXT: 1, 2, 3
  // CHECK-NEXT: ( ( 34, 35 ), ( 54, 81 ) )
  func.func @sliceCSRAnySlice() {
    vector.print str "sliceCSRAnySlice\n"
    %1 = arith.constant dense<[[4.0, 3.0, 7.0, 1.0, 9.0, 7.0, 8.0, 0.0], [4.0, 8.0, 3.0, 0.0, 8.0, 1.0, 9.0, 0.0], [0.0, 0.0, 0.0, 8.0, 2.0, 3.0, 0.0, 9.0], [0.0, 3.0, 0.0, 4.0, 5.0, 1.0, 0.0, 0.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #CSR>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %3 = tensor.extract_slice %2[%c1, %c1] [%c2, %c3] [%c1, %c2] : tensor<4x8xf32, #CSR> to tensor<?x?xf32, #CSRAnySlice>
    call @listCSRAnySlice(%3) : (tensor<?x?xf32, #CSRAnySlice>) -> ()
    %4 = arith.constant dense<[[4.0, 4.0], [6.0, 9.0], [2.0, 3.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<?x?xf32, #CSRAnySlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #CSR>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  // CHECK-LABEL: sliceDCSRSlice
  // CHECK-NEXT: 0, 0, 6
  // CHECK-NEXT: 0, 2, 3
  // CHECK-NEXT: 1, 0, 7
  // CHECK-NEXT: 1, 1, 4
  // CHECK-NEXT: 1, 2, 1
  // CHECK-NEXT: ( ( 63, 63 ), ( 70, 98 ) )
  func.func @sliceDCSRSlice() {
    vector.print str "sliceDCSRSlice\n"
    %1 = arith.constant dense<[[3.0, 0.0, 2.0, 2.0, 4.0, 1.0, 2.0, 7.0], [4.0, 6.0, 9.0, 0.0, 0.0, 3.0, 0.0, 0.0], [9.0, 7.0, 7.0, 4.0, 0.0, 1.0, 0.0, 4.0], [7.0, 1.0, 5.0, 0.0, 3.0, 2.0, 0.0, 9.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #DCSR>
    %3 = tensor.extract_slice %2[1, 1] [2, 3] [1, 2] : tensor<4x8xf32, #DCSR> to tensor<2x3xf32, #DCSRSlice>
    call @listDCSRSlice(%3) : (tensor<2x3xf32, #DCSRSlice>) -> ()
    %4 = arith.constant dense<[[9.0, 9.0], [1.0, 8.0], [3.0, 3.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<2x3xf32, #DCSRSlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #DCSR>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  // CHECK-LABEL: sliceDCSRAnySlice
  // CHECK-NEXT: 0, 1, 9
  // CHECK-NEXT: 0, 2, 1
  // CHECK-NEXT: 1, 0, 8
  // CHECK-NEXT: ( ( 61, 14 ), ( 8, 48 ) )
  func.func @sliceDCSRAnySlice() {
    vector.print str "sliceDCSRAnySlice\n"
    %1 = arith.constant dense<[[0.0, 0.0, 6.0, 5.0, 7.0, 0.0, 3.0, 1.0], [1.0, 0.0, 0.0, 9.0, 0.0, 1.0, 0.0, 7.0], [6.0, 8.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0], [9.0, 6.0, 6.0, 0.0, 0.0, 4.0, 6.0, 0.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #DCSR>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %3 = tensor.extract_slice %2[%c1, %c1] [%c2, %c3] [%c1, %c2] : tensor<4x8xf32, #DCSR> to tensor<?x?xf32, #DCSRAnySlice>
    call @listDCSRAnySlice(%3) : (tensor<?x?xf32, #DCSRAnySlice>) -> ()
    %4 = arith.constant dense<[[1.0, 6.0], [6.0, 1.0], [7.0, 5.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<?x?xf32, #DCSRAnySlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #DCSR>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  // CHECK-LABEL: sliceCOOSlice
  // CHECK-NEXT: 0, 0, 1
  // CHECK-NEXT: 0, 1, 3
  // CHECK-NEXT: 0, 2, 6
  // CHECK-NEXT: 1, 0, 8
  // CHECK-NEXT: 1, 1, 7
  // CHECK-NEXT: ( ( 71, 70 ), ( 68, 105 ) )
  func.func @sliceCOOSlice() {
    vector.print str "sliceCOOSlice\n"
    %1 = arith.constant dense<[[0.0, 4.0, 0.0, 1.0, 2.0, 0.0, 8.0, 0.0], [0.0, 1.0, 4.0, 3.0, 4.0, 6.0, 0.0, 4.0], [0.0, 8.0, 4.0, 7.0, 8.0, 0.0, 0.0, 7.0], [1.0, 0.0, 0.0, 7.0, 0.0, 0.0, 3.0, 9.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #COO>
    %3 = tensor.extract_slice %2[1, 1] [2, 3] [1, 2] : tensor<4x8xf32, #COO> to tensor<2x3xf32, #COOSlice>
    call @listCOOSlice(%3) : (tensor<2x3xf32, #COOSlice>) -> ()
    %4 = arith.constant dense<[[5.0, 7.0], [4.0, 7.0], [9.0, 7.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<2x3xf32, #COOSlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #COO>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  // CHECK-LABEL: sliceCOOAnySlice
  // CHECK-NEXT: 1, 0, 9
  // CHECK-NEXT: 1, 1, 9
  // CHECK-NEXT: 1, 2, 5
  // CHECK-NEXT: ( ( 0, 0 ), ( 127, 111 ) )
  func.func @sliceCOOAnySlice() {
    vector.print str "sliceCOOAnySlice\n"
    %1 = arith.constant dense<[[0.0, 0.0, 4.0, 9.0, 0.0, 0.0, 1.0, 7.0], [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 8.0], [1.0, 9.0, 8.0, 9.0, 1.0, 5.0, 7.0, 3.0], [0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 7.0, 0.0]]> : tensor<4x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<4x8xf32> to tensor<4x8xf32, #COO>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %3 = tensor.extract_slice %2[%c1, %c1] [%c2, %c3] [%c1, %c2] : tensor<4x8xf32, #COO> to tensor<?x?xf32, #COOAnySlice>
    call @listCOOAnySlice(%3) : (tensor<?x?xf32, #COOAnySlice>) -> ()
    %4 = arith.constant dense<[[8.0, 6.0], [5.0, 3.0], [2.0, 6.0]]> : tensor<3x2xf32>
    %5 = arith.constant dense<0.0> : tensor<2x2xf32>
    %6 = linalg.matmul
      ins(%3, %4 : tensor<?x?xf32, #COOAnySlice>, tensor<3x2xf32>)
      outs(%5 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x2xf32>, vector<2x2xf32>
    vector.print %9 : vector<2x2xf32>
    bufferization.dealloc_tensor %2 : tensor<4x8xf32, #COO>
    bufferization.dealloc_tensor %6 : tensor<2x2xf32>
    return
  }

  func.func @main() {
    call @sliceCSRSlice() : () -> ()
    call @sliceCSRAnySlice() : () -> ()
    call @sliceDCSRSlice() : () -> ()
    call @sliceDCSRAnySlice() : () -> ()
    call @sliceCOOSlice() : () -> ()
    call @sliceCOOAnySlice() : () -> ()
    return
  }
}
