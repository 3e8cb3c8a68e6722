// The order and the coordinates that `foreach` gives.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
#Window = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(?, ?, ?)>, j : #sparse_tensor<slice(?, ?, ?)>) -> (i : dense, j : compressed) }>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>

  // Storage order, dimension coordinates.
  %csc = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSC>
  sparse_tensor.foreach in %csc : tensor<4x4xf64, #CSC> do {
  ^bb0(%i: index, %j: index, %value: f64):
    vector.print %i : index punctuation <comma>
    vector.print %j : index punctuation <comma>
    vector.print %value : f64
  }
  bufferization.dealloc_tensor %csc : tensor<4x4xf64, #CSC>

  // Every element of a dense tensor.
  %small = arith.constant dense<[[5., 0.], [0., 6.]]> : tensor<2x2xf64>
  sparse_tensor.foreach in %small : tensor<2x2xf64> do {
  ^bb0(%i: index, %j: index, %value: f64):
    vector.print %i : index punctuation <comma>
    vector.print %j : index punctuation <comma>
    vector.print %value : f64
  }

  // A sparse constant in row-major order.
  %listed = arith.constant sparse<[[2, 0], [0, 3], [0, 1]], [7., 8., 9.]> : tensor<4x4xf64>
  sparse_tensor.foreach in %listed : tensor<4x4xf64> do {
  ^bb0(%i: index, %j: index, %value: f64):
    vector.print %i : index punctuation <comma>
    vector.print %j : index punctuation <comma>
    vector.print %value : f64
  }

  // A slice with dynamic offsets and strides has relative coordinates.
  %csr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  %slice = tensor.extract_slice %csr[%c2, %c1] [%c2, %c2] [%c1, %c2]
      : tensor<4x4xf64, #CSR> to tensor<?x?xf64, #Window>
  sparse_tensor.foreach in %slice : tensor<?x?xf64, #Window> do {
  ^bb0(%i: index, %j: index, %value: f64):
    vector.print %i : index punctuation <comma>
    vector.print %j : index punctuation <comma>
    vector.print %value : f64
  }
  %offset = sparse_tensor.slice.offset %slice at 0 : tensor<?x?xf64, #Window>
  %stride = sparse_tensor.slice.stride %slice at 1 : tensor<?x?xf64, #Window>
  vector.print %offset : index
  vector.print %stride : index
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>
  return
}

// CHECK: 0, 0, 1
// CHECK-NEXT: 2, 1, 3
// CHECK-NEXT: 0, 2, 2
// CHECK-NEXT: 3, 3, 4
// CHECK-NEXT: 0, 0, 5
// CHECK-NEXT: 0, 1, 0
// CHECK-NEXT: 1, 0, 0
// CHECK-NEXT: 1, 1, 6
// CHECK-NEXT: 0, 1, 9
// CHECK-NEXT: 0, 3, 8
// CHECK-NEXT: 2, 0, 7
// CHECK-NEXT: 0, 0, 3
// CHECK-NEXT: 1, 1, 4
// CHECK-NEXT: 2
// CHECK-NEXT: 2
