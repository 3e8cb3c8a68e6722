// A structured block with too few entries is padded in storage, however it is built.
// RUN: %run %s | FileCheck %s --match-full-lines

#TwoOfFour = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %f1 = arith.constant 1.0 : f64
  %f2 = arith.constant 2.0 : f64
  %f3 = arith.constant 3.0 : f64
  %f4 = arith.constant 4.0 : f64
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %converted = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #TwoOfFour>
  %converted_coordinates = sparse_tensor.coordinates %converted {level = 2 : index}
      : tensor<4x4xf64, #TwoOfFour> to memref<?xindex>
  %converted_coordinates_size = memref.dim %converted_coordinates, %c0 : memref<?xindex>
  scf.for %k = %c0 to %converted_coordinates_size step %c1 {
    %element = memref.load %converted_coordinates[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %converted_values = sparse_tensor.values %converted : tensor<4x4xf64, #TwoOfFour> to memref<?xf64>
  %converted_values_size = memref.dim %converted_values, %c0 : memref<?xf64>
  scf.for %k = %c0 to %converted_values_size step %c1 {
    %element = memref.load %converted_values[%k] : memref<?xf64>
    vector.print %element : f64 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %converted : tensor<4x4xf64, #TwoOfFour>

  %inserted0 = tensor.empty() : tensor<4x4xf64, #TwoOfFour>
  %inserted1 = tensor.insert %f1 into %inserted0[%c0, %c0] : tensor<4x4xf64, #TwoOfFour>
  %inserted2 = tensor.insert %f2 into %inserted1[%c0, %c2] : tensor<4x4xf64, #TwoOfFour>
  %inserted3 = tensor.insert %f3 into %inserted2[%c2, %c1] : tensor<4x4xf64, #TwoOfFour>
  %inserted4 = tensor.insert %f4 into %inserted3[%c3, %c3] : tensor<4x4xf64, #TwoOfFour>
  %inserted = sparse_tensor.load %inserted4 hasInserts : tensor<4x4xf64, #TwoOfFour>
  %inserted_coordinates = sparse_tensor.coordinates %inserted {level = 2 : index}
      : tensor<4x4xf64, #TwoOfFour> to memref<?xindex>
  %inserted_coordinates_size = memref.dim %inserted_coordinates, %c0 : memref<?xindex>
  scf.for %k = %c0 to %inserted_coordinates_size step %c1 {
    %element = memref.load %inserted_coordinates[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %inserted_values = sparse_tensor.values %inserted : tensor<4x4xf64, #TwoOfFour> to memref<?xf64>
  %inserted_values_size = memref.dim %inserted_values, %c0 : memref<?xf64>
  scf.for %k = %c0 to %inserted_values_size step %c1 {
    %element = memref.load %inserted_values[%k] : memref<?xf64>
    vector.print %element : f64 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %inserted : tensor<4x4xf64, #TwoOfFour>
  return
}

// CHECK: 0, 2, 0, 1, 0, 1, 0, 3, end
// CHECK-NEXT: 1, 2, 0, 0, 0, 3, 0, 4, end
// CHECK-NEXT: 0, 2, 0, 1, 0, 1, 0, 3, end
// CHECK-NEXT: 1, 2, 0, 0, 0, 3, 0, 4, end
