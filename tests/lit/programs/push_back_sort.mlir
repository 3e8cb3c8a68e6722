// The ops on plain buffers.
// RUN: %run %s | FileCheck %s --match-full-lines


func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %f0 = arith.constant 0.0 : f64
  %f1 = arith.constant 1.0 : f64
  %f2 = arith.constant 2.0 : f64
  %f3 = arith.constant 3.0 : f64
  // The capacity doubles until it suffices.
  %one = memref.alloc(%c1) : memref<?xf64>
  %a, %size_a = sparse_tensor.push_back %c0, %one, %f1 : index, memref<?xf64>, f64
  %b, %size_b = sparse_tensor.push_back %size_a, %a, %f2, %c10 : index, memref<?xf64>, f64, index
  %c, %size_c = sparse_tensor.push_back inbounds %size_b, %b, %f3 : index, memref<?xf64>, f64
  %capacity = memref.dim %c, %c0 : memref<?xf64>
  vector.print %capacity : index
  vector.print %size_c : index
  %pushed = vector.transfer_read %c[%c0], %f0 : memref<?xf64>, vector<12xf64>
  vector.print %pushed : vector<12xf64>
  memref.dealloc %c : memref<?xf64>

  // Records are two keys and a payload. The second key comes first, and ties keep their order.
  %xy = memref.alloca() : memref<12xi32>
  %ys = memref.alloca() : memref<4xf64>
  %records = arith.constant dense<[2, 1, 10, 1, 1, 11, 9, 0, 12, 1, 1, 13]> : vector<12xi32>
  %payloads = arith.constant dense<[0., 1., 2., 3.]> : vector<4xf64>

  vector.store %records, %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.store %payloads, %ys[%c0] : memref<4xf64>, vector<4xf64>
  sparse_tensor.sort insertion_sort_stable %c4, %xy jointly %ys
      {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xi32> jointly memref<4xf64>
  %sorted0 = vector.load %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %sorted0 : vector<12xi32>
  %moved0 = vector.load %ys[%c0] : memref<4xf64>, vector<4xf64>
  vector.print %moved0 : vector<4xf64>

  vector.store %records, %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.store %payloads, %ys[%c0] : memref<4xf64>, vector<4xf64>
  sparse_tensor.sort quick_sort %c3, %xy jointly %ys
      {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xi32> jointly memref<4xf64>
  %sorted1 = vector.load %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %sorted1 : vector<12xi32>
  %moved1 = vector.load %ys[%c0] : memref<4xf64>, vector<4xf64>
  vector.print %moved1 : vector<4xf64>

  vector.store %records, %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.store %payloads, %ys[%c0] : memref<4xf64>, vector<4xf64>
  sparse_tensor.sort heap_sort %c3, %xy jointly %ys
      {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xi32> jointly memref<4xf64>
  %sorted2 = vector.load %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %sorted2 : vector<12xi32>
  %moved2 = vector.load %ys[%c0] : memref<4xf64>, vector<4xf64>
  vector.print %moved2 : vector<4xf64>

  vector.store %records, %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.store %payloads, %ys[%c0] : memref<4xf64>, vector<4xf64>
  sparse_tensor.sort hybrid_quick_sort %c3, %xy jointly %ys
      {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xi32> jointly memref<4xf64>
  %sorted3 = vector.load %xy[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %sorted3 : vector<12xi32>
  %moved3 = vector.load %ys[%c0] : memref<4xf64>, vector<4xf64>
  vector.print %moved3 : vector<4xf64>
  return
}

// CHECK: 16
// CHECK-NEXT: 12
// CHECK-NEXT: ( 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3 )
// CHECK-NEXT: ( 9, 0, 12, 1, 1, 11, 1, 1, 13, 2, 1, 10 )
// CHECK-NEXT: ( 2, 1, 3, 0 )
// CHECK-NEXT: ( 9, 0, 12, 1, 1, 11, 2, 1, 10, 1, 1, 13 )
// CHECK-NEXT: ( 2, 1, 0, 3 )
// CHECK-NEXT: ( 9, 0, 12, 1, 1, 11, 2, 1, 10, 1, 1, 13 )
// CHECK-NEXT: ( 2, 1, 0, 3 )
// CHECK-NEXT: ( 9, 0, 12, 1, 1, 11, 2, 1, 10, 1, 1, 13 )
// CHECK-NEXT: ( 2, 1, 0, 3 )
