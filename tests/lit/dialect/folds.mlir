// What core passes may and may not do to the ops.
// RUN: tenuis-opt %s --pass-pipeline='builtin.module(canonicalize,cse,loop-invariant-code-motion)' | FileCheck %s

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense) }>
!CSR = tensor<4x8xf32, #CSR>
!Tall = tensor<8x8xf32, #CSR>
!Indices = tensor<5xindex>
!Specifier = !sparse_tensor.storage_specifier<#CSR>

// CHECK-LABEL: @get_after_set
// CHECK-NOT: storage_specifier.get {{.*}}lvl_sz
// CHECK: %[[UNSET:.*]] = sparse_tensor.storage_specifier.get {{.*}}val_mem_sz
// CHECK: return %arg1, %arg2, %[[UNSET]]
func.func @get_after_set(%s: !Specifier, %m: index, %n: index) -> (index, index, index) {
  %0 = sparse_tensor.storage_specifier.set %s lvl_sz at 1 with %m : !Specifier
  %1 = sparse_tensor.storage_specifier.set %0 lvl_sz at 0 with %m : !Specifier
  %2 = sparse_tensor.storage_specifier.set %1 lvl_sz at 1 with %n : !Specifier
  %3 = sparse_tensor.storage_specifier.get %2 lvl_sz at 0 : !Specifier
  %4 = sparse_tensor.storage_specifier.get %2 lvl_sz at 1 : !Specifier
  %5 = sparse_tensor.storage_specifier.get %2 val_mem_sz : !Specifier
  return %3, %4, %5 : index, index, index
}

// CHECK-LABEL: @level_sizes
// CHECK: %[[DYNAMIC:.*]] = sparse_tensor.lvl %arg1
// CHECK: return %c4, %[[DYNAMIC]], %c2
func.func @level_sizes(%t: tensor<8xf32, #Blocks>, %u: tensor<?xf32, #Blocks>) -> (index, index, index) {
  %outer = arith.constant 0 : index
  %inner = arith.constant 1 : index
  %0 = sparse_tensor.lvl %t, %outer : tensor<8xf32, #Blocks>
  %1 = sparse_tensor.lvl %u, %outer : tensor<?xf32, #Blocks>
  %2 = sparse_tensor.lvl %u, %inner : tensor<?xf32, #Blocks>
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @same_type
// CHECK-NEXT: %[[COPY:.*]] = sparse_tensor.convert %arg1
// CHECK-NEXT: return %arg0, %arg1, %[[COPY]]
func.func @same_type(%d: tensor<8xf32>, %t: !CSR) -> (tensor<8xf32>, !CSR, !CSR) {
  %0 = sparse_tensor.convert %d : tensor<8xf32> to tensor<8xf32>
  %1 = sparse_tensor.reinterpret_map %t : !CSR to !CSR
  %2 = sparse_tensor.convert %t : !CSR to !CSR
  return %0, %1, %2 : tensor<8xf32>, !CSR, !CSR
}

// CHECK-LABEL: @fresh_tensors_stay_apart
// CHECK-COUNT-2: sparse_tensor.new
// CHECK-COUNT-2: sparse_tensor.convert
// CHECK-COUNT-2: sparse_tensor.assemble
// CHECK-COUNT-2: sparse_tensor.concatenate
func.func @fresh_tensors_stay_apart(%name: !llvm.ptr, %d: tensor<4x8xf32>, %i: !Indices, %v: tensor<5xf32>)
    -> (!CSR, !CSR, !CSR, !CSR, !CSR, !CSR, !Tall, !Tall) {
  %0 = sparse_tensor.new %name : !llvm.ptr to !CSR
  %1 = sparse_tensor.new %name : !llvm.ptr to !CSR
  %2 = sparse_tensor.convert %d : tensor<4x8xf32> to !CSR
  %3 = sparse_tensor.convert %d : tensor<4x8xf32> to !CSR
  %4 = sparse_tensor.assemble (%i, %i), %v : (!Indices, !Indices), tensor<5xf32> to !CSR
  %5 = sparse_tensor.assemble (%i, %i), %v : (!Indices, !Indices), tensor<5xf32> to !CSR
  %6 = sparse_tensor.concatenate %0, %0 {dimension = 0 : index} : !CSR, !CSR to !Tall
  %7 = sparse_tensor.concatenate %0, %0 {dimension = 0 : index} : !CSR, !CSR to !Tall
  return %0, %1, %2, %3, %4, %5, %6, %7 : !CSR, !CSR, !CSR, !CSR, !CSR, !CSR, !Tall, !Tall
}

// CHECK-LABEL: @unused_tensors_go
// CHECK-NEXT: return
func.func @unused_tensors_go(%d: tensor<4x8xf32>) {
  %0 = sparse_tensor.convert %d : tensor<4x8xf32> to !CSR
  %1 = sparse_tensor.values %0 : !CSR to memref<?xf32>
  return
}

func.func private @use(memref<?xf32>, memref<?xf32>)

// CHECK-LABEL: @views_stay_in_place
// CHECK-NEXT: scf.for
// CHECK-NEXT: sparse_tensor.values
// CHECK-NEXT: tensor.insert
// CHECK-NEXT: sparse_tensor.load
// CHECK-NEXT: sparse_tensor.values
func.func @views_stay_in_place(%t: !CSR, %v: f32, %first: index, %end: index, %step: index) {
  scf.for %i = %first to %end step %step {
    %before = sparse_tensor.values %t : !CSR to memref<?xf32>
    %0 = tensor.insert %v into %t[%i, %i] : !CSR
    %1 = sparse_tensor.load %0 hasInserts : !CSR
    %after = sparse_tensor.values %t : !CSR to memref<?xf32>
    func.call @use(%before, %after) : (memref<?xf32>, memref<?xf32>) -> ()
  }
  return
}
