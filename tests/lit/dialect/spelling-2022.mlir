// The spelling of LLVM 15 and 16 is read into today's, which MLIR accepts.
// RUN: tenuis-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: tenuis-opt %s > %t
// RUN: mlir-opt %t | diff - %t

// CHECK: (d0, d1, d2) -> (d0 : compressed(nonunique, nonordered), d1 : singleton(nonunique), d2 : singleton(nonordered)), posWidth = 32, crdWidth = 8
func.func private @levels(tensor<2x3x4xf32, #sparse_tensor.encoding<{
  dimLevelType = ["compressed-nu-no", "singleton-nu", "singleton-no"],
  pointerBitWidth = 32, indexBitWidth = 8
}>>)

// CHECK: (d0, d1) -> (d1 floordiv 3 : dense, d0 floordiv 2 : compressed, d0 mod 2 : dense, d1 mod 3 : dense)
func.func private @blocks(tensor<4x6xf32, #sparse_tensor.encoding<{
  dimLevelType = ["dense", "compressed", "dense", "dense"],
  dimOrdering = affine_map<(a, b, c, d) -> (b, a, c, d)>,
  higherOrdering = affine_map<(i, j) -> (i floordiv 2, j floordiv 3, i mod 2, j mod 3)>
}>>)

// CHECK: (d0 : #sparse_tensor<slice(1, 4, 1)>, d1 : #sparse_tensor<slice(?, ?, 2)>) -> (d0 : dense, d1 : compressed)
func.func private @slice(tensor<4x?xf32, #sparse_tensor.encoding<{
  dimLevelType = ["dense", "compressed"], slice = [(1, 4, 1), (?, ?, 2)]
}>>)

!Rotated = tensor<2x3x4xf32, #sparse_tensor.encoding<{
  dimLevelType = ["dense", "compressed", "compressed"],
  dimOrdering = affine_map<(i, j, k) -> (k, i, j)>
}>>

// CHECK-LABEL: @ops
// CHECK-SAME: (d0, d1, d2) -> (d2 : dense, d0 : compressed, d1 : compressed)
func.func @ops(%t: !Rotated, %v: f32, %i: index, %j: index, %k: index) {
  // CHECK: sparse_tensor.positions %arg0 {level = 1 : index}
  %0 = sparse_tensor.pointers %t {dimension = 1 : index} : !Rotated to memref<?xindex>
  // CHECK: sparse_tensor.coordinates %arg0 {level = 2 : index}
  %1 = sparse_tensor.indices %t {dimension = 2 : index} : !Rotated to memref<?xindex>
  // CHECK: tensor.insert %arg1 into %arg0[%arg2, %arg3, %arg4]
  %2 = sparse_tensor.insert %v into %t[%k, %i, %j] : !Rotated
  return
}
