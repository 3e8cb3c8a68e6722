// Views of buffers have their used sizes, not their capacities.
// RUN: %run %s | FileCheck %s --check-prefixes=CHECK,%lowering --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#Loose = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : loose_compressed) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>

  %csr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  %csr_positions = sparse_tensor.positions %csr {level = 1 : index} : tensor<4x4xf64, #CSR> to memref<?xindex>
  %csr_positions_size = memref.dim %csr_positions, %c0 : memref<?xindex>
  scf.for %k = %c0 to %csr_positions_size step %c1 {
    %element = memref.load %csr_positions[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %csr_coordinates = sparse_tensor.coordinates %csr {level = 1 : index}
      : tensor<4x4xf64, #CSR> to memref<?xindex>
  %csr_coordinates_size = memref.dim %csr_coordinates, %c0 : memref<?xindex>
  scf.for %k = %c0 to %csr_coordinates_size step %c1 {
    %element = memref.load %csr_coordinates[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %csr_values = sparse_tensor.values %csr : tensor<4x4xf64, #CSR> to memref<?xf64>
  %csr_values_size = memref.dim %csr_values, %c0 : memref<?xf64>
  scf.for %k = %c0 to %csr_values_size step %c1 {
    %element = memref.load %csr_values[%k] : memref<?xf64>
    vector.print %element : f64 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>

  %coo = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #COO>
  %coo_positions = sparse_tensor.positions %coo {level = 0 : index} : tensor<4x4xf64, #COO> to memref<?xindex>
  %coo_positions_size = memref.dim %coo_positions, %c0 : memref<?xindex>
  scf.for %k = %c0 to %coo_positions_size step %c1 {
    %element = memref.load %coo_positions[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %coo_coordinates = sparse_tensor.coordinates %coo {level = 1 : index}
      : tensor<4x4xf64, #COO> to memref<?xindex, strided<[?], offset: ?>>
  %coo_coordinates_size = memref.dim %coo_coordinates, %c0 : memref<?xindex, strided<[?], offset: ?>>
  scf.for %k = %c0 to %coo_coordinates_size step %c1 {
    %element = memref.load %coo_coordinates[%k] : memref<?xindex, strided<[?], offset: ?>>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %coo_values = sparse_tensor.values %coo : tensor<4x4xf64, #COO> to memref<?xf64>
  %coo_values_size = memref.dim %coo_values, %c0 : memref<?xf64>
  scf.for %k = %c0 to %coo_values_size step %c1 {
    %element = memref.load %coo_values[%k] : memref<?xf64>
    vector.print %element : f64 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %coo : tensor<4x4xf64, #COO>

  %loose = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #Loose>
  %loose_positions = sparse_tensor.positions %loose {level = 1 : index} : tensor<4x4xf64, #Loose> to memref<?xindex>
  %loose_positions_size = memref.dim %loose_positions, %c0 : memref<?xindex>
  scf.for %k = %c0 to %loose_positions_size step %c1 {
    %element = memref.load %loose_positions[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %loose_coordinates = sparse_tensor.coordinates %loose {level = 1 : index}
      : tensor<4x4xf64, #Loose> to memref<?xindex>
  %loose_coordinates_size = memref.dim %loose_coordinates, %c0 : memref<?xindex>
  scf.for %k = %c0 to %loose_coordinates_size step %c1 {
    %element = memref.load %loose_coordinates[%k] : memref<?xindex>
    vector.print %element : index punctuation <comma>
  }
  vector.print str "end\n"
  %loose_values = sparse_tensor.values %loose : tensor<4x4xf64, #Loose> to memref<?xf64>
  %loose_values_size = memref.dim %loose_values, %c0 : memref<?xf64>
  scf.for %k = %c0 to %loose_values_size step %c1 {
    %element = memref.load %loose_values[%k] : memref<?xf64>
    vector.print %element : f64 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %loose : tensor<4x4xf64, #Loose>
  return
}

// CHECK: 0, 2, 2, 3, 4, end
// CHECK-NEXT: 0, 2, 1, 3, end
// CHECK-NEXT: 1, 2, 3, 4, end
// CHECK-NEXT: 0, 4, end
// CHECK-NEXT: 0, 2, 1, 3, end
// CHECK-NEXT: 1, 2, 3, 4, end
// DIRECT-NEXT: 0, 2, 0, 0, 2, 3, 3, 4, 0, end
// HANDLES-NEXT: 0, 2, 2, 2, 2, 3, 3, 4, 0, end
// CHECK-NEXT: 0, 2, 1, 3, end
// CHECK-NEXT: 1, 2, 3, 4, end
