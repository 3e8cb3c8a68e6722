// Core ops that no kernel emits, on what a sparse tensor holds.
// RUN: %run %s | FileCheck %s --match-full-lines

#SV = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1.0 : f32
  %listed = arith.constant sparse<[[0], [2]], [2.0, 3.0]> : tensor<4xf32>
  %sparse = sparse_tensor.convert %listed : tensor<4xf32> to tensor<4xf32, #SV>

  // CHECK: ( 4, 0, 9, 0 )
  %dense = sparse_tensor.convert %sparse : tensor<4xf32, #SV> to tensor<4xf32>
  %squares = arith.mulf %dense, %dense : tensor<4xf32>
  %read = vector.transfer_read %squares[%c0], %pad : tensor<4xf32>, vector<4xf32>
  vector.print %read : vector<4xf32>

  // CHECK-NEXT: ( 2, 3, -1, -1 )
  %values = sparse_tensor.values %sparse : tensor<4xf32, #SV> to memref<?xf32>
  %padded = vector.transfer_read %values[%c0], %pad : memref<?xf32>, vector<4xf32>
  vector.print %padded : vector<4xf32>

  // CHECK-NEXT: ( 4, 2, 0, 3, 9, -1, 0, -1 )
  %mixed = vector.interleave %read, %padded : vector<4xf32> -> vector<8xf32>
  vector.print %mixed : vector<8xf32>

  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %lanes = vector.step : vector<4xindex>
  vector.print %lanes : vector<4xindex>

  bufferization.dealloc_tensor %squares : tensor<4xf32>
  bufferization.dealloc_tensor %dense : tensor<4xf32>
  bufferization.dealloc_tensor %sparse : tensor<4xf32, #SV>
  return
}
