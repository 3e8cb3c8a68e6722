// A program in the spelling of LLVM 16 runs; `insert` takes level coordinates.
// RUN: %run %s | FileCheck %s --match-full-lines


#Old = #sparse_tensor.encoding<{
  dimLevelType = ["dense", "compressed"], dimOrdering = affine_map<(i, j) -> (j, i)>,
  pointerBitWidth = 32, indexBitWidth = 8
}>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %f1 = arith.constant 1.0 : f64
  %f2 = arith.constant 2.0 : f64
  %t0 = bufferization.alloc_tensor() : tensor<2x3xf64, #Old>
  %t1 = sparse_tensor.insert %f1 into %t0[%c0, %c1] : tensor<2x3xf64, #Old>
  %t2 = sparse_tensor.insert %f2 into %t1[%c2, %c0] : tensor<2x3xf64, #Old>
  %t = sparse_tensor.load %t2 hasInserts : tensor<2x3xf64, #Old>
  %pointers = sparse_tensor.pointers %t {dimension = 1 : index} : tensor<2x3xf64, #Old> to memref<?xi32>
  %pointers_size = memref.dim %pointers, %c0 : memref<?xi32>
  scf.for %k = %c0 to %pointers_size step %c1 {
    %element = memref.load %pointers[%k] : memref<?xi32>
    vector.print %element : i32 punctuation <comma>
  }
  vector.print str "end\n"
  %indices = sparse_tensor.indices %t {dimension = 1 : index} : tensor<2x3xf64, #Old> to memref<?xi8>
  %indices_size = memref.dim %indices, %c0 : memref<?xi8>
  scf.for %k = %c0 to %indices_size step %c1 {
    %element = memref.load %indices[%k] : memref<?xi8>
    vector.print %element : i8 punctuation <comma>
  }
  vector.print str "end\n"
  bufferization.dealloc_tensor %t : tensor<2x3xf64, #Old>
  return
}

// CHECK: 0, 1, 1, 2, end
// CHECK-NEXT: 1, 0, end
